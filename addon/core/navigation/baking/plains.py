"""Plains: squares of bare, flat ground, which need no cells however large they are."""

import numpy as np

from ...arrays import Floats, Mask, cross_2d
from ..enclosures.kinds import ROOM, SHEET
from .grid import Grid, Patch, Triangles
from .raster import faces

# Metres by which the triangles of one plane may differ.
FLATNESS = 0.005


def touching(corners: Floats, low: Floats, high: Floats) -> Mask:
    """Which triangles or segments, (n, 3 or 2, 2), touch a square that their bounds are known to touch."""
    sides = np.roll(corners, -1, axis=1) - corners
    centre = cross_2d(sides, (low + high) / 2 - corners)
    reach = abs(sides) @ ((high - low)[::-1] / 2)
    furthest = cross_2d(sides, np.roll(corners, -2, axis=1) - corners)
    apart = (centre + reach < np.minimum(furthest, 0)) | (centre - reach > np.maximum(furthest, 0))
    touches: Mask = ~apart.any(axis=1)
    return touches


def plain(triangles: Triangles, square: Floats, low: Floats, high: Floats, grid: Grid) -> Patch | None:
    """The patch for `square` (two corners), if one walkable plane is all there is to stand on from `low` to `high`."""
    normal, walkable = faces(triangles, grid)
    if not walkable.any() or (abs(normal[:, 2]) < grid.least_upness).any():
        return None
    first = int(np.argmax(np.where(walkable, triangles.high[:, 2], -np.inf)))
    upward = normal[first] / normal[first, 2]
    plane_offset = float(triangles.corners[first, 0] @ upward)
    above = triangles.corners @ upward - plane_offset
    ground = (abs(above) <= FLATNESS).all(axis=1) & walkable
    # Anything else must be beneath it: the underside of its slab, or too close below to stand on. Or a ceiling.
    beneath = (above <= FLATNESS).all(axis=1)
    harmless = (above > -grid.agent.least_height).all(axis=1) | (~walkable & (triangles.kinds != SHEET))
    ceiling = (above >= grid.agent.height).all(axis=1) & ~walkable & (triangles.kinds == ROOM)
    if not (beneath & harmless | ceiling).all() or not _covers(triangles.corners[ground, :, :2], low, high):
        return None
    xy = np.column_stack([square[[0, 1, 1, 0], 0], square[[0, 0, 1, 1], 1]])
    vertices = np.column_stack([xy, plane_offset - xy @ upward[:2]])
    return Patch(vertices, np.array([(0, 1, 2), (0, 2, 3)]), np.ones(4, bool))


def _covers(corners: Floats, low: Floats, high: Floats) -> bool:
    """Whether triangles cover a square: they do if they touch it, and no edge that only one of them has does."""
    clockwise = cross_2d(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]) < 0
    corners = np.where(clockwise[:, None, None], corners[:, ::-1], corners)
    edges = np.stack([corners, np.roll(corners, -1, axis=1)], axis=2).reshape(-1, 2, 2)
    edges = edges[((edges.min(axis=1) <= high) & (edges.max(axis=1) >= low)).all(axis=1)]
    edges = edges[touching(edges, low, high)]
    known = {(a, b) for a, b in np.round(edges @ np.array([1, 1j]), 3).tolist()}
    return bool(touching(corners, low, high).any()) and all((b, a) in known for a, b in known)
