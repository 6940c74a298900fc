"""Sizes past which a bake is refused at once, rather than left to run out of time or memory."""

# The triangles that are stored: an instanced mesh counts once. Every copy counts towards the second limit.
MAX_TRIANGLES, MAX_PLACED_TRIANGLES = 30_000_000, 5_000_000_000
# What is stored for each frame: matrices, the vertices of meshes that change shape, and any faces that change too.
MAX_FRAME_BYTES = 2_000_000_000
MAX_CELLS = 400_000_000
MAX_FRAMES = 50_000
MAX_MARKERS = 50_000
MAX_CONFIG_BYTES = 16 * 1024 * 1024
# Metres from the origin. A vertex beyond this is a fault in the mesh, and would corrupt the ray casters.
MAX_COORDINATE = 1_000_000.0
# The longest range that a sense can have. It stands for no limit.
NO_LIMIT = MAX_COORDINATE
