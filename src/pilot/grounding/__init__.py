"""From a description to an element."""
