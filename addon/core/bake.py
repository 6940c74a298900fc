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
from .context import Site
from .geometry.backend import Toolkit
from .geometry.collision import World, Worlds
from .geometry.raycast import CasterStore
from .geometry.store import Level
from .marker_warnings import marker_notices
from .navigation.navigator import NavigatorStore
from .progress import Progress, Work, part_of
from .queries import FrameProbe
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

    def __init__(self, toolkit: Toolkit) -> None:
        self._toolkit = toolkit
        self._casters = CasterStore(toolkit.build_caster)
        self._still: tuple[tuple[Part, ...], World] | None = None
        self._worlds: Memo[Worlds] = Memo()
        self._navigators = NavigatorStore(toolkit.triangulate)
        self._detector, self._planner, self._maps, self._judge = Detector(), Planner(), ExposureMaps(), Judge()
        self._openness: Memo[Openness] = Memo()
        self._sightlines: Memo[tuple[Sightline, ...]] = Memo()

    def bake(self, snapshot: Snapshot) -> Work[Result]:
        """Yields the result so far after each stage. Raises `SightlineError` for a name that matches nothing."""
        return _timed(self._stages(snapshot))

    def _stages(self, snapshot: Snapshot) -> Work[Result]:
        first, options, worlds = snapshot.frames[0], snapshot.options, self._worlds_of(snapshot)
        result = Result(snapshot, FrameProbe(snapshot, worlds), self._toolkit.caster_name, pending=frozenset(STAGES))

        def done(stage: str, **fields: Any) -> Progress:
            nonlocal result
            result = replace(result, pending=result.pending - {stage}, **fields)
            return Progress(stage, 1.0, result)

        seen = yield from self._detector.sight(first, worlds.first)
        yield done("sight", senses=_in_order(seen), warnings=snapshot.warnings)

        navigator = yield from self._navigators.navigator(snapshot, worlds.first)
        site, runners = Site(snapshot, worlds, navigator), self._detector.runners(first, navigator)
        yield done("navmesh", floor=navigator.mesh.floor, probe=FrameProbe(snapshot, worlds, runners))

        heard = yield from self._detector.hearing(first, navigator)
        yield done(
            "hearing", senses=_in_order(seen + heard), warnings=(*snapshot.warnings, *marker_notices(site, runners))
        )

        _check_names(snapshot)
        yield done("timeline", timeline=(yield from timeline(site)) if snapshot.over_time else ())
        yield done("routes", routes=(yield from self._planner.routes(site)))
        exposure = (yield from self._maps.exposure(site)) if options.exposure else None
        warnings = *result.warnings, *(coarseness(exposure, site) if exposure else ())
        yield done("exposure", exposure=exposure, warnings=warnings)
        lines, open_floor = (yield from self._lanes(site)) if options.sightlines else ((), None)
        yield done("sightlines", sightlines=lines, openness=open_floor)
        rules = yield from self._judge.verdicts(
            site, result, self._planner.gaps(site), lambda: self._longest_ever(site)
        )
        return replace(result, rules=rules, pending=frozenset())

    def _worlds_of(self, snapshot: Snapshot) -> Worlds:
        if not self._still or self._still[0] is not snapshot.parts:
            level = self._still[1].level.edited(snapshot.parts) if self._still else Level.of(snapshot.parts)
            same = self._still and self._still[1].level.key == level.key
            self._still = snapshot.parts, self._still[1] if self._still and same else World(level, self._casters)
        still, moving = self._still[1], [frame.moving_parts for frame in snapshot.frames]
        return self._worlds.get(
            (still, [[part.key for part in parts] for parts in moving]), lambda: Worlds(still, moving)
        )

    def _lanes(self, site: Site) -> Work[tuple[tuple[Sightline, ...], Openness]]:
        lines = yield from part_of(self._longest(site), "sightlines", 0, 2)
        work = self._openness.work((site.navigator, site.marked_islands), lambda: openness(site))
        return lines[: site.snapshot.options.sightlines], (yield from part_of(work, "sightlines", 1, 2))

    def _longest_ever(self, site: Site) -> Work[tuple[Sightline, int] | None]:
        """The longest line as the scenery moves, and its frame's index."""
        frames = np.unique(site.worlds.variant, return_index=True)[1]
        found = []
        for frame in frames[evenly_spread(len(frames), MOST_SIGHTLINE_FRAMES)]:
            found += [(line, int(frame)) for line in (yield from self._longest(site, int(frame)))[:1]]
        return max(found, key=lambda own: own[0].length, default=None)

    def _longest(self, site: Site, frame: int = 0) -> Work[tuple[Sightline, ...]]:
        # Never fewer than usual, so that a rule's verdict does not depend on how many lines are listed.
        count = max(site.snapshot.options.sightlines, BakeOptions().sightlines)
        key = site.navigator, site.marked_islands, count, site.worlds.at(frame).level.key
        return self._sightlines.work(key, lambda: longest_sightlines(site, count, frame), frame)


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
