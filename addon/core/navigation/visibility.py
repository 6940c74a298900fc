"""Straight legs on the navmesh, found for many sources at once by pushing beams from triangle to triangle.

Points seen from above are complex numbers here, which makes turning a beam's frame one multiplication.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Ints, Mask, cross_2d, lengths, spread
from .mesh import LEAST_CORNER, NavMesh, Spots

Plan = NDArray[np.complex128]
# In radians, roughly: a beam thinner than the first is dropped, and a point within the second of one is in it.
THINNEST_BEAM = 1e-10
BEAM_TOLERANCE = 1e-7


def plan_of(points: Floats) -> Plan:
    return points[:, 0] + 1j * points[:, 1]


class Beams(NamedTuple):
    """Each leaves `origin` between the bearings `right` and `left`, and leaves its triangle by `side`.

    Bearings are taken after multiplying by `turn`, which points the beam along +X.
    """

    source: Ints
    origin: Plan
    turn: Plan
    side: Ints
    right: Floats
    left: Floats

    def plus(self, other: "Beams") -> "Beams":
        return Beams(*map(np.concatenate, zip(self, other, strict=True)))


class Creases(NamedTuple):
    """Chains of the edges, between planes, that beams crossed. Each names the one crossed `before` it, or -1."""

    before: Ints
    side: Ints


@dataclass(frozen=True, eq=False)
class Legs:
    """Walks that are straight seen from above, each from a source to a target. `crease` is the last one crossed."""

    mesh: NavMesh
    sources: Floats
    targets: Floats
    source: Ints
    target: Ints
    crease: Ints
    creases: Creases

    def chords(self) -> Floats:
        """Lengths through the air, which the ground can only add to."""
        return lengths(self.targets.take(self.target, 0) - self.sources.take(self.source, 0))

    def ground_lengths(self, which: Ints) -> Floats:
        start, at = self.sources.take(self.source[which], 0), self.targets.take(self.target[which], 0)
        heading, total = at - start, np.zeros(len(which))
        crease = self.crease[which]
        going = np.flatnonzero(crease >= 0)
        crease = crease[going]
        while len(going):
            bend = self._crossing(crease, start.take(going, 0), heading.take(going, 0))
            total[going] += lengths(bend - at.take(going, 0))
            at[going] = bend
            crease = self.creases.before[crease]
            going, crease = going[crease >= 0], crease[crease >= 0]
        return total + lengths(at - start)

    def polyline(self, leg: int) -> Floats:
        """The leg with a point on each crease."""
        start, end, crease, chain = self.sources[self.source[leg]], self.targets[self.target[leg]], self.crease[leg], []
        while crease >= 0:
            chain.append(crease)
            crease = self.creases.before[crease]
        if not chain:
            return np.array([start, end])
        return np.concatenate([start[None], self._crossing(np.array(chain[::-1]), start, end - start), end[None]])

    def select(self, which: Ints) -> "Legs":
        """These legs alone, without the creases that only the others need."""
        needed = np.zeros(len(self.creases.side) + 1, bool)
        needed[-1] = True
        chain = self.crease[which]
        while len(chain := chain[~needed[chain]]):
            needed[chain] = True
            chain = self.creases.before[chain]
        number = np.append(np.cumsum(needed[:-1]) - 1, -1)
        creases = Creases(number[self.creases.before[needed[:-1]]], self.creases.side[needed[:-1]])
        columns = self.source[which], self.target[which], number[self.crease[which]]
        return Legs(self.mesh, self.sources, self.targets, *columns, creases)

    def _crossing(self, crease: Ints, start: Floats, heading: Floats) -> Floats:
        a, b = self.mesh.ends(self.creases.side[crease])
        to_a, to_b = cross_2d(heading, a - start), cross_2d(heading, b - start)
        share = (to_a / np.maximum(to_a - to_b, 1e-30)).clip(0, 1)
        crossing: Floats = a + (b - a) * share[:, None]
        return crossing


class Viewer:
    """Knows the mesh's turning points: the boundary vertices that the floor wraps round, where walks bend."""

    def __init__(self, mesh: NavMesh) -> None:
        self.mesh = mesh
        self._vertex = mesh.triangles.ravel()
        self._at = plan_of(mesh.vertices)[self._vertex]
        previous = mesh.next_side[mesh.next_side]
        self._apex = self._at[previous]
        self._exits = mesh.twin[mesh.next_side], mesh.twin[previous]

        spans = np.angle((self._apex - self._at) * np.conj(self._at[mesh.next_side] - self._at))
        wrap = np.bincount(self._vertex, abs(spans), minlength=len(mesh.vertices))
        leaving = mesh.walls[wrap[self._vertex[mesh.walls]] > np.pi + LEAST_CORNER]
        vertices = self._vertex[leaving]
        self.turning_points = mesh.vertices[vertices]
        self.turning_islands = mesh.islands[leaving // 3]
        number = np.full(len(mesh.vertices), -1)
        number[vertices] = np.arange(len(vertices))
        self._turning = number[self._vertex]
        self._apex_turning = self._turning[previous]
        # A taut walk passes a turning point along a line within this fan of directions, either way.
        self._half_fan = np.minimum((wrap[vertices] - np.pi) / 2 + BEAM_TOLERANCE, np.pi / 2)
        wall = self._at[mesh.next_side[leaving]] - self._at[leaving]
        self._fan_axis = wall / abs(wall) * np.exp(0.5j * (wrap[vertices] - np.pi))
        self._round = np.argsort(self._turning, kind="stable")
        self._round_starts = np.searchsorted(self._turning[self._round], np.arange(len(vertices) + 1))
        self.interior_vertices = len(mesh.vertices) - len(mesh.walls)

    def beams_from_spots(self, spots: Spots, sources: Ints) -> Beams:
        sides = (3 * spots.triangles[:, None] + np.arange(3)).ravel()
        return self._beams_through(sides, plan_of(spots.points).repeat(3), sources.repeat(3))

    def beams_from_turning_points(self, points: Ints, sources: Ints) -> Beams:
        """Only along the directions in which a taut walk leaves them."""
        owner, entry = spread(self._round_starts[points], self._round_starts[points + 1] - self._round_starts[points])
        own = self._round[entry]
        whole = self._beams_through(self.mesh.next_side[own], self._at[own], sources[owner])
        axis, half = self._fan_axis[points[owner]] * whole.turn, self._half_fan[points[owner]]
        halves = []
        for middle in (np.angle(axis), np.angle(-axis)):
            right, left = (_bearing(np.exp(1j * (middle + edge).clip(-1.6, 1.6))) for edge in (-half, half))
            halves.append(whole._replace(right=np.maximum(whole.right, right), left=np.minimum(whole.left, left)))
        both = halves[0].plus(halves[1])
        return Beams(*(column[both.left > both.right] for column in both))

    def legs(self, beams: Beams, sources: Floats, spots: Spots, *, to_turns: bool, reach: Floats | None = None) -> Legs:
        """From each beam's source to the `spots` in it, and with `to_turns` to the turning points it passes tautly.

        Targets number the turning points first, then the spots. A source's `reach` is how far it need look.
        """
        sweep = _Sweep(self, beams, spots, to_turns, None if reach is None else reach[beams.source])
        beam, target, crease, creases = sweep.run()
        turns = len(self.turning_points)
        passed = np.flatnonzero(target < turns)
        heading = (plan_of(self.turning_points[target[passed]]) - beams.origin[beam[passed]]) / self._fan_axis[
            target[passed]
        ]
        slack = passed[np.arctan2(abs(heading.imag), abs(heading.real)) > self._half_fan[target[passed]]]
        beam, target, crease = (np.delete(column, slack) for column in (beam, target, crease))
        targets = np.concatenate([self.turning_points, spots.points])
        return Legs(self.mesh, sources, targets, beams.source[beam], target, crease, creases)

    def _beams_through(self, sides: Ints, origins: Plan, sources: Ints) -> Beams:
        right, left = self._at[sides] - origins, self._at[self.mesh.next_side[sides]] - origins
        half = abs(np.angle(left * np.conj(right))) / 2
        turn = np.exp(-1j * (np.angle(right) + half))
        return Beams(sources, origins, turn, sides, _bearing(right * turn), _bearing(left * turn))


def _bearing(offsets: Plan) -> Floats:
    """Rises with the angle from +X, from -2 to 2, at a fraction of the cost of an arctangent."""
    x, y = offsets.real, offsets.imag
    return np.copysign(1 - x / (abs(x) + abs(y) + 1e-300), y)


class _Sweep:
    """Advances every beam one triangle at a time. At a triangle's far corner a beam splits in two."""

    def __init__(self, viewer: Viewer, beams: Beams, spots: Spots, to_turns: bool, reach: Floats | None) -> None:
        self._viewer, self._beams, self._to_turns, self._reach = viewer, beams, to_turns, reach
        self._order = np.argsort(spots.triangles, kind="stable")
        self._spots = plan_of(spots.points)[self._order]
        self._counts = np.bincount(spots.triangles, minlength=len(viewer.mesh.triangles))
        self._firsts = np.cumsum(self._counts) - self._counts
        self._found: list[tuple[Ints, Ints, Ints]] = []
        self._creases = [(np.zeros(0, np.intp), np.zeros(0, np.intp))]
        self._crease_count = 0

    def run(self) -> tuple[Ints, Ints, Ints, Creases]:
        viewer, beams = self._viewer, self._beams
        beam, right, left = np.arange(len(beams.side)), beams.right, beams.left
        crease = np.full(len(beam), -1)
        self._find_spots(beam, beams.side, right, left, crease)
        for own in (beams.side, viewer.mesh.next_side[beams.side]):
            bearing = _bearing((viewer._at[own] - beams.origin) * beams.turn)
            self._find_turns(beam, viewer._turning[own], _between(bearing, right, left), crease)
        side = viewer.mesh.twin[beams.side]
        going = np.flatnonzero(side >= 0)
        beam, side, right, left, crease = going, side[going], right[going], left[going], crease[going]
        while len(beam):
            self._cross(side, crease)
            self._find_spots(beam, side, right, left, crease)
            offset = (viewer._apex[side] - beams.origin[beam]) * beams.turn[beam]
            bearing = _bearing(offset)
            # A corner far round one side must not wrap over to the other.
            bearing -= 4 * np.rint((bearing - right) / 4)
            self._find_turns(beam, viewer._apex_turning[side], _between(bearing, right, left), crease)
            right_exit, left_exit = viewer._exits[0][side], viewer._exits[1][side]
            rightward = np.flatnonzero((bearing > right + THINNEST_BEAM) & (right_exit >= 0))
            leftward = np.flatnonzero((bearing < left - THINNEST_BEAM) & (left_exit >= 0))
            going = np.concatenate([rightward, leftward])
            side = np.concatenate([right_exit[rightward], left_exit[leftward]])
            right, left = (
                np.concatenate([right[rightward], np.maximum(right, bearing)[leftward]]),
                np.concatenate([np.minimum(left, bearing)[rightward], left[leftward]]),
            )
            beam, crease = beam[going], crease[going]
            if self._reach is not None:
                near = np.flatnonzero(self._within_reach(beam, side, self._reach))
                beam, side, right, left, crease = beam[near], side[near], right[near], left[near], crease[near]
        beam, target, crease = map(np.concatenate, zip(*self._found or [(beam, beam, beam)], strict=True))
        return beam, target, crease, Creases(*map(np.concatenate, zip(*self._creases, strict=True)))

    def _cross(self, side: Ints, crease: Ints) -> None:
        bent = np.flatnonzero(self._viewer.mesh.is_crease[side])
        if len(bent):
            self._creases.append((crease[bent].astype(np.int32), side[bent].astype(np.int32)))
            crease[bent] = np.arange(self._crease_count, self._crease_count + len(bent))
            self._crease_count += len(bent)

    def _find_turns(self, beam: Ints, turning: Ints, seen: Mask, crease: Ints) -> None:
        if self._to_turns:
            found = np.flatnonzero(seen & (turning >= 0))
            self._found.append((beam[found], turning[found], crease[found]))

    def _find_spots(self, beam: Ints, side: Ints, right: Floats, left: Floats, crease: Ints) -> None:
        if not len(self._spots):
            return
        triangle = side // 3
        busy = np.flatnonzero(self._counts[triangle])
        if not len(busy):
            return
        counts, beam = self._counts[triangle[busy]], beam[busy]
        owner, spot = spread(self._firsts[triangle[busy]], counts)
        offset = (self._spots[spot] - self._beams.origin[beam].repeat(counts)) * self._beams.turn[beam].repeat(counts)
        seen = _between(_bearing(offset), right[busy].repeat(counts), left[busy].repeat(counts))
        found = np.flatnonzero(seen | (offset == 0))
        owner = owner[found]
        self._found.append(
            (beam[owner], self._order[spot[found]] + len(self._viewer.turning_points), crease[busy[owner]])
        )

    def _within_reach(self, beam: Ints, side: Ints, reach: Floats) -> Mask:
        start = self._viewer._at[side]
        edge = self._viewer._at[self._viewer.mesh.next_side[side]] - start
        origin = (self._beams.origin[beam] - start) / edge
        beyond = np.maximum(abs(origin.real - 0.5) - 0.5, 0)
        return (beyond**2 + origin.imag**2) * (edge.real**2 + edge.imag**2) <= reach[beam] ** 2


def _between(bearing: Floats, right: Floats, left: Floats) -> Mask:
    return (bearing >= right - BEAM_TOLERANCE) & (bearing <= left + BEAM_TOLERANCE)
