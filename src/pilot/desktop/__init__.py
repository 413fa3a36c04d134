"""Screens, input and commands behind one protocol."""
