"""What a walker must not walk into: the guards themselves, and doors and other objects that move."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Floats, Ints, Mask, distinct_rows, groups, lengths, raised
from ..geometry.collision import CollisionFrames
from ..geometry.raycast import RayScene
from ..navigation.baking.grid import HEIGHT_TOLERANCE, LIMIT_TOLERANCE
from ..navigation.moving.floor_frames import FloorFrames
from ..navigation.moving.movers import Mover
from ..snapshot import Observer

# Metres beyond two radii, for what a walk cuts off between the points at which it is tested.
GUARD_MARGIN = 0.005


@dataclass(frozen=True, eq=False)
class GuardBody:
    """An observer's `positions` in each frame. Where it is `standing` on a floor, a walker keeps `distance` from it."""

    name: str
    positions: Floats
    standing: Mask
    distance: float
    height: float

    @cached_property
    def boxes(self) -> tuple[Floats, Floats]:
        """Per frame, the corners of the box in which it can be in the way of a walker's feet."""
        reach = np.array([self.distance, self.distance, self.height])
        return self.positions - reach, self.positions + reach

    @property
    def least_width(self) -> float:
        """The longest step that cannot pass over it, other than at its very edge."""
        return max(self.distance, 0.05)

    def poses(self, tolerance: float = 0.0) -> list[Ints]:
        """The frames in which it stands, grouped by where, to within about `tolerance` metres."""
        frames = np.flatnonzero(self.standing)
        places = np.round(self.positions[frames] / tolerance) if tolerance else self.positions[frames]
        return [frames[own] for own in groups(distinct_rows(places)[1])]

    def blocks(self, feet: Floats, frames: Ints) -> Mask:
        """Whether it is in the way of each of `feet`, in the frame of the same index."""
        offsets = feet - self.positions[frames]
        return self.standing[frames] & (lengths(offsets[:, :2]) < self.distance) & (abs(offsets[:, 2]) < self.height)


@dataclass(frozen=True, eq=False)
class MovingObject:
    """A mover, as it stands in the way of a walker of some `height`.

    A lift's top may lie low over the walker's floor. It is in the way if it is more than a `step` up, or leaves no room
    under what is `still`.
    """

    mover: Mover
    height: float
    step: float
    still: RayScene

    @property
    def name(self) -> str:
        return self.mover.name

    @cached_property
    def boxes(self) -> tuple[Floats, Floats]:
        mover, radius = self.mover, self.mover.clearance
        return mover.low[mover.placing] - (radius, radius, self.height), mover.high[mover.placing] + (radius, radius, 0)

    @property
    def least_width(self) -> float:
        return 1.9 * self.mover.clearance

    def poses(self, tolerance: float = 0.0) -> list[Ints]:
        return groups(self.mover.places if tolerance else self.mover.placing)

    def blocks(self, feet: Floats, frames: Ints) -> Mask:
        blocked = np.zeros(len(feet), bool)
        near = np.flatnonzero(self.mover.in_box(feet, frames, self.height, self.mover.clearance))
        placings = self.mover.placing[frames[near]]
        for own in groups(placings):
            blocked[near[own]] = self.mover.blocks(feet[near[own]], int(placings[own[0]]), self.height)
        if self.mover.is_wide:
            rises = self.mover.rise(feet[near], frames[near])
            over, rises = near[rises > HEIGHT_TOLERANCE], rises[rises > HEIGHT_TOLERANCE]
            blocked[over] |= (rises > self.step) | self.still.blocked(
                raised(feet[over], rises + 0.01), raised(feet[over], rises + self.height)
            )
        return blocked


Obstacle = GuardBody | MovingObject


def obstacles_of(
    observers: Sequence[tuple[Observer, ...]],
    collisions: CollisionFrames,
    floors: FloorFrames,
    crouch: bool,
    spared: Collection[object],
) -> tuple[Obstacle, ...]:
    """What may be in the way of one who walks upright, or in a `crouch`. `observers` are by frame.

    Those whose names are in `spared` are never in the way.
    """
    first, agent = floors.first.standing, floors.first.standing.agent
    positions = np.array([[observer.position for observer in own] for own in observers], float)
    positions, step = positions.reshape(len(observers), -1, 3), max(agent.climb, agent.cell_size) + 0.01
    places, place = distinct_rows(positions.reshape(-1, 3))
    on_floor = collisions.still.movement.blocked(raised(places, step), raised(places, -step))
    snapped = first.snap(places[~on_floor])
    on_floor[~on_floor] = (snapped.triangles >= 0) & (abs(snapped.points - places[~on_floor])[:, 2] <= step)
    standing = on_floor[place].reshape(positions.shape[:2])
    left, guard = np.nonzero(~standing)
    for alike in groups(collisions.variant[left]):
        points, ground = positions[left[alike], guard[alike]], collisions.at(left[alike[0]]).movement
        standing[left[alike], guard[alike]] = ground.blocked(raised(points, step), raised(points, -step))
    # Less than its height, so that the storey above is another.
    height = 0.9 * agent.height
    bodies = (
        GuardBody(observer.name, positions[:, index], standing[:, index], 2 * agent.radius + GUARD_MARGIN, height)
        for index, observer in enumerate(observers[0])
        if standing[:, index].any() and observer.name not in spared
    )
    return *(
        MovingObject(
            mover,
            agent.least_height if crouch else agent.height,
            agent.climb + LIMIT_TOLERANCE,
            collisions.still.movement,
        )
        for mover in floors.movers
    ), *bodies
