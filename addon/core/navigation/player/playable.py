"""The playable floor: all that a player can get to from the starts."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ...arrays import Floats, Ints, Mask, Vec3, distinct_rows, evenly_spread, frozen, least_per_group
from ...result import PlayableData
from ..baking.grid import LOW, PERCH, STANDING
from ..box_index import BoxIndex
from ..mesh import NavMesh, NavPoints
from ..navigator import Navigator
from .floor import WholeFloor, located

# Metres. Each perch and each small top has a lookout in every cube of this size.
LOOKOUT_SPACING = 4.0
# Square metres. Places that are spread over a level may miss an island that is smaller.
SMALL_TOP = 10.0


@dataclass(frozen=True)
class PlayableFloor:
    """Some islands of the `whole` floor. `packed` has a byte for each island, so that this compares by value.

    `guess` is the point that they were reached from, if there was nothing to start from.
    """

    whole: WholeFloor
    packed: bytes = field(repr=False)
    guess: Vec3 | None = None

    @property
    def mesh(self) -> NavMesh:
        return self.whole.mesh

    @cached_property
    def holds(self) -> Mask:
        """Per triangle, whether it is playable."""
        holds: Mask = np.frombuffer(self.packed, bool)[self.mesh.islands]
        return frozen(holds)

    @cached_property
    def standing(self) -> Ints:
        """Its triangles on the navmesh."""
        return np.flatnonzero(self.holds & (self.whole.kinds == STANDING))

    @cached_property
    def rim(self) -> Ints:
        """The sides on the boundary of its part of the navmesh."""
        walls = self.whole.standing.mesh.walls
        rim: Ints = walls[self.holds[walls // 3]]
        return rim

    @cached_property
    def triangles(self) -> Ints:
        """Its triangles that count for areas: those on the navmesh and on crouch-high floor."""
        return np.flatnonzero(self.holds & (self.whole.kinds != PERCH))

    @cached_property
    def area(self) -> float:
        return float(self.mesh.areas[self.triangles].sum())

    @cached_property
    def standing_area(self) -> float:
        return float(self.mesh.areas[self.standing].sum())

    @cached_property
    def perches(self) -> NavPoints:
        """Its places on perches."""
        return self.whole.places.select(self.holds[self.whole.places.triangles])

    def lookouts(self, most: int) -> NavPoints:
        """Up to `most` points on its perches and small tops: the top of each first, then more along long ones."""
        mesh, own = self.mesh, self.standing
        own = own[np.bincount(mesh.islands, mesh.areas)[mesh.islands[own]] < SMALL_TOP]
        places = self.perches.plus(mesh.nav_points(own, mesh.corners[own].mean(axis=1)))
        top = self.whole.tops[mesh.islands[places.triangles]]
        cubes = distinct_rows(np.column_stack([top, np.floor(places.points / LOOKOUT_SPACING)]))[1]
        spread = least_per_group(cubes, -places.points[:, 2].round(2))
        firsts = spread[least_per_group(top[spread], -places.points[spread, 2].round(2))]
        firsts, others = firsts[evenly_spread(len(firsts), most)], np.setdiff1d(spread, firsts)
        return places.select(np.concatenate([firsts, others[evenly_spread(len(others), most - len(firsts))]]))

    def at(self, points: Floats, within: float) -> tuple[Ints, Floats]:
        """The triangle and height of the nearest floor `within` metres above or below each point; else -1 and NaN."""
        mesh, (own, index) = self.mesh, self._index
        point, found = index.pairs(points)
        inside = mesh.holds(own[found], points[point])
        point, triangle = point[inside], own[found[inside]]
        height = mesh.heights(triangle, points[point])
        best = least_per_group(point, apart := abs(height - points[point, 2]))
        best = best[apart[best] <= within]
        triangles, heights = np.full(len(points), -1), np.full(len(points), np.nan)
        triangles[point[best]], heights[point[best]] = triangle[best], height[best]
        return triangles, heights

    @cached_property
    def _index(self) -> tuple[Ints, BoxIndex]:
        own = np.flatnonzero(self.holds)
        return own, BoxIndex(self.mesh.low[own], self.mesh.high[own])

    def holds_on(self, navigator: Navigator) -> Mask:
        """Per triangle of the navmesh of some stance, whether it is playable."""
        mesh, other = self.mesh, navigator.mesh
        if navigator is self.whole.standing:
            return self.holds[: len(other.triangles)]
        own = self.triangles[np.argsort(-mesh.areas[self.triangles], kind="stable")]
        own = own[np.unique(mesh.islands[own], return_index=True)[1]]
        found = located(mesh.corners[own].mean(axis=1), other, navigator.agent).triangles
        return np.isin(other.islands, other.islands[found[found >= 0]])

    @cached_property
    def data(self) -> PlayableData:
        """The floor as a result stores it."""
        mesh, kinds, connections = self.mesh, self.whole.kinds, self.whole.connections
        moves = connections.select(connections.kinds >= 0)
        return PlayableData(
            mesh.vertices,
            mesh.triangles,
            mesh.islands,
            playable=self.holds,
            low=kinds == LOW,
            perch=kinds == PERCH,
            area=self.area,
            guessed=self.guess is not None,
            start=self.guess,
            moves=moves.ends,
            move_kinds=moves.kinds,
            move_tops=moves.tops,
            move_playable=self.holds[moves.triangles[:, 0]],
        )


def islands_reached(floor: WholeFloor, starts: NavPoints, more_ways: Ints) -> Mask:
    """Per island, whether it can be got to from `starts`. Each of `more_ways` (n, 2) leads from one to another."""
    reached, (tails, heads) = floor.graph().reached_from(floor.islands_at(starts)), more_ways.T
    while len(behind := heads[reached[tails] & ~reached[heads]]):
        reached |= floor.graph().reached_from(behind)
    return reached
