"""A private desktop under bubblewrap."""
