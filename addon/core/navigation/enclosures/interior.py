"""The inside of a closed shell, found along vertical lines."""

from collections.abc import Iterator

import numpy as np

from ...arrays import Floats, Ints, Mask, cross_2d
from ...geometry.batch import PartBatch
from ...geometry.shells import shells_of
from ...geometry.triangles import bounds
from ..box_index import BoxIndex

# Metres by which a point must be inside a shell to count as inside.
INSIDE_MARGIN = 0.002
# Triangles. Of a shell with more, only those near the points are placed.
MOST_HELD = 50_000
# Points are shifted by this, so that a vertical line through a round coordinate meets no edge.
_SHIFT = np.array([1.3717e-6, 0.7193e-6])


class Interior:
    """One shell of a batch. It holds the shell's triangles or, if they are many, the boxes of its mesh's chunks."""

    def __init__(self, batch: PartBatch, shell: int) -> None:
        shells, self._shell = shells_of(batch), shell
        self._corners = None
        if shells.count[shell] <= MOST_HELD:
            self._corners = batch.corners(np.concatenate(list(shells.triangles(shell))))
            self._index = BoxIndex(*bounds(self._corners))
        else:
            self._copy, self._chunk, low, high = next(batch.chunk_boxes(shells.copy[[shell]]))
            self._index = BoxIndex(low, high)

    def chords(self, batch: PartBatch, points: Floats) -> tuple[Mask, Floats, Floats]:
        """Whether each point is inside, and the heights of the faces next below and above it."""
        xy, winding = points[:, :2] + _SHIFT, np.zeros(len(points))
        below, above = np.full(len(points), -np.inf), np.full(len(points), np.inf)
        for point, corners in self._near(batch, xy):
            offsets = corners[..., :2] - xy[point, None]
            weights = cross_2d(offsets[:, [1, 2, 0]], offsets[:, [2, 0, 1]])
            met = (weights > 0).all(axis=1) | (weights < 0).all(axis=1)
            point, weights, corners = point[met], weights[met], corners[met]
            heights = (weights * corners[..., 2]).sum(axis=1) / weights.sum(axis=1)
            over = heights > points[point, 2]
            np.maximum.at(below, point[~over], heights[~over])
            np.minimum.at(above, point[over], heights[over])
            winding += np.bincount(point, np.sign(weights[:, 0]) * over, len(points))
        clear = np.minimum(points[:, 2] - below, above - points[:, 2]) > INSIDE_MARGIN
        return (winding != 0) & clear, below, above

    def _near(self, batch: PartBatch, xy: Floats) -> Iterator[tuple[Ints, Floats]]:
        """In batches, pairs of a point and the corners of a triangle whose bounds hold it."""
        point, box = self._index.pairs(xy)
        if self._corners is not None:
            yield point, self._corners[box]
            return
        box = np.unique(box)
        for triangles in batch.chunk_triangles(self._copy[box], self._chunk[box]):
            found = batch.found(triangles[shells_of(batch).of(triangles) == self._shell])
            point, triangle = BoxIndex(found.low, found.high).pairs(xy)
            yield point, found.corners[triangle]
