"""Stealth routes: planned on a lattice, straightened, and replayed through the ordinary detection."""

import math
from collections import Counter
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, along, vec3
from ..navigation.mesh import NavPoints
from ..navigation.player.ways import Way
from ..navigation.tracing import trace
from ..progress import Progress, Work
from ..result import RouteResult
from .lattice import GOAL, START, Lattice
from .safe_intervals import Visit, earliest_arrival
from .unsafe_frames import UnsafeFrames
from .walk_detector import WalkDetector
from .walks import completed_route

# Each search covers walks of up to so many times the shortest, plus so many metres.
DETOURS = ((1.5, 20.0), (4.0, 100.0), (math.inf, 0.0))
MOST_REPLANS = 40
# A lattice coarser than this, in metres, may miss a narrow safe way. It is made finer unless the route takes at most
# this many times as long as the shortest walk.
COARSE_SPACING, SHORT_DELAY = 0.5, 1.15
# Metres that a short cut keeps clear of detection, on either side.
MARGIN = 0.03


class _UnsafeStep(NamedTuple):
    """A lattice step from `node` that was detected on replay. `detections` is what `WalkDetector` found."""

    node: int
    step: int
    detections: tuple[Floats, Ints, Ints]


def stealth_route(walk: RouteResult, detector: WalkDetector) -> Work[RouteResult]:
    """The earliest undetected route found, or a `no_safe_route`. `walk` is the complete, shortest route."""
    speed, shortest = detector.speed, np.array(walk.corners)
    best = _timed(shortest, 0.0, 0.0, speed)
    if not len(detector.detections(best)[0]):
        return _found(walk, best, detector)
    start, goal = (detector.walker.snap([point]) for point in (walk.start, walk.end))
    route: RouteResult | None = None
    for factor, extra in DETOURS:
        # A walk that is longer than the time already taken cannot be earlier.
        limit = min(max(along(shortest)[-1], 1.0) * factor + extra, _seconds(route) * speed)
        unsafe = UnsafeFrames(Lattice(detector.walker, start, goal, limit), detector)
        route = _earlier(route, (yield from _search(walk, unsafe, detector)))
        if unsafe.lattice.covers_all or _seconds(route) * speed <= limit:
            break
    assert route
    if unsafe.lattice.spacing > COARSE_SPACING and _seconds(route) > SHORT_DELAY * _seconds(walk):
        finer = Lattice(detector.walker, start, goal, min(limit, _seconds(route) * speed), unsafe.watched())
        route = _earlier(route, (yield from _search(walk, UnsafeFrames(finer, detector), detector)))
    return route


def _seconds(route: RouteResult | None) -> float:
    return math.inf if route is None or route.seconds is None else route.seconds


def _earlier(route: RouteResult | None, trial: RouteResult) -> RouteResult:
    return route if route and _seconds(route) < _seconds(trial) else trial


def _search(walk: RouteResult, unsafe: UnsafeFrames, detector: WalkDetector) -> Work[RouteResult]:
    """Plans on one lattice, and plans again each time that the replay of a step is detected."""
    speed, lattice = detector.speed, unsafe.lattice
    yield from unsafe.sample()
    for replans in range(MOST_REPLANS):
        last = yield from earliest_arrival(lattice, unsafe, speed)
        if not last or last.node != GOAL:
            return _stopped(walk, last, lattice, detector)
        outcome = yield from _straightened(last.path(), lattice, detector)
        if not isinstance(outcome, _UnsafeStep):
            return _found(walk, outcome, detector)
        unsafe.add_detections(*outcome, radius=lattice.spacing * min(4 + 2 * replans, 16))
    assert last and isinstance(outcome, _UnsafeStep)
    return _stopped(walk, next(visit for visit in last.path() if visit.node == outcome.node), lattice, detector)


def _timed(polyline: Floats, now: float, departure: float, speed: float) -> Floats:
    """A schedule that waits at the polyline's start from `now` until `departure`, then walks it."""
    rows = np.column_stack([departure + along(polyline) / speed, polyline])
    return np.vstack([(now, *polyline[0]), rows]) if departure > now else rows


