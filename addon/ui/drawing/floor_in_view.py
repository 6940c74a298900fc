"""Tells the floor that lies on objects in view from that on hidden ones, over which no map is painted."""

from collections.abc import Sequence

import numpy as np

from ...core.arrays import Floats, Mask, raised
from ...core.result import Queries
from ...core.snapshot import Part
from ...scene.naming import COLLISION, stem
from .options import DisplayOptions

# Metres above and below a point of the navmesh within which the real floor lies.
REACH = 0.6


class FloorInView:
    """Says which points of the floor are in view, given the objects that are not. Make a new one after any edit."""

    def __init__(self, queries: Queries, out_of_view: frozenset[str]) -> None:
        self._queries, self._out_of_view = queries, out_of_view
        self._last: tuple[Floats, Mask] | None = None

    def __call__(self, points: Floats) -> Mask:
        """Which of the points (n, 3) are in view. A hidden collision mesh under visible art is."""
        if not self._out_of_view:
            return np.ones(len(points), bool)
        starts, ends = raised(points, REACH), raised(points, -REACH)
        under = [cast(starts, ends)[1].tolist() for cast in (self._queries.cast, self._queries.cast_body)]
        found = [{name for name in names if name is not None} for names in zip(*under, strict=True)]
        return np.array([not (names and names <= self._out_of_view) for names in found], bool)

    def of_squares(self, points: Floats) -> Mask:
        """The same, kept for as long as it is asked of the same array: a drag changes only a map's colours."""
        if not (self._last and self._last[0] is points):
            self._last = points, self(points)
        return self._last[1]


def floors_out_of_view(parts: Sequence[Part], options: DisplayOptions) -> frozenset[str]:
    """The meshes over which no map is painted. A collision mesh is meant to be hidden, and stands for what is seen."""
    if options.is_local or not options.out_of_view:
        return options.out_of_view
    hidden = frozenset(name for name in options.out_of_view if not COLLISION.search(stem(name)))
    return hidden if any(part.name not in options.out_of_view for part in parts) else frozenset()
