"""Scripted players. What they do depends on the public replies so far and on nothing else."""
