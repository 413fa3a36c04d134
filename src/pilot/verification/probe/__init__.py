"""Programs that run on the desktop under its own Python, so they use the standard library alone."""
