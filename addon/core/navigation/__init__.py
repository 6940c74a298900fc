"""The navmesh, and shortest walks on it."""
