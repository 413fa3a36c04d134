"""The connection to GIMP, and the methods for images."""
