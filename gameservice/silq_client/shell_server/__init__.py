"""Runs the agent's commands for the runner. The agent can tamper with it, so it decides no score."""
