"""Straight legs on the navmesh, from many sources at once to the turning points and goals in their line of sight."""

import math
from functools import cached_property

import numpy as np

from ..arrays import Floats, Ints
from .beams import (
    BEAM_TOLERANCE,
    Beams,
    ComplexXY,
    Found,
    Sides,
    Sweep,
    bearing_of,
    complex_xy,
    is_between,
    kept_inside,
)
from .legs import Legs
from .mesh import LEAST_CORNER, NavMesh, NavPoints
from .outline import Outline

# So many pairs of a beam and a target, and one more for each inner vertex, are quicker to try than to sweep for.
AIMED_PAIRS = 6000
# What the outline costs to make, in steps of a beam: at least, and for each inner vertex.
OUTLINE_STEPS, OUTLINE_STEPS_PER_VERTEX = 100_000, 30


class NavVisibility:
    """Finds the straight legs that can be walked on a navmesh.

    Its `turning_points` are the boundary vertices that the floor wraps round. A taut walk bends only at those.
    """

    def __init__(self, mesh: NavMesh) -> None:
        self.mesh = mesh
        vertex, number = mesh.triangles.ravel(), np.full(len(mesh.vertices), -1)
        number[vertex[mesh.walls]] = np.arange(len(mesh.walls))
        outer = np.flatnonzero((number >= 0)[vertex])
        xy, wall = complex_xy(mesh.vertices), number[vertex[outer]]
        ahead, behind = (
            xy[vertex[own]] - xy[vertex[outer]]
            for own in (mesh.next_side[outer], mesh.next_side[mesh.next_side[outer]])
        )
        wrap = np.bincount(wall, abs(np.angle(behind * np.conj(ahead))), minlength=len(mesh.walls))
        turns = wrap > np.pi + LEAST_CORNER
        leaving = mesh.walls[turns]
        self.turning_points, self.turning_islands = mesh.vertices[vertex[leaving]], mesh.islands[leaving // 3]
        self._turning_xy = xy[vertex[leaving]]
        number[vertex[mesh.walls]] = np.where(turns, np.cumsum(turns) - 1, -1)
        self.sides = Sides(mesh, number[mesh.triangles])
        # Round the post of a spiral stair, one direction leads to two storeys, which the outline could mix up.
        self._spirals = bool((wrap > 2 * np.pi + LEAST_CORNER).any())
        # A taut walk passes a turning point along a line within this fan of directions, either way.
        excess, along = wrap[turns] - np.pi, self.sides.along[leaving]
        self._half_fan = np.minimum(excess / 2 + BEAM_TOLERANCE, np.pi / 2)
        self._fan_axis = along / abs(along) * np.exp(0.5j * excess)
        self._fan_slope = np.tan(self._half_fan)
        self.interior_vertices = len(mesh.vertices) - len(mesh.walls)
        self._outline: Outline | None = None

    def beams_from_points(self, origins: NavPoints, sources: Ints) -> Beams:
        """Three beams from each point, one through each side of its triangle."""
        sides = (3 * origins.triangles[:, None] + np.arange(3)).ravel()
        return self._beams_through(sides, complex_xy(origins.points).repeat(3), sources.repeat(3))

    def beams_from_turning_points(self, points: Ints, sources: Ints) -> Beams:
        """Beams from the turning points with these indices, only in the directions that a taut walk can take."""
        owner, facing = self.sides.facing(points)
        whole = self._beams_through(facing, self.sides.apex[facing], sources[owner])
        axis, half = self._fan_axis[points[owner]] * whole.turn, self._half_fan[points[owner]]
        halves = []
        for middle in (np.angle(axis), np.angle(-axis)):
            right, left = (bearing_of(np.exp(1j * (middle + edge).clip(-1.6, 1.6))) for edge in (-half, half))
            halves.append(whole._replace(right=np.maximum(whole.right, right), left=np.minimum(whole.left, left)))
        both = halves[0].plus(halves[1])
        return both.select(both.left > both.right)

    def legs(
        self,
        beams: Beams,
        sources: Floats,
        goals: NavPoints,
        *,
        to_turns: bool,
        reach: Floats | None,
        may_aim: bool = True,
    ) -> Legs:
        """The legs from each beam's source to the `goals` in it, and with `to_turns` to the turning points in it.

        A turning point counts only if a taut walk could go on round it. Those are numbered first, if they are wanted,
        and then the goals. A source's `reach` is how many metres it need look. With `may_aim`, a few legs are tried
        one by one instead of swept for. One that grazes a corner may then be missed, for the two that meet there.
        """
        turns, reach = len(self.turning_points) * to_turns, None if reach is None else reach[beams.source]
        aimed = self._aimed(beams, turns, goals, reach) if may_aim else None
        found = aimed or self._swept(beams, turns, goals, reach)
        found = self._taut(found, beams) if turns else found
        return Legs(self.sides, beams, found, sources, self.turning_points[:turns], goals, swept=aimed is None)

    def legs_between(self, origins: NavPoints, goals: NavPoints) -> Legs:
        """One leg from each origin to the goal of the same index."""
        pairs = np.arange(len(origins.points))
        beams = self.beams_from_points(origins, pairs)
        bearing = bearing_of((complex_xy(goals.points).repeat(3) - beams.origin) * beams.turn)
        beam = 3 * pairs + np.maximum(beams.right - bearing, bearing - beams.left).reshape(-1, 3).argmin(axis=1)
        found = Found(beam, pairs, kept_inside(bearing, beams.right, beams.left)[beam], np.ones(len(pairs), bool))
        return Legs(self.sides, beams, found, origins.points, self.turning_points[:0], goals, swept=False)

    def turning_near(self, centre: complex, radius: float) -> Ints:
        """The turning points within `radius` metres of a point, seen from above."""
        order, xs = self._by_x
        near = order[slice(*np.searchsorted(xs, [centre.real - radius, centre.real + radius]))]
        return near.compress(abs(self._turning_xy[near] - centre) <= radius)

    @cached_property
    def _by_x(self) -> tuple[Ints, Floats]:
        order = np.argsort(self.turning_points[:, 0], kind="stable")
        return order, self.turning_points[order, 0]

    def _aimed(self, beams: Beams, turns: int, goals: NavPoints, reach: Floats | None) -> Found | None:
        """The targets in the directions of each beam, whatever is in the way; None if there are too many to try."""
        near: Ints = np.arange(turns if reach is None else 0)
        if turns and reach is not None and len(reach):
            middle = beams.origin.mean()
            near = self.turning_near(middle, (abs(beams.origin - middle) + reach).max())
        if len(beams.side) * (len(near) + len(goals.points)) > AIMED_PAIRS + self.interior_vertices:
            return None
        targets = np.append(self._turning_xy[near], complex_xy(goals.points))
        offsets = (targets - beams.origin[:, None]) * beams.turn[:, None]
        near = np.append(near, np.arange(len(goals.points)) + turns)
        bearing = bearing_of(offsets)
        within = is_between(bearing, beams.right[:, None], beams.left[:, None]) | (offsets == 0)
        beam, target = (within if reach is None else within & (abs(offsets) <= reach[:, None])).nonzero()
        bearing = kept_inside(bearing[beam, target], beams.right[beam], beams.left[beam])
        return Found(beam, near[target], bearing, bent=np.ones(len(beam), bool))

    def _swept(self, beams: Beams, turns: int, goals: NavPoints, reach: Floats | None) -> Found:
        """The targets that each beam meets, found on the outline if that is quicker."""
        if not self._is_worth_outline(beams, reach):
            return Sweep(self.sides, beams, goals, turns, reach).run()
        outline = self._outline = self._outline or Outline(self.sides)
        whole, cut = outline.beams(beams)
        reach = None if reach is None else reach[whole]
        found = Sweep(outline.sides, cut, outline.locate(goals), turns, reach).run()
        return found._replace(beam=whole[found.beam], bent=np.ones(len(found.beam), bool))

    def _is_worth_outline(self, beams: Beams, reach: Floats | None) -> bool:
        """Whether the beams would take more steps on the navmesh, by a rough count, than the outline costs."""
        if self.interior_vertices < len(self.mesh.walls) / 2 or self._spirals:
            return False
        density, far = self._openness
        passed = math.pi * density * (far if reach is None else np.minimum(reach, far)) ** 2
        steps = ((beams.left - beams.right) / 4 * passed**1.5).sum()
        return bool(steps > OUTLINE_STEPS + (0 if self._outline else OUTLINE_STEPS_PER_VERTEX * self.interior_vertices))

    @cached_property
    def _openness(self) -> tuple[float, float]:
        """The inner vertices to a square metre, and twice the metres that a beam goes on average before a wall."""
        area = float(self.mesh.areas.sum())
        return self.interior_vertices / area, 2 * math.pi * area / float(abs(self.sides.along[self.mesh.walls]).sum())

    def _taut(self, found: Found, beams: Beams) -> Found:
        """Without the turning points that no shortest walk from the beam's origin could bend round."""
        turning = np.minimum(found.target, len(self.turning_points) - 1)
        heading = (self._turning_xy[turning] - beams.origin[found.beam]) * np.conj(self._fan_axis[turning])
        taut = abs(heading.imag) <= abs(heading.real) * self._fan_slope[turning]
        (kept,) = (taut | (found.target > turning)).nonzero()
        return Found._make(column[kept] for column in found)

    def _beams_through(self, sides: Ints, origins: ComplexXY, sources: Ints) -> Beams:
        right = self.sides.start[sides] - origins
        left = self.sides.start[self.mesh.next_side[sides]] - origins
        half = abs(np.angle(left * np.conj(right))) / 2
        turn = np.exp(-1j * (np.angle(right) + half))
        return Beams(sources, origins, turn, sides, bearing_of(right * turn), bearing_of(left * turn))
