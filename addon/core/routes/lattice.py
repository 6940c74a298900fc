"""A graph of short straight steps over the navmesh, on which a stealth route is planned."""

import math
from functools import cached_property
from heapq import heappop, heappush

import numpy as np

from ..arrays import Floats, Ints, Mask, batches, distinct_rows, lengths
from ..navigation.box_index import BoxIndex
from ..navigation.mesh import NavPoints
from ..navigation.player.connections import Connections
from ..navigation.sampling import Blocks, grid_points, points_along_boundary
from ..navigation.tracing import trace
from ..navigation.walkers import Walker

FINEST_SPACING = 0.25
MOST_GRID_NODES, MOST_FINE_NODES = 10_000, 50_000
# In spacings: far enough for a knight's move, which gives sixteen directions and lengths within 3% of straight.
LONGEST_STEP = 2.3
START, GOAL = 0, 1


class Lattice:
    """Nodes and steps over the floor that a walk of at most `limit` metres from start to goal could touch.

    Step i leads from node `tails[i]` to node `heads[i]`, and the steps from node n begin at
    `firsts[n]`. Round any `watched` points the nodes are closer together. A node on a perch has no triangle.
    """

    def __init__(
        self, walker: Walker, start: NavPoints, goal: NavPoints, limit: float, watched: Floats | None = None
    ) -> None:
        navigator, mesh = walker.navigator, walker.navigator.mesh
        self._mesh, self._cell = mesh, navigator.agent.cell_size
        self._foci, self._limit = np.concatenate([start.points, goal.points])[:, :2], limit
        triangles = walker.navmesh_reached(start)
        self.covers_all = bool(self._within(mesh.corners[triangles].reshape(-1, 3)).all())
        self.spacing, grid = self._grid(triangles)
        rim = points_along_boundary(mesh, mesh.walls[np.isin(mesh.walls // 3, triangles)], 2 * self.spacing)
        self.nodes = walker.on_navmesh(start.plus(goal)).plus(navigator.link_ends)
        moves = self._add_connections(walker.connections)
        self.nodes = self.nodes.plus(rim.select(self._within(rim.points))).plus(grid)

        one, other = self._neighbours()
        if watched is not None:
            coarse = len(self)
            self.spacing, fine = self._fine_grid(triangles, watched)
            self.nodes = self.nodes.plus(fine)
            one, other = map(np.concatenate, zip((one, other), self._neighbours(coarse), strict=True))
        links = [
            pair
            for index, link in enumerate(navigator.links)
            for pair in ((2 + 2 * index, 3 + 2 * index), (3 + 2 * index, 2 + 2 * index))[: 1 + link.two_way]
            if not link.sound_only
        ]
        tails, heads = np.hstack([[one, other], [other, one], np.array(links, np.intp).reshape(-1, 2).T, moves.T])
        order = np.argsort(tails, kind="stable")
        self.tails, self.heads = tails[order], heads[order]
        self.lengths = lengths(self.nodes.points[self.heads] - self.nodes.points[self.tails])
        self.firsts: list[int] = np.searchsorted(self.tails, np.arange(len(self) + 1)).tolist()

    def __len__(self) -> int:
        return len(self.nodes.points)

    @cached_property
    def to_goal(self) -> tuple[list[float], list[int]]:
        """Per node, the metres to the goal if nobody is watching, and the next node on that way."""
        order = np.argsort(self.heads, kind="stable")
        firsts = np.searchsorted(self.heads[order], np.arange(len(self) + 1)).tolist()
        tails, steps = self.tails[order].tolist(), self.lengths[order].tolist()
        distance, following = [math.inf] * len(self), [GOAL] * len(self)
        distance[GOAL], waiting = 0.0, [(0.0, GOAL)]
        while waiting:
            far, node = heappop(waiting)
            if far == distance[node]:
                own = slice(firsts[node], firsts[node + 1])
                for other, step in zip(tails[own], steps[own], strict=True):
                    if far + step < distance[other]:
                        distance[other], following[other] = far + step, node
                        heappush(waiting, (far + step, other))
        return distance, following

    def _add_connections(self, connections: Connections | None) -> Ints:
        """Adds a node at each end of the connections within the limit, and returns them as pairs (n, 2) of nodes."""
        if connections is None:
            return np.zeros((0, 2), np.intp)
        near = connections.select(self._within(connections.ends[:, 0]) & self._within(connections.ends[:, 1]))
        points, node = distinct_rows(near.ends.reshape(-1, 3))
        triangles, first = np.zeros(len(points), np.intp), len(self)
        triangles[node] = near.triangles.ravel()
        self.nodes = self.nodes.plus(NavPoints(points, triangles))
        return node.reshape(-1, 2) + first

    def _within(self, points: Floats, margin: float = 0.0) -> Mask:
        """Whether each point is in the ellipse that a walk of `limit` metres can reach, widened by `margin`."""
        within: Mask = lengths(points[:, None, :2] - self._foci).sum(axis=1) <= self._limit + 2 * margin
        return within

    def _grid(self, triangles: Ints) -> tuple[float, NavPoints]:
        """The spacing that gives up to about `MOST_GRID_NODES` nodes within the limit, and those nodes."""

        def grid(spacing: float) -> NavPoints:
            nodes = grid_points(
                self._mesh, triangles, spacing, Blocks(16, lambda centres: self._within(centres, 12 * spacing))
            )
            return nodes.select(self._within(nodes.points))

        trial = max(math.sqrt(min(self._mesh.areas[triangles].sum(), self._limit**2) / MOST_GRID_NODES), FINEST_SPACING)
        spacing = max(trial * math.sqrt(len(grid(trial).points) / MOST_GRID_NODES), FINEST_SPACING)
        return spacing, grid(spacing)

    def _fine_grid(self, triangles: Ints, watched: Floats) -> tuple[float, NavPoints]:
        """A finer spacing, and its nodes near the `watched` points."""
        near = BoxIndex(watched - 2 * self.spacing, watched + 2 * self.spacing)

        def wanted(centres: Floats) -> Mask:
            return np.bincount(near.pairs(centres)[0], minlength=len(centres)) > 0

        def grid(spacing: float) -> NavPoints:
            return grid_points(self._mesh, triangles, spacing, Blocks(round(self.spacing / spacing), wanted))

        spacing = self.spacing * min(math.sqrt(len(grid(self.spacing).points) / MOST_FINE_NODES), 1)
        spacing = max(spacing, FINEST_SPACING, self.spacing / 16)
        return spacing, grid(spacing)

    def _neighbours(self, first: int = 0) -> tuple[Ints, Ints]:
        """The pairs of nodes that a step joins, of which the later is node `first` or after."""
        points, reach = self.nodes.points, LONGEST_STEP * self.spacing
        index, found = BoxIndex(points - reach, points + reach), []
        for some in batches(len(points), 4096):
            one, other = index.pairs(points[some])
            one = one + some.start
            offset = points[other] - points[one]
            near = (
                (one < other) & (other >= first) & (lengths(offset[:, :2]) <= reach) & (abs(offset[:, 2]) <= 4 * reach)
            )
            one, other = one[near], other[near]
            perched = self.nodes.triangles[one] < 0, self.nodes.triangles[other] < 0
            joined = perched[0] & perched[1] & (lengths(points[other] - points[one]) <= self._cell)
            on = ~(perched[0] | perched[1])
            joined[on] = trace(self._mesh, self.nodes.select(one[on]), points[other[on]]).reached
            found.append((one[joined], other[joined]))
        one, other = map(np.concatenate, zip(*found, strict=True))
        return one, other
