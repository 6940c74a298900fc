"""Cuts away the parts of an authored navmesh that another of its objects covers."""

from itertools import pairwise

import numpy as np

from ...arrays import Floats, Ints, cross_2d, groups, lengths, raised
from ...geometry.triangles import bounds, normals
from ..box_index import touching_pairs
from ..stitching import AUTHORED

# Metres of height within which the earlier of two objects counts as the upper one.
TIE = 0.0053
LEAST_AREA = 1e-13
# Cuts are exact, but leave slivers, whose sides the tolerance for modelled faces would mix up.
CUT = AUTHORED._replace(xy=1e-7)

_Polygon = list[tuple[float, float, float]]
# The side of a plane on which a * x + b * y + c * z + d is positive.
_HalfSpace = list[float]


def without_overlaps(corners: Floats, owner: Ints, climb: float) -> tuple[Floats, Floats]:
    """The anticlockwise triangles, less what lies up to `climb` under one of another owner.

    Also returns the triangles that cover something.
    """
    low, high = bounds(corners)
    under, over = touching_pairs(low, raised(high, climb + TIE), low, raised(high, TIE))
    under, over = under[owner[under] != owner[over]], over[owner[under] != owner[over]]
    depth = np.minimum(_depths(corners[under], corners[over]), _depths(corners[over], corners[under]))
    # Two objects at different heights that only touch, but for rounding, do not overlap.
    level = low[over, 2] - high[under, 2] <= AUTHORED.height
    owners = owner[under] * (owner.max() + 1) + owner[over]
    overlap = (depth > CUT.xy / 2) & (level | np.isin(owners, owners[depth > AUTHORED.xy / 2]))
    order = np.lexsort((over[overlap], under[overlap]))
    under, over = under[overlap][order], over[overlap][order]
    spaces = _covered_spaces(corners[over], (owner[under] - owner[over]) * TIE / (owner.max() + 1), climb).tolist()
    whole, covers, pieces = np.ones(len(corners), bool), set(), []
    for own in groups(under):
        triangle = int(under[own[0]])
        polygons = [list(map(tuple, corners[triangle].tolist()))]
        for pair in own:
            remains = [_outside(polygon, spaces[pair]) for polygon in polygons]
            if any(rest is not None for rest in remains):
                covers.add(int(over[pair]))
                whole[triangle] = False
                cuts = zip(polygons, remains, strict=True)
                polygons = [piece for polygon, rest in cuts for piece in ([polygon] if rest is None else rest)]
        if not whole[triangle]:
            pieces += [(p[0], p[i], p[i + 1]) for p in polygons for i in range(1, len(p) - 1)]
    kept = np.concatenate([corners[whole], np.array(pieces).reshape(-1, 3, 3)])
    return kept, corners[sorted(covers)]


def _depths(corners: Floats, others: Floats) -> Floats:
    """The least that each triangle reaches past a side of the other, towards its inside, seen from above."""
    sides = (others[:, [1, 2, 0]] - others)[..., :2]
    depth = cross_2d(sides[:, :, None], corners[:, None, :, :2] - others[:, :, None, :2]).max(axis=2) / lengths(sides)
    least: Floats = depth.min(axis=1)
    return least


def _covered_spaces(corners: Floats, lift: Floats, climb: float) -> Floats:
    """Per triangle, five half-spaces (n, 5, 4) round what is under it, from `lift` above it to `climb` below."""
    sides = corners[:, [1, 2, 0]] - corners
    inward = np.stack([-sides[..., 1], sides[..., 0], np.zeros(sides.shape[:2])], axis=2)
    up = normals(corners)
    up = (up / up[:, 2:])[:, None]
    normal = np.concatenate([inward / lengths(inward)[..., None], -up, up], axis=1)
    through = np.concatenate([corners, raised(corners[:, :1], lift[:, None]), raised(corners[:, :1], -climb - TIE)], 1)
    return np.concatenate([normal, -(normal * through).sum(axis=2, keepdims=True)], axis=2)


def _outside(polygon: _Polygon, space: list[_HalfSpace]) -> list[_Polygon] | None:
    """The convex pieces of a convex polygon that are not in all the half-spaces; None if none of it is in them all."""
    pieces = []
    for half in space:
        polygon, rest = _split(polygon, half)
        if _area(polygon) < LEAST_AREA:
            return None
        if _area(rest) >= LEAST_AREA:
            pieces.append(rest)
    return pieces


def _split(polygon: _Polygon, half: _HalfSpace) -> tuple[_Polygon, _Polygon]:
    """The parts of a convex polygon inside and outside a half-space."""
    a, b, c, d = half
    depths = [a * x + b * y + c * z + d for x, y, z in polygon]
    inside: _Polygon = []
    outside: _Polygon = []
    for index, (point, depth) in enumerate(zip(polygon, depths, strict=True)):
        (x, y, z), before = polygon[index - 1], depths[index - 1]
        if (before > 0) != (depth > 0):
            share = before / (before - depth)
            crossing = x + (point[0] - x) * share, y + (point[1] - y) * share, z + (point[2] - z) * share
            inside.append(crossing)
            outside.append(crossing)
        (inside if depth > 0 else outside).append(point)
    return inside, outside


def _area(polygon: _Polygon) -> float:
    offsets = [(x - polygon[0][0], y - polygon[0][1]) for x, y, _ in polygon]
    return sum(a[0] * b[1] - a[1] * b[0] for a, b in pairwise(offsets)) / 2
