"""The methods for text documents."""
