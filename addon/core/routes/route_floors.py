"""The floor that a route may use over time: what is always there, and lifts and bridges while they are at rest."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, Mask, Vec3, components, distinct_rows, groups, lengths, overlapping, raised
from ..navigation.box_index import touching_pairs
from ..navigation.mesh import NavPoints
from ..navigation.moving.floor_frames import FloorFrames
from ..navigation.moving.lifts import joins_floor
from ..navigation.moving.movers import ABSENT, Mover
from ..navigation.snapping import MOST_DROP, snap_reach
from ..navigation.tracing import SAME_FLOOR
from ..navigation.walkers import Walker
from ..progress import Progress, Work
from ..result import Move

# The places of one lift, and the floors of lifts that lie together, that are tried. Those that last longest come first.
MOST_PLACES, MOST_STOPS = 48, 96
# In place of the index of a stop: the floor that is always there.
FIXED = -1


@dataclass(frozen=True, eq=False)
class LiftStop:
    """The floor while some lifts rest in their `places`, as they do in the `frames` that are true.

    It differs from the fixed floor only within the boxes from `low` to `high`, of which each lift has one.
    """

    walker: Walker
    places: dict[Mover, int]
    frames: Mask
    low: Floats
    high: Floats

    def holds(self, points: Floats, margin: float = 0.0) -> Mask:
        inside: Mask = ((points[:, None] >= self.low - margin) & (points[:, None] <= self.high + margin)).all(2).any(1)
        return inside

    def lift_at(self, point: Floats) -> str:
        """The name of the lift that is nearest to a point."""
        return list(self.places)[int(lengths(point.clip(self.low, self.high) - point).argmin())].name


class Trip(NamedTuple):
    """A lift's way from one stop to the next, by their indices, and its last frame at one and first at the other."""

    lift: Mover
    stops: tuple[int, int]
    frames: tuple[int, int]


class RouteEnd(NamedTuple):
    """An end of a route: the index of its stop or `FIXED`, and its point for that floor's walker."""

    stop: int
    point: NavPoints


@dataclass(frozen=True, eq=False)
class RouteFloors:
    """A `walker` on the fixed floor, which has no door and no lift, and the `stops` that add to it."""

    walker: Walker
    stops: tuple[LiftStop, ...] = ()
    trips: tuple[Trip, ...] = ()

    def end_at(self, point: Vec3, *, first_frame: bool) -> RouteEnd | None:
        """Where a route starts, in the `first_frame`, or else ends. None if there is no floor."""
        own = [index for index, stop in enumerate(self.stops) if stop.frames[0] or not first_frame]
        ends = (RouteEnd(index, self.walker_of(index).snap([point])) for index in (FIXED, *own))

        def distance(end: RouteEnd) -> float:
            return float(lengths(end.point.points[0] - point)) + 3 * SAME_FLOOR * (end.stop != FIXED)

        return min((end for end in ends if end.point.triangles[0] >= 0), key=distance, default=None)

    def walker_of(self, stop: int) -> Walker:
        return self.walker if stop == FIXED else self.stops[stop].walker

    def moves_along(self, polyline: Floats) -> dict[int, Move]:
        """By the index of each leg of a polyline that is a move, that move."""
        walkers = (*(stop.walker for stop in self.stops), self.walker)
        return dict(sorted({leg: move for own in walkers for leg, move in own.moves_along(polyline).items()}.items()))

    @cached_property
    def lifts(self) -> list[Mover]:
        return list(dict.fromkeys(lift for stop in self.stops for lift in stop.places))


def route_floors(walker: Walker, floors: FloorFrames, start: Vec3, end: Vec3) -> Work[RouteFloors]:
    """The floors of a route between two points, for one who gets about as `walker` does in the first frame."""
    if not floors.changes:
        return RouteFloors(walker)
    agent = walker.navigator.agent
    reach = max(agent.jump, agent.drop, agent.leap) * walker.jumps
    margin = np.array([snap_reach(agent), snap_reach(agent), agent.climb])
    fixed = type(walker)(floors.bare, walker.crouch)
    rests = {lift: _useful_stops(lift, floors, reach, np.array([start, end])) for lift in floors.lifts}
    stops, trips = list[LiftStop](), list[Trip]()
    for lifts in _lying_together({lift: own for lift, own in rests.items() if own.max() != ABSENT}, reach):
        rows, row = distinct_rows(np.column_stack([rests[lift] for lift in lifts]))
        stop_in = np.full(len(row), FIXED)
        for frames in sorted(groups(row), key=lambda own: (own[0] > 0, -len(own)))[:MOST_STOPS]:
            places = {
                lift: own for lift, own in zip(lifts, rows[row[frames[0]]].tolist(), strict=True) if own != ABSENT
            }
            if places:
                yield Progress(0.0)
                navigation = floors.at(tuple(int(places.get(mover, ABSENT)) for mover in floors.movers))
                low, high = np.array([(lift.low[own], lift.high[own]) for lift, own in places.items()]).swapaxes(0, 1)
                stop_in[frames] = len(stops)
                own_walker = type(walker)(navigation, walker.crouch)
                stops.append(LiftStop(own_walker, places, stop_in == len(stops), low - margin, high + margin))
        trips += [trip for lift in lifts for trip in _trips(lift, np.where(rests[lift] == ABSENT, FIXED, stop_in))]
    return RouteFloors(fixed, tuple(stops), tuple(trips))


def _useful_stops(lift: Mover, floors: FloorFrames, reach: float, ends: Floats) -> Ints:
    """Per frame, the place at which a lift stops, if that is beside other floor or under an end. Else `ABSENT`."""
    kept = list[int]()

    def wanted(place: int) -> bool:
        under_end = overlapping(ends, ends, lift.low[place], raised(lift.high[place], MOST_DROP)).any()
        if len(kept) < MOST_PLACES and (
            under_end or joins_floor(lift, place, floors.lifts, floors.bare.standing, reach)
        ):
            kept.append(place)
        return place in kept

    return lift.stops(floors.times, wanted)


def _lying_together(rests: dict[Mover, Ints], reach: float) -> Iterator[Sequence[Mover]]:
    """The lifts in groups, such that a walker can get from one straight onto another only within a group."""
    lifts, places = list(rests), [np.unique(own[own != ABSENT]) for own in rests.values()]
    if lifts:
        owner = np.arange(len(lifts)).repeat([len(own) for own in places])
        low = np.concatenate([lift.low[own] for lift, own in zip(lifts, places, strict=True)]) - 0.5 - reach
        high = np.concatenate([lift.high[own] for lift, own in zip(lifts, places, strict=True)]) + 0.5
        one, other = touching_pairs(low, high, low, high)
        for own in groups(components(len(lifts), owner[one], owner[other])):
            yield [lifts[index] for index in own]


def _trips(lift: Mover, stop_in: Ints) -> Iterator[Trip]:
    """A lift's trips, given the index of its stop in each frame, or `FIXED`."""
    frames = np.flatnonzero(stop_in != FIXED)
    for at in np.flatnonzero((np.diff(frames) > 1) | (np.diff(stop_in[frames]) != 0)).tolist():
        first, last = frames[at : at + 2].tolist()
        yield Trip(lift, (int(stop_in[first]), int(stop_in[last])), (first, last))
