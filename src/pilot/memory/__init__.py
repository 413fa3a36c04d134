"""What Pilot learns from its runs."""
