"""Warns if a level's size suggests that it is in the wrong units."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats, Vec3
from ...core.snapshot import BakeWarning, Part

# Metres. A whole level is too small below the first. It is too large past the second if even its small objects are
# past the third, which a real town on a wide plain, or a level with a stray object, is not.
_TINY_LEVEL, _VAST_LEVEL, _VAST_OBJECT = 2.0, 750.0, 30.0
# Metres. Ground is as plausible at one size as at another, so something must also have upright faces this tall.
_VAST_WALL = 15.0
_SAMPLE, _SAMPLE_TRIANGLES = 48, 211
_CORNERS = np.array(list(product((0, 1), repeat=3)))


class Size(NamedTuple):
    """A level's `bounds` (2, 3) in metres, from a sample of its parts.

    `is_vast` means that it looks far too large.
    """

    bounds: Floats
    is_vast: bool


def size_of(parts: Sequence[Part]) -> Size | None:
    if not parts:
        return None
    sample = parts[:: len(parts) // _SAMPLE + 1]
    # A part's first and last copies give a fair idea of how far it spreads.
    matrices = np.array([part.matrices[end] for part in sample for end in (0, -1)])
    boxes = np.array([part.mesh.bounds for part in sample]).repeat(2, axis=0)
    corners = boxes[:, _CORNERS, (0, 1, 2)] @ matrices[:, :3, :3].transpose(0, 2, 1) + matrices[:, None, :3, 3]
    sides, bounds = np.ptp(corners, axis=1), _bounds(corners)
    spans = np.ptp(bounds, axis=0)
    # A sky box or dome is round all the rest, and is higher for its width than a room, but lower than a tower.
    widths, heights = sides[:, :2].max(axis=1), sides[:, 2]
    kept = ~((sides >= 0.9 * spans).all(axis=1) & (heights > 0.45 * widths) & (heights < 1.1 * widths))
    if not kept.any():
        kept = ~kept
    lengths = np.sort(sides[kept].max(axis=1))
    is_vast = (
        np.ptp(_bounds(corners[kept]), axis=0).max() > _VAST_LEVEL
        and lengths[len(lengths) // 5] > _VAST_OBJECT
        and any(_has_vast_walls(part) for part, is_kept in zip(sample, kept[::2], strict=True) if is_kept)
    )
    return Size(bounds, bool(is_vast))


def implausible_size(size: Size | None, markers: Sequence[Vec3]) -> tuple[BakeWarning, ...]:
    """A warning if the level looks 100 times too large or too small. `markers` are the markers' positions."""
    if size is None:
        return ()
    across = float(np.ptp(size.bounds, axis=0).max())
    if size.is_vast:
        look, scale = "large", "0.01"
    elif across < _TINY_LEVEL and np.ptp(np.array([*size.bounds, *markers]), axis=0).max() < _TINY_LEVEL:
        look, scale = "small", "100"
    else:
        return ()
    message = (
        f"The level is about {across:,.{2 if across < 10 else 0}f} m across, which looks 100 times too {look}. "
        f"If so, multiply the scene's unit scale, or --unit-scale, by {scale}."
    )
    return (BakeWarning("implausible_size", None, message),)


def _bounds(corners: Floats) -> Floats:
    return np.array([corners.min(axis=(0, 1)), corners.max(axis=(0, 1))])


def _has_vast_walls(part: Part) -> bool:
    """Whether a part that is not the sky has a vast upright face, and more upright ones than the rim of a terrain."""
    if not any(surface.blocks_movement for surface in part.surfaces):
        return False
    triangles = part.mesh.triangles
    chosen = np.linspace(0, len(triangles) - 1, min(len(triangles), _SAMPLE_TRIANGLES)).astype(int)
    corners = part.mesh.vertices[triangles[chosen]] @ part.matrices[0, :3, :3].T
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    upright = np.abs(normals[:, 2]) < 0.05 * np.linalg.norm(normals, axis=1)
    return bool(upright.mean() > 0.2 and np.ptp(corners[upright, :, 2], axis=1).max() > _VAST_WALL)
