"""A stealth route against the animation: how much of it must be read, and whether the route arrives in time."""

import math
from dataclasses import replace
from operator import attrgetter

import numpy as np

from ..arrays import vec3
from ..context import BakeContext
from ..progress import Work
from ..result import RouteResult
from ..snapshot import Frame, Route, Snapshot
from .stealth import stealth_route
from .walk_detector import WalkDetector

# Each search is over this many times as much of the animation as the one before, which found no way.
GROWTH = 4


def timed_stealth_route(
    route: Route, walk: RouteResult, loudness: float | None, context: BakeContext
) -> Work[RouteResult]:
    """The stealth route along the complete `walk`. It is complete only if every frame until it arrives was read."""
    snapshot, limit, shortest = context.snapshot, route.time_limit, walk.seconds or 0.0
    late = RouteResult(walk.name, "out_of_time", walk.start, walk.end)
    if shortest > limit:
        return replace(
            late, message=f"Even the shortest walk takes {shortest:.1f} s, over its time limit of {limit:g} s."
        )
    read, settled = _seconds_known(snapshot)
    unread = replace(late, message=f"The animation was read for {read:.1f} s, which is not enough to check it.")
    if read < shortest:
        return replace(unread, seconds_wanted=min(2 * shortest, limit))
    timed = context.over(_until_still(snapshot.route_frames)) if snapshot.route_frames else context
    found = yield from context.cache.work(stealth_route, walk, detector_of(timed, route.stance, loudness, route.jumps))
    if found.seconds is not None and found.seconds <= min(read, limit):
        return found
    if found.seconds is not None and read < limit:
        # With nothing left to move, the same route will be found again.
        wanted = found.seconds if read >= settled else max(1.25 * found.seconds, 2 * read)
        return replace(unread, seconds_wanted=min(wanted, limit))
    if found.seconds is not None:
        times, *columns = np.transpose(found.schedule or ())
        furthest = vec3([np.interp(limit, times, column) for column in columns])
        takes = f" The earliest found takes {found.seconds:.1f} s." if read >= min(found.seconds, settled) else ""
        message = f"No undetected way was found that arrives within its time limit of {limit:g} s.{takes}"
        return replace(late, message=message, furthest_safe=furthest)
    if read >= settled or found.furthest_safe is None:
        return replace(found, furthest_safe=found.furthest_safe or (walk.corners or (walk.start,))[0])
    if read < limit:
        return replace(unread, seconds_wanted=min(GROWTH * max(read, 1.0), settled, limit))
    return replace(found, status="out_of_time", message=f"{found.message} Its time limit is {limit:g} s.")


def _seconds_known(snapshot: Snapshot) -> tuple[float, float]:
    """The seconds of animation that were read, and those after which nothing moves. One frame lasts for ever."""
    if not snapshot.route_frames:
        return math.inf, 0.0
    first, last = snapshot.route_frames[0].number, snapshot.route_frames[-1].number
    # A little over, so that rounding cannot ask again for frames that are there.
    return (last - first + 1e-6) / snapshot.fps, (snapshot.settled_at - first) / snapshot.fps


def detector_of(context: BakeContext, stance: str, loudness: float | None = None, jumps: bool = False) -> WalkDetector:
    """A detector of walkers over the context's frames."""
    snapshot = context.snapshot
    timing = snapshot.seconds, snapshot.fps, snapshot.agent.speed_in(stance)
    return WalkDetector(
        context.walker(stance, jumps=jumps), context.collisions, context.tracks, *timing, stance, loudness
    )


def _until_still(frames: tuple[Frame, ...]) -> tuple[Frame, ...]:
    """The frames up to the last change, so that reading more of a level at rest leaves a cached route valid."""
    count, state = len(frames), attrgetter("observers", "moving_parts", "zones")
    while count > 1 and state(frames[count - 2]) == state(frames[-1]):
        count -= 1
    return frames[:count]
