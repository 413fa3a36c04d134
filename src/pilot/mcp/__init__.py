"""The MCP server: Pilot's eyes, hands and playbooks, as tools for any host."""
