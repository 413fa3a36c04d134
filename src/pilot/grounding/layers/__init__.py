"""The layers of the cascade, one to a file."""
