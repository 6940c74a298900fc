"""Body points spread over a target's mesh."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from ...core.arrays import Floats, Vec3, lengths
from ...core.geometry.triangles import normals
from ...core.senses.large_bodies import INSET, STEPS
from ...core.snapshot import Mesh, Part

POINTS = 32
_CANDIDATES = 256
# Metres. The points of a person, or of a crate of 1 m, are closer together than this.
_WIDEST_GAP = 0.5


def surface_points(body: Sequence[Part]) -> tuple[Vec3, ...]:
    """Up to `POINTS` points spread over a body and its extremes. They stay put on the mesh as it moves or turns."""
    copies = [(part.mesh, matrix) for part in body for matrix in part.matrices]
    placed = []
    for mesh, matrix in copies[:: len(copies) // POINTS + 1]:
        x, y, z = (max(float(f"{scale:.3g}"), 1e-9) for scale in lengths(matrix[:3, :3].T).tolist())
        placed.append(_on_mesh(mesh, (x, y, z)) @ matrix[:3, :3].T + matrix[:3, 3])
    if not placed:
        return ()
    points = placed[0] if len(placed) == 1 else _far_apart(np.concatenate(placed))
    return tuple((x, y, z) for x, y, z in points.tolist())


def are_far_apart(points: Sequence[Vec3]) -> bool:
    """Whether a part that a person would notice fits between a body's `surface_points`."""
    # The last was chosen as the furthest from all the others, so no place on the body is further from a point.
    return len(points) > 1 and min(math.dist(point, points[-1]) for point in points[:-1]) > _WIDEST_GAP


@lru_cache(maxsize=256)
def _on_mesh(mesh: Mesh, scale: Vec3) -> Floats:
    """Points (n, 3) in the mesh's own space that are evenly spread once it is scaled."""
    corners = (mesh.vertices * np.array(scale))[mesh.triangles]
    area = np.cumsum(lengths(normals(corners)))
    count = np.arange(_CANDIDATES) + 0.5
    chosen = corners[np.searchsorted(area, count / _CANDIDATES * area[-1])]
    shares = np.outer(count, STEPS) % 1
    shares = np.where(shares.sum(axis=1, keepdims=True) > 1, 1 - shares, shares)
    within = chosen[:, 0] + np.einsum("nk,nki->ni", shares, chosen[:, 1:] - chosen[:, :1])
    vertices = corners.reshape(-1, 3)
    candidates = np.concatenate(
        [vertices[vertices.argmax(axis=0)], vertices[vertices.argmin(axis=0)], within, chosen[:, 0]]
    )
    low, high = vertices.min(axis=0), vertices.max(axis=0)
    inset = np.minimum(INSET, (high - low) / 4)
    points: Floats = _far_apart(candidates.clip(low + inset, high - inset)) / scale
    return points


def _far_apart(candidates: Floats) -> Floats:
    """Up to `POINTS` of the candidates (n, 3), each the furthest from all those chosen before it."""
    chosen: list[int] = []
    distance = lengths(candidates - candidates.mean(axis=0))
    while len(chosen) < POINTS and (not chosen or distance.max() > 0):
        # Near ties go to the earliest, so that rounding cannot decide.
        chosen.append(int(np.argmax(distance >= 0.999 * distance.max())))
        to_latest = lengths(candidates - candidates[chosen[-1]])
        distance = np.minimum(distance, to_latest) if len(chosen) > 1 else to_latest
    return candidates[chosen]
