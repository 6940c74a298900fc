"""Footprints: the floor that a cone or strip sees. Such floor is called lit, as if by a lamp at the eye.

A grid is dropped onto the level and each node is put to the bake's own two tests, shape and line of sight. Where
neighbours disagree, the edge between them is bisected, so shadows come out crisp from a coarse grid.
"""

import math
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats, Ints, Mask, components, groups, lengths
from ...core.geometry.triangles import normals
from ...core.limits import NO_LIMIT
from ...core.result import Queries
from ...core.senses.shapes import inside, reach, sense_against
from ...core.senses.zone_effects import NO_ZONES, ZoneEffects
from ...core.snapshot import Cone, Observer, Sight, Strip
from .marks import FLOOR_LIFT, grid_triangles
from .volumes import in_view, rims

BISECTIONS = 5
# Metres. Neighbours that differ in height by no more than a stair's step are one floor.
STEP = 0.25
# Square metres. A smaller raised patch is the top of a crate or a wall, not floor.
LEAST_PLATFORM = 6.0


class Footprint(NamedTuple):
    """The lit floor as triangles (n, 3, 3), and its outline as segments (m, 2, 3)."""

    triangles: Floats
    outline: Floats


@dataclass(frozen=True)
class _FloorSight:
    """Finds points on the floor, and tests whether one cone or strip sees them."""

    observer: Observer
    sight: Sight
    queries: Queries
    effects: ZoneEffects
    depth: float

    def floor(self, xy: Floats) -> tuple[Floats, Mask]:
        """The point (n, 3) on the first surface below eye level at each of `xy` (n, 2), and whether it is lit."""
        eye, drop = self.observer.eye, np.array([0.0, 0.0, -self.depth])
        tops = np.column_stack([xy, np.full(len(xy), eye[2])])
        shares, _ = self.queries.cast(tops, tops + drop)
        points = tops + shares[:, None] * drop + FLOOR_LIFT
        lit, visibility = shares < 1, self.effects.visibility(points - FLOOR_LIFT, "stand")[0]
        for own in groups(visibility):
            shown = sense_against(self.sight, "stand", visibility[own[0]])
            lit[own] &= inside((points[own] - eye) @ self.observer.axes.T, shown) & bool(shown.range)
        if self.sight.occlusion and lit.any():
            lit[lit] = in_view(self.observer, points[lit], self.queries)
        return points, lit

    def one_floor(self, starts: Floats, ends: Floats) -> Mask:
        """Whether each pair of floor points is joined by level ground or a slope, rather than parted by a ledge."""
        rise = abs(ends[:, 2] - starts[:, 2])
        steep = rise > STEP
        joined: Mask = ~steep
        if steep.any():
            middle = (starts[steep] + ends[steep]) / 2
            joined[steep] = abs(self.floor(middle[:, :2])[0][:, 2] - middle[:, 2]) < 0.35 * rise[steep]
        return joined

    def last_lit(self, starts: Floats, ends: Floats) -> Floats:
        """The last lit point (n, 3) on the way from each of `starts` to its end, found by bisection."""
        points, step = starts, (ends - starts)[:, :2]
        for _ in range(BISECTIONS if len(starts) else 0):
            step = step / 2
            tried, lit = self.floor(points[:, :2] + step)
            same_floor = abs(tried[:, 2] - points[:, 2]) <= STEP + 0.7 * lengths(step)
            points = np.where((lit & same_floor)[:, None], tried, points)
        return points


def footprint(observer: Observer, sight: Sight, queries: Queries, effects: ZoneEffects = NO_ZONES) -> Footprint:
    """The floor that one cone or strip sees, at its range against someone standing there. Crates' tops are left out."""
    unlimited = sight.range >= NO_LIMIT
    widest = sense_against(sight, "stand", effects.most_visibility)
    widest = queries.bounded(observer.eye, sight) if unlimited else widest
    floor_sight = _FloorSight(observer, sight, queries, effects, reach(widest))
    # A wall's shadow runs along the grid, but a zone's edge may cross it anywhere.
    fineness = 3 if effects.zones or unlimited else 1
    grid = _fan_grid(observer, widest, fineness) if isinstance(widest, Cone) else _strip_grid(observer, widest)
    points, lit = floor_sight.floor(grid.reshape(-1, 2) @ _heading(observer) + observer.eye[:2])
    corners = grid_triangles(*grid.shape[:2])
    corners = corners[lit[corners].any(axis=1)]
    # Per triangle and corner, the edge to the next corner and the edge to the one before.
    starts = np.stack([corners, corners])
    ends = np.stack([np.roll(corners, -1, axis=1), np.roll(corners, 1, axis=1)])
    joined = lit[starts] & lit[ends]
    joined[joined] = floor_sight.one_floor(points[starts[joined]], points[ends[joined]])
    cut = lit[starts] & ~joined
    edges, edge = np.unique(starts[cut] * len(points) + ends[cut], return_inverse=True)
    ends[cut] = len(points) + edge
    rim, beyond = np.divmod(edges, len(points))
    falls = points[rim, 2] - points[beyond, 2] > 2 * STEP
    points = np.concatenate([points, floor_sight.last_lit(points[rim], points[beyond])])
    triangles, outline = _lit_pieces(corners, ends, cut, joined[0])
    floor = ~_on_top_of_something(points, triangles, rim, falls)
    return Footprint(points[triangles[floor[triangles[:, 0]]]], points[outline[floor[outline[:, 0]]]])


