"""The methods for spreadsheets."""
