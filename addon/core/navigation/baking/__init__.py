"""Bakes the navmesh from the triangles that block movement, one tile at a time.

`tiles` splits the level, and `tile` bakes each: `batching` and `raster` -> `floors` -> `clearance` -> `sheets` ->
`contours` -> `surface`. `plains` skips those stages for bare, flat ground. The same cells give what else a player can
do: `crouching` and `perches` find more floor, and `take_offs` -> `landings` -> `moves` the jumps, drops and leaps.
Those look up where a body fits in `air`.
"""
