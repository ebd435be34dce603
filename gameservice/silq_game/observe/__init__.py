"""Turns native frames into what a person at the terminal could know."""
