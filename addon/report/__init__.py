"""Writes a bake's result as report files, and compares it with a baseline. Nothing here imports Blender."""
