"""The result of a stealth route, and its sentences, from what the search found."""

import math
from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np

from ..arrays import Floats, vec3
from ..navigation.player.ways import Way
from ..progress import Work
from ..result import LeastSeen, RouteResult, Wait
from ..snapshot import Observer
from ..wording import series
from .difficulty import nearest_guard, slack_of, waits_of
from .schedules import Schedule
from .stealth import BLOCKS, DETECTS, MISSING, RouteSearch, Stopped, least_seen
from .walk_detector import WalkDetector, positions_at
from .walks import completed_route


def safe_route(walk: RouteResult, found: RouteSearch, observers: tuple[tuple[Observer, ...], ...]) -> Work[RouteResult]:
    """The complete route of a search that found one. Its slack is as if the last frame lasted for ever."""
    schedule, detector = found.found, found.detector
    assert isinstance(schedule, Schedule)
    waits, (slack, tightest) = waits_of(schedule, detector), (yield from slack_of(schedule, detector))
    return replace(
        _following(schedule.rows, walk, detector),
        message=_about_waits(waits, schedule),
        exposed_length=0.0,
        exposed_seconds=0.0,
        waits=waits,
        rides=schedule.rides,
        slack=slack,
        tightest=tightest,
        nearest_guard=nearest_guard(schedule.rows, observers, detector),
    )


def stopped_route(walk: RouteResult, found: RouteSearch, stopped: Stopped) -> RouteResult:
    """A `no_safe_route` that says what shuts the way."""
    who, short = f'"{stopped.by}"' if stopped.by else "an observer", min(stopped.short, walk.length or math.inf)
    if stopped.furthest:
        does = {DETECTS: "shuts it", BLOCKS: "blocks it", MISSING: "does not rest there to be stood on,"}[stopped.how]
        message = f"No undetected way was found: {who} {does} {short:.1f} m short of the goal."
    else:
        does = "detects the walker" if stopped.how == DETECTS else "is in the walker's way"
        message = f"There is no way through undetected: {who} {does} at the start."
    furthest = stopped.furthest or vec3(found.ends[0].point.points[0])
    return RouteResult(
        walk.name, "no_safe_route", walk.start, walk.end, message, furthest_safe=furthest, stopped_by=stopped.by
    )


def least_seen_way(walk: RouteResult, failed: RouteSearch, latest: float) -> Work[LeastSeen | None]:
    """The way that arrives by the time `latest` and is detected least, unless something blocks every way."""
    if (rows := (yield from least_seen(failed, latest))) is None:
        return None
    route, replay = _following(rows, walk, failed.detector), failed.detector.replay(rows)
    stretches = (
        positions_at(rows, np.concatenate([[start], rows[(rows[:, 0] > start) & (rows[:, 0] < end), 0], [end]]))
        for start, end in replay.spans_seen
    )
    seen_by = Counter(map(failed.detector.name_of, replay.causes[replay.causes >= 0].tolist())).most_common()
    names, exposed = tuple(name for name, _ in seen_by), tuple(tuple(map(vec3, points)) for points in stretches)
    return LeastSeen(replay.seconds_seen, names, route.corners or (), exposed, route.schedule or ())


def _following(schedule: Floats, walk: RouteResult, detector: WalkDetector) -> RouteResult:
    """The complete route that follows the rows of a schedule."""
    way = Way(schedule[:, 1:], tuple(detector.ground.moves_along(schedule[:, 1:]).values()))
    schedule = schedule[np.append(True, np.diff(schedule[:, 0]) > 1e-7)]
    blank = RouteResult(walk.name, "", walk.start, walk.end)
    route = completed_route(blank, way if way.moves else Way(schedule[:, 1:]), detector.speed)
    rows = tuple((seconds, x, y, z) for seconds, x, y, z in schedule.tolist())
    return replace(route, seconds=rows[-1][0], schedule=rows)


def _about_waits(waits: tuple[Wait, ...], schedule: Schedule) -> str:
    """A sentence such as `It has to wait for "Lift" (3.0 s), and rides "Lift".`, or nothing."""
    seconds = defaultdict[str | None, float](float)
    for wait in waits:
        seconds[wait.cause] += wait.seconds
    awaited = series([f'"{cause}" ({own:.1f} s)' for cause, own in seconds.items() if cause])
    ridden = series(list(dict.fromkeys(f'"{lift}"' for lift, _, _ in schedule.rides)))
    does = [f"has to wait for {awaited}"] * bool(awaited) + [f"rides {ridden}"] * bool(ridden)
    return f"It {', and '.join(does)}." if does else ""
