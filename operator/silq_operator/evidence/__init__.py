"""A session's files and hashes, and the audit that judges them."""
