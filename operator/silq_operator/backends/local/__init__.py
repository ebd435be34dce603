"""Runs experiments as processes on one machine."""
