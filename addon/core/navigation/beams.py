"""Line of sight across the navmesh, found with beams: wedges of directions, seen from above.

All beams advance together, one triangle at a time, and split at a triangle's far corner. XY points are complex
numbers here, so that a rotation is one multiplication.
"""

from collections.abc import Iterator
from functools import cached_property
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Ints, Mask, batches, group_starts, sorting_order, spread
from .mesh import NavMesh, NavPoints

ComplexXY = NDArray[np.complexfloating[Any, Any]]
# In radians, roughly: a beam thinner than the first is dropped, and a point within the second of one is in it.
THINNEST_BEAM = 1e-10
BEAM_TOLERANCE = 1e-7
# Going a little too far costs less than testing the reach at every triangle.
STEPS_PER_REACH_TEST = 3
# A leg keeps this far inside its beam, so that one along a wall does not run into it.
BEAM_MARGIN = 1e-8
# Small enough for the processor's cache.
PAIRS_AT_ONCE = 30_000


def complex_xy(points: Floats) -> ComplexXY:
    """Points (n, 2 or more) as x + iy."""
    xy = np.empty(len(points), complex)
    xy.real, xy.imag = points[:, 0], points[:, 1]
    return xy


def bearing_of(offsets: ComplexXY) -> Floats:
    """A pseudo-angle from -2 to 2, which rises with the angle from +X and is much cheaper than an arctangent."""
    x, y = offsets.real, offsets.imag
    bearing: Floats = np.copysign(1 - x / (abs(x) + abs(y) + 1e-300), y)
    return bearing


def direction_of(bearing: Floats) -> ComplexXY:
    """The unit vector that has each bearing."""
    x = 1 - abs(bearing)
    y = np.copysign(np.minimum(abs(bearing), 2 - abs(bearing)), bearing)
    direction: ComplexXY = (x + 1j * y) * (1 / np.sqrt(x * x + y * y))
    return direction


def is_between(bearing: Floats, right: Floats, left: Floats) -> Mask:
    return (bearing >= right - BEAM_TOLERANCE) & (bearing <= left + BEAM_TOLERANCE)


class Beams(NamedTuple):
    """Wedges that each spread from `origin` between the bearings `right` and `left`, and exit a triangle by `side`.

    Bearings are taken after multiplying by `turn`, which points the beam along +X.
    """

    source: Ints
    origin: ComplexXY
    turn: ComplexXY
    side: Ints
    right: Floats
    left: Floats

    def plus(self, other: "Beams") -> "Beams":
        return Beams._make(map(np.concatenate, zip(self, other, strict=True)))

    def select(self, which: Ints | Mask) -> "Beams":
        columns: list[Any] = [column[which] for column in self]
        return Beams(*columns)


class Sides:
    """Per side of the navmesh, what a beam that enters a triangle by it needs: the far corner and the two exits.

    `exits` are the sides by which it enters the next triangle on the right and the left, or -1; so is the row for -1.
    `turning` numbers the turning point at each side's start, or is -1.
    """

    def __init__(self, mesh: NavMesh, turning: Ints) -> None:
        corners, twin = complex_xy(mesh.vertices)[mesh.triangles], mesh.twin.reshape(-1, 3)
        self.mesh, self.start, self.apex = mesh, corners.ravel(), corners.take([2, 0, 1], 1).ravel()
        self.along = corners.take([1, 2, 0], 1).ravel() - self.start
        self.turning, self.apex_turning = turning.ravel(), turning.take([2, 0, 1], 1).ravel()
        self.exits = np.append(twin.take([1, 2, 2, 0, 0, 1], 1), [-1, -1]).reshape(-1, 2)
        (turns,) = (self.apex_turning >= 0).nonzero()
        self._facing = turns[np.argsort(self.apex_turning[turns], kind="stable")]
        self._firsts = np.append(0, np.cumsum(np.bincount(self.apex_turning[turns])))

    @cached_property
    def height(self) -> ComplexXY:
        """The height of each side's start + i × its rise."""
        z = self.mesh.corners[:, :, 2]
        height: ComplexXY = (z + 1j * (z[:, [1, 2, 0]] - z)).ravel()
        return height

    def facing(self, points: Ints) -> tuple[Ints, Ints]:
        """The far side of each triangle round these turning points, after the index of its point."""
        owner, entry = spread(self._firsts[points], self._firsts[points + 1] - self._firsts[points])
        return owner, self._facing[entry]


class Found(NamedTuple):
    """Which beam met which target, at what bearing, and whether the ground may bend on the way.

    Goals are numbered after turning points.
    """

    beam: Ints
    target: Ints
    bearing: Floats
    bent: Mask


NOTHING_FOUND = Found(np.zeros(0, np.intp), np.zeros(0, np.intp), np.zeros(0), np.zeros(0, bool))


def kept_inside(bearing: Floats, right: Floats, left: Floats) -> Floats:
    """Each bearing, moved if need be to just inside its beam."""
    margin = np.minimum((left - right) / 2, BEAM_MARGIN)
    inside: Floats = np.minimum(np.maximum(bearing, right + margin), left - margin)
    return inside


class _Visits(NamedTuple):
    """Parts of beams, each in the triangle of `side`, and the `bearing` of the corner that faces that side."""

    beam: Ints
    side: Ints
    right: Floats
    left: Floats
    bent: Mask
    bearing: Floats


