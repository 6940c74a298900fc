"""Each sense of each observer, followed through the baked frames."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..arrays import Floats, Ints, Mask, distinct_rows, groups, lengths, row_numbers
from ..geometry.collision import CollisionFrames
from ..navigation.moving.floor_frames import FloorFrames
from ..progress import Work
from ..snapshot import Cone, Hearing, Observer, Sense, Snapshot
from .bodies import Bodies
from .hearing_frames import hears_in_frames
from .shapes import EDGE_TOLERANCE, may_touch, reach, sense_against
from .sight import detected_from
from .surroundings import Surroundings

# A track with no more distinct poses than this is never thinned out.
FEW_POSES = 64
# Metres outside a shape within which the feet of a body that it sees are.
FEET_MARGIN = 3.0


@dataclass(frozen=True)
class Track:
    """One sense of one observer through the baked frames. `listens` is true for hearing.

    `observers` and `senses` have one entry per frame. A sense is None in the frames in which it is off. Its
    `surroundings` change its range against a body at a point of the floor.
    """

    observer: str
    sense: str
    listens: bool
    observers: tuple[Observer, ...]
    senses: tuple[Sense | None, ...]
    surroundings: Surroundings = field(default_factory=Surroundings)

    @cached_property
    def origins(self) -> Floats:
        """Per frame, the eye, or for hearing the feet."""
        return np.array([observer.position if self.listens else observer.eye for observer in self.observers])

    @cached_property
    def axes(self) -> Floats:
        """Per frame, the observer's right, forward and up, as (frames, 3, 3)."""
        forward, up = np.array([(observer.forward, observer.up) for observer in self.observers]).swapaxes(0, 1)
        return np.stack([np.cross(forward, up), forward, up], axis=1)

    @cached_property
    def ranges(self) -> Floats:
        """Per frame, the sense's own range; 0 while it is off."""
        return np.array([sense.range if sense else 0 for sense in self.senses], float)

    @cached_property
    def by_path(self) -> Mask:
        """Per frame, whether it hears along the floor."""
        return np.array([isinstance(sense, Hearing) and sense.mode == "path" for sense in self.senses])

    @cached_property
    def has_crouch_range(self) -> bool:
        return any(isinstance(sense, Cone) and sense.crouch_range for sense in set(self.senses))

    @property
    def gain(self) -> float:
        """The most by which its surroundings multiply its range; at least 1."""
        return self.surroundings.most_noise if self.listens else self.surroundings.most_visibility

    @cached_property
    def reaches(self) -> Floats:
        """Per frame, the furthest that it sees, or hears a runner of loudness 1, with its `gain`; 0 while it is off."""
        gain = self.gain
        if self.listens:
            return self.ranges * gain
        shapes = {
            s: reach(sense_against(s, "stand", gain)) for s in set(self.senses) if s and not isinstance(s, Hearing)
        }
        return np.array([0 if s is None or isinstance(s, Hearing) else shapes[s] for s in self.senses], float)

    @cached_property
    def _settings(self) -> Ints:
        numbers = {sense: index for index, sense in enumerate(dict.fromkeys(self.senses))}
        return np.array([numbers[sense] for sense in self.senses])

    def poses(self, collisions: CollisionFrames, tolerance: float = 0.0, floor: Ints | None = None) -> list[Ints]:
        """The indices of the frames in which the sense is on, grouped by pose, settings and all that changes nearby.

        If that leaves many groups, poses within about `tolerance` metres count as the same. `floor` numbers each
        frame's floor, for hearing.
        """
        if len(self.senses) == 1:
            return [np.zeros(1, np.intp)]
        pose = self.origins
        scenery: Ints = np.zeros(len(self.senses), np.intp) if floor is None else floor
        if not self.listens:
            margin = self.reaches[:, None]
            # Halved, so that the rim may swing twice as far as the eye may move.
            pose = np.column_stack([pose, self.axes[:, 1:].reshape(-1, 6) * margin / 2])
            keys = collisions.moving_keys(self.origins - margin, self.origins + margin)
            scenery = np.unique(keys, return_inverse=True)[1]
        if self.surroundings:
            scenery = row_numbers([scenery, self.surroundings.frame_states])
        alike = groups(distinct_rows(np.column_stack([self._settings, scenery, pose]))[1])
        if tolerance and len(alike) > FEW_POSES:
            alike = groups(distinct_rows(np.column_stack([self._settings, scenery, np.round(pose / tolerance)]))[1])
        return sorted((frames for frames in alike if self.senses[frames[0]]), key=lambda frames: int(frames[0]))

    def sees(self, bodies: Bodies, which: Ints, frames: Ints, collisions: CollisionFrames) -> Mask:
        """Whether each of `which` is seen, in the frame of the same index."""
        seen = np.zeros(len(which), bool)
        for own in groups(self._settings[frames]):
            sense = self.senses[frames[own[0]]]
            if sense is None or isinstance(sense, Hearing):
                continue
            offsets = np.einsum(
                "ijk,ik->ij", self.axes[frames[own]], bodies.centres.T[which[own]] - self.origins[frames[own]]
            )
            near = own[may_touch(offsets, bodies.radii[which[own]], sense_against(sense, "stand", self.gain))]
            visibility = self.surroundings.visibility(bodies.origins.T[which[near]], bodies.stance, frames[near])
            for lit, shown in bodies.by_visibility(visibility):
                for alike in groups(collisions.variant[frames[near[lit]]]):
                    these = near[lit[alike]]
                    when = frames[these]
                    seen[these] = detected_from(
                        self.origins[when], self.axes[when], sense, shown, which[these], collisions.at(when[0])
                    )
        return seen

    def hears(self, runners: Floats, loudness: Floats, frames: Ints, floors: FloorFrames, stance: str) -> Work[Mask]:
        """Whether each of `runners` is heard, in the frame of the same index. It adds the noise of where they are."""
        heard, audible = np.zeros(len(frames), bool), np.arange(len(frames))
        if self.surroundings:
            furthest = self.reaches[frames] * loudness + 2 * floors.first.standing.snapper.reach + EDGE_TOLERANCE
            near = np.flatnonzero(lengths((runners - self.origins[frames])[:, :2]) <= furthest)
            noise = np.zeros(len(frames))
            noise[near] = self.surroundings.noise(runners[near], frames[near])
            loudness, audible = loudness * noise, np.flatnonzero(noise)
        for own in (audible[alike] for alike in groups(self._settings[frames[audible]])):
            if isinstance(sense := self.senses[frames[own[0]]], Hearing):
                ears, when = self.origins[frames[own]], frames[own]
                heard[own] = yield from hears_in_frames(sense, ears, runners[own], loudness[own], when, floors, stance)
        return heard


def tracks_of(snapshot: Snapshot, sight: Surroundings, hearing: Surroundings) -> list[Track]:
    """A track for each sense of each observer, sorted by observer and sense."""
    tracks = []
    for observers in zip(*(frame.observers for frame in snapshot.frames), strict=True):
        senses: dict[tuple[str, bool], list[Sense | None]] = defaultdict(list)
        for frame, observer in enumerate(observers):
            for sense in observer.senses:
                own = senses[sense.name, isinstance(sense, Hearing)]
                own += [None] * (frame - len(own)) + [sense]
        for (name, listens), own in sorted(senses.items()):
            every = (*own, *[None] * (len(observers) - len(own)))
            track = Track(observers[0].name, name, listens, observers, every, hearing if listens else sight)
            if sight and not listens:
                around = track.reaches.max() + FEET_MARGIN
                near = sight.within(track.origins.min(axis=0) - around, track.origins.max(axis=0) + around)
                track = replace(track, surroundings=near)
            tracks.append(track)
    return tracks
