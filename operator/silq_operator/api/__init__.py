"""The three resources as Pydantic models: the one source of the CRDs."""
