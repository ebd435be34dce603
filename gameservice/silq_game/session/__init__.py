"""A session in play, and its recovery and replay from the journal."""
