"""The server behind `pilot serve`."""
