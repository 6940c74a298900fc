"""The navmesh: baking it, snapping points to it, shortest walks on it, and the floor of zones."""
