"""A stealth route against the animation: how much of it must be read, and whether the route arrives in time."""

import math
from dataclasses import replace
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from ..arrays import Vec3, vec3
from ..context import BakeContext
from ..navigation.moving.floor_frames import FloorFrames
from ..navigation.moving.movers import Mover
from ..navigation.walkers import Walker
from ..progress import Work
from ..result import RouteResult
from ..snapshot import Frame, Observer, Route, Snapshot
from ..wording import listed
from .difficulty import start_share
from .obstacles import obstacles_of
from .route_floors import RouteFloors, route_floors
from .schedules import Schedule
from .stealth import RouteSearch, search
from .stealth_results import least_seen_way, safe_route, stopped_route
from .walk_detector import WalkDetector, positions_at

# Each search is over this many times as much of the animation as the one before, which found no way.
GROWTH = 4
# Seconds. While anything loops, a route's slack is looked for this far, and a late start has this much longer.
LOOK_AHEAD = 60.0
# Seconds past the baked frames that are read before the first search, since most routes then need no second.
FIRST_LOOK = 15.0


class _KnownSeconds(NamedTuple):
    """The seconds of animation that were `read`, and after which nothing moves, and nothing that blocks does."""

    read: float
    settled: float
    blockers_settled: float

    @property
    def until(self) -> float:
        """The time until which the level is known."""
        return math.inf if self.read >= self.settled else self.read

    def if_unread(self, seconds: float) -> float:
        """How much must be read to know the level for so many seconds, or 0 if that much was."""
        return min(seconds, self.settled) if seconds > self.until else 0.0


def timed_stealth_route(route: Route, walk: RouteResult, context: BakeContext) -> Work[RouteResult]:
    """The stealth route whose shortest way in the first frame is `walk`. Its ends must have no wildcards.

    It is complete only if every frame until it arrives was read.
    """
    snapshot, limit, known = context.snapshot, route.time_limit, _seconds_known(context.snapshot)
    read, settled = known.read, known.settled
    late = RouteResult(walk.name, "out_of_time", walk.start, walk.end)
    unread = replace(late, message=f"The animation was read for {read:.1f} s, which is not enough to check it.")
    timed = context.over(_until_still(snapshot.route_frames)) if snapshot.route_frames else context
    may_open = read < min(known.blockers_settled, limit)
    if walk.seconds is not None and walk.seconds > limit and not (timed.floors.changes or may_open):
        message = f"Even the shortest walk takes {walk.seconds:.1f} s, over its time limit of {limit:g} s."
        return replace(late, message=message)
    if read < min(walk.seconds or 0.0, limit) and not timed.floors.changes:
        return replace(unread, seconds_wanted=min(2 * (walk.seconds or 0.0), limit))
    detector = yield from _stealth_detector(route, walk, timed)
    walker = context.walker(route.stance, jumps=route.jumps)
    start, end = (_clear_of_doors(point, walker, timed.floors) for point in (walk.start, walk.end))
    found = yield from context.cache.work(search, start, end, detector)
    more = replace(unread, seconds_wanted=min(GROWTH * max(read, 1.0), settled, limit))
    if not (found and found.is_joined):
        return more if may_open else _no_floor(walk, timed, limit if read < known.blockers_settled else None)
    if found.seconds <= min(read, limit):
        result = yield from context.cache.work(safe_route, walk, found, _observers(timed))
        return (yield from _complete(route, result, found, context))
    if isinstance(found.found, Schedule) and read < limit:
        # With nothing left to move, the same route will be found again.
        wanted = found.seconds if read >= settled else max(1.25 * found.seconds, 2 * read)
        return replace(unread, seconds_wanted=min(wanted, limit))
    if isinstance(found.found, Schedule):
        takes = f" The earliest found takes {found.seconds:.1f} s." if read >= min(found.seconds, settled) else ""
        message = f"No undetected way was found that arrives within its time limit of {limit:g} s.{takes}"
        (furthest,) = positions_at(found.found.rows, np.array([limit]))
        failed = replace(late, message=message, furthest_safe=vec3(furthest))
    elif read < min(settled, limit) and found.found.furthest:
        return more
    else:
        failed = stopped_route(walk, found, found.found)
        if read < settled and found.found.furthest:
            failed = replace(failed, status="out_of_time", message=f"{failed.message} Its time limit is {limit:g} s.")
    if found.shortest is None and detector.ground.lifts:
        failed = replace(failed, message=f"{failed.message} {_about_lifts(detector.ground.lifts)}")
    latest = min(limit, max(snapshot.seconds[-1], LOOK_AHEAD) + 2 * (walk.seconds or LOOK_AHEAD))
    way = yield from context.cache.work(least_seen_way, walk, found, min(latest, known.until))
    if not way and latest < min(limit, known.until):
        way = yield from context.cache.work(least_seen_way, walk, found, min(limit, known.until))
    return replace(failed, least_seen=way, seconds_optional=known.if_unread(latest))


