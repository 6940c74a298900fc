"""Where a body stands, wherever its origin is."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from ...core.arrays import Floats, Vec3, lengths, vec3
from ...core.geometry.triangles import clipped, normals
from ...core.snapshot import Mesh, Part
from ..evaluate.reposing import is_dense

# A body stands under the middle of its legs: its lowest third, up to this many metres. Arms and weapons are above.
LEG_HEIGHT = 0.6
# Metres. An origin this near the feet was put there on purpose, and is steadier than a mesh that walks.
NEAR_SIDEWAYS, NEAR_UPWARD = 0.15, 0.05
# Metres. A mesh no larger than this along any side, with its origin this near, may be a lamp or a sensor's housing.
DEVICE_SIZE = 0.8
# Metres. A dense mesh counts by the cubes of this size that hold a vertex, so that detail weighs no more than bulk.
_CELL = 0.05
_UP = np.array([0.0, 0.0, 1.0])


def feet_of(body: Sequence[Part], figure: Sequence[Part], origin: Vec3) -> Vec3:
    """Where a marker's `body` stands. Of its whole `figure`, the meshes straight below the body count as legs."""
    copies = _copies(body)
    if len(figure) > len(body):
        copies += _below(copies, _copies(figure))
    x, y, z = (_feet_of_one(*copies[0]) if len(copies) == 1 else _feet(copies)).tolist()
    if math.hypot(x - origin[0], y - origin[1]) <= NEAR_SIDEWAYS:
        x, y, _ = origin
    return x, y, origin[2] if abs(z - origin[2]) <= NEAR_UPWARD else z


def top_of(body: Sequence[Part]) -> float:
    """The height of the top of a box round a body."""
    return float(_box(_copies(body))[1][2])


def is_device(body: Sequence[Part], origin: Vec3) -> bool:
    """Whether a body is small and lies round its origin, as a lamp or a sensor's housing does."""
    return all(
        (np.ptp(mesh.bounds, axis=0) * lengths(matrix[:3, :3].T)).max() <= DEVICE_SIZE
        and math.dist(matrix[:3, :3] @ mesh.bounds.mean(axis=0) + matrix[:3, 3], origin) <= DEVICE_SIZE
        for mesh, matrix in _copies(body)
    )


def _copies(parts: Sequence[Part]) -> list[tuple[Mesh, Floats]]:
    return [(part.mesh, matrix) for part in parts for matrix in part.matrices]


def _box(copies: Sequence[tuple[Mesh, Floats]]) -> tuple[Floats, Floats]:
    """The lowest and highest corners of a box round the copies."""
    middles = np.array([matrix[:3, :3] @ mesh.bounds.mean(axis=0) + matrix[:3, 3] for mesh, matrix in copies])
    halves = np.array([abs(matrix[:3, :3]) @ (mesh.bounds[1] - mesh.bounds[0]) / 2 for mesh, matrix in copies])
    return (middles - halves).min(axis=0), (middles + halves).max(axis=0)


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
    """As `_feet`, but worked out once for all the places and headings of a plain mesh."""
    if is_dense(mesh):
        return _feet([(mesh, matrix)])
    (a, b, c, x), (d, e, f, y), (g, h, i, z), _ = matrix.tolist()
    heading = math.atan2(d, a) if math.hypot(a, d) > math.hypot(b, e) / 2 else math.atan2(e, b)
    cos, sin = math.cos(heading), math.sin(heading)
    level = (
        cos * a + sin * d,
        cos * b + sin * e,
        cos * c + sin * f,
        cos * d - sin * a,
        cos * e - sin * b,
        cos * f - sin * c,
    )
    right, ahead, up = _feet_at_origin(mesh, tuple([round(number, 6) for number in (*level, g, h, i)]))
    return np.array([x + cos * right - sin * ahead, y + sin * right + cos * ahead, z + up])


@lru_cache(maxsize=256)
def _feet_at_origin(mesh: Mesh, turn: tuple[float, ...]) -> Vec3:
    matrix = np.identity(4)
    matrix[:3, :3] = np.reshape(turn, (3, 3))
    return vec3(_feet([(mesh, matrix)]))


def _feet(copies: Sequence[tuple[Mesh, Floats]]) -> Floats:
    """The point that is as low as the lowest face, and under the middle of the surface at the height of the legs."""
    dense, plain = [np.zeros((3, 0))], [np.zeros((3, 0, 3))]
    for mesh, matrix in copies:
        placed = matrix[:3, :3] @ mesh.vertices.T + matrix[:3, 3:]
        if is_dense(mesh):
            dense.append(placed.compress(np.bincount(mesh.triangles.ravel(), minlength=placed.shape[1]) > 0, axis=1))
        else:
            plain.append(placed[:, mesh.triangles])
    vertices, corners = np.concatenate(dense, axis=1), np.concatenate(plain, axis=1).transpose(1, 2, 0)
    heights = np.concatenate([vertices[2], corners[..., 2].ravel()])
    top = heights.min() + min(np.ptp(heights) / 3, LEG_HEIGHT) + 1e-3
    vertices, (corners, _) = vertices.compress(vertices[2] <= top, axis=1), clipped(corners, _UP, top)
    cells = np.floor((vertices - vertices[:, :1]) / _CELL + 0.5)
    _, cell, crowd = np.unique(
        (cells[0] * 2**16 + cells[1]) * 2**16 + cells[2], return_inverse=True, return_counts=True
    )
    areas = np.concatenate([_CELL**2 / crowd[cell], lengths(normals(corners)) / 2 + 1e-30])
    x, y, _ = areas @ np.concatenate([vertices.T, corners.mean(axis=1)]) / areas.sum()
    return np.array([x, y, heights.min()])
