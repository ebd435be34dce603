"""The rules of a session and its games: terms, seeds, state and score. No I/O."""
