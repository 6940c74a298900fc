"""Step 3 of a read: each object's matrix, mesh and instances, from Blender's dependency graph."""
