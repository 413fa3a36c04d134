"""The connection to LibreOffice, and what all of its documents share."""
