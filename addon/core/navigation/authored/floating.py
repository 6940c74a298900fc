"""Sets an authored navmesh down on the floor. Engines bake theirs above it, and eyes there would see over walls."""

import numpy as np

from ...arrays import groups, raised
from ...geometry.collision import Collision
from ...snapshot import Agent
from ..mesh import NavMesh
from ..snapping import MOST_FLOAT

# An island is lowered until this share of it is on the floor, so that next to none ends up under it.
SHARE_ON_FLOOR = 0.1
LEAST_FLOAT = 0.02


def floating_heights(mesh: NavMesh, collision: Collision, agent: Agent) -> tuple[float, ...]:
    """Per island, the metres by which it floats. It is 0 for one that is mostly not over any geometry."""
    centres = mesh.corners.mean(axis=1)
    ground = collision.movement.first_hit(raised(centres, agent.climb), raised(centres, -MOST_FLOAT - LEAST_FLOAT))
    gaps, heights = ground.distance - agent.climb, []
    for own in groups(mesh.islands):
        over = own[ground.found[own]]
        over = over[np.argsort(gaps[over], kind="stable")]
        areas, gap = np.cumsum(mesh.areas[over]), 0.0
        if len(over) and areas[-1] >= mesh.areas[own].sum() / 2:
            gap = round(float(gaps[over[np.searchsorted(areas, SHARE_ON_FLOOR * areas[-1])]]), 3)
        heights.append(gap if gap >= LEAST_FLOAT else 0.0)
    return tuple(heights)


def lowered(mesh: NavMesh, heights: tuple[float, ...]) -> NavMesh:
    """The navmesh with each island moved down by its height."""
    if not any(heights):
        return mesh
    drop = np.zeros(len(mesh.vertices))
    drop[mesh.triangles] = np.array(heights)[mesh.islands, None]
    return NavMesh(raised(mesh.vertices, -drop), mesh.triangles, authored=True)
