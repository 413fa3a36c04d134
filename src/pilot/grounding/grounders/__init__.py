"""The models that find a described thing on a screenshot."""
