"""Record a person's demonstration as the events of an ordinary run."""
