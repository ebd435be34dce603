"""The experimenter's side: resources, rules, runner, audit, controller and `silqctl`."""
