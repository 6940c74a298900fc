"""Take-offs: places along the edge of the floor, each with a heading in which a move is looked for."""

import math
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Ints, Mask, components, least_per_group, rows_of, spread
from .air import Air
from .floors import Floors
from .grid import Grid
from .perches import Perches
from .raster import COLUMN, quanta

# Cells between take-offs. A gap that the navmesh promises to pass has at least this much to spare.
SPACING = 3
# Headings in a full turn: round a corner, from each place on a perch at least, and from all of one together.
CORNER_HEADINGS, PERCH_HEADINGS, POST_HEADINGS = 32, 6, 96
# A perch with more places than this is long.
MOST_ON_A_POST = 9
# Cells. The floor has a corner if it is missing this far along its edge, and this far in.
ALONG_EDGE, INSIDE_EDGE = 3.5, 1.5


class TakeOffs(NamedTuple):
    """Each take-off's `span` of air, its floor's `key` and cell, and its heading in radians.

    One that `fans` out has several headings.
    """

    span: Ints
    key: Ints
    x: Ints
    y: Ints
    heading: Floats
    fans: Mask

    def select(self, which: Ints | Mask | slice) -> "TakeOffs":
        return TakeOffs._make(rows_of(self, which))

    def plus(self, *others: "TakeOffs") -> "TakeOffs":
        return TakeOffs._make(map(np.concatenate, zip(self, *others, strict=True)))


def from_edges(floors: Floors, kept: Mask, clearance: Floats, grid: Grid) -> TakeOffs:
    """Take-offs from the `kept` floors that are next to one with too little clearance, heading away from the rest."""
    edge = np.flatnonzero(kept & (clearance < grid.clearance + 1.001))
    east, north, west, south = around = np.minimum(clearance[floors.links.take(edge, 1)], grid.clearance + 2)
    outer = (around < grid.clearance).any(axis=0)
    edge, outward = edge[outer], ((west - east) + 1j * (south - north))[outer] / 2
    storey = (floors.key[edge] & (COLUMN - 1)) // quanta(grid.agent.least_height)
    square = (floors.y[edge] // SPACING * grid.width + floors.x[edge] // SPACING) * COLUMN + storey
    group = np.unique(square, return_inverse=True)[1]
    mean = (np.bincount(group, outward.real) + 1j * np.bincount(group, outward.imag)) / np.bincount(group)
    # The clearance falls least steeply at a corner.
    best = edge[least_per_group(group, abs(outward))]
    return _at(floors, best, np.angle(mean), fans=False)


def round_corners(edges: TakeOffs, stood_on: Mask, air: Air, grid: Grid) -> TakeOffs:
    """The take-offs from edges, with more headings wherever the edge turns away beside one."""
    sides, fan = np.array([[1], [-1]]), math.tau / CORNER_HEADINGS
    probes = edges.x + 0.5 + 1j * (edges.y + 0.5) + np.exp(1j * edges.heading) * (1j * sides * ALONG_EDGE - INSIDE_EDGE)
    feet = air.columns(probes.real, probes.imag) + (edges.key & (COLUMN - 1))
    span = air.reaching(feet + air.least)
    turns = ~stood_on[span] | (abs(air.floors[span] - feet) > quanta(grid.agent.climb + 4 * grid.slope_rise))
    # A heading at a corner is askew already, so a few more turn back the other way.
    counts = np.where(turns, CORNER_HEADINGS // 4, CORNER_HEADINGS // 10) * turns.any(axis=0)
    entry, steps = spread(np.ones(counts.size, np.intp), counts.ravel())
    (side, own), edges = np.divmod(entry, max(len(edges.key), 1)), edges._replace(fans=turns.any(axis=0))
    more = edges.select(own)
    return edges.plus(more._replace(heading=more.heading + sides[side, 0] * steps * fan))


def from_perches(floors: Floors, perches: Perches, kept: Mask) -> TakeOffs:
    """Take-offs every way from the places on perches. Neighbours are turned apart, and share the headings out.

    A long perch needs none where it is `kept` for the navmesh, whose edges have them.
    """
    count, places = len(perches.places), perches.places
    perch = components(count, *perches.steps.T)
    sharing = np.bincount(perch, minlength=count)[perch]
    counts = np.maximum(-(-POST_HEADINGS // sharing), PERCH_HEADINGS) * (~kept[places] | (sharing <= MOST_ON_A_POST))
    turn = (floors.x[places] + 2.0 * floors.y[places]) * (math.sqrt(5) - 1) / 2 % 1 * math.tau / np.maximum(counts, 1)
    owner, step = spread(np.zeros(count, np.intp), counts)
    own, headings = places[owner], turn[owner] + step * (math.tau / counts[owner])
    return _at(floors, own, headings, fans=True)


def _at(floors: Floors, own: Ints, headings: Floats, *, fans: bool) -> TakeOffs:
    return TakeOffs(floors.span[own], floors.key[own], floors.x[own], floors.y[own], headings, np.full(len(own), fans))
