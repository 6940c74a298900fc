"""Openness: how much floor can be seen from each square of a floor grid. A rough map comes first, then a fine one."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..arrays import Floats, Mask, batches, frozen, group_starts, raised
from ..context import BakeContext
from ..progress import Progress, Work, part_of
from ..result import FloorGrid
from ..snapshot import EYE_HEIGHT
from .eye_pairs import has_line
from .floor_grid import floor_grid_on
from .floor_map import FloorMap, MapClass
from .floor_patches import STOREY, FloorPatches, cell_numbers, floor_patches

# A patch's side has this many fine squares; or half as many, if those would take more rays than this.
FINE_SQUARES, MOST_RAYS = 4, 10_000_000
PAIRS_AT_ONCE = 150_000
# Square metres at which the colour changes. They are the same for every level, so that two maps can be compared.
STEPS = (50, 100, 200, 300, 450, 650, 1000, 2000, 5000)
# Pale to dark, so it reads with any colour blindness. Most levels use few of the steps, which viridis leaves too alike.
COLOURS = ("#FFFFD9", "#FCFA8C", "#F9DC3C", "#FCA50A", "#F06A22", "#CF3048", "#932667", "#57107E", "#23127A", "#000004")


@dataclass(frozen=True, eq=False)
class Openness:
    """The openness of each square: the floor area, in m², on which a standing eye is visible from one there.

    `source` is what it was worked out from, and is the same for a rough map and its fine one.
    """

    grid: FloorGrid
    visible_area: Floats
    source: FloorPatches


def rough_openness(context: BakeContext) -> Work[Openness | None]:
    """The stage whose map the viewport shows until the fine one is ready. None if the sightlines are switched off."""
    if not context.snapshot.options.sightlines:
        return None
    patches = yield from part_of(context.cache.work(floor_patches, context.playable, context.collisions.first), 0, 2)
    return (yield from part_of(context.cache.work(_visible_areas, patches, 1), 1, 2))


def openness(context: BakeContext) -> Work[Openness | None]:
    """The openness stage; None if the sightlines are switched off."""
    rough = yield from context.need(rough_openness)
    return rough and (yield from context.cache.work(_visible_areas, rough.source, FINE_SQUARES))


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
    """The openness map. Its legend has only the part of the scale that the level uses."""
    labels = [
        f"Sees under {STEPS[0]:,} m²",
        *(f"Sees {start:,}–{end:,} m²" for start, end in pairwise(STEPS)),
        f"Sees {STEPS[-1]:,} m² or more",
    ]
    classes = np.searchsorted(STEPS, found.visible_area, side="right")
    legend = list(map(MapClass, labels, COLOURS))[classes.min() : classes.max() + 1]
    return FloorMap("Openness", found.grid, classes - classes.min(), legend)


def _visible_areas(patches: FloorPatches, squares: int) -> Work[Openness]:
    """The openness on a grid with this many squares to a patch's side.

    A square casts no ray to a patch that none of the patches round it sees; nor, if it has those in view, to one that
    all of them see.
    """
    floor = patches.floor
    grid, _ = floor_grid_on(floor.mesh, floor.standing, patches.side / squares)
    if not (len(grid.points) and len(patches.eyes)):
        return Openness(grid, grid.areas, patches)
    # Cell by cell, since rays that run together are cast faster.
    order = np.argsort(cells := cell_numbers(grid.points, patches.side), kind="stable")
    eyes, cells = raised(grid.points[order], EYE_HEIGHT), cells[order]
    near, by_any, by_all = yield from _seen_round(eyes[group_starts(cells)], patches)
    if squares > 2 and np.bincount(cells) @ np.count_nonzero(by_any & ~by_all, axis=1) > MOST_RAYS:
        return (yield from _visible_areas(patches, squares // 2))
    visible = np.zeros(len(eyes))
    for some in batches(len(eyes), PAIRS_AT_ONCE // len(patches.eyes)):
        own = cells[some]
        screened = _area_seen(eyes[some], near[own], patches) < near[own] @ patches.areas
        taken_as_seen = by_all[own] & ~screened[:, None]
        cast = by_any[own] & ~taken_as_seen
        visible[order[some]] = taken_as_seen @ patches.areas + _area_seen(eyes[some], cast, patches)
        yield Progress(some.stop / len(eyes))
    return Openness(grid, frozen(np.maximum(visible, grid.areas)), patches)


def _seen_round(eyes: Floats, patches: FloorPatches) -> Work[tuple[Mask, Mask, Mask]]:
    """Per eye and patch: whether the patch is in the cells round the eye's, and whether any and all of those see it."""
    near, by_any, by_all = np.zeros((3, len(eyes), len(patches.eyes)), bool)
    cells, patch_cells = (np.floor(own[:, :2] / patches.side) for own in (eyes, patches.eyes))
    for some in batches(len(eyes), PAIRS_AT_ONCE // len(patches.eyes)):
        own = abs(eyes[some, 2:] - patches.eyes[:, 2]) <= max(STOREY, patches.side)
        for axis in range(2):
            own &= abs(cells[some, axis, None] - patch_cells[:, axis]) <= 1
        own[~own.any(axis=1)] = True
        near[some], (eye, patch) = own, np.nonzero(own)
        for seen, merge in ((by_any, np.bitwise_or), (by_all, np.bitwise_and)):
            seen[some] = np.unpackbits(merge.reduceat(patches.sees[patch], group_starts(eye)), 1, len(patches.eyes))
        yield Progress(0.0)
    return near, by_any, by_all


def _area_seen(eyes: Floats, wanted: Mask, patches: FloorPatches) -> Floats:
    """Per eye, the area of the patches that are `wanted` (eyes, patches) and to which it has a line."""
    patch, eye = np.divmod(np.flatnonzero(wanted.T), len(eyes))
    clear = has_line(patches.eyes.take(patch, 0), eyes.take(eye, 0), patches.sight)
    return np.bincount(eye, patches.areas[patch] * clear, len(eyes)).astype(float)
