"""Walks that are straight seen from above, whose lengths over the ground are measured only when asked for."""

import numpy as np

from ..arrays import Floats, Ints, Mask, least_by_key, lengths
from .beams import Beams, Found, Sides, direction_of
from .ground import Courses, ground_lengths
from .mesh import NavPoints


class Legs:
    """Legs from `sources[source[i]]` to `target[i]`, which numbers the `turning_points` and then the `goals`.

    `least` is what each is known to measure at least. Unless they were `swept`, a wall may yet be found in the way.
    """

    def __init__(
        self,
        sides: Sides,
        beams: Beams,
        found: Found,
        sources: Floats,
        turning_points: Floats,
        goals: NavPoints,
        swept: bool,
    ) -> None:
        self._sides, self._beams, self._found, self._swept = sides, beams, found, swept
        self.sources, self._turning_points, self._goals = sources, turning_points, goals
        self.source, self.target = beams.source[found.beam], found.target
        self.least = lengths(self._ends(self.target) - sources.take(self.source, 0))
        self._measured = ~found.bent

    def measure(self, which: Ints, most: Floats | None = None) -> Floats:
        """The lengths over the ground of the legs `which`. One is infinite if blocked, and may be if over `most`."""
        (new,) = (~self._measured[which]).nonzero()
        if len(new):
            legs, limit = which[new], np.full(len(new), np.inf) if most is None else most[new]
            # A leg that is listed twice is measured once, as far as either needs.
            same = np.empty(len(self.least), np.intp)
            same[legs] = np.arange(len(legs))
            limit = -least_by_key(same[legs], -limit, len(legs))
            legs, limit = legs[limit > -np.inf], limit[limit > -np.inf]
            walked, last = ground_lengths(self._sides, self.courses(legs), limit)
            self._measured[legs] = finished = np.isfinite(walked)
            if not self._swept:
                walked[~self._ends_in(legs, last)] = np.inf
            self.least[legs] = np.where(finished, walked, limit)
        return np.where(self._measured[which], self.least[which], np.inf)

    def courses(self, which: Ints) -> Courses:
        beams, beam = self._beams, self._found.beam[which]
        return Courses(
            self.sources.take(self.source[which], 0),
            self._ends(self.target[which]),
            direction_of(self._found.bearing[which]) * np.conj(beams.turn[beam]),
            np.where(self._found.bent[which], self._sides.mesh.twin[beams.side[beam]], -1),
        )

    def _ends(self, target: Ints) -> Floats:
        turns = len(self._turning_points)
        if not turns or not len(self._goals.points):
            return (self._turning_points if turns else self._goals.points).take(target, 0)
        ends: Floats = self._turning_points.take(target, 0, mode="clip")
        ends[target >= turns] = self._goals.points[target[target >= turns] - turns]
        return ends

    def _ends_in(self, legs: Ints, last: Ints) -> Mask:
        """Whether each leg's target is on the triangle that it entered `last`, or for -1 on its first."""
        triangle = np.where(last < 0, self._beams.side[self._found.beam[legs]] // 3, last)
        target, turns = self.target[legs], len(self._turning_points)
        (goal,), (turning,) = (target >= turns).nonzero(), (target < turns).nonzero()
        there = np.empty(len(legs), bool)
        there[goal] = self._goals.triangles[target[goal] - turns] == triangle[goal]
        there[turning] = (self._sides.turning.reshape(-1, 3)[triangle[turning]] == target[turning, None]).any(axis=1)
        return there
