"""Bakes one tile: its navmesh, its crouch-high floor, its perches, and the moves between them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Ints, Mask, components
from ...geometry.backend import Triangulate
from .air import Air
from .batching import rasterise
from .clearance import clearances
from .contours import trace_contours
from .crouching import LowFloor, find_low_floor
from .floors import Floors, find_floors, ground_heights
from .grid import FLOOR_KINDS, LOW, PERCH, STANDING, Grid, Patch, Triangles
from .moves import find_moves
from .perches import Perches, find_perches
from .raster import Fragments
from .sheets import Sheets, find_sheets
from .surface import build_patch
from .take_offs import SPACING, from_edges, from_perches, round_corners


class Moves(NamedTuple):
    """Ways between `ends` (n, 2, 3) that the navmesh lacks: moves, and steps onto crouch-high floor or along a perch.

    `floors` (n, 2) has the kind of floor at each end. `top` is the height at which the feet cross over. The rest are as
    in `CellMoves`.
    """

    ends: Floats
    floors: Ints
    top: Floats
    rises: Floats
    gap: Floats
    two_way: Mask
    crouched: Mask

    def select(self, which: Ints | Mask) -> "Moves":
        return Moves._make(column[which] for column in self)

    def plus(self, *others: "Moves") -> "Moves":
        return Moves._make(map(np.concatenate, zip(self, *others, strict=True)))


def _steps(ends: Floats, floors: tuple[int, int]) -> Moves:
    count = len(ends)
    kinds, crouched = np.tile(np.array(floors, np.int8), (count, 1)), np.full(count, LOW in floors)
    top = ends[:, :, 2].max(axis=1)
    return Moves(ends, kinds, top, np.zeros((count, 2)), np.zeros(count), np.ones(count, bool), crouched)


NO_MOVES = _steps(np.zeros((0, 2, 3)), (STANDING, STANDING))


@dataclass(frozen=True, eq=False)
class Tile:
    """What one block holds, in world metres: its navmesh, its `low` floor, the places (n, 3) on its perches, and moves.

    If it `differs_crouched`, a navmesh for a crouch is not the same there, if only by a sliver.
    """

    patch: Patch | None = None
    low: Patch | None = None
    differs_crouched: bool = False
    perches: Floats = field(default_factory=lambda: np.zeros((0, 3)))
    moves: Moves = NO_MOVES


def bake_tile(batches: Iterable[Triangles], origin: Ints, grid: Grid, triangulate: Triangulate | None) -> Tile:
    """The tile whose margin starts at the cell `origin`. Without `triangulate`, it has only perches and moves."""
    fragments = rasterise(batches, origin, grid)
    if fragments is None or not fragments.walkable.any():
        return Tile()
    floors = find_floors(fragments, grid)
    clearance = clearances(floors, fragments, grid)
    sheets, heights = find_sheets(floors, clearance, grid), ground_heights(floors, grid)
    low = find_low_floor(fragments, floors, sheets, grid) if triangulate else None

    def patch(floors: Floors, sheets: Sheets, heights: Floats) -> Patch | None:
        if not triangulate or sheets.sheet.max() < 0:
            return None
        return build_patch(trace_contours(floors, sheets, heights), floors, sheets, heights, origin, grid, triangulate)

    def in_world(points: Floats) -> Floats:
        return np.concatenate([grid.to_world(points[..., :2] + origin), points[..., 2:]], axis=-1)

    perches, moves = np.zeros((0, 3)), _crouches(low, grid)
    if grid.agent.has_moves:
        perches, others = _perches_and_moves(fragments, floors, heights, sheets, low, grid)
        moves = moves.plus(others)
    return Tile(
        patch(floors, sheets, heights),
        patch(low.floors, low.sheets, ground_heights(low.floors, grid)) if low and low.sheets else None,
        low is not None,
        in_world(perches),
        moves._replace(ends=in_world(moves.ends)),
    )


def _crouches(low: LowFloor | None, grid: Grid) -> Moves:
    """The steps from the navmesh onto crouch-high floor, a few cells apart."""
    if not low or not low.sheets:
        return NO_MOVES
    floors, own = low.floors, np.flatnonzero(low.sheets.kept)
    side, at = np.nonzero(low.standing[floors.links.take(own, 1)])
    ends = np.stack([floors.points(floors.links[side, own[at]]), floors.points(own[at])], axis=1)
    ends = ends[grid.in_tile(*ends[:, 1, :2].T)]
    squares = np.floor(ends[:, 1] / (SPACING, SPACING, grid.agent.least_height))
    return _steps(ends[np.unique(squares @ (1, grid.width, grid.width**2), return_index=True)[1]], (STANDING, LOW))


def _perches_and_moves(
    fragments: Fragments, floors: Floors, heights: Floats, sheets: Sheets, low: LowFloor | None, grid: Grid
) -> tuple[Floats, Moves]:
    """The tile's places on perches, and its moves, with X and Y in cells."""
    air = Air(fragments, grid)
    perches, ground = find_perches(floors, sheets, heights, air, grid), _Ground(air, grid)
    edges = from_edges(floors, sheets.kept, sheets.slack + grid.clearance, grid)
    if low and low.sheets:
        ground.add(low.floors, low.sheets, LOW)
        edges = edges.plus(from_edges(low.floors, low.sheets.kept, low.clearance, grid))
    ground.add(floors, sheets, STANDING)
    ground.add_perches(floors, perches)
    starts = round_corners(edges, ground.pieces >= 0, air, grid).plus(from_perches(floors, perches, sheets.kept))
    found = find_moves(starts, ground.pieces, air, fragments, grid)

    kinds, places = (ground.pieces[found.spans] % FLOOR_KINDS).astype(np.int8), floors.points(perches.places)
    ends = air.points(ground.ends[found.spans])
    top = air.points(found.spans[:, 0])[:, 2] + found.top
    moves = Moves(ends, kinds, top, found.rises, found.gap, found.two_way, found.crouched | (kinds == LOW).any(axis=1))
    onto = np.stack([floors.points(perches.entrances[:, 0]), places[perches.entrances[:, 1]]], axis=1)
    for steps, first in ((places[perches.steps], PERCH), (onto, STANDING)):
        moves = moves.plus(_steps(steps[grid.in_tile(*steps[:, 1, :2].T)], (first, PERCH)))
    return places[grid.in_tile(*places[:, :2].T)], moves