class Sweep:
    """One pass of beams over the navmesh, to find the `goals` in them, and the turning points.

    `turns` is how many of those there are, or 0 if they are not wanted. `reach` is in metres, per beam.
    """

    def __init__(self, sides: Sides, beams: Beams, goals: NavPoints, turns: int, reach: Floats | None) -> None:
        self._sides, self._beams, self._to_turns, self._reach = sides, beams, turns > 0, reach
        # Zeros cost nothing until they are touched, so a short search does not pay for a large navmesh.
        self._counts, self._firsts = np.zeros((2, len(sides.mesh.triangles)), np.intp)
        order = sorting_order(goals.triangles)
        self._goals, self._numbers = complex_xy(goals.points)[order], order + turns
        firsts = group_starts(goals.triangles[order])
        held = goals.triangles[order[firsts]]
        self._counts[held], self._firsts[held] = np.diff(firsts, append=len(order)), firsts
        self._found = [NOTHING_FOUND]

    def run(self) -> Found:
        """Advances every beam to the boundary or past its reach, and returns what they met."""
        waiting, size = list[_Visits](), 0
        for visits in self._advance():
            waiting.append(visits)
            size += len(visits.beam)
            if size > PAIRS_AT_ONCE or not len(visits.beam):
                together = _Visits(*map(np.concatenate, zip(*waiting, strict=True))) if len(waiting) > 1 else visits
                self._find_turns(together, self._sides.apex_turning)
                self._find_goals(together)
                waiting, size = [], 0
        return Found(*map(np.concatenate, zip(*self._found, strict=True)))

    def _advance(self) -> Iterator[_Visits]:
        """The visits of each step. The last has none."""
        sides, beams, mesh = self._sides, self._beams, self._sides.mesh
        beam: Ints = np.arange(len(beams.side))
        first = _Visits(beam, beams.side, beams.right, beams.left, beam < 0, np.full(len(beam), np.inf))
        for own in (beams.side, mesh.next_side[beams.side]) if self._to_turns else ():
            bearing = bearing_of((sides.start[own] - beams.origin) * beams.turn)
            self._find_turns(first._replace(side=own, bearing=bearing), sides.turning)
        yield first
        beam = np.flatnonzero(mesh.twin[beams.side] >= 0)
        side, right, left, bent = mesh.twin[beams.side[beam]], first.right[beam], first.left[beam], first.bent[beam]
        for step in count(1):
            bent |= mesh.is_crease[side]
            origin = beams.origin[beam]
            bearing = bearing_of((sides.apex[side] - origin) * beams.turn[beam])
            # A corner far round one side must not wrap over to the other.
            bearing -= 4 * np.rint((bearing - right) / 4)
            yield _Visits(beam, side, right, left, bent, bearing)
            if not len(beam):
                return
            right_exit, left_exit = sides.exits.take(side, 0).T
            goes_right = (bearing > right + THINNEST_BEAM) & (right_exit >= 0)
            goes_left = (bearing < left - THINNEST_BEAM) & (left_exit >= 0)
            if self._reach is not None and step % STEPS_PER_REACH_TEST == 0:
                near = self._within_reach(origin, side, self._reach[beam])
                goes_right, goes_left = goes_right & near, goes_left & near
            (rightward,), (leftward,) = goes_right.nonzero(), goes_left.nonzero()
            going, split = np.concatenate([rightward, leftward]), len(rightward)
            side = np.concatenate([right_exit[rightward], left_exit[leftward]])
            beam, right, left, bent, bearing = beam[going], right[going], left[going], bent[going], bearing[going]
            np.minimum(left[:split], bearing[:split], out=left[:split])
            np.maximum(right[split:], bearing[split:], out=right[split:])

    def _find_turns(self, visits: _Visits, turning: Ints) -> None:
        if self._to_turns:
            target = turning[visits.side]
            (own,) = (is_between(visits.bearing, visits.right, visits.left) & (target >= 0)).nonzero()
            self._add(visits, own, target[own], visits.bearing[own])

    def _find_goals(self, visits: _Visits) -> None:
        if not len(self._goals):
            return
        triangle = visits.side // 3
        (every,) = (self._counts[triangle] > 0).nonzero()
        pairs = int(self._counts[triangle[every]].sum())
        for some in batches(len(every), len(every) * PAIRS_AT_ONCE // (pairs + 1)):
            busy = every[some]
            counts, beam = self._counts[triangle[busy]], visits.beam[busy]
            owner, goal = spread(self._firsts[triangle[busy]], counts)
            offset = self._goals[goal]
            offset -= self._beams.origin[beam][owner]
            offset *= self._beams.turn[beam][owner]
            # This is the bearing of a point ahead, and cheaper.
            bearing = offset.imag / (abs(offset.real) + abs(offset.imag) + 1e-300)
            right, left = (visits.right[busy] - BEAM_TOLERANCE)[owner], (visits.left[busy] + BEAM_TOLERANCE)[owner]
            (found,) = ((bearing >= right) & (bearing <= left) & (offset.real >= 0)).nonzero()
            self._add(visits, busy[owner[found]], self._numbers[goal[found]], bearing[found])

    def _add(self, visits: _Visits, own: Ints, target: Ints, bearing: Floats) -> None:
        bearing = kept_inside(bearing, visits.right[own], visits.left[own])
        self._found.append(Found(visits.beam[own], target, bearing, visits.bent[own]))

    def _within_reach(self, origin: ComplexXY, side: Ints, reach: Floats) -> Mask:
        along = self._sides.along[side]
        origin = (origin - self._sides.start[side]) / along
        beyond = np.maximum(abs(origin.real - 0.5) - 0.5, 0)
        within: Mask = (beyond**2 + origin.imag**2) * (along.real**2 + along.imag**2) <= reach**2
        return within
