"""The rules `hidden`, `seen`, `unheard` and `heard`."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..arrays import Vec3, raised, vec3
from ..context import BakeContext
from ..progress import Work
from ..result import REASONS, Result, RuleResult
from ..snapshot import Hearing, Rule
from .encounters import Encounter, Encounters
from .ends import Ends, listed

Search = Callable[[str, str], Work[tuple[Encounter | None, int]]]
"""For a pair with a zone in it: an encounter, if there is one, and how many rays were cast."""

_WHY_NOT = {
    "out_of_shape": "is not facing it",
    "occluded": 'has "{blocker}" in the way',
    "too_little_visible": "sees too little of it",
    "silent": "cannot hear it, as it is not running",
    "too_far": "is too far away",
    "unreachable": "has no walk to it",
    "off_navmesh": "has no walk to it, as one of them is off the navmesh",
}


class DetectionRule:
    def __init__(self, rule: Rule, ends: Ends, context: BakeContext, result: Result, search: Search) -> None:
        self._rule, self._ends, self._context, self._result, self._search = rule, ends, context, result, search
        self._listens = rule.expect in ("unheard", "heard")
        self._does, self._done = ("hears", "heard") if self._listens else ("sees", "seen")
        self._rays = 0

    def check(self) -> Work[RuleResult]:
        outcome = yield from (self._never() if self._rule.expect in ("hidden", "unheard") else self._at_least_once())
        return replace(outcome, rays=self._rays or None)

    def _never(self) -> Work[RuleResult]:
        starts, ends = self._ends
        known = self._detections()
        if known:
            (start, end), (frame, sense) = min(known.items(), key=lambda item: (item[1][0], item[0]))
            track = next(
                t for t in self._context.tracks if (t.observer, t.sense, t.listens) == (start, sense, self._listens)
            )
            others = (
                f" {len(known) - 1} more {'pair breaks' if len(known) == 2 else 'pairs break'} the rule."
                if len(known) > 1
                else ""
            )
            return self._met(Encounters(self._context).between_markers(track, end, frame), others)
        for end in ends:
            if found := (yield from self._zone_encounter(end)):
                return self._met(found, "")
        message = f"{listed(ends)} {'is' if len(ends) == 1 else 'are'} not {self._done} from {listed(starts)}"
        message += f" in any of {len(self._context.times):,} frames." if len(self._context.times) > 1 else "."
        return self._outcome(True, message + (f" {self._rays:,} rays found no leak." if self._rays else ""))

    def _at_least_once(self) -> Work[RuleResult]:
        (starts, ends), detected = self._ends, {end for _, end in self._detections()}
        missed = []
        for end in ends:
            if end not in detected and not (yield from self._zone_encounter(end)):
                missed.append(end)
        if not missed:
            return self._outcome(
                True, f"{listed(ends)} {'is' if len(ends) == 1 else 'are each'} {self._done} from {listed(starts)}."
            )
        goal = self._point(missed[0])
        nearest = min(
            (start for start in starts if start != missed[0]),
            key=lambda start: math.dist(self._point(start), goal),
            default=starts[0],
        )
        message = f"{listed(missed)} {'is' if len(missed) == 1 else 'are'} never {self._done} from {listed(starts)}."
        why, objects = self._why_not(nearest, missed[0])
        return replace(self._outcome(False, message + why), witness=(self._point(nearest), goal), objects=objects)

    def _detections(self) -> dict[tuple[str, str], tuple[int, str]]:
        """For each observer and target of the rule that it detects, the first frame's index and the sense."""
        result, (starts, ends) = self._result, map(set, self._ends)
        if len(self._context.times) > 1:
            index = {frame.number: index for index, frame in enumerate(result.snapshot.frames)}
            kinds = {(track.observer, track.sense) for track in self._context.tracks if track.listens == self._listens}
            rows = [
                (index[e.frames[0][0]], e.observer, e.target, e.sense)
                for e in result.timeline
                if (e.observer, e.sense) in kinds
            ]
        else:
            rows = [
                (0, found.observer.name, result.snapshot.targets[target].name, found.sense.name)
                for found in result.senses
                if isinstance(found.sense, Hearing) == self._listens and found.observer.name in starts
                for target in found.detected.tolist()
            ]
        return {
            (start, end): (frame, sense)
            for frame, start, end, sense in sorted(rows, reverse=True)
            if start in starts and end in ends
        }

    def _zone_encounter(self, end: str) -> Work[Encounter | None]:
        zones = self._context.zones
        for start in self._ends.starts if end in zones else filter(zones.__contains__, self._ends.starts):
            if start != end:
                found, rays = yield from self._search(start, end)
                self._rays += rays
                if found:
                    return found
        return None

    def _met(self, found: Encounter, afterword: str) -> RuleResult:
        zones, frames = self._context.zones, self._context.snapshot.frames
        who = f'Someone in "{found.start}"' if found.start in zones else f'"{found.start}"'
        whom = f'{"a runner in" if self._listens else "into"} "{found.end}"' if found.end in zones else f'"{found.end}"'
        number = frames[found.frame].number if self._context.snapshot.over_time else None
        parts = [f"{who} {self._does} {whom} from {math.dist(*found.line):.1f} m away"]
        if found.objects:
            parts.append(f"{'through a gap in' if len(found.objects) == 1 else 'between'} {listed(found.objects)}")
        if number is not None:
            parts.append(f"in frame {number}")
        message = f"{', '.join(parts)}.{afterword}"
        return replace(self._outcome(False, message), witness=found.line, frame=number, objects=found.objects)

    def _why_not(self, start: str, end: str) -> tuple[str, tuple[str, ...]]:
        """What keeps the nearest candidate from it, in the first frame."""
        zones, snapshot = self._context.zones, self._context.snapshot
        subject = f' "{start}"' if len(self._ends.starts) == 1 else f' The nearest, "{start}",'
        if start in zones or end in zones:
            line = np.array([self._point(start)]), np.array([self._point(end)])
            (blocker,) = [None] if self._listens else self._context.collisions.first.sight.first_hit(*line).names()
            return (f'{subject} has "{blocker}" in the way.', (blocker,)) if blocker else ("", ())
        senses = [
            f for f in self._result.senses if f.observer.name == start and isinstance(f.sense, Hearing) == self._listens
        ]
        rows = [row for found in senses for row in found.rows(snapshot.targets) if row.target == end]
        if not senses:
            return f"{subject} has no {'hearing' if self._listens else 'cone or strip'}.", ()
        if not rows:
            return f"{subject} is out of range.", ()
        row = max(rows, key=lambda row: (row.detected, REASONS.index(row.reason)))
        why = "detects it too briefly to react" if row.detected else _WHY_NOT[row.reason].format(blocker=row.blocker)
        walk = f": the walk is {row.path_length:.1f} m" if row.path_length and not row.detected else ""
        return f"{subject} {why}{walk}.", (row.blocker,) if row.blocker else ()

    def _point(self, name: str) -> Vec3:
        """Where a witness line starts or ends: at the feet for hearing, else at about the head."""
        snapshot, height = self._context.snapshot, 0.0 if self._listens else 1.6
        if name in self._context.zones:
            return vec3(raised(self._context.zones[name].middle.points[0], height))
        if observer := next((observer for observer in snapshot.observers if observer.name == name), None):
            return observer.position if self._listens else observer.eye
        target = next(target for target in snapshot.targets if target.name == name)
        return vec3(raised(np.array(target.position), height * {"stand": 1.0, "crouch": 0.55}.get(target.stance, 0.0)))

    def _outcome(self, passed: bool, message: str) -> RuleResult:
        return RuleResult(self._rule.name, self._rule.expect, passed, message)
