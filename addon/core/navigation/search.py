"""Shortest walks: from one point to another, and from one to many within a cut-off."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from heapq import heapify, heappop, heappush

import numpy as np

from ..arrays import Floats, Ints, Vec3, batches, least_per_group, lengths, spread, vec3
from .graph import Edges, WalkGraph
from .legs import Legs
from .mesh import NavPoints
from .tracing import trace

_ORIGIN = -1


class _Tree:
    """Shortest walks from one origin to the nodes that a search has reached."""

    def __init__(self, graph: WalkGraph, first_legs: Edges, *, sound: bool) -> None:
        self._graph, self._first_legs, self._sound = graph, first_legs, sound
        self.distance = dict(zip(first_legs.nodes, first_legs.lengths, strict=True))
        self._parent = dict.fromkeys(first_legs.nodes, _ORIGIN)

    def grow(
        self, limit: float, goal: list[float] | None = None, to_goal: dict[int, float] | None = None
    ) -> int | None:
        """Extends the tree to every node within `limit` metres, by Dijkstra's search.

        With a `goal` it is A*, and returns the last node of the shortest walk under `limit`, if there is one. `to_goal`
        has the length of the final leg from each node that has one.
        """
        graph, distance, parent, points = self._graph, self.distance, self._parent, self._graph.point_list
        dist, inf, last = math.dist, math.inf, None
        waiting = [(far + (dist(points[node], goal) if goal else 0), far, node) for node, far in distance.items()]
        heapify(waiting)
        while waiting:
            estimate, far, node = heappop(waiting)
            if estimate >= limit:
                break
            if far > distance[node]:
                continue
            if to_goal and node in to_goal and far + to_goal[node] < limit:
                limit, last = far + to_goal[node], node
            if goal and node not in graph.whole:
                graph.explore_from(node)
            others, steps, _, _ = graph.edges[node]
            if node in graph.jumps:
                jumps = [jump for jump in graph.jumps[node] if self._sound or not jump.sound_only]
                others, steps = others + [jump.node for jump in jumps], steps + [jump.length for jump in jumps]
            for other, step in zip(others, steps, strict=True):
                further = far + step
                if further < distance.get(other, inf):
                    distance[other], parent[other] = further, node
                    heappush(waiting, (further + dist(points[other], goal) if goal else further, further, other))
        return last

    def polylines_to(self, node: int) -> list[list[Vec3]]:
        """The polyline of each leg or link on the way from the origin to `node`."""
        pieces = []
        while node != _ORIGIN:
            parent = self._parent[node]
            edges = self._first_legs if parent == _ORIGIN else self._graph.edges[parent]
            leg = edges.nodes.index(node) if node in edges.nodes else None
            if leg is not None and self.distance.get(parent, 0.0) + edges.lengths[leg] <= self.distance[node]:
                pieces.append(edges.legs.polyline(edges.first + leg))
            else:
                pieces.append([vec3(self._graph.points[end]) for end in (parent, node)])
            node = parent
        return pieces[::-1]


def shortest_walks(graph: WalkGraph, starts: NavPoints, ends: NavPoints) -> Iterator[Floats | None]:
    """For each start and its end, the polyline over the ground, or None if no walk joins them."""
    for some in batches(len(starts.points), min(graph.batch_size, 256)):
        joined = graph.joins(starts.select(some), ends.select(some), sound=False)
        walks = _shortest_walks(graph, starts.select(some).select(joined), ends.select(some).select(joined))
        yield from (next(walks) if is_joined else None for is_joined in joined)


def _shortest_walks(graph: WalkGraph, origins: NavPoints, goals: NavPoints) -> Iterator[Floats | None]:
    traces = trace(graph.mesh, origins, goals.points, keep_steps=True)
    direct = {int(pair): traces.polyline(pair) for pair in np.flatnonzero(traces.reached)}
    to_beat = np.full(len(goals.points), np.inf)
    to_beat[list(direct)] = [lengths(np.diff(polyline, axis=0)).sum() for polyline in direct.values()]
    # Only a straight walk that goes up and down can be beaten.
    searched = to_beat > lengths(goals.points - origins.points) + 1e-6
    edges = graph.edges_from(origins.select(searched).plus(goals.select(searched)))
    both_ends = zip(edges, edges[len(edges) // 2 :], strict=False)
    for pair, goal in enumerate(goals.points.tolist()):
        if searched[pair]:
            out, back = next(both_ends)
            tree = _Tree(graph, out, sound=False)
            last = tree.grow(to_beat[pair] - 1e-9, goal, dict(zip(back.nodes, back.lengths, strict=True)))
            if last is not None:
                yield _joined([*tree.polylines_to(last), back.legs.polyline(back.first + back.nodes.index(last))[::-1]])
                continue
        yield direct.get(pair)


@dataclass(frozen=True, eq=False)
class Walks:
    """The walks from one origin: `goals` has the sorted indices of the goals reached, and `lengths` their metres."""

    goals: Ints
    lengths: Floats
    _tree: _Tree
    _legs: Legs
    _last_leg: Ints
    _nodes: Ints

    def polyline(self, index: int) -> Floats:
        """The points of the walk to goal `goals[index]`."""
        leg = int(self._last_leg[index])
        source = self._legs.source[leg]
        before = self._tree.polylines_to(int(self._nodes[source])) if source < len(self._nodes) else []
        return _joined([*before, self._legs.polyline(leg)])


def walks_within(
    graph: WalkGraph, origins: NavPoints, cutoffs: Floats, goals: NavPoints, *, sound: bool = True
) -> Iterator[Walks]:
    """For each origin, the shortest walks to all `goals` within its cut-off. `sound` allows sound-only links."""
    for some in batches(len(cutoffs), max(min(graph.batch_size, 500_000 // (len(goals.points) + 1)), 16)):
        yield from _walks_within(graph, origins.select(some), cutoffs[some], goals, sound)


def _walks_within(
    graph: WalkGraph, origins: NavPoints, cutoffs: Floats, goals: NavPoints, sound: bool
) -> Iterator[Walks]:
    graph.explore_round(origins, cutoffs)
    trees = [_Tree(graph, edges, sound=sound) for edges in graph.edges_from(origins, cutoffs)]
    reached, left = [], np.full(len(graph.points), -1.0)
    for tree, cutoff in zip(trees, cutoffs.tolist(), strict=True):
        tree.grow(cutoff)
        own, far = np.array(list(tree.distance), np.intp), np.array(list(tree.distance.values()))
        own, far = own[far < cutoff], far[far < cutoff]
        left[own] = np.maximum(left[own], cutoff - far)
        reached.append((own, far))

    # The last leg of every walk, found once for all origins.
    nodes = np.flatnonzero(left >= 0)
    beams = graph.beams_from_nodes(nodes).plus(
        graph.visibility.beams_from_points(origins, np.arange(len(trees)) + len(nodes))
    )
    sources, reach = np.concatenate([graph.points[nodes], origins.points]), np.concatenate([left[nodes], cutoffs])
    legs = graph.visibility.legs(beams, sources, goals, to_turns=False, reach=reach)
    chords = legs.chords()
    by_source = np.flatnonzero(chords <= reach[legs.source])
    by_source = by_source[np.argsort(legs.source[by_source], kind="stable")]
    cuts = np.searchsorted(legs.source[by_source], np.arange(len(sources) + 1))

    for index, (tree, cutoff, (own, far)) in enumerate(zip(trees, cutoffs, reached, strict=True)):
        source = np.append(np.searchsorted(nodes, own), len(nodes) + index)
        owner, entry = spread(cuts[source], cuts[source + 1] - cuts[source])
        leg: Ints = by_source[entry]
        before = np.append(far, 0.0)[owner]
        near = np.flatnonzero(before + chords[leg] <= cutoff)
        leg, length = _shortest_per_target(legs, leg[near], before[near], chords[leg[near]])
        leg, length = leg[length <= cutoff], length[length <= cutoff]
        yield Walks(legs.target[leg] - len(graph.visibility.turning_points), length, tree, legs, leg, nodes)


def _shortest_per_target(legs: Legs, leg: Ints, before: Floats, chords: Floats) -> tuple[Ints, Floats]:
    """For each target, the last leg of its shortest walk and that walk's length.

    Ground lengths are slow, so they are found for the best leg by chord, then only for those that could beat it.
    """
    target, least = legs.target[leg], before + chords
    best = least_per_group(target, least)
    length = before[best] + legs.ground_lengths(leg[best])
    to_beat = np.zeros(len(legs.targets))
    to_beat[target[best]], least[best] = length, np.inf
    rivals = np.flatnonzero(least < to_beat[target] - 1e-9)
    if not len(rivals):
        return leg[best], length
    length = np.concatenate([length, before[rivals] + legs.ground_lengths(leg[rivals])])
    leg = leg[np.concatenate([best, rivals])]
    best = least_per_group(legs.target[leg], length)
    return leg[best], length[best]


def _joined(polylines: list[list[Vec3]]) -> Floats:
    return np.array([polylines[0][0], *(point for polyline in polylines for point in polyline[1:])])
