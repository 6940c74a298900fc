"""The graph that holds every shortest walk: turning points and link ends, joined by straight legs and links."""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, Mask, batches, lengths
from ..snapshot import Link
from .beams import Beams
from .legs import Legs
from .mesh import NavMesh, NavPoints
from .visibility import NavVisibility


class Edges(NamedTuple):
    """The nodes that one source has a straight leg to, and the legs' lengths. Entry i is leg `first + i` of `legs`."""

    nodes: list[int]
    lengths: list[float]
    legs: Legs
    first: int


class Jump(NamedTuple):
    """One direction of a link: an edge of the graph that leads to `node`."""

    node: int
    length: float
    sound_only: bool


class WalkGraph:
    """The visibility graph of a navmesh. Its nodes are the turning points, then the link ends.

    A node's `edges` are found when a search first needs them, and only as far as it needs unless the node is `whole`.
    """

    def __init__(self, visibility: NavVisibility, links: Sequence[Link], link_ends: NavPoints) -> None:
        """`link_ends` holds each link's start and then its end, on the navmesh."""
        self.visibility, self.link_ends = visibility, link_ends
        self.mesh: NavMesh = visibility.mesh
        self.points = np.concatenate([visibility.turning_points, link_ends.points])
        self.point_list: list[list[float]] = self.points.tolist()
        self.edges: dict[int, Edges] = {}
        self.whole: set[int] = set()
        self.jumps: dict[int, list[Jump]] = defaultdict(list)
        self._islands = np.concatenate([visibility.turning_islands, self.mesh.islands[link_ends.triangles]])
        self._reach = np.zeros(len(self.points))
        for index, link in enumerate(links):
            start = len(visibility.turning_points) + 2 * index
            length = math.dist(self.point_list[start], self.point_list[start + 1])
            self.jumps[start].append(Jump(start + 1, length, link.sound_only))
            if link.two_way:
                self.jumps[start + 1].append(Jump(start, length, link.sound_only))

    @property
    def batch_size(self) -> int:
        """How many sources to sweep at once. Rolling ground has more creases to store, and so takes fewer."""
        return min(max(2_000_000 // (self.visibility.interior_vertices + 1), 32), 2048)

    def islands_from(self, island: int, *, sound: bool) -> set[int]:
        """The islands that links lead to from this one, and itself."""
        reached, count = {island}, 0
        while count < len(reached):
            count = len(reached)
            for node, jumps in self.jumps.items():
                if self._islands[node] in reached:
                    reached.update(int(self._islands[jump.node]) for jump in jumps if sound or not jump.sound_only)
        return reached

    def reaches(self, triangles: Ints, ends: NavPoints, *, sound: bool) -> Mask:
        """Whether a walk of any length leads to each end from any of the triangles. Those of -1 lead nowhere."""
        own = set(self.mesh.islands[triangles[triangles >= 0]].tolist())
        islands = [other for island in own for other in self.islands_from(island, sound=sound)]
        reached = ends.triangles >= 0
        reached[reached] = np.isin(self.mesh.islands[ends.triangles[reached]], islands)
        return reached

    def joins(self, starts: NavPoints, ends: NavPoints, *, sound: bool) -> Mask:
        """Whether a walk of any length leads from each start to its end."""
        joined = (starts.triangles >= 0) & (ends.triangles >= 0)
        start, end = (self.mesh.islands[own.triangles[joined]] for own in (starts, ends))
        same = start == end
        for island in np.unique(start[~same]).tolist() if self.jumps else ():
            same |= (start == island) & np.isin(end, list(self.islands_from(island, sound=sound)))
        joined[joined] = same
        return joined

    def beams_from_nodes(self, nodes: Ints) -> Beams:
        """The beams that leave the nodes. Sources are numbered by their index in `nodes`."""
        turns = len(self.visibility.turning_points)
        turning, ends = np.flatnonzero(nodes < turns), np.flatnonzero(nodes >= turns)
        from_ends = self.visibility.beams_from_points(self.link_ends.select(nodes[ends] - turns), ends)
        return self.visibility.beams_from_turning_points(nodes[turning], turning).plus(from_ends)

    def edges_from(self, origins: NavPoints, reach: Floats | None = None) -> list[Edges]:
        """For each origin, its straight legs to the nodes. `reach` is how many metres each need look."""
        beams = self.visibility.beams_from_points(origins, np.arange(len(origins.points)))
        return _by_source(self.visibility.legs(beams, origins.points, self.link_ends, to_turns=True, reach=reach))

    def explore_from(self, node: int) -> None:
        """Finds all the edges of `node`, and of the nodes near it, since a search will want those next."""
        nodes = np.flatnonzero(np.isfinite(self._reach) & (self._islands == self._islands[node]))
        distance = lengths(self.points[nodes] - self.points[node])
        distance[nodes == node] = -1
        nodes = nodes[np.argsort(distance)[: min(max(512, len(self.whole)), 4096)]]
        self._explore(nodes, math.inf)
        self.whole.update(nodes.tolist())

    def explore_round(self, origins: NavPoints, cutoffs: Floats) -> None:
        """Finds every leg that a walk from an origin could take within its cut-off."""
        needed = np.zeros(len(self.points))
        for point, triangle, cutoff in zip(origins.points, origins.triangles, cutoffs, strict=True):
            islands = list(self.islands_from(int(self.mesh.islands[triangle]), sound=True))
            needed = np.maximum(needed, (cutoff - lengths(self.points - point)) * np.isin(self._islands, islands))
        if (needed > self._reach).any():
            # Further than is needed now, so that dragging a listener seldom means exploring again.
            reach = float(cutoffs.max())
            self._explore(np.flatnonzero((needed > 0) & (self._reach < reach)), reach)

    def _explore(self, nodes: Ints, reach: float) -> None:
        for some in batches(len(nodes), self.batch_size):
            own = nodes[some]
            limit = None if reach == math.inf else np.full(len(own), reach)
            legs = self.visibility.legs(
                self.beams_from_nodes(own), self.points[own], self.link_ends, to_turns=True, reach=limit
            )
            self.edges.update(zip(own.tolist(), _by_source(legs), strict=True))
            self._reach[own] = reach


def _by_source(legs: Legs) -> list[Edges]:
    """The `Edges` of each source, with each leg once and its length over the ground."""
    _, once = np.unique(legs.source * len(legs.targets) + legs.target, return_index=True)
    legs = legs.select(once)
    nodes, walked = legs.target.tolist(), legs.ground_lengths(np.arange(len(once))).tolist()
    cuts: list[int] = np.searchsorted(legs.source, np.arange(len(legs.sources) + 1)).tolist()
    return [Edges(nodes[first:end], walked[first:end], legs, first) for first, end in pairwise(cuts)]
