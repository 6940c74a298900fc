"""Crouch-high floor: where the agent fits when it crouches, and the standing navmesh is not."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Ints, Mask
from .air import Air
from .clearance import clearances
from .floors import Floors, find_floors
from .grid import LIMIT_TOLERANCE, Grid
from .raster import HEIGHT_BITS, Fragments, quanta
from .sheets import Sheets, find_sheets

# Cells along the squares by which columns are picked for a second look.
BLOCK = 4
# Steps. Floor that is never farther than this from the navmesh only lets the agent lean under an overhang.
SLIVER = 2


class LowFloor(NamedTuple):
    """The `floors` of a crouch near low ceilings, with their `clearance`. `sheets` keep those that only it can use.

    `standing` marks the floors that are on the navmesh. `sheets` is None if there are only slivers.
    """

    floors: Floors
    clearance: Floats
    standing: Mask
    sheets: Sheets | None


def find_low_floor(fragments: Fragments, air: Air, floors: Floors, sheets: Sheets, grid: Grid) -> LowFloor | None:
    """The floor that a crouch adds to the standing `floors` and `sheets`, or None if it adds none."""
    low = air.walkable & (air.ceilings - quanta(grid.agent.height - LIMIT_TOLERANCE) < air.floors)
    if not low.any():
        return None
    crouching = Grid(replace(grid.agent, height=grid.agent.least_height))
    columns = _round(air.floors[low] >> HEIGHT_BITS, air.stride, 2 * math.ceil(grid.clearance) + 2)
    own = find_floors(air, crouching, columns)
    clearance = clearances(own, fragments, crouching)
    same = np.full(len(air.floors), floors.none)
    same[floors.span] = np.arange(len(floors.span))
    same = same[own.span]
    standing = sheets.kept[same]
    if not (added := (clearance >= grid.clearance) & ~standing).any():
        return None
    wide = added & ((same == floors.none) | ~own.near(standing, SLIVER))
    if not wide.any():
        return LowFloor(own, clearance, standing, None)
    # So that its outline follows that of the navmesh.
    beside = np.where(same == floors.none, np.inf, -sheets.slack[same] - 1e-9)
    slack = np.where(own.near(wide, SLIVER + 1), np.minimum(clearance - grid.clearance, beside), -1)
    return LowFloor(own, clearance, standing, find_sheets(own, grid.clearance + slack, grid))


def _round(cells: Ints, stride: int, reach: int) -> Mask:
    """Per cell number, whether it is within `reach` cells of any of `cells`, or a little more."""
    blocks = np.zeros((stride // BLOCK + 1,) * 2, bool)
    blocks[cells // stride // BLOCK, cells % stride // BLOCK] = True
    for rows in (blocks, blocks.T):
        for _ in range(math.ceil(reach / BLOCK)):
            rows[1:] |= rows[:-1].copy()
            rows[:-1] |= rows[1:].copy()
    return blocks.repeat(BLOCK, 0).repeat(BLOCK, 1)[:stride, :stride].ravel()
