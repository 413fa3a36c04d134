"""The accessibility tree of a Linux desktop."""
