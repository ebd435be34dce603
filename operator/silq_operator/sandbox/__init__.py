"""The agent's shell as the runner sees it: a client of the shell server, and an Inspect sandbox on it."""
