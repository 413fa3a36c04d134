"""The methods for presentations."""
