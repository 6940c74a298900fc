"""Where a body stands, wherever its origin is."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats, lengths
from ...core.geometry.triangles import clipped, normals
from ...core.snapshot import Mesh, Part

# A body stands under the middle of its legs: its lowest third, up to this many metres. Arms and weapons are above.
LEG_HEIGHT = 0.6
# Metres. An origin this near the feet was put there on purpose, and is steadier than a mesh that walks.
NEAR_SIDEWAYS, NEAR_UPWARD = 0.15, 0.05
# Metres. A mesh no larger than this along any side, with its origin this near, may be a lamp or a sensor's housing.
DEVICE_SIZE = 0.8
# A mesh with more triangles may be one of many poses of a skin, which are not worth keeping.
_MOST_CACHED = 2000
_UP = np.array([0.0, 0.0, 1.0])


class Footing(NamedTuple):
    """The point (3,) at which a body stands. `is_device` means that it is small, and lies round its origin."""

    feet: Floats
    is_device: bool


def footing_of(body: Sequence[Part], figure: Sequence[Part], origin: Floats) -> Footing:
    """Where a marker's `body` stands. Of its whole `figure`, the meshes straight below the body count as legs."""
    copies = _copies(body)
    if len(figure) > len(body):
        copies += _below(copies, _copies(figure))
    x, y, z = _feet_of_one(*copies[0]) if len(copies) == 1 else _feet(copies)
    if math.hypot(x - origin[0], y - origin[1]) <= NEAR_SIDEWAYS:
        x, y = origin[:2]
    feet = np.array([x, y, origin[2] if abs(z - origin[2]) <= NEAR_UPWARD else z])
    is_small = all(((mesh.bounds[1] - mesh.bounds[0]) * _scale(matrix)).max() <= DEVICE_SIZE for mesh, matrix in copies)
    return Footing(feet, is_small and math.dist(feet, origin) <= DEVICE_SIZE and _height(copies) <= 1.5 * DEVICE_SIZE)


def _copies(parts: Sequence[Part]) -> list[tuple[Mesh, Floats]]:
    return [(part.mesh, matrix) for part in parts for matrix in part.matrices]


def _scale(matrix: Floats) -> Floats:
    return lengths(matrix[:3, :3].T)


def _box(copies: Sequence[tuple[Mesh, Floats]]) -> tuple[Floats, Floats]:
    """The lowest and highest corners of a box round the copies."""
    middles = np.array([matrix[:3, :3] @ mesh.bounds.mean(axis=0) + matrix[:3, 3] for mesh, matrix in copies])
    halves = np.array([abs(matrix[:3, :3]) @ (mesh.bounds[1] - mesh.bounds[0]) / 2 for mesh, matrix in copies])
    return (middles - halves).min(axis=0), (middles + halves).max(axis=0)


def _height(copies: Sequence[tuple[Mesh, Floats]]) -> float:
    low, high = _box(copies)
    return float(high[2] - low[2])


def _below(body: list[tuple[Mesh, Floats]], others: list[tuple[Mesh, Floats]]) -> list[tuple[Mesh, Floats]]:
    """Those of `others` whose middle is under the body, and that are not much wider than it."""
    low, high = _box(body)
    boxes = ((other, *_box([other])) for other in others)
    return [
        other
        for other, its_low, its_high in boxes
        if its_low[2] + its_high[2] < 2 * low[2]
        and (its_low[:2] > low[:2] - LEG_HEIGHT).all()
        and (its_high[:2] < high[:2] + LEG_HEIGHT).all()
    ]


def _feet_of_one(mesh: Mesh, matrix: Floats) -> Floats:
    """As `_feet`, but worked out once for all the places and headings of a small mesh."""
    if len(mesh.triangles) > _MOST_CACHED:
        return _feet([(mesh, matrix)])
    x, y = matrix[:2, 0] if matrix[:2, 0].any() else matrix[:2, 1]
    cos, sin = math.cos(heading := math.atan2(y, x)), math.sin(heading)
    turn = np.array([(cos, -sin, 0), (sin, cos, 0), (0, 0, 1)])
    feet: Floats = turn @ _feet_at_origin(mesh, tuple((turn.T @ matrix[:3, :3]).round(6).flat)) + matrix[:3, 3]
    return feet


@lru_cache(maxsize=256)
def _feet_at_origin(mesh: Mesh, turn: tuple[float, ...]) -> Floats:
    matrix = np.identity(4)
    matrix[:3, :3].flat = turn
    return _feet([(mesh, matrix)])


def _feet(copies: Sequence[tuple[Mesh, Floats]]) -> Floats:
    """The point that is as low as the lowest face, and under the middle of the faces at the height of the legs."""
    heights = [(mesh.vertices @ matrix[2, :3] + matrix[2, 3])[mesh.triangles.T] for mesh, matrix in copies]
    lows = [np.minimum(np.minimum(a, b), c) for a, b, c in heights]
    low, high = min(own.min() for own in lows), max(own.max() for own in heights)
    top = low + min((high - low) / 3, LEG_HEIGHT) + 1e-3
    legs = [
        mesh.vertices[mesh.triangles[own <= top]].reshape(-1, 3) @ matrix[:3, :3].T + matrix[:3, 3]
        for (mesh, matrix), own in zip(copies, lows, strict=True)
    ]
    corners, _ = clipped(np.concatenate(legs).reshape(-1, 3, 3), _UP, top)
    areas = lengths(normals(corners)) + 1e-30
    x, y, _ = areas @ (corners[:, 0] + corners[:, 1] + corners[:, 2]) / (3 * areas.sum())
    return np.array([x, y, low])
