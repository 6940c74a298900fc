"""Blender in, snapshot out."""
