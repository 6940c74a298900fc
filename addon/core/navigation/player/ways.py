"""The way that a player takes with moves: a rough one first, then exact walks between its connections."""

import math
from collections.abc import Sequence
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Ints, Mask, along, lengths
from ...result import Move
from ..baking.grid import PERCH
from ..mesh import NavPoints
from ..navigator import Navigator
from ..search import shortest_walks
from .floor import WholeFloor, located
from .rough_ways import RoughWay, RoughWays

# Metres that a move adds to a way's cost, so that none is made for next to nothing.
LEAST_GAIN = 0.25
# For each connection of the rough way, so many like it are tried, from within so many metres.
ALTERNATIVES, ALTERNATIVES_WITHIN = 4, 4.0
# A walk may skip so many of the rough way's connections.
MOST_SKIPPED = 4


class Way(NamedTuple):
    """A `polyline` (n, 3) over the ground, and the moves that some of its legs are. `start` indexes the starts."""

    polyline: Floats
    moves: tuple[Move, ...] = ()
    start: int = 0

    @property
    def length(self) -> float:
        return float(along(self.polyline)[-1])


class _Stop(NamedTuple):
    """A start, a goal, or the connection of this `number`. It is entered at its first point, and left at its second."""

    number: int
    ends: NavPoints
    cost: float = 0.0


def connection_costs(floor: WholeFloor, usable: Mask, per_move: float = LEAST_GAIN) -> Floats:
    """The metres that each connection counts for: its length, and `per_move` for a move. Infinite if not `usable`."""
    own = floor.connections
    return np.where(usable, lengths(own.ends[:, 1] - own.ends[:, 0]) + per_move * (own.kinds >= 0), np.inf)


def exact_way(
    rough: RoughWay, starts: NavPoints, goals: NavPoints, costs: Floats, floor: WholeFloor, navigator: Navigator
) -> Way:
    """The cheapest way through the connections of a rough one, or others beside them, by walks on `navigator`."""
    connections, seams = floor.connections, floor.seams
    legs = [leg for leg, index in enumerate(rough.connections.tolist()) if index >= 0 and not seams[index]]
    inner = [_connections_like(int(rough.connections[leg]), costs, floor) for leg in legs]
    after, before = (rough.points[legs[0]], rough.points[legs[-1] + 1]) if legs else rough.points[[-1, 0]]
    layers = [_ends_like(rough.start, starts, after), *inner, _ends_like(rough.goal, goals, before)]

    pairs = [
        ((layer, one), (later, other))
        for later in range(1, len(layers))
        for layer in range(max(later - 1 - MOST_SKIPPED, 0), later)
        for one, other in product(range(len(layers[layer])), range(len(layers[later])))
        if later == layer + 1 or one == other == 0
    ]
    walks = _walks([(layers[a][i], layers[b][j]) for (a, i), (b, j) in pairs], floor, navigator)
    # Where the two meshes differ by a sliver, the rough way stands in for a walk that was not found.
    cuts = [-1, *legs, len(rough.connections)]
    spare = {((at, 0), (at + 1, 0)): rough.points[a + 1 : b + 1] for at, (a, b) in enumerate(pairwise(cuts))}
    best: dict[tuple[int, int], tuple[float, tuple[tuple[int, int], ...], tuple[Floats, ...]]]
    best = {(0, one): (0.0, ((0, one),), ()) for one in range(len(layers[0]))}
    for (tail, head), found in zip(pairs, walks, strict=True):
        if (walk := spare.get((tail, head)) if found is None else found) is not None and tail in best:
            cost, stops, polylines = best[tail]
            cost += float(along(walk)[-1]) + layers[head[0]][head[1]].cost
            if cost < best.get(head, (math.inf,))[0] - 1e-6:
                best[head] = cost, (*stops, head), (*polylines, walk)
    _, stops, polylines = min((own for stop, own in best.items() if stop[0] == len(layers) - 1), key=lambda own: own[0])
    first, *taken, _ = (layers[layer][one].number for layer, one in stops)
    moves = (
        connections.move(index)._replace(start=tuple(before[-1].tolist()), end=tuple(after[0].tolist()))
        for index, (before, after) in zip(taken, pairwise(polylines), strict=True)
        if connections.kinds[index] >= 0
    )
    return Way(np.concatenate(polylines), tuple(moves), first)


def find_way(
    search: RoughWays, starts: NavPoints, goals: NavPoints, costs: Floats, floor: WholeFloor, navigator: Navigator
) -> Way | None:
    """A nearly cheapest way from any of `starts` to any of `goals`, which are all on the floor, or None."""
    rough = search.find(starts, goals, costs)
    return rough and exact_way(rough, starts, goals, costs, floor, navigator)


def on_navmesh_of(navigator: Navigator, points: NavPoints, floor: WholeFloor) -> NavPoints:
    """Points of the floor as points of the navmesh of some stance. Those on a perch are off it."""
    own = points if navigator is floor.standing else located(points.points, navigator.mesh, navigator.agent)
    off = (points.triangles < 0) | (own.triangles >= len(navigator.mesh.triangles))
    off[~off] = floor.kinds[points.triangles[~off]] == PERCH
    return NavPoints(np.where(off[:, None], points.points, own.points), np.where(off, -1, own.triangles))


def _connections_like(index: int, costs: Floats, floor: WholeFloor) -> list[_Stop]:
    """A connection, and the nearest others between the same two islands."""
    own = floor.connections
    distance = lengths(own.ends[:, 0] - own.ends[index, 0])
    near = np.flatnonzero((distance <= ALTERNATIVES_WITHIN) & np.isfinite(costs))
    islands = floor.mesh.islands
    near = near[(islands[own.triangles[near]] == islands[own.triangles[index]]).all(axis=1) & (near != index)]
    chosen = [index, *near[np.argsort(distance[near], kind="stable")[:ALTERNATIVES]].tolist()]
    return [_Stop(each, NavPoints(own.ends[each], own.triangles[each]), float(costs[each])) for each in chosen]


def _ends_like(index: int, every: NavPoints, towards: Floats) -> list[_Stop]:
    """A start or a goal, and the one that is nearest to a point in a straight line."""
    chosen = dict.fromkeys([index, int(lengths(every.points - towards).argmin())])
    return [_Stop(each, every.select(np.array([each, each]))) for each in chosen]


def _walks(pairs: Sequence[tuple[_Stop, _Stop]], floor: WholeFloor, navigator: Navigator) -> list[Floats | None]:
    """The walk from each stop to the other of its pair, or None."""
    points = np.array([(tail.ends.points[1], head.ends.points[0]) for tail, head in pairs])
    triangles: Ints = np.array([(tail.ends.triangles[1], head.ends.triangles[0]) for tail, head in pairs])
    starts, ends = (on_navmesh_of(navigator, NavPoints(points[:, at], triangles[:, at]), floor) for at in range(2))
    one_place = (floor.kinds[triangles[:, 0]] == PERCH) & np.equal(*floor.mesh.islands[triangles].T)
    walks = shortest_walks(navigator.graph, starts, ends)
    return [own if stays else walk for own, stays, walk in zip(points, one_place, walks, strict=True)]