def _straightened(visits: list[Visit], lattice: Lattice, detector: WalkDetector) -> Work[Floats | _UnsafeStep]:
    """A schedule for `visits` in as few straight legs as are safe, or else the first step that is detected.

    Every leg is replayed, and none arrives later than planned.
    """
    speed, nodes = detector.speed, lattice.nodes.select(np.array([visit.node for visit in visits]))
    legs, at = [np.array([(0.0, *nodes.points[0])])], 0
    while at < len(visits) - 1:
        yield Progress(1.0)
        now = float(legs[-1][-1, 0])
        if cut := _short_cut(visits, nodes, at, now, detector):
            at, leg = cut
        else:
            visit = visits[at + 1]
            for departure in sorted({max(now, visit.safe[0]), max(now, visit.departure)}):
                leg = _timed(nodes.points[at : at + 2], now, departure, speed)
                if not len((detections := detector.detections(leg))[0]):
                    break
            else:
                return _UnsafeStep(visits[at].node, visit.step, detections)
            at += 1
        legs.append(leg[1:])
    schedule: Floats = np.concatenate(legs)
    return schedule


def _short_cut(
    visits: list[Visit], nodes: NavPoints, at: int, now: float, detector: WalkDetector
) -> tuple[int, Floats] | None:
    """The furthest visit that one safe straight leg reaches, and that leg. It leaves now, or at the last moment."""
    speed, later = detector.speed, np.arange(at + 2, len(visits))
    if nodes.triangles[at] < 0:
        return None
    traces = trace(detector.navigator.mesh, nodes.select(np.full(len(later), at)), nodes.points[later], keep_steps=True)
    open_ = np.flatnonzero(traces.reached)
    for index in open_[np.unique(np.geomspace(1, len(open_), 12).round().astype(int))[::-1] - 1] if len(open_) else ():
        polyline, visit = traces.polyline(index), visits[later[index]]
        duration = along(polyline)[-1] / speed
        planned_waits = any(v.before and v.departure > v.before.arrival for v in visits[at + 1 : later[index] + 1])
        for departure in (now, visit.arrival - duration)[: 1 + planned_waits]:
            if departure >= now and visit.safe[0] <= departure + duration <= visit.arrival + 1e-6:
                leg = _timed(polyline, now, departure, speed)
                if not len(detector.detections(leg, MARGIN)[0]):
                    return int(later[index]), leg
    return None


def _found(walk: RouteResult, schedule: Floats, detector: WalkDetector) -> RouteResult:
    """The complete route that follows an undetected schedule."""
    way = Way(schedule[:, 1:], tuple(detector.walker.moves_along(schedule[:, 1:]).values()))
    schedule = schedule[np.append(True, np.diff(schedule[:, 0]) > 1e-7)]
    route = completed_route(walk, way if way.moves else Way(schedule[:, 1:]), detector.speed)
    rows = tuple((seconds, x, y, z) for seconds, x, y, z in schedule.tolist())
    return replace(route, seconds=rows[-1][0], schedule=rows, exposed_length=0.0, exposed_seconds=0.0)


def _stopped(walk: RouteResult, last: Visit | None, lattice: Lattice, detector: WalkDetector) -> RouteResult:
    """A `no_safe_route` that names the observer who most often covers the steps after the furthest safe point.

    It has no such point if the walker is detected at the start.
    """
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
    corners = lattice.nodes.points[nodes]
    way = np.concatenate([corners[:1], np.linspace(corners[:-1], corners[1:], 12).reshape(-1, 3)])
    found = detector.detectors(np.tile(way, (len(frames), 1)), frames.repeat(len(way)))
    blamed = Counter(detector.tracks[index].observer for index in found[found >= 0].tolist()).most_common(1)
    guard = blamed[0][0] if blamed else None
    who = f'"{guard}"' if guard else "an observer"
    if last:
        short = min(lattice.to_goal[0][last.node], float(walk.length or 0))
        message = f"No undetected way was found: {who} shuts it {short:.1f} m short of the goal."
    else:
        message = f"There is no way through undetected: {who} detects the walker at the start."
    furthest = vec3(corners[0]) if last else None
    return RouteResult(
        walk.name, "no_safe_route", walk.start, walk.end, message, furthest_safe=furthest, stopped_by=guard
    )
