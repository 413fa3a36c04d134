"""Read a description that is in a person's own words, with no model. Every word must be accounted for."""
