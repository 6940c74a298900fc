"""The bake: a snapshot in, a result out, one stage after another."""

import math
from collections.abc import Collection
from contextlib import closing
from time import perf_counter
from typing import Any

from .cache import Cache
from .context import BakeContext
from .geometry.backend import Backend
from .geometry.collision import Collision, CollisionFrames
from .geometry.raycast import CasterStore
from .geometry.store import GeometryStore
from .progress import Progress, Work, finish
from .queries import FrameQueries
from .result import Result
from .routes.timed import first_look
from .routes.way_to import WaysFromStarts
from .senses.grounding import grounded
from .senses.surroundings import in_surroundings
from .snapshot import Part, Snapshot
from .stages import STAGES


class Baker:
    """Bakes snapshots, redoing only what differs from the last. The answers are those of a cold bake."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._casters = CasterStore(backend)
        self._cache = Cache()
        self._still: tuple[tuple[Part, ...], Collision] | None = None
        self._ahead: dict[str, float] = {}

    def bake(self, snapshot: Snapshot, skip: Collection[str] = ()) -> Work[Result]:
        """Runs every stage except the optional ones named in `skip`, yielding the result so far after each.

        Without the rules there are no fixes. Raises `SightlineError` for a route or rule whose names match nothing.
        """
        skip = {*skip, "fixes"} if "rules" in skip else skip
        stages = {name: stage for name, stage in STAGES.items() if not (stage.optional and name in skip)}
        checks = [stage.check for stage in stages.values() if stage.check]
        timings, self._ahead = {stage.timing or name: 0.0 for name, stage in stages.items()} | self._ahead, {}
        started = perf_counter()
        context = self.start(snapshot)
        timings["detections"] += perf_counter() - started
        answers: dict[str, Any] = {}
        for name, stage in stages.items():
            # Before the slow stages, but after those that the viewport needs most.
            while stage.optional and checks:
                checks.pop(0)(snapshot)
            answers[name] = yield from _run(name, context, timings)
            result = Result(
                context.snapshot,
                _queries(context, answers),
                self._backend.caster_name,
                dict(answers),
                tuple(context.warnings),
                dict(timings),
                pending=frozenset(stages.keys() - answers.keys()),
                as_read=snapshot,
            )
            if result.pending:
                yield Progress(1.0, name, result)
        self._cache.finish_bake()
        return result

    def frames_wanted(self, snapshot: Snapshot, optional: bool) -> Work[range]:
        """The frames that the stealth routes need, if the snapshot's `route_frames` are too few. Else an empty range.

        With `optional`, it also asks for those that tell how hard a route is. The routes that it finds are cached for
        the next bake, and its time counts towards that one's.
        """
        if not snapshot.route_frames:
            return range(0)
        if not (seconds := optional and first_look(snapshot)):
            context = self.start(snapshot)
            yield from _run("navmesh", context, self._ahead)
            routes = yield from _run("routes", context, self._ahead)
            seconds = max(max(route.seconds_wanted, route.seconds_optional * optional) for route in routes)
        first = snapshot.frames[0].number
        return range(first, first + math.ceil(seconds * snapshot.fps) + 1) if seconds else range(0)

    def start(self, snapshot: Snapshot) -> BakeContext:
        """The context of a new bake, in which no stage has run yet."""
        self._cache.start_bake()
        moving_parts = tuple(frame.moving_parts for frame in snapshot.frames)
        collisions = self._cache.call(CollisionFrames, self._still_collision(snapshot.parts), moving_parts)
        snapshot = in_surroundings(grounded(snapshot, collisions), collisions)
        return BakeContext(snapshot, collisions, self._backend, self._cache)

    def _still_collision(self, parts: tuple[Part, ...]) -> Collision:
        """The collision of the parts that do not move. It reuses whatever is unedited since the last bake."""
        if self._still is None:
            self._still = parts, Collision(GeometryStore.of(parts), self._casters)
        elif parts is not self._still[0]:
            before = self._still[1]
            edited = Collision(before.store.edited(parts), self._casters)
            self._still = parts, before if edited == before else edited
        return self._still[1]


def _queries(context: BakeContext, done: Collection[str]) -> FrameQueries:
    """The questions that can be answered once the stages `done` have run."""
    snapshot, runners, ways = context.snapshot, context.hearing_targets if "navmesh" in done else None, None
    if "playable" in done:
        ways = WaysFromStarts(context.navigation, context.playable, context.starts, snapshot.agent.speed)
    return FrameQueries(snapshot, context.collisions, runners, ways)


def _run(name: str, context: BakeContext, timings: dict[str, float]) -> Work[Any]:
    """Runs a stage and returns its answer. Its time is added to `timings`, less any in which the work is paused."""
    stage, resumed = STAGES[name], perf_counter()
    key = stage.timing or name
    timings.setdefault(key, 0.0)
    with closing(context.need(stage.run)) as work:
        for progress in work:
            timings[key] += perf_counter() - resumed
            yield Progress(progress.share, name)
            resumed = perf_counter()
    timings[key] += perf_counter() - resumed
    return finish(context.need(stage.run))
