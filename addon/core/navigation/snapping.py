"""Where on the navmesh a marker stands."""

import math

import numpy as np

from ..arrays import Floats, least_per_group, lengths
from ..geometry.raycast import RayScene
from ..snapshot import Agent
from .baking.grid import HEIGHT_TOLERANCE, LIMIT_TOLERANCE
from .box_index import BoxIndex
from .mesh import NavMesh, NavPoints

# Metres that a marker may hover above its floor.
MOST_DROP = 2.0
# Metres that an authored navmesh may float above a marker, as those that engines bake do.
MOST_FLOAT = 0.6
UP = np.array([0.0, 0.0, 1.0])


def snap_reach(agent: Agent) -> float:
    return agent.radius + 2 * agent.cell_size


class Snapper:
    """Moves points onto the navmesh, by up to `reach` metres sideways."""

    def __init__(self, mesh: NavMesh, agent: Agent) -> None:
        self._mesh, self._agent = mesh, agent
        self.reach = snap_reach(agent)
        self._index = BoxIndex(mesh.low - self.reach, mesh.high + self.reach)
        slack = max(agent.climb, MOST_FLOAT) + 3 * LIMIT_TOLERANCE + 4 * self.reach
        self._lowest, self._highest = mesh.low[:, 2] - slack, mesh.high[:, 2] + MOST_DROP + slack

    def snap(self, points: Floats, obstacles: RayScene) -> NavPoints:
        """The navmesh point nearest to each point's feet that is on its own storey and not behind a wall.

        A point with none stays where it is, with a triangle of -1.
        """
        mesh, agent = self._mesh, self._agent
        step = agent.climb + 3 * LIMIT_TOLERANCE
        ground = obstacles.first_hit(points + UP * step, points - UP * (MOST_DROP + 3 * LIMIT_TOLERANCE))
        feet = points + UP * np.where(ground.found, step - ground.distance, 0)[:, None]

        point, triangle = self._index.pairs(points)
        height = points[:, 2].take(point)
        near = (self._lowest[triangle] <= height) & (self._highest[triangle] >= height)
        point, triangle = point[near], triangle[near]
        # Most points stand right on the navmesh, and need not look to the side.
        under = np.flatnonzero(mesh.holds(triangle, points.take(point, 0)))
        heights, own = mesh.heights(triangle[under], points[point[under]]), point[under]
        if not mesh.authored:
            # The ray may have gone down a joint that the navmesh bridges.
            bridged = (
                ground.found[own] & (heights > feet[own, 2] + step) & (heights <= points[own, 2] + HEIGHT_TOLERANCE)
            )
            feet[own[bridged], 2] = heights[bridged]
        under = under[abs(heights - feet[own, 2]) <= HEIGHT_TOLERANCE]
        near = np.bincount(point[under], minlength=len(points))[point] == 0
        near[under] = True
        point, triangle = point[near], triangle[near]
        nearest = mesh.nearest_in(triangle, points[point])
        sideways, rise = lengths((nearest - feet[point])[:, :2]), nearest[:, 2] - feet[point, 2]
        slack = 0 if mesh.authored else HEIGHT_TOLERANCE
        most_rise = step + slack + sideways * min(math.tan(math.radians(agent.slope)), 2)
        # An authored navmesh need not hug the geometry, and a marker past a ledge has no floor to go by.
        grounded = ground.found[point] & (not mesh.authored)
        above_marker = nearest[:, 2] - points[point, 2]
        most_above = max(step, MOST_FLOAT + 3 * LIMIT_TOLERANCE) if mesh.authored else step
        in_height = np.where(
            grounded, abs(rise) <= most_rise, (above_marker <= most_above) & (above_marker >= -MOST_DROP)
        )
        fits = np.flatnonzero(in_height & (sideways <= self.reach + LIMIT_TOLERANCE))

        lift = UP * (step + HEIGHT_TOLERANCE / 2)
        # The feet of a marker sunk into a slab are on its underside, and its top may be more than a step up.
        sunk = feet[:, 2] > points[:, 2] + HEIGHT_TOLERANCE
        starts = np.where(sunk[:, None], points + UP * step, feet + lift)
        blocked = obstacles.blocked(starts[point[fits]], nearest[fits] + lift)
        fits = fits[~blocked | (mesh.authored & (sideways[fits] < LIMIT_TOLERANCE) & (rise[fits] > -step))]
        # Within a step of the feet is the same floor, so straight below wins over any point to the side.
        cost = np.hypot(sideways, np.maximum(abs(rise) - step, 0)) + abs(rise) * 1e-6
        best = fits[least_per_group(point[fits], cost[fits])]
        snapped = NavPoints(points.astype(float), np.full(len(points), -1))
        snapped.points[point[best]], snapped.triangles[point[best]] = mesh.nav_points(triangle[best], nearest[best])
        return snapped
