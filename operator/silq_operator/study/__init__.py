"""A study's state, rules and results, for both backends. Nothing here does I/O or reads the clock."""
