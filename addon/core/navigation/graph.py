"""The graph that holds every shortest walk: turning points and link ends, joined by straight legs and links."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, Mask, batches, lengths
from ..snapshot import Link
from .mesh import NavMesh, Spots
from .visibility import Beams, Legs, Viewer


class Edges(NamedTuple):
    """What one node leads to. Entry i is leg `first + i` of `legs`."""

    nodes: list[int]
    lengths: list[float]
    legs: Legs
    first: int


class Jump(NamedTuple):
    node: int
    length: float
    sound_only: bool


class WalkGraph:
    """Nodes number the turning points, then the link ends. A node's legs are found when a search first needs them."""

    def __init__(self, viewer: Viewer, links: Sequence[Link], link_ends: Spots) -> None:
        """`link_ends` holds each link's start and then its end, on the navmesh."""
        self.viewer, self.link_ends = viewer, link_ends
        self.mesh: NavMesh = viewer.mesh
        self.points = np.concatenate([viewer.turning_points, link_ends.points])
        self.point_list: list[list[float]] = self.points.tolist()
        self.edges: list[Edges | None] = [None] * len(self.points)
        self.jumps: dict[int, list[Jump]] = defaultdict(list)
        self._islands = np.concatenate([viewer.turning_islands, self.mesh.islands[link_ends.triangles]])
        self._unexplored = np.ones(len(self.points), bool)
        for index, link in enumerate(links):
            start = len(viewer.turning_points) + 2 * index
            length = math.dist(self.point_list[start], self.point_list[start + 1])
            self.jumps[start].append(Jump(start + 1, length, link.sound_only))
            if link.two_way:
                self.jumps[start + 1].append(Jump(start, length, link.sound_only))

    @property
    def batch_size(self) -> int:
        """Sources to sweep at once. Beams split at every vertex inside the floor, so rolling ground takes fewer."""
        return min(max(1_000_000 // (self.viewer.interior_vertices + 1), 16), 2048)

    def islands_from(self, island: int, *, sound: bool) -> set[int]:
        """The islands that links lead to from this one, and itself."""
        reached, count = {island}, 0
        while count < len(reached):
            count = len(reached)
            for node, jumps in self.jumps.items():
                if self._islands[node] in reached:
                    reached.update(int(self._islands[jump.node]) for jump in jumps if sound or not jump.sound_only)
        return reached

    def joins(self, starts: Spots, ends: Spots, *, sound: bool) -> Mask:
        """Whether a walk of any length leads from each start to its end."""
        joined = (starts.triangles >= 0) & (ends.triangles >= 0)
        start, end = (self.mesh.islands[spots.triangles[joined]] for spots in (starts, ends))
        same = start == end
        for island in np.unique(start[~same]).tolist() if self.jumps else ():
            same |= (start == island) & np.isin(end, list(self.islands_from(island, sound=sound)))
        joined[joined] = same
        return joined

    def beams_from_nodes(self, nodes: Ints) -> Beams:
        """Sources are numbered by their place in `nodes`."""
        turns = len(self.viewer.turning_points)
        turning, ends = np.flatnonzero(nodes < turns), np.flatnonzero(nodes >= turns)
        from_ends = self.viewer.beams_from_spots(self.link_ends.select(nodes[ends] - turns), ends)
        return self.viewer.beams_from_turning_points(nodes[turning], turning).plus(from_ends)

    def legs_from_spots(self, origins: Spots, spots: Spots, reach: Floats | None = None) -> Legs:
        """To the nodes, and to `spots`, which are numbered after the nodes."""
        beams = self.viewer.beams_from_spots(origins, np.arange(len(origins.points)))
        return self.viewer.legs(beams, origins.points, self.link_ends.plus(spots), to_turns=True, reach=reach)

    def explore(self, node: int) -> Edges:
        """Finds the legs of `node`, and of its unexplored neighbourhood, since a search will want those next."""
        nodes = np.flatnonzero(self._unexplored & (self._islands == self._islands[node]))
        distance = lengths(self.points[nodes] - self.points[node])
        distance[nodes == node] = -1
        nodes = nodes[np.argsort(distance)[: max(256, len(self.points) - int(self._unexplored.sum()))][:4096]]
        for some in batches(len(nodes), self.batch_size):
            beams = self.beams_from_nodes(nodes[some])
            legs = self.viewer.legs(beams, self.points[nodes[some]], self.link_ends, to_turns=True)
            for explored, edges in zip(nodes[some].tolist(), edges_by_source(legs, len(self.points)), strict=True):
                self.edges[explored] = edges
            self._unexplored[nodes[some]] = False
        found = self.edges[node]
        assert found is not None
        return found


def edges_by_source(legs: Legs, node_count: int) -> list[Edges]:
    """The legs that end at nodes, once each, with their lengths over the ground."""
    to_nodes = np.flatnonzero(legs.target < node_count)
    _, once = np.unique(legs.source[to_nodes] * node_count + legs.target[to_nodes], return_index=True)
    legs = legs.select(to_nodes[once])
    nodes, walked = legs.target.tolist(), legs.ground_lengths(np.arange(len(once))).tolist()
    cuts: list[int] = np.searchsorted(legs.source, np.arange(len(legs.sources) + 1)).tolist()
    return [Edges(nodes[first:end], walked[first:end], legs, first) for first, end in zip(cuts, cuts[1:], strict=False)]
