"""A graph of short straight steps over the navmesh, on which a stealth route is planned."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from heapq import heappop, heappush

import numpy as np

from ..arrays import Floats, Ints, Mask, components, lengths
from ..navigation.mesh import NavPoints
from .rides import Ride
from .route_floors import RouteFloors

START, GOAL = 0, 1


@dataclass(frozen=True, eq=False)
class Lattice:
    """Nodes, of which the closest grid has this `spacing`, and steps. If it `covers_all`, no floor was left out.

    Step i leads from node `tails[i]` to node `heads[i]`, and they are sorted by their tails. `stops` has each node's
    stop, or `FIXED`, and its triangle is on that floor's navmesh. A node on a perch has none. `rides` has, by a node,
    each ride from it and the node that it ends at.
    """

    floors: RouteFloors
    nodes: NavPoints
    stops: Ints
    tails: Ints
    heads: Ints
    rides: Mapping[int, list[tuple[Ride, int]]]
    spacing: float
    covers_all: bool

    def __len__(self) -> int:
        return len(self.nodes.points)

    @cached_property
    def lengths(self) -> Floats:
        metres = lengths(self.nodes.points[self.heads] - self.nodes.points[self.tails])
        # So that one who starts on a lift is at a spot to ride it at once.
        metres[metres < 1e-4] = 0
        return metres

    @cached_property
    def firsts(self) -> list[int]:
        """Per node, the first step from it."""
        firsts: list[int] = np.searchsorted(self.tails, np.arange(len(self) + 1)).tolist()
        return firsts

    def to_goal(self, step_costs: Floats) -> tuple[list[float], list[int]]:
        """Per node, the least cost to the goal if rides cost nothing and never wait, and the next node on that way."""
        tails, heads = self._steps_and_rides
        order = np.argsort(heads, kind="stable")
        firsts = np.searchsorted(heads[order], np.arange(len(self) + 1)).tolist()
        sources, costs = tails[order].tolist(), np.pad(step_costs, (0, len(tails) - len(step_costs)))[order].tolist()
        distance, following = [math.inf] * len(self), [GOAL] * len(self)
        distance[GOAL], waiting = 0.0, [(0.0, GOAL)]
        while waiting:
            far, node = heappop(waiting)
            if far == distance[node]:
                own = slice(firsts[node], firsts[node + 1])
                for other, cost in zip(sources[own], costs[own], strict=True):
                    if far + cost < distance[other]:
                        distance[other], following[other] = far + cost, node
                        heappush(waiting, (far + cost, other))
        return distance, following

    @cached_property
    def walk_left(self) -> tuple[list[float], list[int]]:
        """`to_goal` in the metres that are still to be walked."""
        return self.to_goal(self.lengths)

    def joined_to_start(self, open_nodes: Mask) -> list[int]:
        """The nodes that steps and rides, taken either way, join to the start through `open_nodes`."""
        tails, heads = self._steps_and_rides
        kept = open_nodes[tails] & open_nodes[heads]
        nodes: list[int] = np.flatnonzero(components(len(self), tails[kept], heads[kept]) == START).tolist()
        return nodes

    @cached_property
    def _steps_and_rides(self) -> tuple[Ints, Ints]:
        rides = sorted({(node, other) for node, own in self.rides.items() for _, other in own})
        starts, ends = np.array(rides, np.intp).reshape(-1, 2).T
        return np.append(self.tails, starts), np.append(self.heads, ends)
