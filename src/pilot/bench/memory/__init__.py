"""`pilot bench memory`: how well and how quickly episodes are found."""
