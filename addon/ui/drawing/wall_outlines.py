"""Outlines the walls in the slicer's band, which are seen edge on from above."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...core.arrays import Floats, lengths
from ...core.geometry.batch import PartBatch
from ...core.geometry.triangles import normals, section
from ...core.snapshot import Part
from .blocking import creases
from .marks import Drawing, lines
from .palette import BARRIER, WALL

# Metres under the band's top at which walls are cut: inside the band, and off the heights of a level built on a grid.
INSET = 0.013
# The most upward part of a wall's normal.
STEEP = 0.2
# Metres. A shorter edge under the cut is a detail of the art, and is left out.
SHORTEST_EDGE = 0.4


def outlines(parts: Sequence[Part], bottom: float, top: float) -> Drawing:
    """Draws a thick line where the band's top cuts a face, and a thin one along each ledge and low wall under it.

    What blocks only movement, such as glass, has a colour of its own.
    """
    batch, height = PartBatch(parts), top - INSET
    opaque, clear, steep = ([np.zeros((0, size, 3))] for size in (2, 2, 3))
    for found in batch.search(lambda low, high: (low[:, 2] < top) & (high[:, 2] > bottom)):
        sight = batch.where(lambda surface: surface.blocks_sight, found.triangles)
        movement = batch.where(lambda surface: surface.blocks_movement, found.triangles)
        opaque.append(section(found.corners[sight], height))
        clear.append(section(found.corners[movement & ~sight], height))
        facing = normals(found.corners)
        steep.append(found.corners[sight & (abs(facing[:, 2]) < STEEP * lengths(facing))])
    marks = (
        lines(_ledges(np.concatenate(steep), bottom, height), WALL, 0.5, width=1.0, through=0.0),
        lines(np.concatenate(clear), BARRIER, width=2.0, through=0.0),
        lines(np.concatenate(opaque), WALL, width=2.5, through=0.0),
    )
    return [replace(mark, order=1, cased=False) for mark in marks]


def _ledges(walls: Floats, bottom: float, top: float) -> Floats:
    """The top and bottom edges of walls (n, 3, 3) that lie between two heights."""
    edges = creases(walls, normals(walls))
    step, heights = edges[:, 1] - edges[:, 0], edges[..., 2]
    level = lengths(step[:, :2]) > np.maximum(SHORTEST_EDGE, abs(step[:, 2]))
    ledges: Floats = edges[level & (heights.min(axis=1) >= bottom) & (heights.max(axis=1) <= top)]
    return ledges
