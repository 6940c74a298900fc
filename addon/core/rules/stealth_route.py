"""The rule `stealth_route`."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from ..arrays import Vec3
from ..context import BakeContext
from ..navigation.buried import burials
from ..progress import Work
from ..result import RouteResult, RuleResult
from ..routes import planner
from ..snapshot import Rule, Target
from ..wording import listed
from .ends import Ends
from .footing import Footing, body_height
from .outcomes import authored_floor_caveats, buried, opaque_caveats, unchecked, with_caveats


def check_stealth_route(rule: Rule, ends: Ends, context: BakeContext) -> Work[RuleResult]:
    """Checks that each stealth route that the rule names can be walked undetected."""
    routes = [route for route in (yield from context.need(planner.routes)) if route.name in ends.routes]
    if failed := next((route for route in routes if route.status != "complete"), None):
        return _failure(rule, failed, context)
    seconds = max(route.seconds or 0.0 for route in routes)
    if frames := context.snapshot.route_frames:
        context = context.over(frames[: math.ceil(seconds * context.snapshot.fps) + 1])
    running = {route.name for route in context.snapshot.routes if route.running and route.name in ends.routes}
    footing = Footing([track.observer for track in context.tracks if running and track.by_path.any()], context)
    if burial := footing.burial(_within_earshot(footing, [r for r in routes if r.name in running], context)):
        return buried(rule, burial, context.snapshot)
    message = f"{listed([route.name for route in routes])} can be walked undetected in {seconds:.1f} s."
    caveats = [*footing.caveats(), *authored_floor_caveats(context), *opaque_caveats(context.snapshot)]
    if any(route.jumps for route in context.snapshot.routes if route.name in running):
        caveats.append("A runner on a perch, or in the air over a gap, is not heard.")
    if not any(running or not track.listens for track in context.tracks):
        caveats.append("No observer has a sense that could detect it.")
    return with_caveats(RuleResult(rule.name, rule.expect, True, message), caveats)


def _within_earshot(
    footing: Footing, routes: Sequence[RouteResult], context: BakeContext
) -> Callable[[int, int], bool]:
    """A test of whether a listener, in a frame, is near enough to any of the runners to hear it."""
    loudest = max([1.0, *(target.loudness for target in context.snapshot.targets)])

    def matters(frame: int, marker: int) -> bool:
        tracks = [track for track in context.tracks_by_observer[footing.names[marker]] if track.listens]
        reach = max(track.reaches[frame] for track in tracks) * loudest + 2 * context.navigator.snapper.reach
        seconds = context.snapshot.seconds[frame]
        schedules = [np.transpose(route.schedule or ()) for route in routes if seconds <= (route.seconds or 0)]
        places = ([np.interp(seconds, times, x), np.interp(seconds, times, y)] for times, x, y, _ in schedules)
        return any(math.dist(place, footing.positions[frame, marker, :2]) <= reach for place in places)

    return matters


def _failure(rule: Rule, failed: RouteResult, context: BakeContext) -> RuleResult:
    points = np.array([failed.start, failed.end])
    route = next(route for route in context.snapshot.routes if route.name == failed.name)
    off = np.flatnonzero(context.walker(route.stance, jumps=route.jumps).snap(points).triangles < 0)
    heights = np.full(len(off), body_height(Target("", failed.start, route.stance, running=True)))
    for at, cause in zip(off, burials(points[off], heights, context.navigator, context.collisions.first), strict=True):
        if cause:
            end = (failed.start, failed.end)[at]
            return unchecked(rule, f'the {("start", "end")[at]} of the route "{failed.name}" is {cause}', end)
    witness: tuple[Vec3, Vec3] = (failed.gap.start, failed.gap.end) if failed.gap else (failed.start, failed.end)
    guards = [observer for observer in context.snapshot.frames[-1].observers if observer.name == failed.stopped_by]
    if guards and failed.furthest_safe:
        witness = guards[0].eye, failed.furthest_safe
    message, objects = f'Route "{failed.name}": {failed.message}', tuple(guard.name for guard in guards)
    return RuleResult(rule.name, rule.expect, False, message, witness, objects=objects)
