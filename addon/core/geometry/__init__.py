"""The level's triangles, and the rays that are cast against them."""
