"""The ways that doors and lifts open in the course of a frame range."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ...arrays import Floats, Ints, distinct_rows, evenly_spread
from ...geometry.batch import PartBatch
from ...geometry.instancing import instanced_meshes
from ...geometry.triangles import flatten
from ...snapshot import Frame, Part
from ..baking.grid import TILE, Grid
from ..baking.tiles import moves_round
from ..mesh import NavPoints
from .floor import WholeFloor

# Metres between the points at which floor is looked for round a moving part, unless that would make too many.
RING_SPACING, MOST_ALONG_A_SIDE = 0.25, 200
# Metres between the places of a lift at which landings are looked for, unless that would make too many.
STOP_SPACING, MOST_STOPS = 0.5, 24


def ways_by_movers(floor: WholeFloor, frames: Sequence[Frame]) -> Ints:
    """Pairs (n, 2) of islands, of which the first leads to the second because something that blocks movement moves.

    As a door, it joins those round its foot in the first frame, and lets moves through. As a lift, it joins those that
    its top comes level with.
    """
    always = set.intersection(*(set(frame.moving_parts) for frame in frames))
    placings = defaultdict(list)
    for part in dict.fromkeys(part for frame in frames for part in frame.moving_parts):
        if part not in always and len(part.matrices) and any(own.blocks_movement for own in part.surfaces):
            placings[part.name].append(part)
    first, found = set(frames[0].moving_parts), list[Ints]([np.zeros((0, 2), np.intp)])
    for parts in placings.values():
        for part in first.intersection(parts):
            found += [_in_a_ring(_beside_door(part, floor)), _moves_without(part, floor)]
        places = distinct_rows(np.round(np.array([part.matrices[0, :3, 3] for part in parts]) / STOP_SPACING))[1]
        # The last in each place, since a lift slows into its stop.
        stops = len(parts) - 1 - np.unique(places[::-1], return_index=True)[1]
        if len(stops) > 1:
            stops = stops[evenly_spread(len(stops), MOST_STOPS)]
            found.append(_in_a_ring(np.concatenate([_beside_lift(parts[stop], floor) for stop in (0, *stops)])))
    return np.concatenate(found)


def _in_a_ring(islands: Ints) -> Ints:
    islands = np.unique(islands)
    return np.column_stack([islands, np.roll(islands, 1)])


def _moves_without(part: Part, floor: WholeFloor) -> Ints:
    """The islands at the ends of the moves round a part, if it were not there: it may be a trapdoor, or on a ledge."""
    (low, high), grid = _bounds(part), Grid(floor.agent)
    grid = Grid(floor.agent, min(int((high - low)[:2].max() / grid.cell) + grid.longest_move, TILE))
    moves = moves_round((low + high) / 2, floor.standing.shells, grid, without=part.name)
    triangles = floor.triangles_under(moves)
    islands: Ints = floor.mesh.islands[triangles[(triangles >= 0).all(axis=1)]]
    return islands


def _beside_door(part: Part, floor: WholeFloor) -> Ints:
    ring, low, high = _ring(part, floor)
    # A door may reach well below the floor.
    return floor.islands_at(
        _floor_at(ring, np.arange(low, max(min(high - floor.agent.height, low + 3), low) + 0.01), floor)
    )


def _beside_lift(part: Part, floor: WholeFloor) -> Ints:
    ring, _, top = _ring(part, floor)
    step = max(floor.agent.jump, floor.agent.climb)
    found = _floor_at(ring, np.array([top, top + step - floor.agent.climb]), floor)
    return floor.islands_at(found.select(found.points[:, 2] >= top - step))


def _ring(part: Part, floor: WholeFloor) -> tuple[Floats, float, float]:
    """Points (n, 2) a radius outside a part's bounds, and its lowest and highest Z."""
    low, high = _bounds(part) + np.outer((-1, 1), (1, 1, 0)) * floor.agent.radius
    square = np.array([low[:2], (high[0], low[1]), high[:2], (low[0], high[1])])
    count = int(np.clip((high - low)[:2].max() / RING_SPACING, 4, MOST_ALONG_A_SIDE))
    return np.linspace(square, np.roll(square, -1, axis=0), count, endpoint=False).reshape(-1, 2), low[2], high[2]


def _bounds(part: Part) -> Floats:
    """A part's lowest and highest coordinates (2, 3); a little wider if it is too many copies to flatten."""
    if instanced_meshes([part]):
        batch = PartBatch([part])
        return np.concatenate([batch.low, batch.high])
    corners = flatten([part]).corners.reshape(-1, 3)
    return np.array([corners.min(axis=0), corners.max(axis=0)])


def _floor_at(ring: Floats, heights: Floats, floor: WholeFloor) -> NavPoints:
    return floor.snap(np.column_stack([np.tile(ring, (len(heights), 1)), heights.repeat(len(ring))]))
