"""Runs the agent's commands for the runner. It shares the agent's user, so nothing it says decides a score."""
