"""The bake: a snapshot in, a result out, stage by stage."""

import time
from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace
from typing import Any

import numpy as np

from .analyses.exposure import ExposureMaps, coarseness
from .analyses.openness import openness
from .analyses.sightlines import longest_sightlines
from .analyses.timeline import timeline
from .arrays import evenly_spread
from .cache import Memo
from .context import BakeContext
from .geometry.backend import Backend
from .geometry.collision import Collision, CollisionFrames
from .geometry.raycast import CasterStore
from .geometry.store import GeometryStore
from .marker_warnings import marker_warnings
from .navigation.navigator import NavigatorStore
from .progress import Progress, Work, part_of
from .queries import FrameQueries
from .result import Openness, Result, SenseResult, Sightline
from .routes.planner import Planner, route_ends
from .rules.ends import rule_ends
from .rules.kinds import Judge
from .senses.detector import Detector
from .snapshot import BakeOptions, Part, Snapshot

# The `max_sightline` rule looks at this many states of the moving scenery, evenly spread.
MOST_SIGHTLINE_FRAMES = 12
# Each stage, in order, and the entry of the timings that it counts towards.
STAGES = {
    "sight": "detections",
    "navmesh": "navmesh",
    "hearing": "detections",
    "timeline": "detections",
    "routes": "routes",
    "exposure": "exposure",
    "sightlines": "sightlines",
    "rules": "rules",
}


class Baker:
    """Remembers its last bake, and redoes only what a new snapshot changes. The answers are those of a cold bake."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._casters = CasterStore(backend.build_caster)
        self._still: tuple[tuple[Part, ...], Collision] | None = None
        self._collisions: Memo[CollisionFrames] = Memo()
        self._navigators = NavigatorStore(backend.triangulate)
        self._detector, self._planner, self._maps, self._judge = Detector(), Planner(), ExposureMaps(), Judge()
        self._openness: Memo[Openness] = Memo()
        self._sightlines: Memo[tuple[Sightline, ...]] = Memo()

    def bake(self, snapshot: Snapshot) -> Work[Result]:
        """Yields the result so far after each stage. Raises `SightlineError` for a name that matches nothing."""
        return _timed(self._stages(snapshot))

    def _stages(self, snapshot: Snapshot) -> Work[Result]:
        first, options, collisions = snapshot.frames[0], snapshot.options, self._collisions_of(snapshot)
        result = Result(
            snapshot, FrameQueries(snapshot, collisions), self._backend.caster_name, pending=frozenset(STAGES)
        )

        def done(stage: str, **fields: Any) -> Progress:
            nonlocal result
            result = replace(result, pending=result.pending - {stage}, **fields)
            return Progress(stage, 1.0, result)

        seen = yield from self._detector.sight(first, collisions.first)
        yield done("sight", senses=_in_order(seen), warnings=snapshot.warnings)

        navigator = yield from self._navigators.navigator(snapshot, collisions.first)
        context, runners = BakeContext(snapshot, collisions, navigator), self._detector.runners(first, navigator)
        yield done("navmesh", navmesh=navigator.mesh.data, queries=FrameQueries(snapshot, collisions, runners))

        heard = yield from self._detector.hearing(first, navigator)
        yield done(
            "hearing", senses=_in_order(seen + heard), warnings=(*snapshot.warnings, *marker_warnings(context, runners))
        )

        _check_names(snapshot)
        yield done("timeline", timeline=(yield from timeline(context)) if snapshot.over_time else ())
        yield done("routes", routes=(yield from self._planner.routes(context)))
        exposure = (yield from self._maps.exposure(context)) if options.exposure else None
        warnings = *result.warnings, *(coarseness(exposure, context) if exposure else ())
        yield done("exposure", exposure=exposure, warnings=warnings)
        lines, open_floor = (yield from self._lanes(context)) if options.sightlines else ((), None)
        yield done("sightlines", sightlines=lines, openness=open_floor)
        rules = yield from self._judge.outcomes(
            context, result, self._planner.gaps(context), lambda: self._longest_ever(context)
        )
        return replace(result, rules=rules, pending=frozenset())

    def _collisions_of(self, snapshot: Snapshot) -> CollisionFrames:
        if not self._still or self._still[0] is not snapshot.parts:
            store = self._still[1].store.edited(snapshot.parts) if self._still else GeometryStore.of(snapshot.parts)
            same = self._still and self._still[1].store.key == store.key
            self._still = snapshot.parts, self._still[1] if self._still and same else Collision(store, self._casters)
        still, moving = self._still[1], [frame.moving_parts for frame in snapshot.frames]
        return self._collisions.get(
            (still, [[part.key for part in parts] for parts in moving]), lambda: CollisionFrames(still, moving)
        )

    def _lanes(self, context: BakeContext) -> Work[tuple[tuple[Sightline, ...], Openness]]:
        lines = yield from part_of(self._longest(context), "sightlines", 0, 2)
        work = self._openness.work((context.navigator, context.marked_islands), lambda: openness(context))
        return lines[: context.snapshot.options.sightlines], (yield from part_of(work, "sightlines", 1, 2))

    def _longest_ever(self, context: BakeContext) -> Work[tuple[Sightline, int] | None]:
        """The longest line as the scenery moves, and its frame's index."""
        frames = np.unique(context.collisions.variant, return_index=True)[1]
        found = []
        for frame in frames[evenly_spread(len(frames), MOST_SIGHTLINE_FRAMES)]:
            found += [(line, int(frame)) for line in (yield from self._longest(context, int(frame)))[:1]]
        return max(found, key=lambda own: own[0].length, default=None)

    def _longest(self, context: BakeContext, frame: int = 0) -> Work[tuple[Sightline, ...]]:
        # Never fewer than usual, so that a rule's verdict does not depend on how many lines are listed.
        count = max(context.snapshot.options.sightlines, BakeOptions().sightlines)
        key = context.navigator, context.marked_islands, count, context.collisions.at(frame).store.key
        return self._sightlines.work(key, lambda: longest_sightlines(context, count, frame), frame)


def _timed(stages: Work[Result]) -> Work[Result]:
    """Adds the timings. The clock stops while the bake is paused."""
    seconds = dict.fromkeys(STAGES.values(), 0.0)
    with closing(stages):
        while True:
            started = time.perf_counter()
            try:
                progress = next(stages)
            except StopIteration as finished:
                seconds["rules"] += time.perf_counter() - started
                result: Result = replace(finished.value, timings=seconds)
                return result
            seconds[STAGES[progress.stage]] += time.perf_counter() - started
            yield progress


def _in_order(senses: Iterable[SenseResult]) -> tuple[SenseResult, ...]:
    return tuple(sorted(senses, key=lambda found: (found.observer.name, found.sense.name)))


def _check_names(snapshot: Snapshot) -> None:
    """Before the slow stages, but after those that the viewport needs most."""
    route_ends(snapshot)
    for rule in snapshot.rules:
        rule_ends(rule, snapshot)
