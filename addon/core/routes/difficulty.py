"""How hard a stealth route is: its waits, how late it can run, its nearest guard, and when it can be started."""

import math
from collections.abc import Sequence

import numpy as np

from ..arrays import Floats, Ints, along, batches, evenly_spread, lengths, overlapping, true_runs, vec3
from ..progress import Progress, Work
from ..result import Approach, TightSpot, Wait
from ..snapshot import Observer
from .lattice import GOAL, START
from .lattice_building import lattice_between
from .safe_intervals import earliest_arrival
from .schedules import Schedule
from .stealth import DETOURS, RouteSearch, sampled
from .unsafe_frames import UnsafeFrames
from .walk_detector import WalkDetector

# Seconds. A shorter stop is not listed as a wait.
LEAST_WAIT = 0.1
POSES_AT_ONCE = 48
MOST_START_TIMES = 50


def waits_of(schedule: Schedule, detector: WalkDetector) -> tuple[Wait, ...]:
    """Each stop of a schedule, with what the walker would meet first if it went on sooner."""
    rows, found = schedule.rows, []
    still = lengths(np.diff(rows[:, 1:], axis=0)) < 1e-6
    for _, start, end in schedule.rides:
        still &= (rows[:-1, 0] < start) | (rows[:-1, 0] >= end)
    for first, last in true_runs(still).tolist():
        start, end = rows[[first, last], 0].tolist()
        if end - start >= LEAST_WAIT:
            found.append(
                Wait(vec3(rows[first, 1:]), start, end - start, _awaited(schedule, last, end - start, detector))
            )
    return tuple(found)


def _awaited(schedule: Schedule, row: int, waited: float, detector: WalkDetector) -> str | None:
    rest = schedule.rows[row:]
    for sooner in sorted({min(0.25, waited), waited / 2, waited}):
        replay = detector.replay(rest - (sooner, 0, 0, 0))
        met = [(replay.moments[at], detector.name_of(replay.causes[at])) for at in np.flatnonzero(replay.causes >= 0)]
        met += [
            (own.start - sooner, own.lift) for own in schedule.crossings if rest[0, 0] <= own.start < own.opens + sooner
        ]
        missed = [(start, lift) for lift, start, _ in schedule.rides if start >= rest[0, 0]]
        # After a ride, nothing can be sooner.
        if missed and missed[0][0] == rest[0, 0]:
            return missed[0][1]
        if met := [own for own in met if not missed or own[0] < missed[0][0] - sooner]:
            return min(met)[1]
    return missed[0][1] if missed else None


def slack_of(schedule: Schedule, detector: WalkDetector) -> Work[tuple[float, TightSpot] | tuple[None, None]]:
    """The seconds by which a whole schedule can run late and be safe, and where that ends, if it has a limit."""
    moments, points = detector.samples(schedule.rows)
    # Of a wait, only the end matters. A ride cannot be late, so the step onto its lift takes the wait before it.
    kept = np.append(np.diff(points, axis=0).any(axis=1), True)
    for _, start, end in schedule.rides:
        boarded = max((own.end for own in schedule.crossings if own.end <= start), default=start)
        kept &= (moments < boarded) | (moments >= end)
    moments, points, times = moments[kept], points[kept], detector.times
    limits = [(own.closes - own.end, TightSpot(own.point, own.end, own.lift)) for own in schedule.crossings]
    slack, spot = min(limits, default=(math.inf, None))
    some_poses = []
    for cause in range(len(detector.causes)):
        low, high = detector.boxes(cause)
        near = overlapping(low, high, points.min(axis=0), points.max(axis=0))
        poses = sorted((own for own in detector.poses(cause) if near[own[0]]), key=lambda own: int(own[0]))
        some_poses += [(poses[some], cause, low, high) for some in batches(len(poses), POSES_AT_ONCE)]
    for poses, cause, low, high in sorted(some_poses, key=lambda own: int(own[0][0][0])):
        if times[max(poses[0][0] - 1, 0)] - moments[-1] >= slack:
            break
        yield Progress(1.0)
        late = np.array([_until_next(pose, moments, times) for pose in poses])
        frames = np.array([pose[0] for pose in poses])
        pose, point = np.nonzero(late < slack)
        inside = ((points[point] >= low[frames[pose]]) & (points[point] <= high[frames[pose]])).all(axis=1)
        pose, point = pose[inside], point[inside]
        if (met := detector.causes_at(points[point], frames[pose], [cause]) >= 0).any():
            first = np.flatnonzero(met)[late[pose[met], point[met]].argmin()]
            slack, at = float(late[pose[first], point[first]]), point[first]
            spot = TightSpot(vec3(points[at]), float(moments[at]), detector.name_of(cause))
    return (max(slack, 0.0), spot) if spot and slack < math.inf else (None, None)


def _until_next(frames: Ints, moments: Floats, times: Floats) -> Floats:
    """The seconds from each moment until the next of some frames counts, as it does from the frame before on."""
    starts = np.append(times[np.maximum(frames - 1, 0)], np.inf)
    until: Floats = starts[np.searchsorted(times[frames], moments - 1e-9)] - moments
    return until


def nearest_guard(rows: Floats, observers: Sequence[tuple[Observer, ...]], detector: WalkDetector) -> Approach | None:
    """The observer whose position the walker's feet come nearest to. `observers` are by frame."""
    if not observers[0]:
        return None
    moments, points = detector.samples(rows)
    times = detector.times
    when = np.searchsorted((times[:-1] + times[1:]) / 2, moments)
    positions = np.array([[observer.position for observer in own] for own in observers[: when[-1] + 1]])
    distances = lengths(positions[when] - points[:, None])
    at, guard = np.unravel_index(distances.argmin(), distances.shape)
    name, position = observers[0][guard].name, positions[when[at], guard]
    return Approach(name, float(distances[at, guard]), vec3(points[at]), vec3(position), float(moments[at]))


def start_share(
    found: RouteSearch, starts: tuple[float, ...], slack: float, latest: float, limit: float
) -> Work[tuple[float, bool]]:
    """The share of the times `starts` at which a walker can set out, and get through within `limit` seconds.

    It must arrive by the time `latest`. The second value says whether a later one might raise the share.
    """
    times = np.array(starts)[evenly_spread(len(starts), MOST_START_TIMES)]
    works = (times <= slack) & (times + found.seconds <= latest)
    if works.all():
        return 1.0, False
    unsafe, cut_short = found.unsafe or (yield from _round_the_walk(found)), False
    for first, last in unsafe.safe_intervals(unsafe.detected.nodes[START]):
        # A walker can wait at the start, so if it can set out late in a safe interval, it can set out earlier.
        left = np.flatnonzero(~works & (times >= first) & (times <= last))
        at = len(left) - 1
        while len(left):
            start = float(times[left[at]])
            visit = yield from earliest_arrival(unsafe, start, min(latest, start + limit))
            if visit and visit.node == GOAL:
                works[left[: at + 1]], left = True, left[at + 1 :]
            else:
                left, cut_short = left[:at], cut_short or latest < start + limit
            at = len(left) // 2
    return float(works.mean()), cut_short


def _round_the_walk(found: RouteSearch) -> Work[UnsafeFrames]:
    assert found.shortest is not None
    (factor, extra), detector = DETOURS[0], found.detector
    limit = max(along(found.shortest)[-1], 1.0) * factor + extra
    return sampled(lattice_between(found.ends, detector.ground, detector.times, limit), detector)
