"""Where on the navmesh a marker stands."""

import math

import numpy as np

from ..arrays import Floats, Ints, least_per_group, lengths
from ..geometry.raycast import END_CLEARANCE, RayScene
from ..snapshot import Agent
from .baking.grid import HEIGHT_TOLERANCE, LIMIT_TOLERANCE
from .mesh import NO_NAV_POINTS, NavMesh, NavPoints
from .point_index import PointIndex

# Metres that a marker may hover above its floor.
MOST_DROP = 2.0
# Metres that an authored navmesh may float above a marker, as those that engines bake do.
MOST_FLOAT = 0.6
UP = np.array([0.0, 0.0, 1.0])
# Triangles in a row lie close together, so a first look is at the box round so many.
RUN = 64


def snap_reach(agent: Agent) -> float:
    return agent.radius + 2 * agent.cell_size


class Snapper:
    """Moves points onto the navmesh, by up to `reach` metres sideways."""

    def __init__(self, mesh: NavMesh, agent: Agent) -> None:
        self._mesh, self._agent = mesh, agent
        self.reach = snap_reach(agent)
        firsts = np.arange(0, len(mesh.triangles), RUN)
        self._low, self._high = np.minimum.reduceat(mesh.low, firsts), np.maximum.reduceat(mesh.high, firsts)

    def snap(self, points: Floats, obstacles: RayScene) -> NavPoints:
        """The navmesh point nearest to each point's feet that is on its own storey and not behind a wall.

        A point with none stays where it is, with a triangle of -1.
        """
        if not len(points):
            return NO_NAV_POINTS
        mesh, agent = self._mesh, self._agent
        step = agent.climb + 3 * LIMIT_TOLERANCE
        ground = obstacles.first_hit(points + UP * step, points - UP * (MOST_DROP + 3 * LIMIT_TOLERANCE))
        feet = points + UP * np.where(ground.found, step - ground.distance, 0)[:, None]

        # Most points stand right on the navmesh, and need not look to the side.
        highest = np.maximum(feet[:, 2], points[:, 2] + HEIGHT_TOLERANCE) + HEIGHT_TOLERANCE
        point, triangle = self._near(points, 0, feet[:, 2] - HEIGHT_TOLERANCE, highest)
        (held,) = mesh.holds(triangle, points.take(point, 0)).nonzero()
        point, triangle, nearest = point[held], triangle[held], points.take(point[held], 0)
        heights = nearest[:, 2] = mesh.heights(triangle, nearest)
        if not mesh.authored:
            # The ray may have gone down a joint that the navmesh bridges.
            bridged = (
                ground.found[point]
                & (heights > feet[point, 2] + step)
                & (heights <= points[point, 2] + HEIGHT_TOLERANCE)
            )
            feet[point[bridged], 2] = heights[bridged]
        (under,) = (abs(heights - feet[point, 2]) <= HEIGHT_TOLERANCE).nonzero()
        point, triangle, nearest = point[under], triangle[under], nearest.take(under, 0)
        if len(others := np.flatnonzero(np.bincount(point, minlength=len(points)) == 0)):
            most, own = max(agent.climb, MOST_FLOAT) + 3 * LIMIT_TOLERANCE + 4 * self.reach, points[others]
            other, beside = self._near(own, self.reach, own[:, 2] - MOST_DROP - most, own[:, 2] + most)
            point, triangle = np.append(point, others[other]), np.append(triangle, beside)
            nearest = np.concatenate([nearest, mesh.nearest_in(beside, own[other])])
        sideways, rise = lengths(nearest[:, :2] - feet.take(point, 0)[:, :2]), nearest[:, 2] - feet[point, 2]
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
        starts, ends = starts.take(point[fits], 0), nearest.take(fits, 0) + lift
        blocked = lengths(ends - starts) > END_CLEARANCE
        blocked[blocked] = obstacles.blocked(starts[blocked], ends[blocked])
        fits = fits[~blocked | (mesh.authored & (sideways[fits] < LIMIT_TOLERANCE) & (rise[fits] > -step))]
        # Within a step of the feet is the same floor, so straight below wins over any point to the side.
        cost = np.hypot(sideways, np.maximum(abs(rise) - step, 0)) + abs(rise) * 1e-6
        best = fits[least_per_group(point[fits], cost[fits])]
        snapped = NavPoints(points.astype(float), np.full(len(points), -1))
        snapped.points[point[best]], snapped.triangles[point[best]] = mesh.nav_points(
            triangle[best], nearest.take(best, 0)
        )
        return snapped

    def _near(self, points: Floats, margin: float, lowest: Floats, highest: Floats) -> tuple[Ints, Ints]:
        """The pairs of a point and a triangle whose box is within `margin` of it in plan, and between its heights."""
        mesh, index = self._mesh, PointIndex(points)
        runs = index.boxes_in_use(self._low - margin, self._high + margin)
        triangles = (runs[:, None] * RUN + np.arange(RUN)).ravel()
        triangles = triangles[triangles < len(mesh.triangles)]
        aside = np.array([margin, margin, 0])
        low, high = mesh.low.take(triangles, 0) - aside, mesh.high.take(triangles, 0) + aside
        point, box = index.pairs(low, high)
        y = points[:, 1][point]
        in_height = (low[:, 2][box] <= highest[point]) & (high[:, 2][box] >= lowest[point])
        (kept,) = (in_height & (low[:, 1][box] <= y) & (high[:, 1][box] >= y)).nonzero()
        return point[kept], triangles[box[kept]]
