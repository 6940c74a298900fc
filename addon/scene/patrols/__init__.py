"""Patrols as a file stores them: the points and settings, and a record of what the keys were made from."""
