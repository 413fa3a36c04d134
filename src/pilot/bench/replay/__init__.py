"""The replay suite: playbooks under drift, against a script's speed, and over many rows."""
