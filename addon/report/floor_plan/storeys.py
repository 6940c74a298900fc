"""Storeys: the fewest bands of height that keep floors from hiding one another on a map.

A hillside is one storey however high it climbs; only floor above floor calls for another.
"""

from dataclasses import dataclass

import numpy as np

from ...core.arrays import Floats, Ints
from .floor_samples import FloorSamples

_MOST_STOREYS = 16
# A storey must uncover this many square metres, and this share of all the floor that is covered.
_LEAST_AREA = 6.0
_LEAST_SHARE = 0.03
# Metres. A band starts at least this far below the floor that calls for it, and at least this far above the one below.
_CLEARANCE = 0.4
_HEIGHT_STEP = 0.1
_MOST_STEPS = 20_000


@dataclass(frozen=True, eq=False)
class Storeys:
    """A level's storeys, numbered from 0 at the bottom.

    `cuts` are the rising heights at which each but the first begins. `samples` are of the playable floor.
    """

    cuts: Floats
    samples: FloorSamples

    def __len__(self) -> int:
        return len(self.cuts) + 1

    def at_height(self, heights: Floats) -> Ints:
        """The storey that each height lies in."""
        return np.searchsorted(self.cuts, heights, side="right")

    def of_markers(self, points: Floats) -> Ints:
        """The storey of the floor under each point: a camera high on a wall belongs to the yard that it watches."""
        below, heights = self.samples.under(points), points[:, 2].copy()
        heights[below >= 0] = self.samples.heights[below[below >= 0]]
        return self.at_height(heights)

    def floor_of(self, storey: int) -> FloorSamples:
        """The floor samples of one storey."""
        return self.samples.only(self.at_height(self.samples.heights) == storey)


def find_storeys(samples: FloorSamples) -> Storeys:
    """Splits the floor into storeys."""
    stacked = (np.diff(samples.cells) == 0) & (np.diff(samples.heights) > 2 * _CLEARANCE + _HEIGHT_STEP)
    lower, upper = samples.heights[:-1][stacked] + _CLEARANCE, samples.heights[1:][stacked] - _CLEARANCE
    least = max(_LEAST_AREA / samples.grid.cell**2, _LEAST_SHARE * len(lower))
    cuts: list[float] = []
    while len(lower) >= least and len(cuts) < _MOST_STOREYS - 1:
        cut = _best_cut(lower, upper, samples.heights)
        parted = (lower <= cut) & (cut <= upper)
        if parted.sum() < least:
            break
        cuts.append(cut)
        lower, upper = lower[~parted], upper[~parted]
    return Storeys(np.sort(cuts), samples)


def _best_cut(lower: Floats, upper: Floats, floors: Floats) -> float:
    """The height at which to start a storey: the highest in most gaps `lower` to `upper`, and clear of `floors`."""
    step = max(_HEIGHT_STEP, float(upper.max() - lower.min()) / _MOST_STEPS)
    heights = np.arange(upper.max() - step / 2, lower.min(), -step)
    parted = np.searchsorted(np.sort(lower), heights, side="right") - np.searchsorted(np.sort(upper), heights)
    floors = np.sort(floors)
    grazed = np.searchsorted(floors, heights + _CLEARANCE) - np.searchsorted(floors, heights - _CLEARANCE)
    score = parted - np.minimum(grazed, parted) / 4
    return float(heights[np.argmax(score >= 0.97 * score.max())])
