"""Straight legs on the navmesh, from many sources at once to the turning points and goals in their line of sight."""

import numpy as np

from ..arrays import Floats, Ints, Mask, batches, spread
from .beams import BEAM_TOLERANCE, Beams, ComplexXY, Sides, Sweep, bearing_of, complex_xy, is_between
from .legs import Legs
from .mesh import LEAST_CORNER, NavMesh, NavPoints

# Half the width of a beam that is aimed at one target.
AIMED_BEAM = 1e-8
PAIRS_AT_ONCE = 50_000


class NavVisibility:
    """Finds the straight legs that can be walked on a navmesh.

    Its `turning_points` are the boundary vertices that the floor wraps round. A taut walk bends only at those.
    """

    def __init__(self, mesh: NavMesh) -> None:
        self.mesh = mesh
        vertex = mesh.triangles.ravel()
        start = complex_xy(mesh.vertices)[vertex]
        along = start[mesh.next_side] - start
        spans = np.angle(-along[mesh.next_side[mesh.next_side]] * np.conj(along))
        wrap = np.bincount(vertex, abs(spans), minlength=len(mesh.vertices))
        leaving = mesh.walls[wrap[vertex[mesh.walls]] > np.pi + LEAST_CORNER]
        self.turning_points, self.turning_islands = mesh.vertices[vertex[leaving]], mesh.islands[leaving // 3]
        self._turning_xy = start[leaving]
        number = np.full(len(mesh.vertices), -1)
        number[vertex[leaving]] = np.arange(len(leaving))
        self._sides = Sides(mesh, start, number[vertex])
        self._round = np.argsort(self._sides.turning, kind="stable")
        self._round_starts = np.searchsorted(self._sides.turning[self._round], np.arange(len(leaving) + 1))
        # A taut walk passes a turning point along a line within this fan of directions, either way.
        excess = wrap[vertex[leaving]] - np.pi
        self._half_fan = np.minimum(excess / 2 + BEAM_TOLERANCE, np.pi / 2)
        self._fan_axis = along[leaving] / abs(along[leaving]) * np.exp(0.5j * excess)
        self._fan_slope = np.tan(self._half_fan)
        self.interior_vertices = len(mesh.vertices) - len(mesh.walls)

    def beams_from_points(self, origins: NavPoints, sources: Ints) -> Beams:
        """Three beams from each point, one through each side of its triangle."""
        sides = (3 * origins.triangles[:, None] + np.arange(3)).ravel()
        return self._beams_through(sides, complex_xy(origins.points).repeat(3), sources.repeat(3))

    def beams_from_turning_points(self, points: Ints, sources: Ints) -> Beams:
        """Beams from the turning points with these indices, only in the directions that a taut walk can take."""
        owner, entry = spread(self._round_starts[points], self._round_starts[points + 1] - self._round_starts[points])
        own = self._round[entry]
        whole = self._beams_through(self.mesh.next_side[own], self._sides.start[own], sources[owner])
        axis, half = self._fan_axis[points[owner]] * whole.turn, self._half_fan[points[owner]]
        halves = []
        for middle in (np.angle(axis), np.angle(-axis)):
            right, left = (bearing_of(np.exp(1j * (middle + edge).clip(-1.6, 1.6))) for edge in (-half, half))
            halves.append(whole._replace(right=np.maximum(whole.right, right), left=np.minimum(whole.left, left)))
        both = halves[0].plus(halves[1])
        return both.select(both.left > both.right)

    def legs(
        self, beams: Beams, sources: Floats, goals: NavPoints, *, to_turns: bool, reach: Floats | None = None
    ) -> Legs:
        """The legs from each beam's source to the `goals` in it, and with `to_turns` to the turning points in it.

        A turning point counts only if a taut walk could go on round it. Targets number the turning points first, then
        the goals. A source's `reach` is how many metres it need look.
        """
        turns, reach = len(self.turning_points), None if reach is None else reach[beams.source]
        # A wide beam splits at every vertex inside the floor. Rolling ground has far more of those than targets.
        if turns * to_turns + 4 * len(goals.points) < self.interior_vertices:
            beams, reach = self._aimed(beams, complex_xy(goals.points), to_turns, reach)
        (beam, target, crease), creases = Sweep(self._sides, beams, goals, turns, to_turns, reach).run()
        if to_turns:
            kept = target >= turns
            passed = np.flatnonzero(~kept)
            kept[passed] = self._is_taut(target[passed], beams.origin[beam[passed]])
            beam, target, crease = beam[kept], target[kept], crease[kept]
        targets = np.concatenate([self.turning_points, goals.points])
        return Legs(self.mesh, sources, targets, beams.source[beam], target, crease, creases)

    def _is_taut(self, turning: Ints, origins: ComplexXY) -> Mask:
        """Whether a shortest walk from each origin could bend round its turning point."""
        heading = (self._turning_xy[turning] - origins) * np.conj(self._fan_axis[turning])
        taut: Mask = abs(heading.imag) <= abs(heading.real) * self._fan_slope[turning]
        return taut

    def _aimed(self, beams: Beams, goals: ComplexXY, to_turns: bool, reach: Floats | None) -> tuple[Beams, Floats]:
        """One thin beam at each target in each wide one, and how far each has to go."""
        turning = np.arange(len(self.turning_points) * to_turns)
        targets = np.concatenate([self._turning_xy[turning], goals])
        found = [(np.zeros(0, np.intp), np.zeros(0, complex))]
        for some in batches(len(beams.side), PAIRS_AT_ONCE // (len(targets) + 1)):
            offsets = targets - beams.origin[some, None]
            wanted = np.ones(offsets.shape, bool) if reach is None else abs(offsets) <= reach[some, None]
            wanted[:, : len(turning)] &= self._is_taut(turning, beams.origin[some, None])
            beam = np.nonzero(wanted)[0] + some.start
            turned = offsets[wanted] * beams.turn[beam]
            within = is_between(bearing_of(turned), beams.right[beam], beams.left[beam]) | (turned == 0)
            found.append((beam[within], turned[within]))
        beam, turned = map(np.concatenate, zip(*found, strict=True))
        wide = beams.select(beam)
        bearing = bearing_of(turned).clip(wide.right, wide.left)
        right, left = np.maximum(wide.right, bearing - AIMED_BEAM), np.minimum(wide.left, bearing + AIMED_BEAM)
        return wide._replace(right=right, left=left), abs(turned)

    def _beams_through(self, sides: Ints, origins: ComplexXY, sources: Ints) -> Beams:
        right = self._sides.start[sides] - origins
        left = self._sides.start[self.mesh.next_side[sides]] - origins
        half = abs(np.angle(left * np.conj(right))) / 2
        turn = np.exp(-1j * (np.angle(right) + half))
        return Beams(sources, origins, turn, sides, bearing_of(right * turn), bearing_of(left * turn))
