"""A quick search for a nearly shortest way over a player's floor, which picks the connections that a route takes.

The visibility graph would join the ends of thousands of moves each to each. This one joins only points on one triangle.
"""

import math
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Ints, Mask, group_starts, least_per_group, lengths, spread
from ..mesh import NavPoints
from .floor import WholeFloor

# Metres between the nodes on a side that two triangles share, unless that would make too many.
NODE_SPACING, MOST_ON_A_SIDE = 1.5, 10
# All nodes whose estimate is within this many metres, and this share, of the best are expanded together.
BAND, BAND_SHARE = 3.0, 0.05
_WALKED = -1


class RoughWay(NamedTuple):
    """A way from the start to the goal of these indices, through `points` (n, 3).

    `connections` has, for each leg, the index of the connection that it takes, or -1 if it is walked.
    """

    start: int
    goal: int
    points: Floats
    connections: Ints


class RoughWays:
    """Nodes at the start of each connection, at the end of each, and along the sides that triangles share."""

    def __init__(self, floor: WholeFloor) -> None:
        mesh, connections = floor.mesh, floor.connections
        sides = np.flatnonzero(mesh.twin > np.arange(len(mesh.twin)))
        start, end = mesh.ends(sides)
        counts = np.ceil(lengths(end - start) / NODE_SPACING).clip(1, MOST_ON_A_SIDE).astype(np.intp)
        side, step = spread(np.zeros(len(sides), np.intp), counts)
        on_sides = start[side] + (end - start)[side] * ((step + 0.5) / counts[side])[:, None]
        self._count = len(connections.kinds)
        self._points = np.concatenate([connections.ends[:, 0], connections.ends[:, 1], on_sides])
        # A walk leads away from the end of a connection, and up to its start, but not the other way round.
        beside = np.column_stack([sides, mesh.twin[sides]])[side] // 3
        none = np.full(self._count, len(mesh.triangles))
        takes_off, lands = connections.triangles.T
        self._leaves = np.concatenate([np.column_stack([none, none]), np.column_stack([lands, none]), beside])
        triangle = np.concatenate([takes_off, beside.ravel()])
        node = np.concatenate([np.arange(self._count), (np.arange(len(side)) + 2 * self._count).repeat(2)])
        order = np.argsort(triangle, kind="stable")
        self._members = node[order]
        self._firsts = np.searchsorted(triangle[order], np.arange(len(mesh.triangles) + 2))

    def find(self, starts: NavPoints, goals: NavPoints, costs: Floats) -> RoughWay | None:
        """The cheapest way from any start to any goal, by A*. `costs` are metres for each connection, or infinite."""
        points, far, parent = self._search(starts, goals, np.zeros(len(goals.points), np.intp), costs)
        nodes, first_goal = len(self._points), len(points) - len(goals.points)
        if np.isinf(far[first_goal:]).all():
            return None
        path = [first_goal + int(far[first_goal:].argmin())]
        while parent[path[-1]] >= 0:
            path.append(int(parent[path[-1]]))
        way = np.array(path[::-1])
        taken = np.where(way[:-1] < self._count, way[:-1], _WALKED)
        return RoughWay(path[-1] - nodes, path[0] - first_goal, points[way], taken)

    def costs_to(self, starts: NavPoints, goals: NavPoints, places: Ints, costs: Floats) -> Floats:
        """For each goal, the cost of a way from any start. It is the cheapest for the nearest goal of each place."""
        return self._search(starts, goals, places, costs)[1][-len(places) :]

    def _search(self, starts: NavPoints, goals: NavPoints, places: Ints, costs: Floats) -> tuple[Floats, Floats, Ints]:
        """The nodes, starts and goals, and the cost and parent of each. `places` numbers the goals' groups, rising."""
        nodes, first_of_place = len(self._points), group_starts(places)
        points = np.concatenate([self._points, starts.points, goals.points])
        leaves = np.full((len(points), 2), len(self._firsts) - 2)
        leaves[:nodes], leaves[nodes : nodes + len(starts.points), 0] = self._leaves, starts.triangles
        by_triangle, first_goal = np.argsort(goals.triangles, kind="stable"), nodes + len(starts.points)
        goal_firsts = np.searchsorted(goals.triangles[by_triangle], np.arange(len(self._firsts)))
        to_go = lengths(points - points.clip(goals.points.min(axis=0), goals.points.max(axis=0)))
        far, parent = np.full(len(points), np.inf), np.full(len(points), -1)
        waiting, best = np.arange(nodes, first_goal), math.inf
        far[waiting] = 0
        while len(waiting := waiting[far[waiting] + to_go[waiting] < best]):
            estimate = far[waiting] + to_go[waiting]
            now: Mask = estimate <= estimate.min() * (1 + BAND_SHARE) + BAND
            own, triangle = waiting[now], leaves[waiting[now]].ravel()
            tails, heads = [], []
            for firsts, members in ((self._firsts, self._members), (goal_firsts, by_triangle + first_goal)):
                owner, entry = spread(firsts[triangle], firsts[triangle + 1] - firsts[triangle])
                tails.append(own[owner // 2])
                heads.append(members[entry])
            tail, head, taken = np.concatenate(tails), np.concatenate(heads), own[own < self._count]
            further = np.concatenate([lengths(points.take(head, 0) - points.take(tail, 0)), costs[taken]])
            tail, head = np.concatenate([tail, taken]), np.concatenate([head, taken + self._count])
            further += far[tail]
            better = np.flatnonzero(further < far[head] - 1e-9)
            better = better[least_per_group(head[better], further[better])]
            far[head[better]], parent[head[better]] = further[better], tail[better]
            waiting = np.union1d(waiting[~now], head[better])
            best = np.minimum.reduceat(far[first_goal:], first_of_place).max()
        return points, far, parent
