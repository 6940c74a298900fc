"""Bakes the navmesh from the triangles that block movement, one tile at a time.

`tiles` splits the level, `obstacles` finds a tile's triangles, and `tile` bakes them: `batching` and `raster` -> `air`
-> `floors` -> `clearance` -> `sheets` -> `contours` -> `surface`. `plains` skips those stages for bare, flat ground.
The same cells give a tile's extras: `crouching` and `perches` find more floor, and `take_offs` -> `landings` -> `moves`
the jumps, drops and leaps.
"""
