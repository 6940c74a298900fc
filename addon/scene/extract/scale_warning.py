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
_SAMPLE = 48
_CORNERS = np.array(list(product((0, 1), repeat=3)))


class Size(NamedTuple):
    """A level's `bounds` (2, 3) and the length of a `small_object`, in metres, from a sample of its parts."""

    bounds: Floats
    small_object: float


def size_of(parts: Sequence[Part]) -> Size | None:
    if not parts:
        return None
    sample = parts[:: len(parts) // _SAMPLE + 1]
    # A part's first and last copies give a fair idea of how far it spreads.
    matrices = np.array([part.matrices[end] for part in sample for end in (0, -1)])
    boxes = np.array([part.mesh.bounds for part in sample]).repeat(2, axis=0)
    corners = boxes[:, _CORNERS, (0, 1, 2)] @ matrices[:, :3, :3].transpose(0, 2, 1) + matrices[:, None, :3, 3]
    lengths = np.sort(np.ptp(corners, axis=1).max(axis=1))
    return Size(np.array([corners.min(axis=(0, 1)), corners.max(axis=(0, 1))]), float(lengths[len(lengths) // 5]))


def implausible_size(size: Size | None, markers: Sequence[Vec3]) -> tuple[BakeWarning, ...]:
    """A warning if the level looks 100 times too large or too small. `markers` are the markers' positions."""
    if size is None:
        return ()
    across = float(np.ptp(size.bounds, axis=0).max())
    if across > _VAST_LEVEL and size.small_object > _VAST_OBJECT:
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
