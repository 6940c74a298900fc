"""Line of sight across the navmesh, found with beams: wedges of directions, seen from above.

All beams advance together, one triangle at a time, and split at a triangle's far corner. XY points are complex
numbers here, so that a rotation is one multiplication.
"""

from itertools import count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Ints, Mask, spread
from .legs import Creases
from .mesh import NavMesh, NavPoints

ComplexXY = NDArray[np.complexfloating[Any, Any]]
# In radians, roughly: a beam thinner than the first is dropped, and a point within the second of one is in it.
THINNEST_BEAM = 1e-10
BEAM_TOLERANCE = 1e-7
# Going a little too far costs less than testing the reach at every triangle.
STEPS_PER_REACH_TEST = 3


def complex_xy(points: Floats) -> ComplexXY:
    """Points (n, 2 or more) as x + iy."""
    xy: ComplexXY = points[:, 0] + 1j * points[:, 1]
    return xy


def bearing_of(offsets: ComplexXY) -> Floats:
    """A pseudo-angle from -2 to 2, which rises with the angle from +X and is much cheaper than an arctangent."""
    x, y = offsets.real, offsets.imag
    bearing: Floats = np.copysign(1 - x / (abs(x) + abs(y) + 1e-300), y)
    return bearing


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

    `turning` numbers the turning point at each side's start, or is -1.
    """

    def __init__(self, mesh: NavMesh, start: ComplexXY, turning: Ints) -> None:
        previous = mesh.next_side[mesh.next_side]
        self.mesh, self.start, self.along, self.apex = mesh, start, start[mesh.next_side] - start, start[previous]
        self.turning, self.apex_turning = turning, turning[previous]
        self.right_exit, self.left_exit = mesh.twin[mesh.next_side], mesh.twin[previous]


class Found(NamedTuple):
    """Which beam met which target, and the last crease that it crossed. Goals are numbered after turning points."""

    beam: Ints
    target: Ints
    crease: Ints


class Sweep:
    """One pass of beams over the navmesh, to find the `goals` in them, and with `to_turns` the turning points.

    `reach` is in metres, per beam. `first_goal` is the target number of the first goal.
    """

    def __init__(
        self, sides: Sides, beams: Beams, goals: NavPoints, first_goal: int, to_turns: bool, reach: Floats | None
    ) -> None:
        self._sides, self._beams, self._to_turns, self._reach = sides, beams, to_turns, reach
        order = np.argsort(goals.triangles, kind="stable")
        self._goals, self._numbers = complex_xy(goals.points)[order], order + first_goal
        self._counts = np.bincount(goals.triangles, minlength=len(sides.mesh.triangles))
        self._firsts = np.cumsum(self._counts) - self._counts
        self._found = [Found(*np.zeros((3, 0), np.intp))]
        self._creases = [Creases(*np.zeros((2, 0), np.int32))]
        self._crease_count = 0

    def run(self) -> tuple[Found, Creases]:
        """Advances every beam to the boundary or past its reach. Returns what they met and the creases they crossed."""
        sides, beams, mesh = self._sides, self._beams, self._sides.mesh
        beam: Ints = np.arange(len(beams.side))
        right, left, crease = beams.right, beams.left, np.full(len(beam), -1)
        self._find_goals(beam, beams.side, right, left, crease)
        for own in (beams.side, mesh.next_side[beams.side]):
            self._find_turns(
                beam,
                sides.turning[own],
                bearing_of((sides.start[own] - beams.origin) * beams.turn),
                right,
                left,
                crease,
            )
        beam = np.flatnonzero(mesh.twin[beams.side] >= 0)
        side, right, left, crease = mesh.twin[beams.side[beam]], right[beam], left[beam], crease[beam]
        for step in count(1):
            if not len(beam):
                break
            self._cross(side, crease)
            self._find_goals(beam, side, right, left, crease)
            origin = beams.origin[beam]
            bearing = bearing_of((sides.apex[side] - origin) * beams.turn[beam])
            # A corner far round one side must not wrap over to the other.
            bearing -= 4 * np.rint((bearing - right) / 4)
            self._find_turns(beam, sides.apex_turning[side], bearing, right, left, crease)
            right_exit, left_exit = sides.right_exit[side], sides.left_exit[side]
            goes_right, goes_left = bearing > right + THINNEST_BEAM, bearing < left - THINNEST_BEAM
            if self._reach is not None and step % STEPS_PER_REACH_TEST == 0:
                near = self._within_reach(origin, side, self._reach[beam])
                goes_right, goes_left = goes_right & near, goes_left & near
            (rightward,), (leftward,) = (
                (goes_right & (right_exit >= 0)).nonzero(),
                (goes_left & (left_exit >= 0)).nonzero(),
            )
            going = np.concatenate([rightward, leftward])
            side = np.concatenate([right_exit[rightward], left_exit[leftward]])
            right, left = (
                np.concatenate([right[rightward], np.maximum(right, bearing)[leftward]]),
                np.concatenate([np.minimum(left, bearing)[rightward], left[leftward]]),
            )
            beam, crease = beam[going], crease[going]
        return Found(*map(np.concatenate, zip(*self._found, strict=True))), Creases(
            *map(np.concatenate, zip(*self._creases, strict=True))
        )

    def _cross(self, side: Ints, crease: Ints) -> None:
        """Records each `side` that is a crease, and updates `crease` in place."""
        (bent,) = self._sides.mesh.is_crease[side].nonzero()
        if len(bent):
            self._creases.append(Creases(crease[bent].astype(np.int32), side[bent].astype(np.int32)))
            crease[bent] = np.arange(self._crease_count, self._crease_count + len(bent))
            self._crease_count += len(bent)

    def _find_turns(
        self, beam: Ints, turning: Ints, bearing: Floats, right: Floats, left: Floats, crease: Ints
    ) -> None:
        if self._to_turns:
            (found,) = (is_between(bearing, right, left) & (turning >= 0)).nonzero()
            self._found.append(Found(beam[found], turning[found], crease[found]))

    def _find_goals(self, beam: Ints, side: Ints, right: Floats, left: Floats, crease: Ints) -> None:
        if not len(self._goals):
            return
        triangle = side // 3
        (busy,) = self._counts[triangle].nonzero()
        if not len(busy):
            return
        counts, beam = self._counts[triangle[busy]], beam[busy]
        owner, goal = spread(self._firsts[triangle[busy]], counts)
        offset = (self._goals[goal] - self._beams.origin[beam].repeat(counts)) * self._beams.turn[beam].repeat(counts)
        seen = is_between(bearing_of(offset), right[busy].repeat(counts), left[busy].repeat(counts))
        (found,) = (seen | (offset == 0)).nonzero()
        owner = owner[found]
        self._found.append(Found(beam[owner], self._numbers[goal[found]], crease[busy[owner]]))

    def _within_reach(self, origin: ComplexXY, side: Ints, reach: Floats) -> Mask:
        along = self._sides.along[side]
        origin = (origin - self._sides.start[side]) / along
        beyond = np.maximum(abs(origin.real - 0.5) - 0.5, 0)
        within: Mask = (beyond**2 + origin.imag**2) * (along.real**2 + along.imag**2) <= reach**2
        return within
