"""From pixels and trees to numbered elements."""
