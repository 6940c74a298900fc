"""Sightline: who can see or hear whom, from where, and why."""
