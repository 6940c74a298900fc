"""Reads a Blender scene into a snapshot, in four steps: index -> resolve -> evaluate -> extract.

`reader` is the way in, and `cache` runs the steps. `files` opens levels, and `properties` holds the stored settings.
"""
