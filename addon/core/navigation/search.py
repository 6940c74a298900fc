"""Shortest walks: from one point to another, and from one to many within a cut-off."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Floats, Ints, Mask, batches, least_by_key, least_per_group, lengths, sorting_order, spread
from .graph import SOURCES_AT_ONCE, WalkGraph, edges_of
from .ground import Courses, polylines
from .legs import Legs
from .mesh import NavPoints
from .trees import LEAST_GAIN, EndLegs, Trees

# Each round measures the last legs whose walks could be within this share of the most promising to their goal.
# A few are quicker to measure all in the last.
ROUNDS, FEW_LEGS = (0.0, 0.03, 1e9), 500
LAST_LEGS_AT_ONCE = 200_000
# With more first and last legs than this, it pays to find any walk first, and measure only those that could beat it.
MANY_LEGS_PER_ROUTE = 30


def shortest_walks(graph: WalkGraph, starts: NavPoints, ends: NavPoints) -> Iterator[Floats | None]:
    """For each start and its end, the polyline over the ground, or None if no walk joins them."""
    for some in batches(len(starts.points), min(graph.batch_size, 256)):
        joined = graph.joins(starts.select(some), ends.select(some), sound=False)
        walks = _shortest_walks(graph, starts.select(some).select(joined), ends.select(some).select(joined))
        yield from (next(walks) if is_joined else None for is_joined in joined)


def _shortest_walks(graph: WalkGraph, origins: NavPoints, goals: NavPoints) -> Iterator[Floats | None]:
    direct, pairs = graph.visibility.legs_between(origins, goals), np.arange(len(goals.points))
    to_beat = direct.measure(pairs)
    walk: Ints = pairs[:0]
    courses, backward = direct.courses(walk), walk < 0
    # Only a straight walk that goes up and down can be beaten.
    if len(searched := np.flatnonzero(to_beat > lengths(goals.points - origins.points) + 1e-6)):
        walk, courses, backward = _detours(graph, origins.select(searched), goals.select(searched), to_beat[searched])
        walk = searched[walk]
    to_beat[walk] = np.inf
    (straight,) = np.isfinite(to_beat).nonzero()
    found = polylines(
        graph.visibility.sides,
        np.append(walk, straight),
        courses.plus(direct.courses(straight)),
        np.append(backward, straight < 0),
    )
    return map(found.get, pairs.tolist())


def _detours(graph: WalkGraph, origins: NavPoints, goals: NavPoints, to_beat: Floats) -> tuple[Ints, Courses, Mask]:
    """The shortest walk by way of nodes from each origin to its goal, if it is under `to_beat`, for `polylines`."""
    count, ends = len(to_beat), origins.plus(goals)
    legs = graph.legs_from(ends, np.tile(to_beat, 2) if np.isfinite(to_beat).any() else None)
    if len(legs.source) > MANY_LEGS_PER_ROUTE * count:
        to_beat = np.minimum(to_beat, _by_one_node(legs, count, len(graph.points)) + 1e-6)
    others = goals.plus(origins).points.take(legs.source, 0)
    most = to_beat[legs.source % count] - lengths(graph.points.take(legs.target, 0) - others)
    (useful,) = (legs.least < most).nonzero()
    source, edges = edges_of(legs, useful, most[useful])
    first, last = (
        EndLegs(source[own] % count, ends.points[source[own]], edges.select(own))
        for own in (source < count, source >= count)
    )
    trees = Trees(graph, first, to_beat - LEAST_GAIN, sound=False)
    best = trees.grow_to(goals.points, last)
    (found,) = (best >= 0).nonzero()
    back = last.edges.select(best[found])
    walk, courses = trees.courses_to(found, back.node)
    courses = courses.plus(Courses(goals.points[found], graph.points[back.node], back.heading, back.side))
    return np.append(found[walk], found), courses, np.arange(len(courses.side)) >= len(walk)


def _by_one_node(legs: Legs, count: int, nodes: int) -> Floats:
    """For each of `count` routes, the length of a walk with one turn, or infinity. `legs` are from its two ends."""
    (out,), (back,) = (legs.source < count).nonzero(), (legs.source >= count).nonzero()
    keys = legs.source % count * nodes + legs.target
    _, one, other = np.intersect1d(keys[out], keys[back], return_indices=True)
    both = np.array([out[one], back[other]])
    both = both[:, least_per_group(legs.source[both[0]], legs.least[both].sum(axis=0))]
    return least_by_key(legs.source[both[0]], legs.measure(both.ravel()).reshape(2, -1).sum(axis=0), count)


@dataclass(frozen=True, eq=False)
class Walks:
    """The walks from one origin: `goals` has the sorted indices of the goals reached, and `lengths` their metres."""

    goals: Ints
    lengths: Floats
    _graph: WalkGraph
    _trees: Trees
    _search: int
    _legs: Legs
    _last_leg: Ints
    _nodes: Ints

    def polyline(self, index: int) -> Floats:
        """The points of the walk to goal `goals[index]`. The first call finds those of every walk."""
        return self._polylines[index]

    @cached_property
    def _polylines(self) -> dict[int, Floats]:
        source = self._legs.source[self._last_leg]
        (bent,) = (source < len(self._nodes)).nonzero()
        walk, courses = self._trees.courses_to(np.full(len(bent), self._search), self._nodes[source[bent]])
        walk, courses = np.append(bent[walk], np.arange(len(source))), courses.plus(self._legs.courses(self._last_leg))
        return polylines(self._graph.visibility.sides, walk, courses, walk < 0)


def walks_within(
    graph: WalkGraph,
    origins: NavPoints,
    cutoffs: Floats,
    goals: NavPoints,
    *,
    sound: bool = True,
    places: Ints | None = None,
) -> Iterator[Walks]:
    """For each origin, the shortest walks to all `goals` within its cut-off. `sound` allows sound-only links.

    `places` groups the origins by rising numbers from 0. Each place then has one cut-off, and walks from any of them.
    """
    places = np.arange(len(cutoffs)) if places is None else places
    size = min(max(500_000 // (len(goals.points) + 1), 16), graph.batch_size)
    for some in batches(len(cutoffs), min(size, SOURCES_AT_ONCE * len(cutoffs) // max(len(places), 1))):
        own = slice(*np.searchsorted(places, [some.start, some.stop]))
        yield from _walks_within(graph, origins.select(own), places[own] - some.start, cutoffs[some], goals, sound)


def _walks_within(
    graph: WalkGraph, origins: NavPoints, places: Ints, cutoffs: Floats, goals: NavPoints, sound: bool
) -> Iterator[Walks]:
    graph.explore_round(origins, cutoffs[places])
    first = graph.legs_from(origins, cutoffs[places])
    (near,) = (first.least < cutoffs[places[first.source]]).nonzero()
    source, edges = edges_of(first, near)
    trees = Trees(graph, EndLegs(places[source], origins.points[source], edges), cutoffs, sound=sound)
    keys = trees.grow()
    (place, node), far = np.divmod(keys, max(len(graph.points), 1)), trees.far[keys]

    # The last leg of every walk starts at a node or an origin. Those legs are found once for all places.
    nodes, source = np.unique(node, return_inverse=True)
    own = np.arange(len(places)) + len(nodes)
    place, source, far = np.append(places, place), np.append(own, source), np.append(np.zeros(len(own)), far)
    reach = -least_by_key(source, far - cutoffs[place], len(nodes) + len(own))
    beams = graph.beams_from_nodes(nodes).plus(graph.visibility.beams_from_points(origins, own))
    sources = np.concatenate([graph.points[nodes], origins.points])
    legs = graph.visibility.legs(beams, sources, goals, to_turns=False, reach=reach)

    for some, leg, start in _last_legs(legs, place, source, len(cutoffs)):
        key = (place[start] - some.start) * len(goals.points) + legs.target[leg]
        limits = cutoffs[some].astype(float).repeat(len(goals.points))
        best, length = (
            own.reshape(some.stop - some.start, -1) for own in _shortest(legs, leg, key, far[start], limits)
        )
        for search, (last, metres) in enumerate(zip(best, length, strict=True), some.start):
            (reached,) = (last >= 0).nonzero()
            yield Walks(reached, metres[reached], graph, trees, search, legs, last[reached], nodes)


def _last_legs(legs: Legs, place: Ints, source: Ints, count: int) -> Iterator[tuple[slice, Ints, Ints]]:
    """For some of the `count` places at a time, each leg from a `source` of theirs, and the index of that source."""
    if count == 1:
        yield slice(0, 1), np.arange(len(legs.source)), np.argsort(source)[legs.source]
        return
    by_source, counts = sorting_order(legs.source), np.bincount(legs.source, minlength=len(legs.sources))
    firsts = np.cumsum(counts) - counts
    for some in batches(count, count * LAST_LEGS_AT_ONCE // (int(counts[source].sum()) + 1)):
        (starts,) = ((place >= some.start) & (place < some.stop)).nonzero()
        owner, entry = spread(firsts[source[starts]], counts[source[starts]])
        yield some, by_source[entry], starts[owner]


def _shortest(legs: Legs, leg: Ints, key: Ints, before: Floats, limits: Floats) -> tuple[Ints, Floats]:
    """For each key, the last leg of its shortest walk within its limit, or -1, and that walk's length.

    Each `leg` ends a walk that is so many metres long `before` it. Only those that may still win are measured.
    """
    best, length = np.full(len(limits), -1), np.nextafter(limits, np.inf)
    for share in ROUNDS if len(leg) > FEW_LEGS else ROUNDS[-1:]:
        least = before + legs.least[leg]
        (hopeful,) = (least < length[key]).nonzero()
        if not len(hopeful):
            break
        leg, key, before, least = leg[hopeful], key[hopeful], before[hopeful], least[hopeful]
        now = least <= (least_by_key(key, least, len(limits)) * (1 + share) + share)[key]
        own, own_key, start = leg[now], key[now], before[now]
        walked = start + legs.measure(own, length[own_key] - start + 1e-9)
        shortest = least_by_key(own_key, walked, len(limits))
        (wins,) = ((walked < length[own_key]) & (walked == shortest[own_key])).nonzero()
        best[own_key[wins]], length[own_key[wins]] = own[wins], walked[wins]
        before[now] = np.inf
    return best, length
