"""Triangles in, walkable surface out, one tile at a time.

`tiles` splits the level. In each tile: `raster` -> `floors` -> `clearance` -> `sheets` -> `contours` -> `surface`.
"""
