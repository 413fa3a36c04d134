"""Think once and repeat with no model: playbooks, their replay and repair, and sheets of rows."""
