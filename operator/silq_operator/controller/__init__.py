"""Runs experiments on a cluster: observe, decide, act, write status once."""
