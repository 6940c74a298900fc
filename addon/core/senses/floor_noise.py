"""The `noise` of the floor under a runner, or of a sheet that lies on it and blocks no movement, such as a puddle."""

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, raised
from ..geometry.collision import Collision
from ..geometry.raycast import RayScene
from ..navigation.snapping import MOST_DROP
from .bodies import ABOVE_STEPS

# Metres above the feet up to which a sheet is waded through.
WADED = 1.0
# Metres within which two faces are level with each other. The louder then counts.
LEVEL = 0.002
# Metres that a navmesh may lie under the ground, or a drawn stair under the unseen ramp that is walked on.
SUNK = 0.4


def floor_noise(feet: Floats, collision: Collision) -> tuple[Floats, NDArray[np.object_]]:
    """At each of `feet` (n, 3), the noise of the highest face underfoot that has one, and its object; else 1, None."""
    noise, names, best = np.ones(len(feet)), np.full(len(feet), None, dtype=object), np.full(len(feet), -np.inf)
    for surface, faces in collision.noisy:
        heights, own = _first_below(feet, ABOVE_STEPS if surface.blocks_movement else WADED, faces)
        hit = np.flatnonzero(heights > best + LEVEL)
        lowest = _first_below(feet[hit], ABOVE_STEPS, collision.movement)[0]
        if not surface.blocks_movement:
            lowest -= SUNK
            if not surface.of_navmesh:
                lowest = np.maximum(lowest, _first_below(feet[hit], ABOVE_STEPS, collision.walls)[0])
        hit = hit[heights[hit] >= lowest - LEVEL]
        noise[hit], names[hit], best[hit] = surface.noise, own[hit], heights[hit]
    return noise, names


def _first_below(feet: Floats, above: float, faces: RayScene) -> tuple[Floats, NDArray[np.object_]]:
    """The height over the feet, or -infinity, and the object of the first face down from `above` metres over them."""
    hits = faces.first_hit(raised(feet, above), raised(feet, -MOST_DROP - 0.01))
    return np.where(hits.found, above - hits.distance, -np.inf), hits.names()
