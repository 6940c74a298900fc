"""Safe-interval path planning: A* over pairs of a node and a stretch of time in which it is safe."""

import math
from bisect import bisect_left
from collections.abc import Iterator
from heapq import heappop, heappush
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from ..progress import Progress, Work
from .lattice import GOAL, START
from .rides import Ride
from .unsafe_frames import Interval, UnsafeFrames

STATES_PER_STEP = 2000
_end = itemgetter(1)


class Visit(NamedTuple):
    """An arrival at `node` within its interval `safe`, after leaving `before` at `departure` by `step` or a ride.

    `seen` is for how many seconds the walker has been detected by then.
    """

    node: int
    safe: Interval
    arrival: float
    departure: float = 0.0
    step: int | Ride = -1
    before: "Visit | None" = None
    seen: float = 0.0

    def path(self) -> "list[Visit]":
        """The visits from the start to this one."""
        visits = [self]
        while visits[-1].before:
            visits.append(visits[-1].before)
        return visits[::-1]


def earliest_arrival(unsafe: UnsafeFrames, start: float = 0.0, latest: float = math.inf) -> Work[Visit | None]:
    """The visit to the goal by the time `latest`; failing that, the one that gets nearest.

    It is None if the walker is not safe at the time `start`. A step needs both its nodes to be safe for all of it.
    """
    lattice, speed, detected = unsafe.lattice, unsafe.speed, unsafe.detected
    intervals = [unsafe.safe_intervals(frames) for frames in detected.nodes]
    slot = bisect_left(intervals[START], start, key=_end)
    if slot == len(intervals[START]) or intervals[START][slot][0] > start:
        return None
    heads, durations, firsts = lattice.heads.tolist(), (lattice.lengths / speed).tolist(), lattice.firsts
    left = [metres / speed for metres in lattice.walk_left[0]]
    best = [[math.inf] * len(own) for own in intervals]
    nearest = Visit(START, intervals[START][slot], start)
    waiting, pushed = [(start + left[START], 0, slot, nearest)], 0
    best[START][slot] = start
    # Where the way is shut in every frame, there is no need to try them all.
    least_left = min(left[node] for node in lattice.joined_to_start(np.array([bool(own) for own in intervals])))
    while waiting:
        soonest, _, slot, visit = heappop(waiting)
        node, (_, must_leave), now = visit[:3]
        if soonest > latest or soonest == math.inf:
            break
        if now > best[node][slot]:
            continue
        if node == GOAL:
            return visit
        if left[node] < left[nearest.node]:
            nearest = visit
        if left[nearest.node] <= least_left > 0:
            break
        for slot, ridden in rides_from(visit, unsafe, intervals) if node in unsafe.rides else ():
            if ridden.arrival < best[ridden.node][slot] and not unsafe.rides_seen[id(ridden.step)]:
                best[ridden.node][slot], pushed = ridden.arrival, pushed + 1
                heappush(waiting, (ridden.arrival + left[ridden.node], pushed, slot, ridden))
        for step in range(firsts[node], firsts[node + 1]):
            other, duration = heads[step], durations[step]
            own = intervals[other]
            for slot in range(bisect_left(own, now, key=_end) if len(own) > 1 else 0, len(own)):
                safe = own[slot]
                departure = safe[0] if safe[0] > now else now
                if step in detected.steps:
                    departure = first_opening(unsafe.safe_intervals(detected.steps[step]), departure, duration)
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


def rides_from(visit: Visit, unsafe: UnsafeFrames, intervals: list[list[Interval]]) -> Iterator[tuple[int, Visit]]:
    """The visit at the end of each ride that leaves while the walker can stay, and its index among `intervals`."""
    for ride, other in unsafe.rides[visit.node]:
        departure, arrival = unsafe.times[ride.first], unsafe.times[ride.first + len(ride.points) - 1]
        slot = bisect_left(own := intervals[other], arrival, key=_end)
        if visit.arrival <= departure <= visit.safe[1] and slot < len(own) and own[slot][0] <= arrival:
            yield (
                slot,
                Visit(other, own[slot], arrival, departure, ride, visit, visit.seen + unsafe.rides_seen[id(ride)]),
            )


def first_opening(intervals: list[Interval], earliest: float, duration: float) -> float:
    """The first time from `earliest` at which `duration` fits into one of the intervals, or infinity."""
    for at in range(bisect_left(intervals, earliest, key=_end), len(intervals)):
        if (start := max(intervals[at][0], earliest)) + duration <= intervals[at][1]:
            return start
    return math.inf
