"""One module a command, each with a Typer `app` that `main` merges into `silqctl`."""
