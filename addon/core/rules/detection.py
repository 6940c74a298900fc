"""The rules `hidden`, `seen`, `unheard` and `heard`."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from ..analyses import detections
from ..analyses.timeline import timeline
from ..arrays import Vec3, raised, vec3
from ..context import BakeContext
from ..navigation.baking.grid import LOW, PERCH
from ..progress import Work
from ..result import REASONS, RuleResult, SenseResult, TimelineEntry
from ..senses.large_bodies import NOTICED, NOTICED_SHARE
from ..senses.surroundings import Surroundings
from ..senses.tracks import Track
from ..snapshot import EYE_HEIGHT, Rule, Target
from ..wording import listed
from .concealment import concealers
from .encounters import Encounter, find_encounter, witness
from .ends import Ends
from .footing import Footing
from .outcomes import (
    authored_floor_caveats,
    buried,
    in_which_frames,
    lift_caveats,
    opaque_caveats,
    playable_caveats,
    unchecked,
    with_caveats,
    zone_caveats,
)
from .zone_hearing import observer_hears, zone_hears

_WHY_NOT = {
    "out_of_shape": "is not facing it",
    "occluded": 'has "{blocker}" in the way',
    "too_little_visible": "sees too little of it",
    "silent": "cannot hear it, as it is not running",
    "too_far": "is too far away",
    "unreachable": "has no walk to it",
    "off_navmesh": "has no walk to it, as one of them is off the navmesh",
    "concealed": "has too short a range where it is",
}


def check_detection(rule: Rule, ends: Ends, context: BakeContext, *, hearing: bool, wanted: bool) -> Work[RuleResult]:
    """Checks that each end is detected at least once, or if not `wanted`, never; by hearing, or else by sight."""
    tracks = [t for name in ends.starts for t in context.tracks_by_observer.get(name, ()) if t.listens == hearing]
    from_zone = any(name in context.zones for name in ends.starts)
    if not tracks and not from_zone:
        observer = next(observer for observer in context.snapshot.observers if observer.name == ends.starts[0])
        return unchecked(rule, _lacking(ends.starts, hearing), observer.position)
    by_path = [track for track in tracks if track.by_path.any()]
    listeners = [track.observer for track in by_path] + [
        name for name in ends.starts if hearing and name in context.zones
    ]
    walkers = [*listeners, *ends.ends] if listeners else []
    zones = [context.zones[name] for name in (*ends.starts, *ends.ends) if hearing and name in context.zones]
    if perched := [floor.zone for floor in zones if (floor.kinds == PERCH).all()]:
        return unchecked(rule, f'there is no navmesh inside "{perched[0].name}", only perches', perched[0].centre)
    footing = Footing(walkers, context)
    if burial := footing.burial(_near_each_other(footing, by_path, ends, context)):
        return buried(rule, burial, context.snapshot)
    senses = yield from context.need(detections.hearing if hearing else detections.sight)
    checker = _DetectionRule(rule, ends, context, hearing, senses, (yield from context.need(timeline)))
    outcome = yield from (checker.at_least_once() if wanted else checker.never())
    caveats = [] if wanted else [*_sense_caveats(tracks, ends, context, hearing), *footing.caveats()]
    if not wanted and (names := context.zones.keys() & {*ends.starts, *ends.ends}):
        caveats += [*zone_caveats(names, context), *(lift_caveats if hearing else playable_caveats)(context)]
    caveats += authored_floor_caveats(context) if walkers else []
    return with_caveats(replace(outcome, rays=checker.rays or None), caveats)


def _lacking(observers: Sequence[str], hearing: bool) -> str:
    return (
        f"{listed(observers)} {'has' if len(observers) == 1 else 'have'} no {'hearing' if hearing else 'cone or strip'}"
    )


def _near_each_other(
    footing: Footing, listeners: Sequence[Track], ends: Ends, context: BakeContext
) -> Callable[[int, int], bool]:
    """A test of whether a marker, in a frame, is within earshot of the rule's other end, seen from above.

    A patrol that cuts through a corner far from any runner hides nothing.
    """
    snapshot, targets = context.snapshot, set(ends.ends)
    if not context.zones.keys().isdisjoint([*ends.starts, *ends.ends]):
        return lambda _frame, _marker: True

    def matters(frame: int, marker: int) -> bool:
        name, slack = footing.names[marker], 2 * context.navigator.snapper.reach
        return any(
            math.dist(track.origins[frame, :2], runner.position[:2]) <= track.reaches[frame] * runner.loudness + slack
            for runner in snapshot.frames[frame].targets
            if runner.running and runner.name in targets
            for track in listeners
            if name in (track.observer, runner.name)
        )

    return matters


def _sense_caveats(tracks: Sequence[Track], ends: Ends, context: BakeContext, hearing: bool) -> Iterator[str]:
    """Sentences on what, other than the level itself, keeps a target from being detected."""
    snapshot, sensing = context.snapshot, {track.observer for track in tracks}
    if without := [name for name in ends.starts if name not in sensing and name not in context.zones]:
        yield f"{_lacking(without, hearing)}."
    if hearing:
        runners = {t.name for frame in snapshot.frames for t in frame.targets if t.running and t.loudness}
        if silent := [name for name in ends.ends if name not in runners and name not in context.zones]:
            yield f"{listed(silent)} {'makes' if len(silent) == 1 else 'make'} no sound: only a runner does."
    else:
        yield from opaque_caveats(snapshot)
        inside = {warning.object for warning in context.warnings if warning.code == "eye_inside_geometry"}
        if blinded := sorted(sensing & inside):
            yield f"The eye of {listed(blinded)} is inside geometry."
        if large := [target.name for target in snapshot.targets if target.large_body and target.name in ends.ends]:
            size = f"{NOTICED:g} m across, or {NOTICED_SHARE:.0%} of its distance"
            yield f"A part of {listed(large)} under {size}, can be missed."
    slowest = max((sense.reaction_time for track in tracks for sense in set(track.senses) if sense), default=0)
    if slowest and len(snapshot.frames) > 1 and not context.zones.keys() >= set(ends.ends):
        yield f"Anything shorter than the reaction time, {slowest:g} s, is not counted."


class _DetectionRule:
    """The check of one rule. `senses` are the first frame's of its kind, and `rays` counts those cast for leaks."""

    def __init__(
        self,
        rule: Rule,
        ends: Ends,
        context: BakeContext,
        hearing: bool,
        senses: Sequence[SenseResult],
        timeline: Sequence[TimelineEntry],
    ) -> None:
        self._rule, self._ends, self._context, self._listens = rule, ends, context, hearing
        self._senses, self._timeline = sorted(senses, key=lambda found: found.sense.name), timeline
        self._does, self._done = ("hears", "heard") if hearing else ("sees", "seen")
        self.rays = 0

    def never(self) -> Work[RuleResult]:
        """Checks that no start ever detects an end."""
        starts, ends = self._ends.starts, self._ends.ends
        known = self._detections()
        if known:
            (start, end), (frame, sense) = min(known.items(), key=lambda item: (item[1][0], item[0]))
            tracks = self._context.tracks_by_observer[start]
            track = next(track for track in tracks if (track.sense, track.listens) == (sense, self._listens))
            others = (
                f" {len(known) - 1} more {'pair breaks' if len(known) == 2 else 'pairs break'} the rule."
                if len(known) > 1
                else ""
            )
            return self._failure(
                witness(track, self._in_each_frame(end)[frame], frame, self._context.collisions), others
            )
        for end in ends:
            if found := (yield from self._zone_encounter(end)):
                return self._failure(found, "")
        message = f"{listed(ends)} {'is' if len(ends) == 1 else 'are'} not {self._done} from {listed(starts)}"
        message += f"{in_which_frames(self._context.snapshot)}."
        if causes := (yield from self._concealers(ends)):
            message += f" That holds only thanks to {causes}."
        return self._outcome(True, message + (f" {self.rays:,} rays found no leak." if self.rays else ""))

    def at_least_once(self) -> Work[RuleResult]:
        """Checks that each end is detected by some start in some frame."""
        starts, ends, detected = self._ends.starts, self._ends.ends, {end for _, end in self._detections()}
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
        if causes := (yield from self._concealers(missed[:1])):
            why, objects = f' "{missed[0]}" would be, but for {causes}.', ()
        return replace(self._outcome(False, message + why), witness=(self._point(nearest), goal), objects=objects)

    def _concealers(self, ends: Sequence[str]) -> Work[str]:
        def search(plain: BakeContext, end: str) -> Work[Encounter | None]:
            return _DetectionRule(self._rule, self._ends, plain, self._listens, (), ())._zone_encounter(end)

        own = (track for name in self._ends.starts for track in self._context.tracks_by_observer.get(name, ()))
        return concealers([t for t in own if t.listens == self._listens], ends, self._listens, self._context, search)

    def _detections(self) -> dict[tuple[str, str], tuple[int, str]]:
        """For each of the rule's (observer, target) pairs with a detection, its first frame's index and sense."""
        snapshot, starts, ends = self._context.snapshot, set(self._ends.starts), set(self._ends.ends)
        if len(snapshot.frames) > 1:
            index = {frame.number: index for index, frame in enumerate(snapshot.frames)}
            kinds = {(track.observer, track.sense) for track in self._context.tracks if track.listens == self._listens}
            rows = [
                (index[e.frames[0][0]], e.observer, e.target, e.sense)
                for e in self._timeline
                if (e.observer, e.sense) in kinds
            ]
        else:
            rows = [
                (0, found.observer.name, snapshot.targets[target].name, found.sense.name)
                for found in self._senses
                if found.observer.name in starts
                for target in found.detected.tolist()
            ]
        return {
            (start, end): (frame, sense)
            for frame, start, end, sense in sorted(rows, reverse=True)
            if start in starts and end in ends
        }

    def _zone_encounter(self, end: str) -> Work[Encounter | None]:
        """An encounter in which some start detects `end`, among the pairs that have a zone in them."""
        zones = self._context.zones
        for start in self._ends.starts if end in zones else filter(zones.__contains__, self._ends.starts):
            if start != end and (found := (yield from (self._heard if self._listens else self._seen)(start, end))):
                return found
        return None

    def _seen(self, start: str, end: str) -> Work[Encounter | None]:
        context, zones = self._context, self._context.zones
        found, rays = yield from context.cache.work(
            find_encounter,
            zones[start] if start in zones else context.tracks_by_observer.get(start, ()),
            zones[end] if end in zones else self._in_each_frame(end),
            context.navigator,
            context.collisions,
            context.light if start in zones else Surroundings(),
        )
        self.rays += rays
        return found

    def _heard(self, start: str, end: str) -> Work[Encounter | None]:
        context, cache = self._context, self._context.cache
        zones = {name: context.zones[name] for name in (start, end) if name in context.zones}
        crouches = end not in zones and any(target.stance == "crouch" for target in self._in_each_frame(end))
        for stance in ("stand", "crouch")[: 1 + (crouches or any(LOW in floor.kinds for floor in zones.values()))]:
            if not all((own := {name: context.zone_of(name, context.walker(stance)) for name in zones}).values()):
                continue
            if start in zones:
                runner = own[end] if end in zones else self._in_each_frame(end)
                found = yield from cache.work(zone_hears, own[start], runner, stance, context.floors, context.noise)
            else:
                tracks = context.tracks_by_observer.get(start, ())
                found = yield from cache.work(
                    observer_hears, tracks, own[end], stance, context.floors, context.collisions
                )
            if found:
                return found
        return None

    def _in_each_frame(self, name: str) -> tuple[Target, ...]:
        snapshot = self._context.snapshot
        index = next(index for index, target in enumerate(snapshot.targets) if target.name == name)
        return tuple(frame.targets[index] for frame in snapshot.frames)

    def _failure(self, found: Encounter, suffix: str) -> RuleResult:
        zones, frames = self._context.zones, self._context.snapshot.frames
        who = f'Someone in "{found.start}"' if found.start in zones else f'"{found.start}"'
        whom = f'{"a runner in" if self._listens else "into"} "{found.end}"' if found.end in zones else f'"{found.end}"'
        number = frames[found.frame].number if self._context.snapshot.over_time else None
        parts = [f"{who} {self._does} {whom} from {math.dist(*found.line):.1f} m away"]
        if found.objects:
            through = "through a gap in" if len(found.objects) == 1 else "between"
            parts.append(f"{through if found.gap else 'past'} {listed(found.objects)}")
        if number is not None:
            parts.append(f"in frame {number}")
        message = f"{', '.join(parts)}.{suffix}"
        failed = self._outcome(False, message)
        return replace(failed, witness=found.line, frame=number, objects=found.objects, gap=found.gap)

    def _why_not(self, start: str, end: str) -> tuple[str, tuple[str, ...]]:
        """A sentence on why `start` does not detect `end` in the first frame, and any object in the way."""
        zones, snapshot = self._context.zones, self._context.snapshot
        subject = f' "{start}"' if len(self._ends.starts) == 1 else f' The nearest, "{start}",'
        if start in zones or end in zones:
            line = np.array([self._point(start)]), np.array([self._point(end)])
            cover = next((target.cover for target in snapshot.targets if target.name == end), None)
            sight = self._context.collisions.first.sight.without(cover)
            (blocker,) = [None] if self._listens else sight.first_hit(*line).names()
            return (f'{subject} has "{blocker}" in the way.', (blocker,)) if blocker else ("", ())
        senses = [found for found in self._senses if found.observer.name == start]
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
        snapshot, height = self._context.snapshot, 0.0 if self._listens else EYE_HEIGHT
        if name in self._context.zones:
            return vec3(raised(self._context.zones[name].middle.points[0], height))
        if observer := next((observer for observer in snapshot.observers if observer.name == name), None):
            return observer.position if self._listens else observer.eye
        target = next(target for target in snapshot.targets if target.name == name)
        place = target.position if self._listens else target.origin or target.position
        return vec3(raised(np.array(place), height * {"stand": 1.0, "crouch": 0.55}.get(target.stance, 0.0)))

    def _outcome(self, passed: bool, message: str) -> RuleResult:
        return RuleResult(self._rule.name, self._rule.expect, passed, message)
