"""Sightline: who can see or hear whom, from where, and why."""

from .api import Report, SightlineError, bake

__all__ = ["Report", "SightlineError", "bake"]
