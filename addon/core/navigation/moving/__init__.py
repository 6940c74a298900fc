"""Doors, lifts and other objects that block movement and move: where each is, and the floor that it leaves."""
