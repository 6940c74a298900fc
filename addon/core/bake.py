"""The bake: a snapshot in, a result out, one stage after another."""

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
from .snapshot import Part, Snapshot
from .stages import STAGES


class Baker:
    """Bakes snapshots, redoing only what differs from the last. The answers are those of a cold bake."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._casters = CasterStore(backend.build_caster)
        self._cache = Cache()
        self._still: tuple[tuple[Part, ...], Collision] | None = None

    def bake(self, snapshot: Snapshot, skip: Collection[str] = ()) -> Work[Result]:
        """Runs every stage except the optional ones named in `skip`, yielding the result so far after each.

        Raises `SightlineError` for a route or rule whose names match nothing.
        """
        resumed = perf_counter()
        stages = {name: stage for name, stage in STAGES.items() if not (stage.optional and name in skip)}
        checks = [stage.check for stage in stages.values() if stage.check]
        context = self.start(snapshot)
        answers: dict[str, Any] = {}
        timings = {stage.timing or name: 0.0 for name, stage in stages.items()}
        for name, stage in stages.items():
            # Before the slow stages, but after those that the viewport needs most.
            while stage.optional and checks:
                checks.pop(0)(snapshot)
            # The clock stops while the bake is paused.
            with closing(context.need(stage.run)) as work:
                for progress in work:
                    timings[stage.timing or name] += perf_counter() - resumed
                    yield Progress(progress.share, name)
                    resumed = perf_counter()
            answers[name] = finish(context.need(stage.run))
            timings[stage.timing or name] += perf_counter() - resumed
            result = Result(
                snapshot,
                FrameQueries(snapshot, context.collisions, context.hearing_targets if "navmesh" in answers else None),
                self._backend.caster_name,
                dict(answers),
                tuple(context.warnings),
                dict(timings),
                pending=frozenset(stages.keys() - answers.keys()),
            )
            if result.pending:
                yield Progress(1.0, name, result)
            resumed = perf_counter()
        self._cache.finish_bake()
        return result

    def start(self, snapshot: Snapshot) -> BakeContext:
        """The context of a new bake, in which no stage has run yet."""
        self._cache.start_bake()
        moving_parts = tuple(frame.moving_parts for frame in snapshot.frames)
        collisions = self._cache.call(CollisionFrames, self._still_collision(snapshot.parts), moving_parts)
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
