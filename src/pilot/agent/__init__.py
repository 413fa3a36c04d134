"""The loop in which a model works a task out."""
