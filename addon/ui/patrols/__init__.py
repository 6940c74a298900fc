"""Editable patrols: their points, their timing, and the keys that are made from them."""
