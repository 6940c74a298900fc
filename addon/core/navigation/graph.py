"""The graph that holds every shortest walk: turning points and link ends, joined by straight legs and links."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, Mask, batches, evenly_spread, lengths, sorting_order, spread
from ..snapshot import Link
from .beams import Beams, ComplexXY
from .legs import Legs
from .mesh import NavMesh, NavPoints
from .visibility import NavVisibility

SOURCES_AT_ONCE = 2048


class Edges(NamedTuple):
    """Straight legs and links that lead to `node`. `heading` and `side` are those of their `Courses`."""

    node: Ints
    length: Floats
    heading: ComplexXY
    side: Ints
    sound_only: Mask

    def select(self, which: Ints | Mask) -> "Edges":
        return Edges._make(column[which] for column in self)

    def plus(self, other: "Edges") -> "Edges":
        return Edges._make(map(np.concatenate, zip(self, other, strict=True)))


class WalkGraph:
    """The visibility graph of a navmesh. Its nodes are the turning points, then the link ends.

    A node's `edges` are found when a search first needs them, and only as far as it needs.
    """

    def __init__(self, visibility: NavVisibility, links: Sequence[Link], link_ends: NavPoints) -> None:
        """`link_ends` holds each link's start and then its end, on the navmesh."""
        self.visibility, self.link_ends = visibility, link_ends
        self.mesh: NavMesh = visibility.mesh
        self.points = np.concatenate([visibility.turning_points, link_ends.points])
        self._islands = np.concatenate([visibility.turning_islands, self.mesh.islands[link_ends.triangles]])
        self._reach, (self._firsts, self._counts) = np.zeros(len(self.points)), np.zeros((2, len(self.points)), np.intp)
        (ends,) = np.array([way for link in links for way in (True, link.two_way)], bool).nonzero()
        self._tails, heads = (own + len(visibility.turning_points) for own in (ends, ends ^ 1))
        sound_only = np.array([link.sound_only for link in links], bool)[ends // 2]
        length = lengths(self.points[heads] - self.points[self._tails])
        self._links = Edges(heads, length, np.ones(len(ends), complex), np.full(len(ends), -1), sound_only)
        self.edges = self._links.select(ends[:0])
        self._leads: dict[int, set[tuple[int, bool]]] = defaultdict(set)
        for tail, head, silent in zip(*self._islands[[self._tails, heads]].tolist(), sound_only.tolist(), strict=True):
            self._leads[tail].add((head, silent))

    @property
    def batch_size(self) -> int:
        """How many searches to run at once. Each has a table of all the nodes."""
        return min(max(4_000_000 // (len(self.points) + 1), 1), 512)

    def islands_from(self, island: int, *, sound: bool) -> set[int]:
        """The islands that links lead to from this one, and itself."""
        reached, waiting = {island}, [island]
        while waiting:
            new = {
                other for other, sound_only in self._leads.get(waiting.pop(), ()) if sound or not sound_only
            } - reached
            reached |= new
            waiting += new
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
        for island in np.unique(start[~same]).tolist() if self._leads else ():
            same |= (start == island) & np.isin(end, list(self.islands_from(island, sound=sound)))
        joined[joined] = same
        return joined

    def beams_from_nodes(self, nodes: Ints) -> Beams:
        """The beams that leave the nodes. Sources are numbered by their index in `nodes`."""
        turns = len(self.visibility.turning_points)
        turning, ends = np.flatnonzero(nodes < turns), np.flatnonzero(nodes >= turns)
        from_ends = self.visibility.beams_from_points(self.link_ends.select(nodes[ends] - turns), ends)
        return self.visibility.beams_from_turning_points(nodes[turning], turning).plus(from_ends)

    def legs_from(self, origins: NavPoints, reach: Floats | None = None) -> Legs:
        """The straight legs from each origin to the nodes. `reach` is how many metres each need look."""
        beams = self.visibility.beams_from_points(origins, np.arange(len(origins.points)))
        return self.visibility.legs(beams, origins.points, self.link_ends, to_turns=True, reach=reach)

    def edges_from(self, nodes: Ints) -> tuple[Ints, Ints]:
        """The edges found so far that leave the nodes, after the index of the node that each leaves."""
        return spread(self._firsts[nodes], self._counts[nodes])

    def explore_from(self, nodes: Ints) -> None:
        """Finds all the edges of the nodes, and of those near them, since a search will want those next."""
        if not len(lacking := np.unique(nodes[np.isfinite(self._reach[nodes])])):
            return
        unexplored = np.isfinite(self._reach)
        near = np.flatnonzero(unexplored & np.isin(self._islands, self._islands[lacking]))
        distance = np.min(
            [lengths(self.points[near] - self.points[node]) for node in lacking[evenly_spread(len(lacking), 8)]], axis=0
        )
        more = min(max(512, len(unexplored) - int(unexplored.sum()), 4 * len(lacking)), 4096)
        self._explore(np.union1d(lacking, near[np.argsort(distance)[:more]]), math.inf)

    def explore_round(self, origins: NavPoints, cutoffs: Floats) -> None:
        """Finds every leg that a walk from an origin could take within its cut-off."""
        wanted, lacking, link_ends = [], False, np.arange(len(self.visibility.turning_points), len(self.points))
        for point, triangle, cutoff in zip(*origins, cutoffs, strict=True):
            nodes = np.append(self.visibility.turning_near(complex(*point[:2]), cutoff), link_ends)
            needed = cutoff - lengths(self.points.take(nodes, 0) - point)
            islands = self.islands_from(int(self.mesh.islands[triangle]), sound=True)
            own = (needed > 0) & (self._islands[nodes, None] == list(islands)).any(axis=1)
            wanted.append(nodes[own])
            lacking = lacking or bool((needed[own] > self._reach[nodes[own]]).any())
        if lacking:
            # Further than is needed now, so that dragging a listener seldom means exploring again.
            nodes, reach = np.unique(np.concatenate(wanted)), float(cutoffs.max())
            self._explore(nodes[self._reach[nodes] < reach], reach)

    def _explore(self, nodes: Ints, reach: float) -> None:
        """Finds the edges of the sorted `nodes` within `reach` metres, and adds them after those that there are."""
        for some in batches(len(nodes), SOURCES_AT_ONCE):
            own = nodes[some]
            limit = None if reach == math.inf else np.full(len(own), reach)
            legs = self.visibility.legs(
                self.beams_from_nodes(own), self.points[own], self.link_ends, to_turns=True, reach=limit, may_aim=False
            )
            source, edges = edges_of(legs, np.flatnonzero(legs.least <= reach))
            (links,) = np.isin(self._tails, own).nonzero()
            source = np.append(source, np.searchsorted(own, self._tails[links]))
            counts = np.bincount(source, minlength=len(own))
            self._firsts[own], self._counts[own] = len(self.edges.node) + np.cumsum(counts) - counts, counts
            self.edges = self.edges.plus(edges.plus(self._links.select(links)).select(sorting_order(source)))
            self._reach[own] = reach


def edges_of(legs: Legs, which: Ints, most: Floats | None = None) -> tuple[Ints, Edges]:
    """Those of the legs `which` that can be walked, after their sources. Any that are over `most` may be left out."""
    walked = legs.measure(which, most)
    which, walked = which[np.isfinite(walked)], walked[np.isfinite(walked)]
    courses = legs.courses(which)
    return legs.source[which], Edges(legs.target[which], walked, courses.heading, courses.side, which < 0)
