"""The public and the protected port."""
