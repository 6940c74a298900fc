"""The way with the least time in view: A* over pairs of a node and a stretch of time in which it is seen, or is not."""

import math
from bisect import bisect_left
from functools import cache
from heapq import heappop, heappush
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from ..progress import Progress, Work
from .lattice import GOAL, START
from .safe_intervals import STATES_PER_STEP, Visit, first_opening, rides_from
from .unsafe_frames import Interval, UnsafeFrames

# The seconds in view that are worth one second of the whole way, so that it does not dawdle to gain nothing.
TIME_COST = 0.002
_end = attrgetter("end")


class _Span(NamedTuple):
    """A stretch of time in which a node is `seen` (1) or not (0), within the interval in which it is `free`."""

    start: float
    end: float
    seen: int
    free: Interval


def least_seen_arrival(unsafe: UnsafeFrames, latest: float) -> Work[Visit | None]:
    """The visit to the goal by the time `latest` that is detected least and runs into nothing, if there is one."""
    lattice, speed, blocked = unsafe.lattice, unsafe.speed, unsafe.blocked
    free = [unsafe.safe_intervals(frames) for frames in blocked.nodes]
    spans_of = cache(lambda solid, any_: _spans(unsafe.safe_intervals(solid), unsafe.safe_intervals(any_), latest))
    spans = [spans_of(*own) for own in zip(blocked.nodes, unsafe.detected.nodes, strict=True)]
    if not spans[START] or spans[START][0].start > 0:
        return None
    if GOAL not in lattice.joined_to_start(np.array([bool(own) for own in spans])):
        return None
    always = np.array([all(span.seen for span in own) for own in spans], float)
    seconds = lattice.lengths / speed
    left = lattice.to_goal(seconds * (TIME_COST + (always[lattice.tails] + always[lattice.heads]) / 2))[0]
    heads, durations, firsts = lattice.heads.tolist(), seconds.tolist(), lattice.firsts
    deadlines = [latest - metres / speed for metres in lattice.walk_left[0]]
    best = [[math.inf] * len(own) for own in spans]
    waiting: list[tuple[float, int, int, float, float, Visit]] = []
    pushed = 0

    def reach(slot: int, now: float, seen: float, visit: Visit) -> None:
        """Notes that the walker of a visit is still at its node at the time `now`, and has been `seen` so long."""
        nonlocal pushed
        if (cost := seen + TIME_COST * now) < best[visit.node][slot] and now <= deadlines[visit.node]:
            best[visit.node][slot], pushed = cost, pushed + 1
            heappush(waiting, (cost + left[visit.node], pushed, slot, now, seen, visit))

    reach(0, 0.0, 0.0, Visit(START, spans[START][0].free, 0.0))
    popped = 0
    while waiting:
        _, _, slot, now, seen, visit = heappop(waiting)
        node, span = visit.node, spans[visit.node][slot]
        if seen + TIME_COST * now > best[node][slot]:
            continue
        if node == GOAL:
            return visit
        if (popped := popped + 1) % STATES_PER_STEP == 0:
            yield Progress(1.0)
        if slot + 1 < len(spans[node]) and spans[node][slot + 1].free == span.free:
            reach(slot + 1, span.end, seen + span.seen * (span.end - now), visit)
        for _, ridden in rides_from(visit, unsafe, free) if node in unsafe.rides else ():
            at = bisect_left(spans[ridden.node], ridden.arrival, key=_end)
            if now <= ridden.departure <= span.end and at < len(spans[ridden.node]):
                after = ridden.seen - visit.seen + seen + span.seen * (ridden.departure - now)
                reach(at, ridden.arrival, after, ridden._replace(seen=after))
        for step in range(firsts[node], firsts[node + 1]):
            other, duration = heads[step], durations[step]
            own = spans[other]
            for at in range(bisect_left(own, now + duration, key=_end), len(own)):
                there = own[at]
                departure = max(now, there.start - duration * there.seen, there.free[0])
                if step in blocked.steps:
                    departure = first_opening(unsafe.safe_intervals(blocked.steps[step]), departure, duration)
                if departure > span.end or (arrival := departure + duration) > span.free[1]:
                    break
                after = seen + span.seen * (departure - now) + duration * (span.seen + there.seen) / 2
                if arrival <= there.end and after + TIME_COST * arrival < best[other][at]:
                    reach(at, arrival, after, Visit(other, there.free, arrival, departure, step, visit, after))
    return None


def _spans(free: list[Interval], safe: list[Interval], latest: float) -> list[_Span]:
    """The `free` intervals up to the time `latest`, cut where the `safe` ones, which lie in them, begin and end."""
    spans, at = [], 0
    for own in (own for own in free if own[0] <= latest):
        now = own[0]
        while at < len(safe) and safe[at][0] <= min(own[1], latest):
            spans += [_Span(now, safe[at][0], 1, own)] * (safe[at][0] > now) + [_Span(*safe[at], 0, own)]
            now, at = safe[at][1], at + 1
        spans += [_Span(now, own[1], 1, own)] * (now < min(own[1], latest))
    return spans
