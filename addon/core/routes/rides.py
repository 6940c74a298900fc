"""Riding a lift: where someone who stands on it is in each frame of a trip, and whether they can stay there."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, Mask, interpolated, lengths, raised
from ..navigation.baking.grid import LIMIT_TOLERANCE
from ..navigation.moving.body_collision import touches
from ..navigation.moving.movers import Mover
from ..navigation.walkers import Walker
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


def can_be_ridden(tracks: Floats, times: Floats, lift: Mover, walker: Walker) -> Mask:
    """For each track (n, frames, 3), whether a rider keeps their footing and is carried into nothing that is still."""
    steps, agent = lengths(np.diff(tracks, axis=1)), walker.navigation.standing.agent
    ridden: Mask = (steps <= MOST_SPEED * np.diff(times)).all(axis=1)
    if not ridden.any():
        return ridden
    # Evenly along the way, which many frames of a slow lift or a few of a fast one may take.
    way = np.append(0, np.cumsum(steps[ridden].max(axis=0)))
    at = np.linspace(0, way[-1], int(2 * way[-1] / lift.clearance) + 2)
    feet = np.concatenate([interpolated(at, way, track) for track in tracks[ridden]])
    height = agent.least_height if walker.crouch else agent.height
    low, high = feet.min(axis=0) - agent.radius, raised(feet.max(axis=0) + agent.radius, height)
    struck = np.zeros(len(feet), bool)
    for batch, present in walker.navigator.collision.store.batches():
        for found in batch.within(low, high, present):
            corners = found.corners[batch.where(lambda surface: surface.blocks_movement, found.triangles)]
            struck |= touches(
                corners, feet, lift.clearance, agent.climb + LIMIT_TOLERANCE, height - LIMIT_TOLERANCE, solid=False
            )
    ridden[ridden] = ~struck.reshape(-1, len(at)).any(axis=1)
    return ridden
