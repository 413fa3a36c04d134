"""What Pilot learns from its runs: episodes, their summaries, and what keeps failing."""
