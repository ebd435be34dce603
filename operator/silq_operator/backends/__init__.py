"""Where a study is stored and run. Commands use `opening` and the `Study` interface, never a backend."""