class _Ground:
    """What the floor of each span of air is: the span that a move to it `ends` in, and its connected piece.

    The piece is -1 where nobody can stand. Any other, modulo `FLOOR_KINDS`, is its kind.
    """

    def __init__(self, air: Air, grid: Grid) -> None:
        self._air, self._grid = air, grid
        self.ends = np.arange(len(air.floors))
        self.pieces = np.full(len(air.floors), -1)

    def add(self, floors: Floors, sheets: Sheets, kind: int) -> None:
        own = np.flatnonzero(sheets.kept)
        spans, pieces = self._air.over(floors.key[own]), sheets.sheet[own]
        # The margin has no sheets. There, floors that share a square as small as the agent are taken to join.
        outer = own[pieces < 0]
        size = max(int(2 * self._grid.clearance), 1)
        pieces[pieces < 0] = len(floors.key) + (floors.y[outer] // size * self._grid.width + floors.x[outer] // size)
        self.pieces[spans] = pieces * FLOOR_KINDS + kind

    def add_perches(self, floors: Floors, perches: Perches) -> None:
        spans = self._air.over(floors.key[perches.floors])
        self.ends[spans] = self._air.over(floors.key[perches.places])[perches.place]
        self.pieces[spans] = components(len(perches.places), *perches.steps.T)[perches.place] * FLOOR_KINDS + PERCH
