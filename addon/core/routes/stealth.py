"""Stealth routes: planned on a lattice, straightened, and replayed through the ordinary detection."""

import math
from collections import Counter
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, along, vec3
from ..navigation.mesh import NavPoints
from ..navigation.tracing import trace
from ..progress import Progress, Work
from ..result import RouteResult
from .lattice import GOAL, START, Lattice
from .safe_intervals import Visit, earliest_arrival
from .unsafe_frames import UnsafeFrames
from .walk_detector import WalkDetector
from .walks import walked

# Each search covers walks of up to so many times the shortest, plus so many metres.
DETOURS = ((1.5, 20.0), (4.0, 100.0), (math.inf, 0.0))
MOST_REPLANS = 40
# A lattice coarser than this, in metres, may miss a lane. It is made finer unless the delay is under this factor.
COARSE_SPACING, SHORT_DELAY = 0.5, 1.15
# Metres that a short cut keeps clear of detection, on either side.
MARGIN = 0.03


class _UnsafeStep(NamedTuple):
    node: int
    step: int
    catches: tuple[Floats, Ints, Ints]


def stealth_route(plain: RouteResult, detector: WalkDetector) -> Work[RouteResult]:
    """`plain` is the complete, shortest walk between the two."""
    speed, shortest = detector.speed, np.array(plain.corners)
    best = _timed(shortest, 0.0, 0.0, speed)
    if not len(detector.catches(best)[0]):
        return _found(plain, best, speed)
    start, goal = (detector.navigator.snap([point]) for point in (plain.start, plain.end))
    route: RouteResult | None = None
    for factor, extra in DETOURS:
        # A walk that is longer than the time already taken cannot be earlier.
        limit = min(max(along(shortest)[-1], 1.0) * factor + extra, _seconds(route) * speed)
        unsafe = UnsafeFrames(Lattice(detector.navigator, start, goal, limit), detector)
        route = _earlier(route, (yield from _search(plain, unsafe, detector)))
        if unsafe.lattice.covers_all or _seconds(route) * speed <= limit:
            break
    assert route
    if unsafe.lattice.spacing > COARSE_SPACING and _seconds(route) > SHORT_DELAY * _seconds(plain):
        finer = Lattice(detector.navigator, start, goal, min(limit, _seconds(route) * speed), unsafe.watched())
        route = _earlier(route, (yield from _search(plain, UnsafeFrames(finer, detector), detector)))
    return route


def _seconds(route: RouteResult | None) -> float:
    return math.inf if route is None or route.seconds is None else route.seconds


def _earlier(route: RouteResult | None, trial: RouteResult) -> RouteResult:
    return route if route and _seconds(route) < _seconds(trial) else trial


def _search(plain: RouteResult, unsafe: UnsafeFrames, detector: WalkDetector) -> Work[RouteResult]:
    speed, lattice = detector.speed, unsafe.lattice
    yield from unsafe.sample()
    for replans in range(MOST_REPLANS):
        last = yield from earliest_arrival(lattice, unsafe, speed)
        if not last or last.node != GOAL:
            return _stopped(plain, last, lattice, detector)
        outcome = yield from _straightened(last.journey(), lattice, detector)
        if not isinstance(outcome, _UnsafeStep):
            return _found(plain, outcome, speed)
        unsafe.learn(*outcome, radius=lattice.spacing * min(4 + 2 * replans, 16))
    assert last and isinstance(outcome, _UnsafeStep)
    return _stopped(plain, next(visit for visit in last.journey() if visit.node == outcome.node), lattice, detector)


def _timed(polyline: Floats, now: float, departure: float, speed: float) -> Floats:
    """A schedule that waits at the polyline's start from `now` until `departure`, then walks it."""
    rows = np.column_stack([departure + along(polyline) / speed, polyline])
    return np.vstack([(now, *polyline[0]), rows]) if departure > now else rows


