"""The server behind `pilot mcp`."""
