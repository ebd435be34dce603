"""Runs an unmodified game under the adapter, one key at a time."""
