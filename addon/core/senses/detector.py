"""Tests every sense against every target in the first baked frame, redoing only the senses that an edit affects."""

from collections.abc import Callable, Sequence

import numpy as np

from ..arrays import Ints, Vec3, batches, lengths
from ..geometry.collision import Collision
from ..navigation.navigator import ORIGINS_AT_ONCE
from ..progress import Progress, Work
from ..result import SenseResult
from ..snapshot import Frame, Hearing, Observer, Sense, Target
from .bodies import Bodies, bodies_of
from .hearing import HearingTargets, hearing_results
from .shapes import reach
from .sight import sight_result

# Metres past a shape within which a body, or the ceiling that cuts it off, may still affect the result.
BODY_MARGIN = 4.0
SENSES_PER_STEP = 8


class _ResultCache:
    """The last result of each sense, with a key to the geometry that it came from."""

    def __init__(self) -> None:
        self._targets: tuple[Target, ...] = ()
        self._known: dict[tuple[str, str], tuple[object, SenseResult]] = {}

    def forget_stale(
        self,
        senses: Sequence[tuple[Observer, Sense]],
        targets: tuple[Target, ...],
        radius: Callable[[SenseResult], float],
    ) -> None:
        """Forgets the results of senses that are gone, and those within whose `radius` a target has changed."""
        for gone in self._known.keys() - {(observer.name, sense.name) for observer, sense in senses}:
            del self._known[gone]
        before, self._targets = self._targets, targets
        if targets == before:
            return
        changed = [target for pair in zip(before, targets, strict=False) if pair[0] != pair[1] for target in pair]
        # A surface, or an origin, may be far from the feet.
        if len(targets) != len(before) or any(target.surface or target.origin for target in changed):
            self._known = {}
            return
        xy = np.array([target.position[:2] for target in changed])
        most = max(1.0, *(max(target.loudness_here, target.loudness, target.visibility) for target in changed))
        self._known = {
            slot: (key, found)
            for slot, (key, found) in self._known.items()
            if lengths(xy - _source(found)[:2]).min() > radius(found) * most + BODY_MARGIN
        }

    def get(self, observer: Observer, sense: Sense, key: object = None) -> SenseResult | None:
        """The sense's result, if it is of this observer and, where a `key` is given, of that geometry."""
        known_key, found = self._known.get((observer.name, sense.name), (None, None))
        same = found and key in (None, known_key) and (found.observer is observer or found.observer == observer)
        return found if same else None

    def put(self, found: SenseResult, key: object) -> SenseResult:
        self._known[found.observer.name, found.sense.name] = key, found
        return found


class SightDetector:
    """Finds what each cone and strip sees. It casts again only for those near which something has changed."""

    def __init__(self) -> None:
        self._results = _ResultCache()
        # The `GeometryStore.key` of the level that all of those results are true of, if there is one.
        self._level: int | None = None
        self._bodies: tuple[object, list[tuple[Ints, Bodies]]] = None, []

    def results(self, frame: Frame, collision: Collision) -> Work[list[SenseResult]]:
        senses = [(o, sense) for o in frame.observers for sense in o.senses if not isinstance(sense, Hearing)]
        self._results.forget_stale(senses, frame.targets, _radius)
        results: list[SenseResult] = []
        brightest = 0.0
        cast, same_level, self._level = 0, self._level == collision.store.key, None
        for observer, sense in senses:
            if same_level and (found := self._results.get(observer, sense)):
                results.append(found)
                continue
            brightest = brightest or max([1.0, *(target.visibility for target in frame.targets)])
            key = collision.key_near(observer.eye, reach(sense) * brightest + BODY_MARGIN)
            if not (found := self._results.get(observer, sense, key)):
                # Not in the bake's cache, which would hash every target at each step of a drag.
                if not cast and self._bodies[0] != (inputs := (frame.targets, collision.store.key)):
                    self._bodies = inputs, bodies_of(frame.targets, collision)
                found, cast = (
                    self._results.put(sight_result(observer, sense, self._bodies[1], collision), key),
                    cast + 1,
                )
                if cast % SENSES_PER_STEP == 0:
                    yield Progress(len(results) / len(senses))
            results.append(found)
        self._level = collision.store.key
        return results


class HearingDetector:
    """Finds what each observer hears. On one navmesh, it searches again only for those near a target that changed."""

    def __init__(self) -> None:
        self._results = _ResultCache()

    def results(self, observers: Sequence[Observer], targets: HearingTargets) -> Work[list[SenseResult]]:
        navigation, slack = targets.navigation, 2 * targets.navigation.standing.snapper.reach
        senses = [(o, sense) for o in observers for sense in o.senses if isinstance(sense, Hearing)]
        self._results.forget_stale(senses, targets.targets, lambda found: _radius(found) + slack)
        known = [self._results.get(observer, sense, navigation) for observer, sense in senses]
        todo = [listener for listener, found in zip(senses, known, strict=True) if not found]
        results = [found for found in known if found]
        for some in batches(len(todo), ORIGINS_AT_ONCE):
            if some.start:
                yield Progress(some.start / len(todo))
            results += [self._results.put(found, navigation) for found in hearing_results(todo[some], targets)]
        return results


def _source(found: SenseResult) -> Vec3:
    return found.observer.position if isinstance(found.sense, Hearing) else found.observer.eye


def _radius(found: SenseResult) -> float:
    return found.sense.range if isinstance(found.sense, Hearing) else reach(found.sense)
