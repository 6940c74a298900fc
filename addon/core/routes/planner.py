"""The routes stage of the bake. It caches, so the walks that an edit does not affect are kept."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from ..arrays import Vec3, batches, vec3
from ..context import BakeContext
from ..errors import SightlineError
from ..names import matching, suggestion
from ..navigation.walkers import Walker
from ..progress import Progress, Work
from ..result import RouteResult
from ..snapshot import Route, Snapshot
from .exposed import with_exposure
from .timed import detector_of, timed_stealth_route
from .walk_detector import WalkDetector
from .walks import shortest_routes

ROUTES_PER_STEP = 16


def routes(context: BakeContext) -> Work[tuple[RouteResult, ...]]:
    """The routes stage: a result for each of the snapshot's routes, in their order."""
    snapshot, cache = context.snapshot, context.cache
    if not snapshot.routes:
        return ()
    points, ends = _marker_points(context), route_ends(snapshot)

    def point(end: str | Vec3) -> Vec3:
        return points[end] if isinstance(end, str) else end

    blanks = tuple(
        RouteResult(route.name, "", point(start), point(end))
        for route, (start, end) in zip(snapshot.routes, ends, strict=True)
    )
    alike, by_index = defaultdict(list), dict[int, RouteResult]()
    for index, route in enumerate(snapshot.routes):
        alike[route.stance, route.jumps].append(index)
    for (stance, jumps), indices in alike.items():
        walker, speed = context.walker(stance, jumps=jumps), snapshot.agent.speed_in(stance)
        walked = yield from cache.work(_shortest, tuple(blanks[index] for index in indices), walker, speed)
        by_index |= zip(indices, walked, strict=True)
    walks = [by_index[index] for index in range(len(blanks))]
    results, by_stance = list(walks), defaultdict(list)
    for index, (route, walk, (start, end)) in enumerate(zip(snapshot.routes, walks, ends, strict=True)):
        if route.stealth:
            results[index] = yield from timed_stealth_route(replace(route, start=start, end=end), walk, context)
        elif walk.status == "complete":
            by_stance[route.stance].append(index)
    for stance, indices in by_stance.items():
        exposed = yield from cache.work(
            _exposed, tuple(walks[index] for index in indices), detector_of(context, stance)
        )
        for index, found in zip(indices, exposed, strict=True):
            results[index] = found
    return tuple(_with_notes(result, own, context) for result, own in zip(results, ends, strict=True))


def route_ends(snapshot: Snapshot) -> list[tuple[str | Vec3, str | Vec3]]:
    """Each route's ends, with any wildcard replaced by the one marker that it fits."""
    names = dict.fromkeys(
        [marker.name for marker in snapshot.frames[0].markers] + [zone.name for zone in snapshot.zones]
    )

    def resolve(route: Route, key: str, end: str | Vec3) -> str | Vec3:
        if not isinstance(end, str):
            return end
        found = matching(end, names)
        if len(found) == 1:
            return found[0]
        problem = (
            f"matches {len(found)} markers, and must match one."
            if found
            else f"matches no marker.{suggestion(end, names)}"
        )
        raise SightlineError(f'Route "{route.name}": {key} = "{end}" {problem}')

    return [(resolve(route, "from", route.start), resolve(route, "to", route.end)) for route in snapshot.routes]


def _with_notes(route: RouteResult, ends: tuple[str | Vec3, str | Vec3], context: BakeContext) -> RouteResult:
    """A complete route with a message that says where in a zone it starts or ends, and if it outlasts the frames."""
    if route.status != "complete":
        return route
    snapshot, notes = context.snapshot, [route.message] * bool(route.message)
    markers = {marker.name for marker in snapshot.frames[0].markers}
    zones = [
        (word, end)
        for word, end in zip(("from", "to"), ends, strict=True)
        if isinstance(end, str) and end not in markers
    ]
    if zones:
        notes.append("Measured " + " ".join(f'{word} the middle of "{name}"' for word, name in zones) + ".")
    if route.schedule and snapshot.route_frames and route.schedule[-1][0] > snapshot.seconds[-1]:
        arrival = snapshot.frames[0].number + math.ceil(route.schedule[-1][0] * snapshot.fps)
        notes.append(f"It arrives in frame {arrival}, so the animation was read on past the last baked frame.")
    return replace(route, message=" ".join(notes)) if notes else route


def _marker_points(context: BakeContext) -> dict[str, Vec3]:
    """By name, each marker's position in the first frame and the middle of each zone's floor."""
    points = {
        name: vec3(floor.middle.points[0]) if floor else floor.zone.centre for name, floor in context.zones.items()
    }
    return points | {marker.name: marker.position for marker in context.snapshot.frames[0].markers}


def _shortest(blanks: Sequence[RouteResult], walker: Walker, speed: float) -> Work[list[RouteResult]]:
    found = []
    for route in shortest_routes(blanks, walker, speed):
        found.append(route)
        if walker.jumps or len(found) % ROUTES_PER_STEP == 0:
            yield Progress(len(found) / len(blanks))
    return found


def _exposed(walks: Sequence[RouteResult], detector: WalkDetector) -> Work[list[RouteResult]]:
    found = []
    for some in batches(len(walks), ROUTES_PER_STEP):
        found += with_exposure(walks[some], detector)
        yield Progress(1.0)
    return found
