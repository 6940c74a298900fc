"""The floor that a zone stands for: the part of a mesh inside its box."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ..arrays import (
    Floats,
    Ints,
    Mask,
    cross_2d,
    distinct_rows,
    least_per_group,
    lengths,
    overlapping,
    raised,
    spread,
    unit,
)
from ..geometry.triangles import bounds, clipped, normals
from ..snapshot import Agent, Zone
from .baking.grid import LOW, STANDING
from .box_index import BoxIndex
from .closest_walk import ClosestWalk, closest_walk
from .mesh import NO_NAV_POINTS, NavMesh, NavPoints
from .navigator import Navigator
from .player.floor import WholeFloor
from .sampling import grid_points
from .snapping import MOST_FLOAT
from .tracing import SAME_FLOOR

# Metres. A floor this near the top of the box belongs to the storey above, unless the box holds no other.
TOP_MARGIN = 0.2
# Metres between the points along the boundary, unless that would make too many.
BOUNDARY_SPACING, MOST_BOUNDARY_POINTS = 0.02, 4000
# A floor with this share of the area of the one above it may be the zone's main floor.
LIKE_SIZE = 0.4
# The share of the random points that is split evenly between the islands and perches, whatever their size.
SHARE_BY_TOP = 0.4
# Metres that the top of a crouched body keeps below the lowest ceiling.
UNDER_CEILING = 0.05


class ZoneFloor:
    """The part of a mesh inside a zone's box, which may hover up to a step above it. False if there is none.

    `corners` (n, 3, 3) are the clipped pieces, `triangles` has the triangle that each is from, and `kinds` its kind of
    floor. The mesh is a navmesh, or else that of a player's `floor`.
    """

    def __init__(self, zone: Zone, mesh: NavMesh, agent: Agent, floor: WholeFloor | None = None) -> None:
        self.zone, self.mesh, self._agent, self._floor = zone, mesh, agent, floor
        below, above = (max(agent.climb, MOST_FLOAT), MOST_FLOAT) if mesh.authored else (agent.climb, TOP_MARGIN)
        self._take(*self._clip(below, -TOP_MARGIN))
        if STANDING not in self.kinds:
            self._take(*self._clip(below, above))

    def _take(self, corners: Floats, triangles: Ints) -> None:
        self.corners, self.triangles = corners, triangles
        self.areas, self.islands = normals(corners)[:, 2] / 2, self.mesh.islands[triangles]
        self.kinds = self._floor.kinds[triangles] if self._floor else np.full(len(triangles), STANDING)

    def __bool__(self) -> bool:
        return bool(len(self.triangles))

    def only(self, pieces: Mask) -> "ZoneFloor":
        """Some of its pieces alone."""
        return self if pieces.all() else self.made_of(self.corners[pieces], self.triangles[pieces])

    def made_of(self, corners: Floats, triangles: Ints) -> "ZoneFloor":
        """The same zone with other pieces."""
        part = object.__new__(ZoneFloor)
        part.zone, part.mesh, part._agent, part._floor = self.zone, self.mesh, self._agent, self._floor
        part._take(corners, triangles)
        return part

    @cached_property
    def bounds(self) -> tuple[Floats, Floats]:
        return self.corners.min(axis=(0, 1)), self.corners.max(axis=(0, 1))

    @cached_property
    def main_islands(self) -> list[int]:
        """The island with the most of the zone's area, after any of a like size that it is a roof over.

        Such a roof is left out if a body on it would stick out of the box.
        """
        own = np.flatnonzero(self.kinds == self.kinds.min())
        areas = np.bincount(self.islands[own], self.areas[own])
        largest, middles = int(areas.argmax()), self.corners.mean(axis=1)
        own = own[areas[self.islands[own]] >= areas[largest] * LIKE_SIZE]
        roof = self.only(self.islands == largest)
        under = own[roof.lies_under(middles[own], -math.inf, -self._agent.least_height)]
        covered = np.bincount(self.islands[under], self.areas[under], len(areas))
        if covered.max() < areas[largest] * LIKE_SIZE:
            return [largest]
        top = self.zone.centre[2] + np.array(self.zone.half_size) @ abs(np.array(self.zone.axes))[:, 2]
        fits = top - np.average(middles[self.islands == largest, 2], weights=roof.areas) >= self._agent.height
        return [int(covered.argmax()), largest][: 1 + bool(fits)]

    @cached_property
    def middle(self) -> NavPoints:
        """A point on the main island, as near the box's centre as there is one."""
        return self.middle_of(self.main_islands[-1])

    def middle_of(self, island: int) -> NavPoints:
        own = np.flatnonzero(self.islands == island)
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
        # However small, a top may be the one place that is seen.
        tops = least_per_group(self._tops, -self.corners[:, 0, 2])[1:]
        on_tops = self.mesh.nav_points(self.triangles[tops], self.corners[tops].mean(axis=1))
        return grid.plus(self.mesh.nav_points(owner[some], points[some])).plus(on_tops)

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

    def random_points(self, random: np.random.Generator, heights: Sequence[float], count: int) -> Floats:
        """Random points (count, 3), each one of `heights` over the floor, as far as a low ceiling allows.

        They are denser near the pieces' sides, since a zone's edge is seen first, and on perches and other small tops.
        """
        piece = np.searchsorted(self._chances, random.random(count) * self._chances[-1]).clip(max=len(self.areas) - 1)
        weights = random.exponential(size=(count, 3)) ** random.choice([1, 4], (count, 1)) + 1e-12
        points: Floats = np.einsum("ij,ijk->ik", weights / weights.sum(axis=1, keepdims=True), self.corners[piece])
        return raised(points, np.minimum(random.choice(heights, count), self._highest(heights)[piece]))

    def lies_under(self, points: Floats, least: float, most: float | Floats) -> Mask:
        """Whether each point is from `least` to `most` metres above this floor. `most` may differ by piece."""
        point, piece = self._over(points)
        above = points[point, 2] - self.mesh.heights(self.triangles[piece], points[point])
        within = (above >= least - 1e-6) & (above <= np.broadcast_to(most, len(self.areas))[piece] + 1e-6)
        return np.bincount(point[within], minlength=len(points)) > 0

    def has_room_at(self, points: Floats, heights: Sequence[float]) -> Mask:
        """Whether each point is between the least and the greatest of `heights` over the floor, under any ceiling."""
        return self.lies_under(points, min(*heights, (most := self._highest(heights)).min()), most)

    def _highest(self, heights: Sequence[float]) -> Floats:
        """Per piece, the greatest of `heights` that fits over it."""
        room = self._agent.least_height - UNDER_CEILING
        return np.where(self.kinds == LOW, max((own for own in heights if own <= room), default=room), max(heights))

    @cached_property
    def _tops(self) -> Ints:
        """Per piece, the number from 0 of its island or whole perch."""
        tops: Ints = np.unique(self._floor.tops[self.islands] if self._floor else self.islands, return_inverse=True)[1]
        return tops

    @cached_property
    def _chances(self) -> Floats:
        """The running sum of the pieces' shares of the random points."""
        sizes = np.bincount(self._tops, self.areas)
        by_top = self.areas / sizes[self._tops] / len(sizes)
        return np.cumsum(self.areas / self.areas.sum() * (1 - SHARE_BY_TOP) + by_top * SHARE_BY_TOP)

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
