"""Sizes past which a bake is refused at once, rather than left to run out of time or memory."""

MAX_TRIANGLES = 30_000_000
MAX_CELLS = 400_000_000
MAX_FRAMES = 50_000
MAX_MARKERS = 50_000
MAX_CONFIG_BYTES = 16 * 1024 * 1024
# Metres from the origin. A vertex beyond this is a fault in the mesh, and would corrupt the ray casters.
MAX_COORDINATE = 1_000_000.0
