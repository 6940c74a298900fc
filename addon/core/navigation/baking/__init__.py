"""Bakes the navmesh from the triangles that block movement, one tile at a time.

`tiles` splits the level. In each tile: `raster` -> `floors` -> `clearance` -> `sheets` -> `contours` -> `surface`.
`plains` skips those stages for bare, flat ground.
"""
