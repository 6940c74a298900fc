"""The size of a map's squares when their number is bounded, and its classes when it shows metres."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ..arrays import Floats, Ints
from .floor_grid import FineSquares
from .floor_map import AMOUNTS, MapClass

# A coarse square is cut into at most this many fine ones along a side.
MOST_CUTS = 16
LARGEST_EVEN = 1.0


def cell_for(area: float, finest: float, most: int) -> float:
    """The least multiple of `finest` that cuts an area into no more than about `most` squares."""
    return finest * max(math.ceil(math.sqrt(area / max(most, 1)) / finest), 1)


def squares_round(centres: Floats, area: float, finest: float, most: int) -> tuple[float, FineSquares | None]:
    """The `cell` and `fine_area` of a grid of about `most` squares. If those are large, half go round `centres`."""
    if (even := cell_for(area, finest, most)) <= max(LARGEST_EVEN, finest) or not len(centres):
        return even, None
    coarse, each = cell_for(area, finest, most // 2), most / 2 / len(centres)
    cuts = int(max(min(MOST_CUTS, coarse / finest, math.sqrt(each) / 3), 1))
    reach = max(int(math.sqrt(each) / cuts - 1) // 2, 1)
    steps = np.arange(-reach, reach + 1)
    columns, rows = np.floor(centres[:, :2] / coarse).astype(np.int64).T[..., None, None]
    return coarse / cuts, FineSquares(cuts, np.unique(((rows + steps[:, None]) << 32) + columns + steps).tobytes())


def metre_classes(
    metres: Floats, steps: Sequence[float], colours: Sequence[str] = AMOUNTS
) -> tuple[Ints, list[MapClass]]:
    """The class of each distance, and the legend, for classes that change at `steps`."""
    between = (f"{start:g}–{end:g} m" for start, end in pairwise(steps))
    labels = [f"Under {steps[0]:g} m", *between, f"{steps[-1]:g} m or more"]
    return np.searchsorted(steps, metres, side="right"), list(map(MapClass, labels, colours))
