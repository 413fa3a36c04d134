"""What Pilot can do, and the one path from an action to its effect."""
