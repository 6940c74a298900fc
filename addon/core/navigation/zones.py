"""The floor that a zone stands for: the part of the navmesh inside its box."""

import math
from functools import cached_property

import numpy as np

from ..arrays import Floats, Ints, Mask, cross_2d, distinct_rows, lengths, spread, unit
from ..geometry.store import overlapping
from ..geometry.triangles import bounds, clipped, normals
from ..snapshot import Zone
from .box_index import BoxIndex
from .closest_walk import ClosestWalk, closest_walk
from .mesh import NO_NAV_POINTS, NavMesh, NavPoints
from .navigator import Navigator
from .sampling import grid_points
from .snapping import MOST_FLOAT
from .tracing import SAME_FLOOR

# Metres. A floor this near the top of the box belongs to the storey above, unless the box holds no other.
TOP_MARGIN = 0.2
# Metres between the points along the boundary, unless that would make too many.
BOUNDARY_SPACING, MOST_BOUNDARY_POINTS = 0.02, 4000


class ZoneFloor:
    """The part of the navmesh inside a zone's box, which may hover up to `climb` above it. False if there is none.

    `corners` (n, 3, 3) are the clipped pieces, and `triangles` has the navmesh triangle that each is from.
    """

    def __init__(self, zone: Zone, mesh: NavMesh, climb: float) -> None:
        self.zone, self.mesh = zone, mesh
        below, above = (max(climb, MOST_FLOAT), MOST_FLOAT) if mesh.authored else (climb, TOP_MARGIN)
        self.corners, self.triangles = self._clip(below, -TOP_MARGIN)
        if not len(self.triangles):
            self.corners, self.triangles = self._clip(below, above)
        self.areas = normals(self.corners)[:, 2] / 2
        self.islands = mesh.islands[self.triangles]

    def __bool__(self) -> bool:
        return bool(len(self.triangles))

    @cached_property
    def main_island(self) -> int:
        """The island that holds the most of this floor's area."""
        return int(np.bincount(self.islands, self.areas).argmax())

    @cached_property
    def middle(self) -> NavPoints:
        """A point on the main island, as near the box's centre as there is one."""
        own = np.flatnonzero(self.islands == self.main_island)
        nearest = self.mesh.nearest_in(self.triangles[own], np.tile(self.zone.centre, (len(own), 1)))
        best = [lengths((nearest - self.zone.centre)[:, :2]).argmin()]
        return self.mesh.nav_points(self.triangles[own[best]], nearest[best])

    def sample_points(self, most: int) -> NavPoints:
        """About `most` points over the floor, and as many again on the corners and sides of its pieces."""
        spacing = max(math.sqrt(self.areas.sum() / most), 0.1)
        grid = grid_points(self.mesh, self.triangles, spacing, corners=self.corners)
        steps = np.linspace(
            self.corners, self.corners[:, [1, 2, 0]], max(most // len(self.corners) // 6, 1), endpoint=False, axis=2
        )
        points, number = distinct_rows(steps.reshape(-1, 3))
        owner = np.zeros(len(points), np.intp)
        owner[number] = self.triangles.repeat(3 * steps.shape[2])
        some = slice(None, None, len(points) // most + 1)
        return grid.plus(self.mesh.nav_points(owner[some], points[some]))

    @cached_property
    def boundary_points(self) -> NavPoints:
        """Points close together along the floor's boundary, where a walk from outside ends unless it takes a link."""
        start, end = self.corners.reshape(-1, 3), self.corners[:, [1, 2, 0]].reshape(-1, 3)
        triangle, aside = self.triangles.repeat(3), unit((end - start)[:, [1, 0, 2]] * np.array([1.0, -1.0, 0.0]))
        just_outside = (start + end) / 2 + aside * 0.001
        just_outside[:, 2] = self.mesh.heights(triangle, just_outside)
        outer = np.flatnonzero(~self.lies_under(just_outside, -SAME_FLOOR, SAME_FLOOR))
        sizes = lengths(end[outer] - start[outer])
        counts = np.ceil(sizes / max(sizes.sum() / MOST_BOUNDARY_POINTS, BOUNDARY_SPACING)).astype(np.intp) + 1
        owner, step = spread(np.zeros(len(outer), np.intp), counts)
        side, share = outer[owner], step / np.maximum(counts[owner] - 1, 1)
        return self.mesh.nav_points(triangle[side], start[side] + (end - start)[side] * share[:, None])

    def under(self, points: Floats) -> NavPoints:
        """The points of this floor that are straight below or above any of `points`."""
        point, piece = self._over(points)
        xy = points[point]
        heights = self.mesh.heights(self.triangles[piece], xy)
        return self.mesh.nav_points(self.triangles[piece], np.column_stack([xy[:, :2], heights]))

    def random_points(self, random: np.random.Generator, count: int) -> Floats:
        """Random points (count, 3) on the floor, denser near the pieces' sides, since a zone's edge is seen first."""
        piece = np.searchsorted(np.cumsum(self.areas), random.random(count) * self.areas.sum()).clip(
            max=len(self.areas) - 1
        )
        weights = random.exponential(size=(count, 3)) ** random.choice([1, 4], (count, 1)) + 1e-12
        points: Floats = np.einsum("ij,ijk->ik", weights / weights.sum(axis=1, keepdims=True), self.corners[piece])
        return points

    def lies_under(self, points: Floats, least: float, most: float) -> Mask:
        """Whether each point is from `least` to `most` metres above this floor."""
        point, piece = self._over(points)
        above = points[point, 2] - self.mesh.heights(self.triangles[piece], points[point])
        return np.bincount(point[(above >= least - 1e-6) & (above <= most + 1e-6)], minlength=len(points)) > 0

    def _over(self, points: Floats) -> tuple[Ints, Ints]:
        """The point index and piece index of every pair in which the piece holds the point, seen from above."""
        point, piece = self._index.pairs(points)
        corners = self.corners[piece]
        inside = (cross_2d(corners[:, [1, 2, 0]] - corners, points[point, None] - corners) >= 0).all(axis=1)
        return point[inside], piece[inside]

    @cached_property
    def _index(self) -> BoxIndex:
        return BoxIndex(*bounds(self.corners))

    def _clip(self, below: float, above: float) -> tuple[Floats, Ints]:
        """The pieces of navmesh in the box, extended `below` and `above` by so many metres, and their triangles."""
        centre, axes, half = np.array(self.zone.centre), np.array(self.zone.axes), np.array(self.zone.half_size)
        extent = half @ abs(axes) + below + max(above, TOP_MARGIN)
        triangles: Ints = np.flatnonzero(overlapping(self.mesh.low, self.mesh.high, centre - extent, centre + extent))
        corners = self.mesh.corners[triangles]
        for outward, distance in zip([*axes, *-axes], [*half, *half], strict=True):
            slack = abs(outward[2]) * (above if outward[2] > 0 else below)
            corners, source = clipped(corners, outward, centre @ outward + distance + slack)
            triangles = triangles[source]
        real = normals(corners)[:, 2] > 1e-8
        return corners[real], triangles[real]


def walk_ends(floor: ZoneFloor, others: Floats, navigator: Navigator) -> NavPoints:
    """The points of a zone at which the shortest walk to or from any of `others` may end."""
    return floor.boundary_points.plus(floor.under(np.concatenate([navigator.link_ends.points, others])))


def walk_between(
    start: ZoneFloor | NavPoints, end: ZoneFloor | NavPoints, navigator: Navigator, *, sound: bool
) -> ClosestWalk | None:
    """The shortest walk from any of one zone or set of points to any of another; None if there is none."""
    outlines = [own.boundary_points if isinstance(own, ZoneFloor) else own for own in (start, end)]
    for zone, other in zip((start, end), outlines[::-1], strict=True):
        if isinstance(zone, ZoneFloor):
            within = zone.lies_under(other.points, -SAME_FLOOR, SAME_FLOOR) & (other.triangles >= 0)
            if len(shared := np.flatnonzero(within)[:1]):
                return ClosestWalk(0.0, other.select(shared), other.select(shared))
    starts, ends = (
        walk_ends(own, NO_NAV_POINTS.points, navigator) if isinstance(own, ZoneFloor) else own for own in (start, end)
    )
    return closest_walk(navigator.graph, starts, ends, sound=sound)