def first_look(snapshot: Snapshot) -> float:
    """The seconds of animation that are worth reading before any stealth route is searched for, if more than were."""
    known, limit = _seconds_known(snapshot), max(route.time_limit for route in snapshot.routes if route.stealth)
    return known.if_unread(min(snapshot.seconds[-1], limit) + min(FIRST_LOOK, limit))


def detector_of(context: BakeContext, stance: str) -> WalkDetector:
    """A detector of silent walkers on the first frame's floor, over the context's frames."""
    snapshot, ground = context.snapshot, context.cache.call(RouteFloors, context.walker(stance))
    speed = snapshot.agent.speed_in(stance)
    return WalkDetector(ground, context.floors, context.collisions, context.tracks, snapshot.fps, speed, stance)


def _stealth_detector(route: Route, walk: RouteResult, context: BakeContext) -> Work[WalkDetector]:
    walker, frames, floors = context.walker(route.stance, jumps=route.jumps), context.snapshot.frames, context.floors
    ground = yield from context.cache.work(route_floors, walker, floors, walk.start, walk.end)
    # Nobody keeps away from the guard that they are, or that they are creeping up on.
    ends = route.start, route.end
    obstacles = context.cache.call(obstacles_of, _observers(context), context.collisions, floors, walker.crouch, ends)
    loudness = next((target.loudness for target in frames[0].targets if target.name == route.start), 1.0)
    plain = detector_of(context, route.stance)
    return replace(plain, ground=ground, obstacles=obstacles, loudness=loudness if route.running else None)


def _observers(context: BakeContext) -> tuple[tuple[Observer, ...], ...]:
    """Each frame's observers. Without the targets, a cached route outlasts an edit to one of those."""
    return tuple(frame.observers for frame in context.snapshot.frames)


def _complete(route: Route, result: RouteResult, found: RouteSearch, context: BakeContext) -> Work[RouteResult]:
    """A safe route with its share of start times, and with no slack that the frames read do not bear out.

    It asks for the frames that would tell more.
    """
    snapshot, limit = context.snapshot, route.time_limit
    known, baked = _seconds_known(snapshot), min(snapshot.seconds[-1], limit)
    ahead = min(max(baked, LOOK_AHEAD), limit) if known.settled == math.inf else limit
    slack, checked, wanted = math.inf if result.slack is None else result.slack, known.until - found.seconds, 0.0
    if slack > checked:
        slack, wanted = checked, found.seconds + min(ahead, slack)
        result = replace(result, slack=None, tightest=None, slack_at_least=min(checked, ahead))
    if len(snapshot.frames) > 1:
        starts = tuple(seconds for seconds in snapshot.seconds if seconds <= baked)
        latest = baked + min(found.seconds + ahead, limit)
        share, cut_short = yield from context.cache.work(
            start_share, found, starts, slack, min(known.until, latest), limit
        )
        if cut_short and known.until < latest:
            wanted = latest
        else:
            result = replace(result, start_share=share)
    return replace(result, seconds_optional=known.if_unread(wanted))


def _no_floor(walk: RouteResult, context: BakeContext, limit: float | None) -> RouteResult:
    """The result of a route whose ends no floor joins in any frame, or if the level still moves, within its `limit`."""
    failed = walk
    if walk.status == "complete":
        message = "The floor that joins its ends in the first frame does not last."
        failed = RouteResult(
            walk.name, "no_safe_route", walk.start, walk.end, message, furthest_safe=(walk.corners or ())[0]
        )
    notes = [f"Nothing opens a way within its time limit of {limit:g} s."] if limit else []
    notes += [_about_lifts(context.floors.lifts)] if context.floors.lifts else []
    return replace(failed, message=" ".join([failed.message, *notes]))


def _about_lifts(lifts: list[Mover]) -> str:
    names = listed(sorted({lift.name for lift in lifts}))
    return f"What moves, as {names} does, is walked on only at rest, and ridden only where there is room."


def _clear_of_doors(point: Vec3, walker: Walker, floors: FloorFrames) -> Vec3:
    """An end of a route, moved aside as a marker is if something is too close to it in the first frame."""
    feet, height = np.array([point]), walker.navigator.agent.least_height
    is_close = any(mover.blocks(feet, 0, height)[0] for mover in floors.movers)
    return vec3(walker.snap(feet).points[0]) if is_close else point


def _seconds_known(snapshot: Snapshot) -> _KnownSeconds:
    """What is known of the animation. Without `route_frames`, the last frame lasts for ever."""
    if not snapshot.route_frames:
        return _KnownSeconds(math.inf, 0.0, 0.0)
    first, last = snapshot.route_frames[0].number, snapshot.route_frames[-1].number
    # A little over, so that rounding cannot ask again for frames that are there.
    ends = last + 1e-6, snapshot.settled_at, snapshot.blockers_settled_at
    return _KnownSeconds(*((end - first) / snapshot.fps for end in ends))


def _until_still(frames: tuple[Frame, ...]) -> tuple[Frame, ...]:
    """The frames up to the last change, so that reading more of a level at rest leaves a cached route valid."""
    count, state = len(frames), attrgetter("observers", "moving_parts", "zones")
    while count > 1 and state(frames[count - 2]) == state(frames[-1]):
        count -= 1
    return frames[:count]
