"""The suites of `pilot bench`."""
