"""The rules of a session and its games: settings, seeds, records, state and score. No I/O."""
