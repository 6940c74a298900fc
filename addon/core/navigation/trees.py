"""Shortest walks over the graph from many places at once. All searches advance together, a band of nodes at a time."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, least_by_key, lengths
from .graph import Edges, WalkGraph
from .ground import Courses

# A search expands together all nodes whose estimate is within this many metres, and this share, of its best.
BAND, BAND_SHARE = 6.0, 0.1
# Metres by which a walk must be shorter to replace one with fewer legs.
LEAST_GAIN = 1e-9


class EndLegs(NamedTuple):
    """The `edges` between the nodes and points off the graph, and for each its `search` and its point (n, 3)."""

    search: Ints
    points: Floats
    edges: Edges


class Trees:
    """For each search, the shortest walks that start with one of its `first` legs and are under its limit.

    A key is a search's number times the count of nodes, plus a node. `far` has the metres to each key that is reached.
    """

    def __init__(self, graph: WalkGraph, first: EndLegs, limits: Floats, *, sound: bool) -> None:
        self._graph, self._first, self._limits, self._sound = graph, first, limits.astype(float), sound
        self._size = max(len(graph.points), 1)
        # Zeros cost nothing until they are touched. `_edge` counts from 1, and from -1 down for a first leg.
        self.far = np.zeros(len(limits) * self._size)
        self._edge, self._parent = np.zeros((2, len(self.far)), np.intp)
        self._reached: list[Ints] = []
        (legs,) = (first.edges.length < limits[first.search]).nonzero()
        keys = first.search[legs] * self._size + first.edges.node[legs]
        self._waiting = self._improve(keys, first.edges.length[legs], -1 - legs, keys)

    def grow(self) -> Ints:
        """Reaches every node within the limits, by Dijkstra's search, and returns their keys in order."""
        while len(self._waiting):
            self._expand(self._take_band(self.far[self._waiting]))
        keys: Ints = np.unique(np.concatenate(self._reached))
        return keys

    def grow_to(self, goals: Floats, last: EndLegs) -> Ints:
        """Per search, the index of the `last` leg of its shortest walk to its goal, or -1. It is A*."""
        best, leg_from = np.full(len(goals), -1), np.zeros(len(self.far), np.intp)
        leg_from[last.search * self._size + last.edges.node] = np.arange(len(last.search)) + 1
        while len(self._waiting):
            search, node = np.divmod(self._waiting, self._size)
            keys = self._take_band(
                self.far[self._waiting] + lengths(self._graph.points.take(node, 0) - goals.take(search, 0))
            )
            ending = keys[leg_from[keys] > 0]
            leg = leg_from[ending] - 1
            search, length = last.search[leg], self.far[ending] + last.edges.length[leg]
            wins = (length < self._limits[search]) & (length == least_by_key(search, length, len(goals))[search])
            best[search[wins]], self._limits[search[wins]] = leg[wins], length[wins] - LEAST_GAIN
            self._graph.explore_from(keys % self._size)
            self._expand(keys)
        return best

    def courses_to(self, search: Ints, node: Ints) -> tuple[Ints, Courses]:
        """The legs and links of the walk of each search to its node, in order, after the index of their walk."""
        walk, key = np.arange(len(node)), search * self._size + node
        steps = [(walk, key)]
        while (onward := self._edge[key] > 0).any():
            walk, key = walk[onward], self._parent[key[onward]]
            steps.append((walk, key))
        walk, key = map(np.concatenate, zip(*steps[::-1], strict=True))
        edge, points = self._edge[key], self._graph.points
        start, heading, side = points[self._parent[key] % self._size], np.empty(len(key), complex), np.empty_like(key)
        start[edge < 0] = self._first.points[-1 - edge[edge < 0]]
        for own, edges in ((edge < 0, self._first.edges), (edge > 0, self._graph.edges)):
            heading[own], side[own] = edges.heading[abs(edge[own]) - 1], edges.side[abs(edge[own]) - 1]
        return walk, Courses(start, points[key % self._size], heading, side)

    def _take_band(self, estimates: Floats) -> Ints:
        """The waiting keys that are next. Those whose estimate is over the limit are dropped."""
        waiting, search = self._waiting, self._waiting // self._size
        band = least_by_key(search, estimates, len(self._limits)) * (1 + BAND_SHARE) + BAND
        hopeful, now = estimates < self._limits[search], estimates <= band[search]
        self._waiting = waiting[hopeful & ~now]
        return waiting.compress(hopeful & now)

    def _expand(self, keys: Ints) -> None:
        edges, (search, node) = self._graph.edges, np.divmod(keys, self._size)
        owner, edge = self._graph.edges_from(node)
        far = self.far[keys][owner] + edges.length[edge]
        heads = (keys - node)[owner] + edges.node[edge]
        useful = (far < self._limits[search][owner]) & ((far + LEAST_GAIN < self.far[heads]) | (self._edge[heads] == 0))
        (kept,) = (useful if self._sound else useful & ~edges.sound_only[edge]).nonzero()
        parents = keys[owner[kept]]
        self._waiting = np.union1d(self._waiting, self._improve(heads[kept], far[kept], edge[kept] + 1, parents))

    def _improve(self, keys: Ints, far: Floats, edge: Ints, parents: Ints) -> Ints:
        """Stores the shortest of the new walks to each key, and returns the keys."""
        self.far[keys] = np.inf
        np.minimum.at(self.far, keys, far)
        (best,) = (far == self.far[keys]).nonzero()
        # Of walks that tie, one is kept.
        self._parent[keys[best]] = best
        best = best[self._parent[keys[best]] == best]
        improved: Ints = keys[best]
        self._edge[improved], self._parent[improved] = edge[best], parents[best]
        self._reached.append(improved)
        return improved
