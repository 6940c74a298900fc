"""Stealth routes: planned on a lattice, straightened, and replayed through the ordinary detection."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, Vec3, along, vec3
from ..progress import Work
from .lattice import GOAL, START, Lattice
from .lattice_building import lattice_between
from .least_seen import TIME_COST, least_seen_arrival
from .route_floors import FIXED, RouteEnd
from .safe_intervals import Visit, earliest_arrival
from .schedules import Schedule, UnsafeStep, straightened, timed
from .unsafe_frames import UnsafeFrames
from .walk_detector import WalkDetector

# Each search covers walks of up to so many times the shortest, plus so many metres.
DETOURS = ((1.5, 20.0), (4.0, 100.0), (math.inf, 0.0))
MOST_REPLANS = 40
# A lattice coarser than this, in metres, may miss a narrow safe way. It is made finer unless the route takes at most
# this many times as long as the shortest walk.
COARSE_SPACING, SHORT_DELAY = 0.5, 1.15
DETECTS, BLOCKS, MISSING = "detects", "blocks", "missing"


class Stopped(NamedTuple):
    """How far a search got: the `furthest` safe point, or None if the start is not safe, and the metres left from it.

    `by` names what shuts the way, and `how` is whether that `DETECTS`, `BLOCKS` or is `MISSING`.
    """

    furthest: Vec3 | None
    short: float
    by: str | None
    how: str


@dataclass(frozen=True, eq=False)
class RouteSearch:
    """A search between two ends. `shortest` is the walk over the fixed floor, if there is one.

    `found` is the earliest safe schedule, or how far it got. `unsafe` is what it knew, unless the walk was safe.
    """

    detector: WalkDetector
    ends: tuple[RouteEnd, RouteEnd]
    shortest: Floats | None
    found: Schedule | Stopped
    unsafe: UnsafeFrames | None = None

    @property
    def seconds(self) -> float:
        return float(self.found.rows[-1, 0]) if isinstance(self.found, Schedule) else math.inf

    @property
    def is_joined(self) -> bool:
        """Whether any way leads from the start to the goal, if nothing is ever in it."""
        return self.shortest is not None or bool(self.unsafe and self.unsafe.lattice.walk_left[0][START] < math.inf)


def search(start: Vec3, goal: Vec3, detector: WalkDetector) -> Work[RouteSearch | None]:
    """Searches for the earliest undetected arrival. None if an end has no floor, or no lift could join the two."""
    ground, speed = detector.ground, detector.speed
    first, last = ground.end_at(start, first_frame=True), ground.end_at(goal, first_frame=False)
    if not (first and last):
        return None
    ends, way = (first, last), None
    if first.stop == last.stop == FIXED:
        (way,) = ground.walker.ways(first.point, last.point)
    shortest = way.polyline if way else None
    best: RouteSearch | None = None
    if shortest is not None and detector.is_safe(rows := timed(shortest, 0.0, 0.0, speed)):
        best = RouteSearch(detector, ends, shortest, Schedule(rows))
    if not ground.stops and (best or shortest is None):
        return best
    # A bridge may be shorter than the way round.
    length = math.dist(start, goal) if shortest is None or ground.stops else float(along(shortest)[-1])

    def on_lattice(limit: float, watched: Floats | None = None) -> Work[tuple[RouteSearch, UnsafeFrames]]:
        unsafe = yield from sampled(lattice_between(ends, ground, detector.times, limit, watched), detector)
        trial = RouteSearch(detector, ends, shortest, (yield from _planned(unsafe, earliest_arrival)), unsafe)
        return best if best and best.seconds < trial.seconds else trial, unsafe

    for factor, extra in DETOURS:
        # A walk that is longer than the time already taken cannot be earlier.
        taken = best.seconds * speed if best and not ground.trips else math.inf
        best, unsafe = yield from on_lattice(limit := min(max(length, 1.0) * factor + extra, taken + 0.01))
        if unsafe.lattice.covers_all or best.seconds * speed <= limit:
            break
    assert best
    if unsafe.lattice.spacing > COARSE_SPACING and best.seconds > SHORT_DELAY * length / speed and best.is_joined:
        best, _ = yield from on_lattice(
            min(limit, best.seconds * speed if not ground.trips else limit), unsafe.watched()
        )
    return best


def sampled(lattice: Lattice, detector: WalkDetector) -> Work[UnsafeFrames]:
    unsafe = UnsafeFrames(lattice, detector)
    yield from unsafe.sample()
    return unsafe


def least_seen(failed: RouteSearch, latest: float) -> Work[Floats | None]:
    """The rows of the schedule that arrives by the time `latest` and is detected least, if any way is open."""
    detector, found = failed.detector, list[Floats]()
    if failed.shortest is not None:
        found.append(timed(failed.shortest, 0.0, 0.0, detector.speed))
    if failed.unsafe:
        planned = yield from _planned(
            failed.unsafe.copy(), partial(least_seen_arrival, latest=latest), may_be_seen=True
        )
        found += [planned.rows] if isinstance(planned, Schedule) else []
    replays = ((detector.replay(rows), rows) for rows in found if rows[-1, 0] <= latest + 1e-6)
    costs = [(own.seconds_seen + TIME_COST * rows[-1, 0], rows) for own, rows in replays if not own.is_blocked]
    return min(costs, key=itemgetter(0))[1] if costs else None


def _planned(
    unsafe: UnsafeFrames, plan: Callable[[UnsafeFrames], Work[Visit | None]], may_be_seen: bool = False
) -> Work[Schedule | Stopped]:
    """Plans on one lattice, and plans again each time that the replay of a step fails."""
    for replans in range(MOST_REPLANS):
        last = yield from plan(unsafe)
        if not last or last.node != GOAL:
            return _stopped(last, unsafe)
        outcome = yield from straightened(last.path(), unsafe, may_be_seen=may_be_seen)
        if isinstance(outcome, Schedule):
            return outcome
        unsafe.add_failure(*outcome, radius=unsafe.lattice.spacing * min(4 + 2 * replans, 16))
    assert last and isinstance(outcome, UnsafeStep)
    return _stopped(next(visit for visit in last.path() if visit.node == outcome.node), unsafe)


def _stopped(last: Visit | None, unsafe: UnsafeFrames) -> Stopped:
    """How far a search got, and what most often shuts the steps after that."""
    lattice, times = unsafe.lattice, unsafe.detector.times
    if not last:
        return Stopped(None, math.inf, *_most_met(lattice.nodes.points[:1], np.zeros(1, np.intp), unsafe, Counter()))
    (left, following), nodes = lattice.walk_left, [last.node]
    furthest, lifts = vec3(lattice.nodes.points[last.node]), Counter[tuple[str, str]]()
    if left[last.node] == math.inf:
        return Stopped(furthest, math.inf, None, DETECTS)
    frames = np.unique(
        np.linspace(min(int(np.searchsorted(times, last.arrival)), len(times) - 1), len(times) - 1, 32).astype(int)
    )
    for _ in range(6):
        if rides := [ride for ride, other in lattice.rides.get(nodes[-1], ()) if other == following[nodes[-1]]]:
            lifts[rides[-1].lift, MISSING] = 1
            return Stopped(furthest, left[last.node], *_most_met(rides[-1].points, rides[-1].frames, unsafe, lifts))
        nodes.append(following[nodes[-1]])
        if (stop := lattice.stops[nodes[-1]]) != FIXED:
            own = lattice.floors.stops[stop]
            lifts[own.lift_at(lattice.nodes.points[nodes[-1]]), MISSING] += 12 * int((~own.frames[frames]).sum())
    corners = lattice.nodes.points[nodes]
    way = np.linspace(corners[:-1], corners[1:], 12).reshape(-1, 3)
    blamed = _most_met(np.tile(way, (len(frames), 1)), frames.repeat(len(way)), unsafe, lifts)
    return Stopped(furthest, left[last.node], *blamed)


def _most_met(
    points: Floats, frames: Ints, unsafe: UnsafeFrames, lifts: Counter[tuple[str, str]]
) -> tuple[str | None, str]:
    """What a walker meets most at these points and frames, or one of `lifts`: its name, and how it shuts the way."""
    detector = unsafe.detector
    found = detector.causes_at(points, frames)
    met = Counter(
        (detector.name_of(cause), BLOCKS if cause < len(detector.obstacles) else DETECTS)
        for cause in found[found >= 0].tolist()
    )
    return (met + lifts).most_common(1)[0][0] if met + lifts else (None, DETECTS)
