"""The grid of cells, the agent measured in it, and what goes into and comes out of a tile."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Ints, Mask
from ...snapshot import Agent

TILE = 256
"""Cells along a tile's side. Tiles meet on lines of cell centres."""
# The grid is off the world's origin by this odd share of a cell, so that round coordinates never lie on its lines.
GRID_SHIFT = np.array([0.2871, 0.3719])
# Cells over which steps are blurred into a ramp, each way.
BLUR = 3
# Metres by which the navmesh may lie above or below the blurred ground.
HEIGHT_TOLERANCE = 0.1
# So that a step or ceiling modelled at exactly the agent's limit passes.
LIMIT_TOLERANCE = 0.001
# The kinds of floor: the navmesh; where only a crouch fits; a top that is too narrow for the navmesh.
FLOOR_KINDS = 3
STANDING, LOW, PERCH = range(FLOOR_KINDS)
# Cells along the square of a perch that one point stands for. It divides `TILE`, so that neighbours agree on them.
PERCH_SQUARE = 4
# Cells past its side within which a tile keeps a move. Neighbours pick other take-offs, and could each leave it out.
OVERLAP = 2


class Triangles(NamedTuple):
    """Triangles that block movement. `kinds` are those of `enclosures.kinds`; `low` and `high` are bounds.

    Those of a closed shell face the space where one can be. Any that are `scenery` are obstacles, but never floor.
    """

    corners: Floats
    kinds: Ints
    scenery: Mask
    low: Floats
    high: Floats

    def select(self, which: Ints) -> "Triangles":
        return Triangles._make(column.take(which, 0) for column in self)


@dataclass(frozen=True, eq=False)
class Patch:
    """A piece of navmesh in world metres. `on_seam` marks the vertices at which it may join another."""

    vertices: Floats
    triangles: Ints
    on_seam: Mask


@dataclass(frozen=True)
class Grid:
    """The cell size and the agent's limits in cells, and conversion between cells and world space.

    `tile` is the cells along a tile's side. Only a look at one place takes fewer than `TILE`.
    """

    agent: Agent
    tile: int = TILE

    @cached_property
    def cell(self) -> float:
        """A cell's side in metres.

        It is finer than asked for a radius under 1.4 cells, whose narrowest promised gap would close at 45°.
        """
        return min(self.agent.cell_size, (2 * self.agent.radius + 3 * self.agent.cell_size) / 5.8)

    @cached_property
    def clearance(self) -> float:
        """Cells from a kept cell's centre to any obstacle: the radius, and what a walk between centres cuts off."""
        return math.sqrt((self.agent.radius / self.cell) ** 2 + 0.5)

    @cached_property
    def rim(self) -> int:
        """Steps from a cell inside the navmesh to the farthest floor that is only its rim: a right-angled corner."""
        return 2 * math.ceil(self.clearance) + 4

    @cached_property
    def longest_move(self) -> int:
        """Cells from a take-off to the farthest landing: a leap from one corner of the navmesh to another."""
        return math.ceil(self.agent.leap / self.cell + 2 * math.sqrt(2) * self.clearance) + 2

    @cached_property
    def bare_margin(self) -> int:
        """Cells round a tile that affect its navmesh. If they are bare too, no move can cut across its corner."""
        for_moves = math.ceil(self.longest_move / (2 * math.sqrt(2)))
        return max(math.ceil(self.clearance) + 3, 2 * BLUR + 2, for_moves * self.agent.has_moves)

    @cached_property
    def margin(self) -> int:
        """Cells round a tile that affect its navmesh, its perches, and the moves whose middle is in it."""
        for_moves = max(self.longest_move // 2 + OVERLAP, self.rim + PERCH_SQUARE) + math.ceil(self.clearance) + 1
        return max(self.bare_margin, for_moves * self.agent.has_moves)

    @cached_property
    def width(self) -> int:
        """Cells along a tile with its margin."""
        return self.tile + 1 + 2 * self.margin

    @cached_property
    def slope_rise(self) -> float:
        """The most that a slope rises from one cell to the next before it counts as a step."""
        return self.cell * min(math.tan(math.radians(self.agent.slope)), 4.0) + LIMIT_TOLERANCE

    @cached_property
    def least_upness(self) -> float:
        """The least Z of a walkable face's unit normal."""
        return max(math.cos(math.radians(self.agent.slope + 0.01)), 1e-3)

    def to_cells(self, points: Floats) -> Floats:
        cells: Floats = points / self.cell + GRID_SHIFT
        return cells

    def to_world(self, cells: Floats) -> Floats:
        points: Floats = (cells - GRID_SHIFT) * self.cell
        return points

    def in_tile(self, x: Floats | Ints, y: Floats | Ints, beyond: int = 0) -> Mask:
        """Whether each point, in cells from the margin's corner, is in the tile or up to so many cells `beyond` it."""
        return (np.minimum(x, y) >= self.margin - beyond) & (np.maximum(x, y) < self.margin + self.tile + beyond)
