"""Everything that touches pydantic-ai or a provider's library. Import it only when a hosted model is needed."""
