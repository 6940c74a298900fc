"""Perches: tops that the agent can stand on, but that are too narrow for the navmesh. Each is a few points."""

import math
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Ints, Mask, batches, components, least_per_group
from .air import Air
from .floors import EAST, NORTH, Floors
from .grid import HEIGHT_TOLERANCE, LIMIT_TOLERANCE, PERCH_SQUARE, Grid
from .raster import COLUMN, quanta
from .sheets import Sheets

# Cells of clearance to spare. With less, the navmesh may be no more than scraps.
SURE_SLACK = 0.8
CELLS_AT_ONCE = 100_000


class Perches(NamedTuple):
    """The `floors` that are on a perch, and for each the index of its `place`.

    `places` are the floors that stand for them, one to a square. `steps` (n, 2) are the pairs of places that join.
    `entrances` (m, 2) each pair a floor of the navmesh with the index of a place that is a short walk from it.
    """

    floors: Ints
    place: Ints
    places: Ints
    steps: Ints
    entrances: Ints


def find_perches(floors: Floors, sheets: Sheets, heights: Floats, air: Air, grid: Grid) -> Perches:
    """The floors where a standing body fits, and that the navmesh does not stand for.

    It stands for floor that is wide and that it follows closely, at its blurred `heights`, and for the rim of that.
    """
    covered = sheets.kept & (sheets.slack >= SURE_SLACK) & (floors.z - heights <= HEIGHT_TOLERANCE / 2)
    # The middle of a small top is not blurred, but the navmesh may pass under it all the same.
    blurred = floors.z != heights
    covered &= blurred | ~floors.near(blurred, 2) if blurred.any() else True
    inward = _rim(floors, covered, grid)
    found = _with_room(floors, np.flatnonzero(inward[:-1] < 0), sheets.kept, air, grid)

    number = np.full(len(floors.key), -1)
    number[found] = np.arange(len(found))
    one, other = np.tile(number[found], 2), number[floors.links[[EAST, NORTH]].take(found, 1)].ravel()
    one, other = one[other >= 0], other[other >= 0]
    x, y = floors.x[found] - grid.margin, floors.y[found] - grid.margin
    alike = (x[one] // PERCH_SQUARE == x[other] // PERCH_SQUARE) & (y[one] // PERCH_SQUARE == y[other] // PERCH_SQUARE)
    place = np.unique(components(len(found), one[alike], other[alike]), return_inverse=True)[1]
    off_x, off_y = (along - (np.bincount(place, along) / np.bincount(place))[place] for along in (x, y))
    places = found[least_per_group(place, np.round(off_x**2 + off_y**2, 6))]
    joined = np.unique(place[one[~alike]] * len(places) + place[other[~alike]])
    steps = np.column_stack(np.divmod(joined, max(len(places), 1)))
    return Perches(found, place, places, steps, _entrances(floors, found, place, inward, sheets.kept, air, grid))


def _rim(floors: Floors, covered: Mask, grid: Grid) -> Ints:
    """Per floor, the next on a short way to `covered` floor that takes no step down; itself if it is covered; or -1."""
    inward, others = np.where(covered, np.arange(len(covered)), -1), np.flatnonzero(~covered[:-1])
    inward[floors.none], most_rise = floors.none, max(grid.slope_rise, HEIGHT_TOLERANCE)
    beside = np.zeros(len(covered), bool)
    beside[floors.links.take(others, 1)] = True
    front = np.flatnonzero(beside & covered)
    for _ in range(grid.rim):
        there, here = floors.links.take(front, 1).ravel(), np.tile(front, 4)
        new = inward[there] < 0
        there, here = there[new], here[new]
        level = floors.z[there] - floors.z[here] <= most_rise
        there, here = there[level], here[level]
        inward[there] = here
        front = there[inward[there] == here]
    inward[floors.none] = -1
    return inward


def _entrances(floors: Floors, found: Ints, place: Ints, inward: Ints, kept: Mask, air: Air, grid: Grid) -> Ints:
    """The `entrances` of `Perches`: from a kept floor under a place, or across a rim on which the body fits."""
    beside = np.vstack([found, floors.links.take(found, 1)])
    side, own = np.nonzero(kept[beside] | (inward[beside] >= 0))
    first = least_per_group(place[own], side + 5.0 * ~kept[beside[side, own]])
    way = [beside[side[first], own[first]]]
    for _ in range(grid.rim):
        way.append(np.where(kept[way[-1]], way[-1], inward[way[-1]]))
    clear = np.isin(way, _with_room(floors, np.unique(way), kept, air, grid)).all(axis=0)
    return np.column_stack([way[-1][clear], place[own[first[clear]]]])


def _with_room(floors: Floors, which: Ints, kept: Mask, air: Air, grid: Grid) -> Ints:
    """Those of some floors on which a standing body fits."""
    radius = grid.agent.radius / grid.cell
    steps = np.arange(-math.ceil(radius), math.ceil(radius) + 1)
    disc = np.stack(np.meshgrid(steps, steps)).reshape(2, -1)
    disc, unsure = disc[:, np.hypot(*disc) <= radius + 1e-6], which[~kept[which]]
    # Most are trims along a wall, which four cells are enough to tell.
    for cells in (np.array([[1, 0, -1, 0], [0, 1, 0, -1]]) * disc.max(), disc):
        unsure = unsure[_fits(floors, unsure, cells, air, grid)]
    return np.sort(np.concatenate([which[kept[which]], unsure]))


def _fits(floors: Floors, which: Ints, cells: Ints, air: Air, grid: Grid) -> Mask:
    """Whether the `cells` (2, n) round each of some floors are clear from a step above it to the agent's head."""
    fits, height = np.zeros(len(which), bool), quanta(grid.agent.height - LIMIT_TOLERANCE)
    for some in batches(len(which), CELLS_AT_ONCE // cells.shape[1]):
        own = which[some]
        feet = air.columns(floors.x[own] + cells[0, :, None], floors.y[own] + cells[1, :, None])
        feet = feet + (floors.key[own] & (COLUMN - 1))
        fits[some] = (air.floors[air.reaching(feet + height)] <= feet + floors.step[own]).all(axis=0)
    return fits
