"""The one path of a model call: every request is recorded, metered, and sorted by whose fault it failed."""
