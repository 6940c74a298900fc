"""Every sense against every target in the first baked frame, redoing only the senses that an edit bears on."""

from collections.abc import Callable

import numpy as np

from ..arrays import Ints, batches, lengths
from ..cache import Memo
from ..geometry.collision import Collision
from ..navigation.navigator import ORIGINS_AT_ONCE, Navigator
from ..progress import Progress, Work
from ..result import SenseResult
from ..snapshot import Frame, Hearing, Observer, Sense, Target
from .bodies import Bodies, bodies_of
from .hearing import HearingTargets, hearing_results
from .shapes import reach
from .sight import sight_result

# Metres past a shape within which a body, or the ceiling that cuts it off, may still bear on the answer.
BODY_MARGIN = 4.0
SENSES_PER_STEP = 8


class _Answers:
    """The last answers, each with a key to the geometry that it came from."""

    def __init__(self) -> None:
        self._targets: tuple[Target, ...] = ()
        self._known: dict[tuple[str, str], tuple[object, SenseResult]] = {}

    def follow(self, targets: tuple[Target, ...], radius: Callable[[SenseResult], float]) -> None:
        """Forgets the answers within whose `radius` a target has changed."""
        before, self._targets = self._targets, targets
        if targets == before:
            return
        changed = [target for pair in zip(before, targets, strict=False) if pair[0] != pair[1] for target in pair]
        # A surface may reach far from its origin.
        if len(targets) != len(before) or any(target.surface for target in changed):
            self._known = {}
            return
        xy = np.array([target.position[:2] for target in changed])
        loudest = max(1.0, *(target.loudness for target in changed))
        self._known = {
            slot: (key, found)
            for slot, (key, found) in self._known.items()
            if lengths(xy - found.observer.position[:2]).min() > radius(found) * loudest + BODY_MARGIN
        }

    def get(self, observer: Observer, sense: Sense, key: object) -> SenseResult | None:
        known_key, found = self._known.get((observer.name, sense.name), (None, None))
        return (
            found if found and known_key == key and (found.observer is observer or found.observer == observer) else None
        )

    def put(self, found: SenseResult, key: object) -> SenseResult:
        self._known[found.observer.name, found.sense.name] = key, found
        return found


class Detector:
    def __init__(self) -> None:
        self._seen, self._heard = _Answers(), _Answers()
        self._bodies: Memo[list[tuple[Ints, Bodies]]] = Memo()
        self._runners: Memo[HearingTargets] = Memo()

    def runners(self, frame: Frame, navigator: Navigator) -> HearingTargets:
        return self._runners.get((frame.targets, navigator), lambda: HearingTargets(frame.targets, navigator))

    def sight(self, frame: Frame, collision: Collision) -> Work[list[SenseResult]]:
        self._seen.follow(frame.targets, _radius)
        senses = [(o, sense) for o in frame.observers for sense in o.senses if not isinstance(sense, Hearing)]
        results: list[SenseResult] = []
        cast = 0
        for observer, sense in senses:
            key = collision.key_near(observer.eye, reach(sense) + BODY_MARGIN)
            if not (found := self._seen.get(observer, sense, key)):
                bodies = self._bodies.get(
                    (frame.targets, collision.store.key), lambda: bodies_of(frame.targets, collision)
                )
                found, cast = self._seen.put(sight_result(observer, sense, bodies, collision), key), cast + 1
                if cast % SENSES_PER_STEP == 0:
                    yield Progress("sight", len(results) / len(senses))
            results.append(found)
        return results

    def hearing(self, frame: Frame, navigator: Navigator) -> Work[list[SenseResult]]:
        self._heard.follow(frame.targets, lambda found: _radius(found) + 2 * navigator.snapper.reach)
        senses = [(o, sense) for o in frame.observers for sense in o.senses if isinstance(sense, Hearing)]
        known = [self._heard.get(observer, sense, navigator) for observer, sense in senses]
        todo = [listener for listener, found in zip(senses, known, strict=True) if not found]
        results = [found for found in known if found]
        for some in batches(len(todo), ORIGINS_AT_ONCE):
            if some.start:
                yield Progress("hearing", some.start / len(todo))
            results += [
                self._heard.put(found, navigator)
                for found in hearing_results(todo[some], self.runners(frame, navigator))
            ]
        return results


def _radius(found: SenseResult) -> float:
    return found.sense.range if isinstance(found.sense, Hearing) else reach(found.sense)
