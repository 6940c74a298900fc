"""Riding a lift: where someone who stands on it is in each frame of a trip, and whether they can stay there."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, Mask, lengths, raised
from ..geometry.raycast import RayScene
from ..snapshot import Agent
from .route_floors import Trip

# Metres a second. What goes faster has been put somewhere else, and leaves its rider behind.
MOST_SPEED = 20.0


class Ride(NamedTuple):
    """One spot on a lift through one trip. `points` (n, 3) has where it is in each frame from the `first`."""

    lift: str
    first: int
    points: Floats

    @property
    def frames(self) -> Ints:
        return np.arange(self.first, self.first + len(self.points))


def spot_tracks(trip: Trip, spots: tuple[Ints, Floats]) -> Floats:
    """Where some spots on a lift are in each frame of a trip, as (spots, frames, 3); NaN where there is no footing."""
    placings = trip.lift.placing[trip.frames[0] : trip.frames[1] + 1].tolist()
    carried = {placing: trip.lift.carried(spots, placing) for placing in set(placings)}
    return np.stack([carried[placing] for placing in placings], axis=1)


def can_be_ridden(tracks: Floats, times: Floats, agent: Agent, still: RayScene) -> Mask:
    """For each track (n, frames, 3), whether a rider keeps their footing and is carried into nothing that is still."""
    ridden: Mask = (lengths(np.diff(tracks, axis=1)) <= MOST_SPEED * np.diff(times)).all(axis=1)
    own, frames = tracks[ridden], tracks.shape[1] - 1
    before, after = own[:, :-1].reshape(-1, 3), own[:, 1:].reshape(-1, 3)
    knees, head = min(1.5 * agent.climb, agent.height / 2), 0.9 * agent.height
    struck = still.blocked(raised(after, knees), raised(after, head))
    for height in (knees, head):
        struck |= still.blocked(raised(before, height), raised(after, height))
    ridden[ridden] = ~struck.reshape(-1, frames).any(axis=1)
    return ridden
