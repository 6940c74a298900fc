"""Safe-interval path planning: A* over pairs of a node and a stretch of time in which it is safe."""

import math
from bisect import bisect_left
from heapq import heappop, heappush
from operator import itemgetter
from typing import NamedTuple

from ..progress import Progress, Work
from .lattice import GOAL, START, Lattice
from .unsafe_frames import Interval, UnsafeFrames

STATES_PER_STEP = 2000
_end = itemgetter(1)


class Visit(NamedTuple):
    """An arrival at `node` within its interval `safe`, after leaving `before` at `departure` by `step`."""

    node: int
    safe: Interval
    arrival: float
    departure: float = 0.0
    step: int = -1
    before: "Visit | None" = None

    def path(self) -> "list[Visit]":
        """The visits from the start to this one."""
        visits = [self]
        while visits[-1].before:
            visits.append(visits[-1].before)
        return visits[::-1]


def earliest_arrival(lattice: Lattice, unsafe: UnsafeFrames, speed: float) -> Work[Visit | None]:
    """The visit to the goal; failing that, the one that gets nearest. None if even the start is not safe.

    A step needs both its nodes to be safe for the whole of it.
    """
    at_start = unsafe.safe_intervals(unsafe.nodes[START])
    if not at_start or at_start[0][0] > 0:
        return None
    heads, durations, firsts = lattice.heads.tolist(), (lattice.lengths / speed).tolist(), lattice.firsts
    left = [metres / speed for metres in lattice.to_goal[0]]
    intervals = [unsafe.safe_intervals(frames) for frames in unsafe.nodes]
    best = [[math.inf] * len(own) for own in intervals]
    nearest = Visit(START, at_start[0], 0.0)
    waiting, pushed = [(left[START], 0, 0, nearest)], 0
    best[START][0] = 0.0
    while waiting:
        _, _, slot, visit = heappop(waiting)
        node, (_, must_leave), now = visit[:3]
        if now > best[node][slot]:
            continue
        if node == GOAL:
            return visit
        if left[node] < left[nearest.node]:
            nearest = visit
        for step in range(firsts[node], firsts[node + 1]):
            other, duration = heads[step], durations[step]
            own = intervals[other]
            for slot in range(bisect_left(own, now, key=_end) if len(own) > 1 else 0, len(own)):
                safe = own[slot]
                departure = safe[0] if safe[0] > now else now
                if step in unsafe.steps:
                    departure = _first_opening(unsafe.safe_intervals(unsafe.steps[step]), departure, duration)
                arrival = departure + duration
                if arrival > must_leave:
                    break
                if arrival < best[other][slot] and arrival <= safe[1]:
                    best[other][slot], pushed = arrival, pushed + 1
                    heappush(
                        waiting,
                        (arrival + left[other], pushed, slot, Visit(other, safe, arrival, departure, step, visit)),
                    )
                    if pushed % STATES_PER_STEP == 0:
                        yield Progress(1.0)
    return nearest


def _first_opening(intervals: list[Interval], earliest: float, duration: float) -> float:
    """The first time from `earliest` at which `duration` fits into one of the intervals, or infinity."""
    return next((max(start, earliest) for start, end in intervals if max(start, earliest) + duration <= end), math.inf)
