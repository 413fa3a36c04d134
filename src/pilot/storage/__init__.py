"""The SQLite file and the images beside it."""