def _straightened(visits: list[Visit], lattice: Lattice, detector: WalkDetector) -> Work[Floats | _UnsafeStep]:
    """The plan in as few straight legs as are safe. Every leg is replayed, and none arrives later than planned."""
    speed, spots = (
        detector.speed,
        lattice.spots.select(np.array([visit.node for visit in visits])),
    )
    legs, at = [np.array([(0.0, *spots.points[0])])], 0
    while at < len(visits) - 1:
        yield Progress(1.0)
        now = float(legs[-1][-1, 0])
        if cut := _short_cut(visits, spots, at, now, detector):
            at, leg = cut
        else:
            visit = visits[at + 1]
            for departure in sorted({max(now, visit.safe[0]), max(now, visit.departure)}):
                leg = _timed(spots.points[at : at + 2], now, departure, speed)
                if not len((catches := detector.catches(leg))[0]):
                    break
            else:
                return _UnsafeStep(visits[at].node, visit.step, catches)
            at += 1
        legs.append(leg[1:])
    schedule: Floats = np.concatenate(legs)
    return schedule


def _short_cut(
    visits: list[Visit], spots: NavPoints, at: int, now: float, detector: WalkDetector
) -> tuple[int, Floats] | None:
    """The furthest visit that one safe straight leg reaches: leaving at once, or else at the last moment."""
    speed, later = detector.speed, np.arange(at + 2, len(visits))
    traces = trace(detector.navigator.mesh, spots.select(np.full(len(later), at)), spots.points[later], keep_steps=True)
    open_ = np.flatnonzero(traces.reached)
    for index in open_[np.unique(np.geomspace(1, len(open_), 12).round().astype(int))[::-1] - 1] if len(open_) else ():
        polyline, visit = traces.polyline(index), visits[later[index]]
        duration = along(polyline)[-1] / speed
        planned_waits = any(v.before and v.departure > v.before.arrival for v in visits[at + 1 : later[index] + 1])
        for departure in (now, visit.arrival - duration)[: 1 + planned_waits]:
            if departure >= now and visit.safe[0] <= departure + duration <= visit.arrival + 1e-6:
                leg = _timed(polyline, now, departure, speed)
                if not len(detector.catches(leg, MARGIN)[0]):
                    return int(later[index]), leg
    return None


def _found(plain: RouteResult, schedule: Floats, speed: float) -> RouteResult:
    schedule = schedule[np.append(True, np.diff(schedule[:, 0]) > 1e-7)]
    route = walked(plain, schedule[:, 1:], speed)
    rows = tuple((seconds, x, y, z) for seconds, x, y, z in schedule.tolist())
    return replace(route, seconds=rows[-1][0], schedule=rows, exposed_length=0.0, exposed_seconds=0.0)


def _stopped(plain: RouteResult, last: Visit | None, lattice: Lattice, detector: WalkDetector) -> RouteResult:
    """Blames the observer who most often covers the next few steps from the furthest safe point."""
    nodes, frames = [last.node if last else START], np.zeros(1, np.intp)
    if last:
        for _ in range(6):
            nodes.append(lattice.to_goal[1][nodes[-1]])
        times = detector.times
        frames = np.unique(
            np.linspace(np.searchsorted(times, last.arrival).clip(max=len(times) - 1), len(times) - 1, 32).astype(
                np.intp
            )
        )
    corners = lattice.spots.points[nodes]
    way = np.concatenate([corners[:1], np.linspace(corners[:-1], corners[1:], 12).reshape(-1, 3)])
    found = detector.detectors(np.tile(way, (len(frames), 1)), frames.repeat(len(way)))
    blamed = Counter(detector.tracks[index].observer for index in found[found >= 0].tolist()).most_common(1)
    guard = blamed[0][0] if blamed else None
    who = f'"{guard}"' if guard else "an observer"
    if last:
        short = min(lattice.to_goal[0][last.node], float(plain.length or 0))
        message = f"No undetected way was found: {who} shuts it {short:.1f} m short of the goal."
    else:
        message = f"There is no way through undetected: {who} detects the walker at the start."
    furthest = vec3(corners[0])
    return RouteResult(
        plain.name, "no_safe_route", plain.start, plain.end, message, furthest_safe=furthest, stopped_by=guard
    )
