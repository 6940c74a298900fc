"""Cuts points, segments and triangles to a view's clipping planes."""

import numpy as np
from numpy.typing import ArrayLike

from ...core.arrays import Floats, Mask
from ...core.geometry.triangles import clipped

# Each (x, y, z, w) keeps the points p for which p · (x, y, z) + w >= 0, as Blender's do.
Planes = tuple[tuple[float, float, float, float], ...]


def of_band(bottom: float, top: float) -> Planes:
    """The planes that keep what lies between two heights."""
    return (0.0, 0.0, 1.0, -bottom), (0.0, 0.0, -1.0, top)


def of_box(low: ArrayLike, high: ArrayLike) -> Planes:
    """The planes that keep what lies inside a box."""
    rows = np.column_stack([np.vstack([np.eye(3), -np.eye(3)]), np.append(np.negative(low), high)])
    return tuple(map(tuple, rows.tolist()))


def inside(points: ArrayLike, planes: Planes) -> Mask:
    """Which of the points (..., 3) all the planes keep."""
    rows = np.array(planes).reshape(-1, 4)
    kept: Mask = (np.asarray(points) @ rows[:, :3].T + rows[:, 3] >= 0).all(axis=-1)
    return kept


def cut_segments(segments: Floats, planes: Planes) -> Floats:
    """The parts (m, 2, 3) of segments (n, 2, 3) that all the planes keep, each running the same way."""
    for *normal, offset in planes:
        depths = segments @ np.array(normal) + offset
        kept = depths.max(axis=1) >= 0
        segments, depths = segments[kept], depths[kept]
        row, end = np.nonzero(depths < 0)
        share = depths[row, end] / (depths[row, end] - depths[row, 1 - end])
        segments[row, end] += (segments[row, 1 - end] - segments[row, end]) * share[:, None]
    return segments


def cut_triangles(corners: Floats, planes: Planes) -> Floats:
    """The parts (m, 3, 3) of triangles (n, 3, 3) that all the planes keep, wound as they were."""
    for *normal, offset in planes:
        corners, _ = clipped(corners, -np.array(normal), offset)
    return corners
