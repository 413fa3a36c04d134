"""Pilot and AsyncPilot."""
