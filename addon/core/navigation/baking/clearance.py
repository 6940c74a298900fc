"""How far each floor is from a wall or a ledge.

Distances are to the triangles' own bounds within each cell, not to whole cells. Whole cells would cost a diagonal
gap over four cells of its width; this costs under three, and puts the navmesh's edge at the true radius.
"""

import numpy as np

from ...arrays import Floats, Ints
from .floors import EAST, NORTH, SOUTH, WEST, Floors
from .grid import Grid
from .raster import COLUMN, Fragments, quanta

_SHIFTS = np.array([[-1], [0], [1]])


def clearances(floors: Floors, fragments: Fragments, grid: Grid) -> Floats:
    """Per floor, cells to the nearest wall or ledge. Exact up to a cell beyond `grid.clearance`, then infinite."""
    edge_floor, edge_side = _edges(floors, grid)
    boxes = _obstacles(floors, fragments, edge_floor, edge_side, grid)
    middle_x, middle_y = (boxes[:2] + boxes[2:]) / 2 - 0.5
    half_x, half_y = (boxes[2:] - boxes[:2]) / 2
    squared, nearest = np.full(len(floors.key), np.inf), np.zeros(len(floors.key), np.intp)
    squared[floors.none] = -1
    improved = np.zeros(len(floors.key), bool)

    def offer(floor: Ints, box: Ints, distance: Floats) -> None:
        better = np.flatnonzero(distance < squared[floor])
        floor = floor[better]
        squared[floor], nearest[floor], improved[floor] = distance[better], box[better], True

    def squares(floor: Ints, box: Ints, shifts: Ints) -> list[Floats]:
        """Along X and along Y, the squared distance to each box from its floor, moved by each of `shifts` (n, 1)."""
        return [
            np.maximum(abs(along[floor] + shifts - middle[box]) - half[box], 0) ** 2
            for along, middle, half in ((floors.x, middle_x, half_x), (floors.y, middle_y, half_y))
        ]

    # One side at a time, so that no floor appears twice in an offer.
    (x,), (y,) = squares(edge_floor, np.arange(len(edge_floor)), _SHIFTS[1:2])
    for side in range(4):
        edges = np.flatnonzero(edge_side == side)
        offer(edge_floor[edges], edges, x[edges] + y[edges])
    while len(front := np.flatnonzero(improved)):
        improved[front] = False
        front = front[squared[front] < (grid.clearance + 0.75) ** 2]
        box = nearest[front]
        (west, x, east), (south, y, north) = squares(front, box, _SHIFTS)
        for links, distance in zip(floors.links, (east + y, x + north, west + y, x + south), strict=True):
            offer(links[front], box, distance)
    squared[floors.none] = 0
    cells: Floats = np.sqrt(squared)
    return cells


def _edges(floors: Floors, grid: Grid) -> tuple[Ints, Ints]:
    """Each floor and side that has no link to a neighbour, other than where the tile's margin ends."""
    side, floor = np.divmod(np.flatnonzero(floors.links == floors.none), len(floors.key))
    x, y = floors.x[floor], floors.y[floor]
    inner = (np.minimum(x, y) > 0) & (np.maximum(x, y) < grid.width - 1)
    return floor[inner], side[inner]


def _obstacles(floors: Floors, fragments: Fragments, floor: Ints, side: Ints, grid: Grid) -> Floats:
    """Per edge, the box (4, n) to keep away from: what stands in the next cell, or else the floor's own ledge."""
    step, key = floors.step[floor], floors.key[floor]
    beyond = key + np.array([1, fragments.stride, -1, -fragments.stride], np.int64)[side] * COLUMN
    boxes = fragments.bounds_within(beyond + step + 1, beyond + quanta(grid.agent.height) - 1)

    ledge = np.flatnonzero(np.isnan(boxes[0]))
    # A floor is often on a ledge on two sides.
    ledges, which = np.unique(floor[ledge], return_inverse=True)
    key = floors.key[ledges]
    own = fragments.bounds_within(key - floors.step[ledges], key, walkable=True)[:, which]
    x, y = floors.x[floor[ledge]], floors.y[floor[ledge]]
    rim = np.stack([x, y, x + 1, y + 1]).astype(float)
    for towards, bound in ((EAST, 2), (NORTH, 3), (WEST, 0), (SOUTH, 1)):
        these = side[ledge] == towards
        rim[bound % 2 :: 2, these] = own[bound, these]
    boxes[:, ledge] = rim
    return boxes
