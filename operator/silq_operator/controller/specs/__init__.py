"""The Kubernetes objects that the operator makes, as pure functions: one file for each kind."""
