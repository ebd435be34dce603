"""The checks that decide whether a finished session may be counted."""
