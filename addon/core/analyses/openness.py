"""Openness: how much floor can be seen from each square of a coarse floor grid."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..arrays import Floats, frozen, raised
from ..context import BakeContext
from ..geometry.collision import Collision
from ..navigation.player.playable import PlayableFloor
from ..progress import Progress, Work
from ..result import FloorGrid
from ..snapshot import EYE_HEIGHT
from .eye_pairs import pairs_with_lines
from .floor_grid import floor_grid_on
from .floor_map import AMOUNTS, FloorMap, MapClass

# Every square is tested against every other, so the map is coarse.
MOST_SQUARES = 1300


@dataclass(frozen=True, eq=False)
class Openness:
    """The openness of each square: the floor area, in m², on which a standing eye is visible from one there."""

    grid: FloorGrid
    visible_area: Floats


def openness(context: BakeContext) -> Work[Openness | None]:
    """The openness stage; None if the sightlines are switched off."""
    if not context.snapshot.options.sightlines:
        return None
    return (yield from context.cache.work(_visible_areas, context.playable, context.collisions.first))


def entry(found: Openness | None) -> dict[str, object] | None:
    """The `openness` field of report.json."""
    if found is None or not found.grid.areas.sum():
        return None
    return {
        "mean_visible_area": np.average(found.visible_area, weights=found.grid.areas),
        "max_visible_area": found.visible_area.max(),
        "most_open": found.grid.points[found.visible_area.argmax()],
    }


def floor_map(found: Openness) -> FloorMap | str:
    """The openness map. Its classes are rounded quantiles, so that one vast roof does not squeeze the rest into one."""
    quantiles = np.quantile(found.visible_area, np.linspace(0, 1, len(AMOUNTS) + 1)[1:-1])
    steps = sorted({float(f"{step:.2g}") for step in quantiles})
    labels = [
        f"Sees under {steps[0]:,.10g} m²",
        *(f"Sees {start:,.10g}–{end:,.10g} m²" for start, end in pairwise(steps)),
        f"Sees {steps[-1]:,.10g} m² or more",
    ]
    classes = np.searchsorted(steps, found.visible_area, side="right")
    return FloorMap("Openness", found.grid, classes, list(map(MapClass, labels, AMOUNTS)))


def _visible_areas(floor: PlayableFloor, collision: Collision) -> Work[Openness]:
    size = max(math.ceil(4 * math.sqrt(floor.standing_area / MOST_SQUARES)) / 4, 1.0)
    grid, _ = floor_grid_on(floor.mesh, floor.standing, size)
    visible, count = grid.areas.copy(), len(grid.areas)
    for share, one, other in pairs_with_lines(raised(grid.points, EYE_HEIGHT), collision.sight):
        visible += np.bincount(one, grid.areas[other], count) + np.bincount(other, grid.areas[one], count)
        yield Progress(share)
    return Openness(grid, frozen(visible))
