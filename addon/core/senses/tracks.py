"""Each sense of each observer, followed through the baked frames."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Floats, Ints, Mask, distinct_rows, groups
from ..geometry.collision import CollisionFrames
from ..navigation.navigator import Navigator
from ..snapshot import Hearing, Observer, Sense, Snapshot
from .bodies import Bodies
from .hearing import hears
from .shapes import may_touch, reach
from .sight import detected_from

# A track with no more distinct poses than this is never thinned out.
FEW_POSES = 64


@dataclass(frozen=True)
class Track:
    """One sense of one observer through the baked frames. `listens` is true for hearing.

    `observers` and `senses` have one entry per frame. A sense is None in the frames in which it is off.
    """

    observer: str
    sense: str
    listens: bool
    observers: tuple[Observer, ...]
    senses: tuple[Sense | None, ...]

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
    def reaches(self) -> Floats:
        """Per frame, the metres to the furthest point of the shape, or the hearing range; 0 while it is off."""
        return np.array([0 if not s else s.range if isinstance(s, Hearing) else reach(s) for s in self.senses], float)

    @cached_property
    def _settings(self) -> Ints:
        numbers = {sense: index for index, sense in enumerate(dict.fromkeys(self.senses))}
        return np.array([numbers[sense] for sense in self.senses])

    def poses(self, collisions: CollisionFrames, tolerance: float = 0.0) -> list[Ints]:
        """The indices of the frames in which the sense is on, grouped by pose, settings and nearby moving parts.

        If that leaves many groups, poses within about `tolerance` metres count as the same.
        """
        if len(self.senses) == 1:
            return [np.zeros(1, np.intp)]
        pose, scenery = self.origins, np.zeros(len(self.senses), np.intp)
        if not self.listens:
            margin = self.reaches[:, None]
            # Halved, so that the rim may swing twice as far as the eye may move.
            pose = np.column_stack([pose, self.axes[:, 1:].reshape(-1, 6) * margin / 2])
            keys = collisions.moving_keys(self.origins - margin, self.origins + margin)
            scenery = np.unique(keys, return_inverse=True)[1]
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
            near = own[may_touch(offsets, bodies.radii[which[own]], sense)]
            for alike in groups(collisions.variant[frames[near]]):
                these, when = near[alike], frames[near[alike]]
                seen[these] = detected_from(
                    self.origins[when], self.axes[when], sense, bodies, which[these], collisions.at(when[0])
                )
        return seen

    def hears(self, runners: Floats, loudness: Floats, frames: Ints, navigator: Navigator) -> Mask:
        """Whether each of `runners` is heard, in the frame of the same index."""
        heard = np.zeros(len(frames), bool)
        for own in groups(self._settings[frames]):
            if isinstance(sense := self.senses[frames[own[0]]], Hearing):
                heard[own] = hears(sense, self.origins[frames[own]], runners[own], loudness[own], navigator)
        return heard


def tracks_of(snapshot: Snapshot) -> list[Track]:
    """A track for each sense of each observer, sorted by observer and sense."""
    tracks = []
    for observers in zip(*(frame.observers for frame in snapshot.frames), strict=True):
        senses: dict[tuple[str, bool], list[Sense | None]] = defaultdict(list)
        for frame, observer in enumerate(observers):
            for sense in observer.senses:
                own = senses[sense.name, isinstance(sense, Hearing)]
                own += [None] * (frame - len(own)) + [sense]
        for (name, listens), own in sorted(senses.items()):
            tracks.append(
                Track(observers[0].name, name, listens, observers, (*own, *[None] * (len(observers) - len(own))))
            )
    return tracks
