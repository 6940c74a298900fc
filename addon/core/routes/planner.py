"""Answers a snapshot's routes, keeping the walks that an edit leaves as they were."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial

import numpy as np

from ..arrays import Vec3, vec3
from ..cache import Memo
from ..context import BakeContext
from ..errors import SightlineError
from ..names import matching, suggestion
from ..navigation.gaps import Gaps
from ..progress import Progress, Work
from ..result import RouteResult
from ..snapshot import Route, Snapshot
from .exposed import with_exposure
from .stealth import stealth_route
from .walk_detector import WalkDetector
from .walks import shortest_routes

ROUTES_PER_STEP = 16


class Planner:
    def __init__(self) -> None:
        self._gaps: Memo[Gaps] = Memo()
        self._walks: Memo[list[RouteResult]] = Memo()
        self._watched: Memo[list[RouteResult]] = Memo()
        self._stealth: Memo[RouteResult] = Memo()

    def gaps(self, context: BakeContext) -> Gaps:
        return self._gaps.get(context.navigator, lambda: Gaps(context.navigator))

    def routes(self, context: BakeContext) -> Work[tuple[RouteResult, ...]]:
        snapshot = context.snapshot
        if not snapshot.routes:
            return ()
        points = _marker_points(context)

        def point(end: str | Vec3) -> Vec3:
            return points[end] if isinstance(end, str) else end

        blanks = [
            RouteResult(route.name, "", point(start), point(end))
            for route, (start, end) in zip(snapshot.routes, route_ends(snapshot), strict=True)
        ]
        walk_key = blanks, context.navigator, snapshot.agent.speed
        plain = yield from self._walks.work(walk_key, lambda: self._shortest(blanks, context))
        watch_key = context.navigator, context.tracks, context.collisions.key, snapshot.fps, context.times.tobytes()
        results = list(
            (yield from self._watched.work((walk_key, snapshot.routes, watch_key), lambda: _exposed(plain, context)))
        )
        self._stealth.keep_only([route.name for route in snapshot.routes])
        loudness = {target.name: target.loudness for target in snapshot.targets}
        for index, (route, (start, _)) in enumerate(zip(snapshot.routes, route_ends(snapshot), strict=True)):
            if route.stealth and plain[index].status == "complete":
                detector = WalkDetector(context, route.stance, loudness.get(str(start), 1.0) if route.running else None)
                ends = (context.navigator.snap([point]) for point in (plain[index].start, plain[index].end))
                search = partial(stealth_route, plain[index], next(ends), next(ends), detector)
                results[index] = yield from self._stealth.work(
                    (plain[index], route, detector.loudness, watch_key), search, route.name
                )
        return tuple(results)

    def _shortest(self, blanks: Sequence[RouteResult], context: BakeContext) -> Work[list[RouteResult]]:
        navigator, found = context.navigator, []
        starts, ends = (
            navigator.snap([blank.start for blank in blanks]),
            navigator.snap([blank.end for blank in blanks]),
        )
        for route in shortest_routes(blanks, starts, ends, navigator, self.gaps(context), context.snapshot.agent.speed):
            found.append(route)
            if len(found) % ROUTES_PER_STEP == 0:
                yield Progress("routes", len(found) / len(blanks))
        return found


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


def _marker_points(context: BakeContext) -> dict[str, Vec3]:
    points = {
        name: vec3(floor.middle.points[0]) if floor else floor.zone.centre for name, floor in context.zones.items()
    }
    return points | {marker.name: marker.position for marker in context.snapshot.frames[0].markers}


def _exposed(plain: list[RouteResult], context: BakeContext) -> Work[list[RouteResult]]:
    results, by_stance = list(plain), defaultdict(list)
    for index, route in enumerate(context.snapshot.routes):
        if plain[index].status == "complete" and not route.stealth:
            by_stance[route.stance].append(index)
    for stance, indices in by_stance.items():
        detector = WalkDetector(context, stance)
        for some in np.array_split(indices, -(-len(indices) // ROUTES_PER_STEP)):
            for index, found in zip(some, with_exposure([plain[index] for index in some], detector), strict=True):
                results[index] = found
            yield Progress("routes", 1.0)
    return results
