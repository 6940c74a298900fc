"""The floor in each frame. A navmesh is baked for it only when asked for, and only if a mover has changed it."""

from collections import OrderedDict
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from ...arrays import Floats, Ints, Mask, groups, lengths, overlapping, raised, row_numbers
from ...geometry.collision import Collision
from ...progress import finish
from ...snapshot import Frame
from ..navigation import Navigation, NavigationBaker
from ..sampling import Blocks, grid_points
from ..snapping import MOST_DROP, snap_reach
from .lifts import floor_movers, joins_floor
from .movers import ABSENT, Mover, longest_first, movers_of

# Triangles of navmesh that are kept, over all floors. One that is dropped is joined again from its tiles.
TRIANGLES_KEPT = 400_000
# With `resting`, a mover is in the floor at this many of its rests.
MOST_RESTS = 5


class FloorFrames:
    """The navigation of the `first` frame, and of others as the `movers` leave it.

    A floor is named by its places: for each mover, the index of a placing, or `ABSENT`. An authored navmesh has no
    `baker`, and is the same in every frame.
    """

    def __init__(
        self, first: Navigation, still: Collision, frames: tuple[Frame, ...], fps: float, baker: NavigationBaker | None
    ) -> None:
        self.first, self._still, self._frames, self._baker = first, still, frames, baker
        self.times: Floats = (np.array([frame.number for frame in frames]) - frames[0].number) / fps
        self.movers, self._others = movers_of(frames, first.standing.agent) if len(frames) > 1 else ([], ())
        self.changes = bool(baker and self.movers)
        self._baked: OrderedDict[tuple[int, ...], Navigation] = OrderedDict()
        self._places: dict[tuple[Mover, bool], Ints] = {}

    def at(self, places: tuple[int, ...]) -> Navigation:
        """The navigation with each mover in its place."""
        if not self._baker or not any(places):
            return self.first
        if places not in self._baked:
            placed = (mover.placings[own] for mover, own in zip(self.movers, places, strict=True) if own != ABSENT)
            parts = [*self._others, *(part for own in placed for part in own)]
            self._baked[places] = finish(self._baker.again(self._still.plus(parts)))
            if len(self._baked) > max(TRIANGLES_KEPT // (len(self.first.standing.mesh.triangles) + 2000), 2):
                self._baked.popitem(last=False)
        self._baked.move_to_end(places)
        return self._baked[places]

    @cached_property
    def bare(self) -> Navigation:
        """The navigation without any mover."""
        return self.at((ABSENT,) * len(self.movers))

    @cached_property
    def lifts(self) -> list[Mover]:
        """The movers that can be part of the floor."""
        return floor_movers(self.movers, self.bare.standing) if self.changes else []

    @cached_property
    def _joining(self) -> list[Mover]:
        """The `lifts` that may shorten a walk, since they join other floor or a marker is on them. A cart does not."""

        def joins(lift: Mover) -> bool:
            places = (place for place in np.unique(lift.places).tolist() if lift.placings[place])
            return any(
                joins_floor(lift, own, self.lifts, self.bare.standing, 0.0) or self._carries_marker(lift, own)
                for own in places
            )

        return [lift for lift in self.lifts if joins(lift)]

    @cached_property
    def has_only_obstacles(self) -> bool:
        """Whether the floor changes, but only by things in the way. No walk is then shorter than on the `bare` one."""
        return self.changes and not self._joining

    def movers_near(self, frames: Ints, centres: Floats, reaches: Floats | float) -> Mask:
        """Per frame (n,), the movers (n, movers) that may bear on a walk within its reach of its centre."""
        near = np.zeros((len(frames), len(self.movers)), bool)
        reaches = reaches + 3 * snap_reach(self.first.standing.agent) + MOST_DROP
        for index, mover in enumerate(self.movers if self.changes else ()):
            for own in (mover.placing[frames], 0):
                near[:, index] |= _near(mover.low[own], mover.high[own], centres, reaches)
        return near

    def places(self, frames: Ints, near: Mask, *, resting: bool = False) -> Ints:
        """Per frame, the places (n, movers) of its floor, with the movers that are not `near` as in the first frame.

        With `resting`, a mover is left out except at its longest rests.
        """
        places = np.zeros(near.shape, np.intp)
        for index in np.flatnonzero(near.any(axis=0)).tolist():
            own = near[:, index]
            places[own, index] = self._places_by_effect(self.movers[index], resting)[frames[own]]
        return places

    def only_obstacles_moved(self, frames: Ints, near: Mask) -> Mask:
        """Per frame, whether some of the `near` movers have moved since the first, and none of them can be a floor."""
        moved, floor = np.zeros((2, len(frames)), bool)
        for index in np.flatnonzero(near.any(axis=0)).tolist():
            moved |= near[:, index] & (self.movers[index].placing[frames] > 0)
            floor |= near[:, index] & (self.movers[index] in self._joining)
        only: Mask = moved & ~floor
        return only

    def each(self, places: Ints) -> Iterator[tuple[Navigation, Ints]]:
        """Each floor among some rows of places, with the indices of its rows, in the order in which they first come."""
        alike = groups(row_numbers(list(places.T)) if places.any() else np.zeros(len(places), np.intp))
        for own in sorted(alike, key=lambda own: int(own[0])):
            yield self.at(tuple(places[own[0]].tolist())), own

    def _places_by_effect(self, mover: Mover, resting: bool) -> Ints:
        """Per frame, a mover's place. Of those that have the same effect on the floor, one stands for all."""
        if (mover, resting) not in self._places:
            places = mover.places
            if resting:
                places = mover.rests(self.times)
                places = np.where(np.isin(places, longest_first(places)[:MOST_RESTS]), places, ABSENT)
            distinct, index, counts = np.unique(places, return_inverse=True, return_counts=True)
            by_effect: dict[object, int] = {self._effect(mover, 0): 0}
            by_effect.setdefault(None, ABSENT)
            for at in np.argsort(-counts, kind="stable"):
                distinct[at] = by_effect.setdefault(self._effect(mover, int(distinct[at])), int(distinct[at]))
            self._places[mover, resting] = distinct[index]
        return self._places[mover, resting]

    def _effect(self, mover: Mover, place: int) -> object:
        """A value that is equal for two places if they leave the same floor, and None if it is as without the mover."""
        if place == ABSENT or not mover.placings[place]:
            return None
        low, high = self._surroundings(mover, place)
        if any(overlapping(lift.low, lift.high, low, high).any() for lift in self.lifts if lift is not mover):
            return place
        mesh, agent = self.bare.standing.mesh, self.first.standing.agent
        under = np.flatnonzero(overlapping(mesh.low, mesh.high, low, high))
        if mover in self.lifts:
            return place if len(under) or self._carries_marker(mover, place) else None
        if not len(under):
            return None
        margin = 8 * agent.cell_size
        blocks = Blocks(8, lambda centres: overlapping(centres, centres, low[:2] - margin, high[:2] + margin))
        points = grid_points(mesh, under, agent.cell_size, blocks).points
        shut = [points[mover.blocks(points, place, height)].tobytes() for height in (agent.height, agent.least_height)]
        return tuple(shut) if any(shut) else None

    def _surroundings(self, mover: Mover, placing: int) -> tuple[Floats, Floats]:
        """The box in which a navmesh may be changed by a mover."""
        agent = self.first.standing.agent
        aside, below = 2 * snap_reach(agent), max(agent.height, MOST_DROP) + agent.climb
        return mover.low[placing] - (aside, aside, below), mover.high[placing] + (aside, aside, agent.climb)

    def _carries_marker(self, mover: Mover, place: int) -> bool:
        frames = (self._frames[frame] for frame in np.flatnonzero(mover.places == place))
        points = np.array([marker.position for frame in frames for marker in frame.markers]).reshape(-1, 3)
        return bool(overlapping(points, points, mover.low[place], raised(mover.high[place], MOST_DROP)).any())


def _near(low: Floats, high: Floats, centres: Floats, reaches: Floats | float) -> Mask:
    """Whether each box, which may be empty, is within reach of each centre."""
    return lengths(np.maximum(np.maximum(low - centres, centres - high), 0)) <= reaches
