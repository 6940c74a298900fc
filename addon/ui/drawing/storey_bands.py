"""Finds the bands of height in which the slicer shows each storey: over its heads, and under its ceilings."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats, Mask, raised
from ...core.geometry.batch import PartBatch
from ...core.result import Result
from ...report.floor_plan.extent import level_extent
from ...report.floor_plan.floor_samples import sample_floor

# Metres. A cut this high over a floor clears a figure's head, and passes under the lintel of a door.
HEADROOM = 1.9
# Metres that a cut stays under a ceiling, and that a band reaches under its lowest floor.
UNDER_CEILING, UNDER_FLOOR = 0.1, 0.3
# Metres. The search for a ceiling starts over the floor's own bumps, and ends here.
_KNEE, _SKY = 0.6, 1000.0
# A storey shows at least this many square metres, and this share of the floor in or out of reach, that no other does.
_LEAST_AREA, _LEAST_SHARE, _LEAST_SHARE_OUT_OF_REACH = 6.0, 0.02, 0.05
# A band reaches down to sunken floor while the floor that this takes in unseen is within this share of the seen.
_MOST_COVERED = 0.25
_MOST_STOREYS = 32


class StoreyBand(NamedTuple):
    """A band from `bottom` to `top`, the middle height of its `floor`, and its playable square metres under a roof."""

    bottom: float
    top: float
    floor: float
    indoors: float


def storeys_of(result: Result) -> list[StoreyBand]:
    """The storeys of all the floor, lowest first. Floor out of reach counts, since it may be yet to get its marker."""
    if not (found := result.playable) or found.perch.all():
        return []
    corners = found.vertices[found.triangles]
    area = level_extent(corners[~found.perch], PartBatch(result.snapshot.parts), result).level
    playable, cell = _sampled(corners[~found.perch & found.playable], area)
    points = np.concatenate([playable, _sampled(corners[~found.perch & ~found.playable], area)[0]])
    floors, starts, ends = points[:, 2], raised(points, _KNEE), raised(points, _KNEE + _SKY)
    shares = np.minimum(result.queries.cast(starts, ends)[0], result.queries.cast_body(starts, ends)[0])
    highest = floors + _KNEE + shares * _SKY - UNDER_CEILING
    lowest = np.minimum(floors + HEADROOM, highest)
    in_play = np.arange(len(points)) < len(playable)
    cuts: list[float] = []
    for wanted, share in ((in_play, _LEAST_SHARE), (~in_play, _LEAST_SHARE_OUT_OF_REACH)):
        least = max(_LEAST_AREA / cell**2, share * wanted.sum())
        cuts = cut_heights(lowest[wanted], highest[wanted], least, cuts)
    storeys, left = [], np.ones(len(points), bool)
    for top in cuts:
        shown = (floors + _KNEE < top) & (top <= highest)
        # A floor belongs to the lowest cut that shows it, so that a yard goes with the ground floor.
        if (own := left & shown).any():
            counted = in_play if (own & in_play).any() else np.ones_like(own)
            bottom = _bottom(floors[counted], own[counted], shown[counted], (highest < top)[counted])
            indoors = (shown & in_play & (shares < 1) & (floors > bottom)).sum() * cell**2
            storeys.append(StoreyBand(bottom, top, float(np.median(floors[own & counted])), float(indoors)))
        left &= ~own
    return storeys


def storey_at(storeys: Sequence[StoreyBand], height: float) -> StoreyBand:
    """The lowest storey that shows what stands at a height, or else the top one."""
    return next((each for each in storeys if each.top > height + _KNEE), storeys[-1])


def _bottom(floors: Floats, own: Mask, shown: Mask, covered: Mask) -> float:
    """The height under a storey's `own` floor, and under lower floor that is `shown` with little that is `covered`."""
    lowest = floors[own].min()
    under = np.sort(floors[covered & (floors < lowest)])[::-1]
    most = int(_MOST_COVERED * (shown & (floors >= lowest)).sum())
    limit = under[most] + UNDER_FLOOR if most < len(under) else -np.inf
    return float(floors[shown & (floors > limit)].min(initial=lowest) - UNDER_FLOOR)


def cut_heights(lowest: Floats, highest: Floats, least: float, given: Sequence[float] = ()) -> list[float]:
    """The `given` heights and a few more, rising, so that nearly every range from `lowest` to `highest` holds one.

    Each is the lowest height that lies in about the most of the ranges that are left, while those are `least` or more.
    """
    cuts = list(given)
    while len(cuts) < _MOST_STOREYS:
        left = ~((lowest[:, None] <= cuts) & (highest[:, None] >= cuts)).any(axis=1)
        heights = np.sort(lowest[left])
        counts = np.searchsorted(heights, heights, side="right") - np.searchsorted(np.sort(highest[left]), heights)
        if counts.max(initial=0) < (least if cuts else 1):
            break
        cuts.append(float(heights[np.argmax(counts >= 0.97 * counts.max())]))
    return sorted(cuts)


def _sampled(corners: Floats, area: Floats) -> tuple[Floats, float]:
    """Points (n, 3) on the triangles, at the centres of a grid's cells, and the metres between them."""
    samples = sample_floor(corners, area)
    grid = samples.grid
    rows, columns = np.divmod(samples.cells, grid.shape[1])
    places = grid.origin + (np.column_stack([columns, rows]) + 0.5) * grid.cell
    return np.column_stack([places, samples.heights]), grid.cell
