"""The gate that a claim of success must pass."""
