"""Decides which keys reach the game: actions, typed replies and guards."""