def _on_top_of_something(points: Floats, triangles: Ints, rim: Ints, falls: Mask) -> Mask:
    """Which points are in a small patch that falls away along most of its `rim`. A lit crate would look detected."""
    patch = components(len(points), triangles[:, :2].ravel(), triangles[:, 1:].ravel())
    areas = np.bincount(patch[triangles[:, 0]], abs(normals(points[triangles])[:, 2]) / 2, len(points))
    mostly_falls = np.bincount(patch[rim], np.where(falls, 1, -1), len(points)) > 0
    on_top: Mask = ((areas < LEAST_PLATFORM) & mostly_falls)[patch]
    return on_top


def _lit_pieces(corners: Ints, ends: Ints, cut: Mask, joined: Mask) -> tuple[Ints, Ints]:
    """The lit triangles (n, 3) and their outline (m, 2), as point indices.

    This is marching triangles: each of the grid's is lit all over, along one edge, or round single corners.
    """
    edges = joined.sum(axis=1, keepdims=True)
    tips = np.stack([corners, ends[0], ends[1]], axis=-1)[cut.all(axis=0)]
    following, beyond = np.roll(corners, -1, axis=1), np.roll(ends[0], -1, axis=1)
    quads = np.stack([corners, following, beyond, ends[1]], axis=-1)[joined & (edges == 1)]
    triangles = np.concatenate([corners[edges[:, 0] > 1], tips, quads[:, :3], quads[:, [0, 2, 3]]])
    return triangles, np.concatenate([tips[:, 1:], quads[:, 2:]])


def _heading(observer: Observer) -> Floats:
    """The observer's right and ahead in XY, as rows (2, 2). One that looks straight down has its top ahead."""
    x, y, _ = observer.forward if abs(observer.forward[2]) < 0.999 else observer.up
    rows: Floats = np.array([[y, -x], [x, y]]) / math.hypot(x, y)
    return rows


def _fan_grid(observer: Observer, cone: Cone, fineness: int) -> Floats:
    """A polar grid (rings, spokes, 2) over a cone, in metres right and ahead, since shadows run along spokes.

    The outermost ring and spokes lie just outside the cone.
    """
    half = math.pi
    if cone.angle < 180 or (cone.vertical_angle and cone.angle < 360):
        right, ahead = _heading(observer) @ (np.concatenate(rims(cone)) @ observer.axes)[:, :2].T
        half = min(math.pi, 1.03 * float(abs(np.arctan2(right, ahead)).max()))
    turn = np.linspace(-half, half, 25 + 2 * int(half * 14))
    radius = np.linspace(0, 1, 26 * fineness) ** 1.4 * cone.range * 1.01
    grid: Floats = radius[:, None, None] * np.stack([np.sin(turn), np.cos(turn)], axis=-1)
    return grid


def _strip_grid(observer: Observer, strip: Strip) -> Floats:
    """A rectangular grid (rows, columns, 2) just larger than a strip seen from above, in metres right and ahead."""
    height = strip.height if strip.shape == "box" else strip.width
    box = np.array(list(product((-0.5, 0.5), (0, 1), (-0.5, 0.5)))) * (strip.width, strip.range, height)
    xy = (box @ observer.axes)[:, :2] @ _heading(observer).T
    low, high = xy.min(axis=0) - 0.02, xy.max(axis=0) + 0.02
    return np.stack(np.meshgrid(np.linspace(low[0], high[0], 15), np.linspace(low[1], high[1], 80)), axis=-1)
