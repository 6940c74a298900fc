"""How visible and how loud a target is at each place, in each baked frame."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np

from ..arrays import Floats, Ints, groups, row_numbers
from ..geometry.collision import CollisionFrames
from ..snapshot import Frame, Snapshot, Target, Zone
from .floor_noise import floor_noise
from .zone_effects import NO_ZONES, ZoneEffects


@dataclass(frozen=True)
class Surroundings:
    """The `zones` of each frame and the level's `floors`, where they bear on one kind of sense. False if none do."""

    zones: tuple[ZoneEffects, ...] = ()
    floors: CollisionFrames | None = None

    @classmethod
    def for_sight(cls, snapshot: Snapshot) -> "Surroundings":
        return cls(_effects(snapshot, lambda zone: zone.changes_sight))

    @classmethod
    def for_hearing(cls, snapshot: Snapshot, collisions: CollisionFrames) -> "Surroundings":
        return cls(_effects(snapshot, lambda zone: zone.noise != 1), collisions if collisions.noises else None)

    def __bool__(self) -> bool:
        return bool(self.zones or self.floors)

    def zones_at(self, frame: int) -> ZoneEffects:
        return self.zones[frame] if self.zones else NO_ZONES

    @cached_property
    def every_zone(self) -> tuple[Zone, ...]:
        """Each zone, once for each way that it is in some frame."""
        return tuple(dict.fromkeys(zone for effects in dict.fromkeys(self.zones) for zone in effects.zones))

    @cached_property
    def most_visibility(self) -> float:
        return max((effects.most_visibility for effects in set(self.zones)), default=1.0)

    @cached_property
    def most_noise(self) -> float:
        floors = self.floors.noises if self.floors else ()
        return max([1.0, *(zone.noise for zone in self.every_zone)]) * max([1.0, *floors])

    def within(self, low: Floats, high: Floats) -> "Surroundings":
        """The same for feet in a box, without the other zones, so that an edit to those leaves it equal."""
        near = {effects: effects.within(low, high) for effects in set(self.zones)}
        return replace(self, zones=tuple(map(near.__getitem__, self.zones)) if _any_zone(*near.values()) else ())

    @cached_property
    def frame_states(self) -> Ints:
        """Per frame, a number that those share in which all is alike. Empty if it is false."""
        columns = ([self._states] if self.zones else []) + ([self.floors.noise_states] if self.floors else [])
        return row_numbers(columns) if columns else self._states

    def visibility(self, feet: Floats, stance: str, frames: Ints) -> Floats:
        """The visibility at each of `feet` (n, 3), in the frame of the same index."""
        found = np.ones(len(feet))
        for own in groups(self._states[frames]) if self.zones else ():
            found[own] = self.zones[frames[own[0]]].visibility(feet[own], stance)[0]
        return found

    def noise(self, feet: Floats, frames: Ints) -> Floats:
        """The noise at each of `feet` (n, 3), in the frame of the same index: its zone's times its floor's."""
        found = np.ones(len(feet))
        for own in groups(self._states[frames]) if self.zones else ():
            found[own] = self.zones[frames[own[0]]].noise(feet[own])[0]
        if self.floors:
            for own in groups(self.floors.noise_states[frames]):
                found[own] *= floor_noise(feet[own], self.floors.at(frames[own[0]]))[0]
        return found

    @cached_property
    def _states(self) -> Ints:
        seen: dict[ZoneEffects, int] = {}
        return np.array([seen.setdefault(effects, len(seen)) for effects in self.zones], np.intp)


def in_surroundings(snapshot: Snapshot, collisions: CollisionFrames) -> Snapshot:
    """The snapshot with each target given the visibility, and each runner the noise, of where it is in each frame."""
    sight, hearing = Surroundings.for_sight(snapshot), Surroundings.for_hearing(snapshot, collisions)
    if not (snapshot.targets and (sight or hearing)):
        return snapshot
    frames: list[Frame] = []
    before = None
    for at, frame in enumerate(snapshot.frames):
        now = frame.targets, frame.zones, hearing.floors and collisions.noise_states[at]
        targets = frames[-1].targets if now == before else _heard(_lit(frame.targets, sight, at), hearing, at)
        frames.append(replace(frame, targets=targets))
        before = now
    return replace(snapshot, frames=tuple(frames))


def _lit(targets: Sequence[Target], sight: Surroundings, frame: int) -> list[Target]:
    lit, effects = list(targets), sight.zones_at(frame)
    for stance in {target.stance for target in targets} if effects.zones else ():
        own = [index for index, target in enumerate(targets) if target.stance == stance]
        values, zones = effects.visibility(np.array([targets[index].position for index in own]), stance)
        for at in np.flatnonzero(zones >= 0).tolist():
            name = effects.zones[zones[at]].name
            lit[own[at]] = replace(targets[own[at]], visibility=float(values[at]), visibility_from=name)
    return lit


def _heard(targets: list[Target], hearing: Surroundings, frame: int) -> tuple[Target, ...]:
    runners = [index for index, target in enumerate(targets) if target.running] if hearing else []
    feet, effects = np.array([targets[index].position for index in runners]).reshape(-1, 3), hearing.zones_at(frame)
    of_zone, zones = effects.noise(feet)
    of_floor, floors = floor_noise(feet, hearing.floors.at(frame)) if hearing.floors else (np.ones(len(feet)), zones)
    noise = of_zone * of_floor
    for at in np.flatnonzero(noise != 1).tolist():
        by_zone = (of_zone[at] <= of_floor[at]) == (noise[at] < 1)
        name = effects.zones[zones[at]].name if by_zone else floors[at]
        targets[runners[at]] = replace(targets[runners[at]], noise=float(noise[at]), noise_from=name)
    return tuple(targets)


def _effects(snapshot: Snapshot, matters: Callable[[Zone], bool]) -> tuple[ZoneEffects, ...]:
    """Per frame, the zones that matter. Empty if none ever does."""

    @cache
    def of(zones: tuple[Zone, ...] | None) -> ZoneEffects:
        return ZoneEffects(tuple(filter(matters, snapshot.zones if zones is None else zones)), snapshot.agent.climb)

    every = tuple(of(frame.zones) for frame in snapshot.frames)
    return every if _any_zone(*every) else ()


def _any_zone(*every: ZoneEffects) -> bool:
    return any(effects.zones for effects in every)
