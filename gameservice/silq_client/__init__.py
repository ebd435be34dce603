"""What the agent holds: the `silq` command, the guide and the shell server. Standard library only."""
