"""Plays one session through Inspect: task, sandbox, scorers and baseline players."""
