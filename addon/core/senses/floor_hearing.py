"""Hearing at many points of the floor, along the floor as it is in each frame."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Ints, Mask, row_numbers
from ..geometry.collision import CollisionFrames
from ..navigation.moving.floor_frames import FloorFrames
from ..navigation.moving.movers import ABSENT
from .body_samples import BodySamples
from .tracks import Track

# With `resting`, the floors that one listener is tested on. In the other frames, whatever moves is left out.
MOST_RESTING_FLOORS = 10


@dataclass(frozen=True, eq=False)
class FloorHearing:
    """What one hearing track hears of a runner of some stance and loudness.

    With `resting`, a door counts as open while it moves, and a lift as away. That takes far fewer navmeshes.
    """

    track: Track
    floors: FloorFrames
    stance: str = "stand"
    loudness: float = 1.0
    resting: bool = False

    def poses(self, collisions: CollisionFrames, tolerance: float = 0.0) -> list[Ints]:
        """As `Track.poses`, with each on one floor."""
        return self.track.poses(
            collisions, tolerance, row_numbers(list(self._places.T)) if self._places.any() else None
        )

    def sweep(
        self, samples: BodySamples, collisions: CollisionFrames, tolerance: float = 0.0, skip: Mask | None = None
    ) -> Iterator[tuple[Ints, Ints]]:
        """For each pose, its frames and the indices of the samples that are heard. Those in `skip` may be left out."""
        poses = self.poses(collisions, tolerance)
        if skip is not None:
            poses = far_apart_first(poses)
        for navigation, own in self.floors.each(self._places[[frames[0] for frames in poses]]):
            is_theirs = samples.navigator.collision is navigation.standing.collision
            navigator = samples.navigator if is_theirs else navigation.of_stance(self.stance)
            some = [poses[index] for index in own]
            yield from zip(some, samples.heard(self.track, some, self.loudness, navigator, skip), strict=True)

    @cached_property
    def _places(self) -> Ints:
        track, frames = self.track, np.arange(len(self.track.senses))
        near = self.floors.movers_near(frames, track.origins, track.reaches * self.loudness)
        places = self.floors.places(frames, near & track.by_path[:, None], resting=self.resting)
        if self.resting and places.any():
            row = row_numbers(list(places.T))
            kept = np.argsort(-np.bincount(row), kind="stable")[:MOST_RESTING_FLOORS]
            places[~np.isin(row, kept) & places.any(axis=1)] = ABSENT
        return places


def far_apart_first(poses: list[Ints]) -> list[Ints]:
    """The poses in an order in which the first few cover most of the floor, which the rest can then skip."""
    return [poses[pose] for pose in sorted(range(len(poses)), key=lambda pose: f"{pose:020b}"[::-1])]
