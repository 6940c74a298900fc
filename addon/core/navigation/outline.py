"""The outline of the floor: a navmesh without the inner vertices that only follow the ground.

Seen from above it covers the same floor, storey by storey, so a beam meets the same targets in far fewer steps.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, Mask, group_starts, least_by_key, sorting_order, spread
from .beams import Beams, ComplexXY, Sides, bearing_of, complex_xy
from .mesh import NavMesh, NavPoints

# One inner vertex is left for so many on the boundary. Without them the triangles are long, and beams cross more.
WALLS_PER_INNER_VERTEX = 10
# Square metres, doubled. No smaller triangle is made.
LEAST_AREA = 1e-6
MOST_NEIGHBOURS = 12


class _Round(NamedTuple):
    """Inner vertices that were each merged into a neighbour, the `hub`.

    The triangles `changed` were round vertex `vertex`. Those that are left round vertex i are `counts[i]` of
    `kept` from `firsts[i]` on, and have their other corners at `right` and `left` from its hub.
    """

    changed: Ints
    vertex: Ints
    hub: ComplexXY
    firsts: Ints
    counts: Ints
    kept: Ints
    right: ComplexXY
    left: ComplexXY


class Outline:
    """The `sides` of a navmesh's outline, and where the navmesh's points and beams are on it."""

    def __init__(self, ground: Sides) -> None:
        mesh, self._ground, self._rounds = ground.mesh, ground, list[_Round]()
        xy, inner = complex_xy(mesh.vertices), np.ones(len(mesh.vertices), bool)
        inner[mesh.triangles.ravel()[mesh.walls]] = False
        corners: Ints = mesh.triangles.copy()
        numbers: Ints = np.arange(len(corners))
        random = np.random.default_rng(0)
        while (count := int(inner.sum())) * WALLS_PER_INNER_VERTEX > len(mesh.walls):
            corners, numbers = self._merge(xy, corners, numbers, inner, _apart(corners, inner, random))
            if inner.sum() > 0.98 * count:
                break
        self._numbers, turning = numbers, np.full(len(xy), -1)
        turning[mesh.triangles.ravel()] = ground.turning
        self.sides = Sides(NavMesh(mesh.vertices, corners, authored=False), turning[corners])

    def locate(self, points: NavPoints) -> NavPoints:
        """Points of the navmesh as points of the outline."""
        return NavPoints(points.points, self._triangles(complex_xy(points.points), points.triangles))

    def beams(self, beams: Beams) -> tuple[Ints, Beams]:
        """The navmesh's beams, cut up by the sides of the outline that they exit by, after the index of each."""
        ground, sides = self._ground, self.sides
        at_corner = (ground.apex[beams.side] == beams.origin) & (ground.apex_turning[beams.side] >= 0)
        (turning,), (free,) = at_corner.nonzero(), (~at_corner).nonzero()
        owner, facing = sides.facing(ground.apex_turning[beams.side[turning]])
        around = 3 * self._triangles(beams.origin[free], beams.side[free] // 3)[:, None] + np.arange(3)
        beam, side = np.append(turning[owner], free.repeat(3)), np.append(facing, around)
        whole = beams.select(beam)
        right, left = (
            bearing_of((sides.start[own] - whole.origin) * whole.turn) for own in (side, sides.mesh.next_side[side])
        )
        # Bearings jump from 2 to -2 behind the beam.
        jumps, ends_ahead = left < right - 1, right + left > 0
        right, left = right - 4 * (jumps & ends_ahead), left + 4 * (jumps & ~ends_ahead)
        cut = whole._replace(side=side, right=np.maximum(whole.right, right), left=np.minimum(whole.left, left))
        return beam[cut.left > cut.right], cut.select(cut.left > cut.right)

    def _triangles(self, xy: ComplexXY, triangles: Ints) -> Ints:
        triangles, vertex = triangles.copy(), np.zeros(len(self._ground.mesh.triangles), np.intp)
        for own in self._rounds if len(xy) else ():
            vertex[own.changed] = own.vertex + 1
            (moved,) = (vertex[triangles] > 0).nonzero()
            merged = vertex[triangles[moved]] - 1
            vertex[own.changed] = 0
            point, entry = spread(own.firsts[merged], own.counts[merged])
            offset = np.conj(xy[moved] - own.hub[merged])[point]
            outside = np.maximum((own.right[entry] * offset).imag, -(own.left[entry] * offset).imag)
            (best,) = (outside == least_by_key(point, outside, len(moved))[point]).nonzero()
            triangles[moved[point[best]]] = own.kept[entry[best]]
        vertex[self._numbers] = np.arange(len(self._numbers))
        return vertex[triangles]

    def _merge(self, xy: ComplexXY, corners: Ints, numbers: Ints, inner: Mask, chosen: Mask) -> tuple[Ints, Ints]:
        """The triangles and their numbers once each `chosen` vertex is merged, if it can be. Updates `inner`."""
        flat = corners.ravel()
        (corner,) = chosen[flat].nonzero()
        corner = corner[sorting_order(flat[corner])]
        triangle, turn = np.divmod(corner, 3)
        right, left = flat[corner + np.array([1, 1, -2])[turn]], flat[corner + np.array([2, -1, -1])[turn]]
        firsts = group_starts(flat[corner])
        counts = np.diff(firsts, append=len(corner))
        vertex = np.arange(len(firsts)).repeat(counts)
        cost = _merge_costs(xy[right] - xy[flat[corner]], xy[left] - xy[flat[corner]], firsts[vertex], counts[vertex])
        (best,) = ((cost == least_by_key(vertex, cost, len(firsts))[vertex]) & np.isfinite(cost)).nonzero()
        hub = np.full(len(firsts), -1)
        hub[vertex[best]] = right[best]
        (changed,) = (hub[vertex] >= 0).nonzero()
        flattened = (right[changed] == hub[vertex[changed]]) | (left[changed] == hub[vertex[changed]])
        kept, remains = changed[~flattened], np.ones(len(corners), bool)
        inner[flat[corner[best]]], remains[triangle[changed[flattened]]] = False, False
        flat[corner[kept]] = hub[vertex[kept]]
        counts, centre = np.bincount(vertex[kept], minlength=len(hub)), xy[hub[vertex[kept]]]
        fans = (
            np.cumsum(counts) - counts,
            counts,
            numbers[triangle[kept]],
            xy[right[kept]] - centre,
            xy[left[kept]] - centre,
        )
        self._rounds.append(_Round(numbers[triangle[changed]], vertex[changed], xy[hub], *fans))
        return corners.compress(remains, 0), numbers.compress(remains)


def _apart(corners: Ints, inner: Mask, random: np.random.Generator) -> Mask:
    """Many of the `inner` vertices, of which no two share a triangle."""
    neighbours = np.bincount(corners.ravel(), minlength=len(inner))
    free, chosen = inner & (neighbours <= MOST_NEIGHBOURS), np.zeros(len(inner), bool)
    rank = random.random(len(inner)) * 4 + neighbours
    # Round an inner vertex, every neighbour is at the end of a side that starts at it.
    start, end = corners.ravel(), corners.take([1, 2, 0], 1).ravel()
    for _ in range(3):
        both = free[start] & free[end]
        start, end, first = start.compress(both), end.compress(both), free.copy()
        first[start.compress(rank[start] >= rank[end])] = False
        chosen |= first
        free &= ~first
        free[end.compress(first[start])] = False
    return chosen


def _merge_costs(right: ComplexXY, left: ComplexXY, firsts: Ints, counts: Ints) -> Floats:
    """For each triangle round a vertex at 0, the distance to its `right` corner; infinite if a merge there would fold.

    The triangles round the same vertex are `counts` from `firsts` on.
    """
    own, other = spread(firsts, counts)
    hub = right[own]
    one, two = right[other] - hub, left[other] - hub
    folds = ((np.conj(one) * two).imag < LEAST_AREA) & (other != own) & (two != 0)
    cost: Floats = abs(right)
    cost[own[folds]] = np.inf
    return cost
