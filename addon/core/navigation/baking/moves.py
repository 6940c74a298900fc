"""Moves: the landings that the agent is able to make and has room for, with near twins left out."""

import math
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Ints, Mask, group_starts, least_per_group, row_numbers
from .air import Air
from .body_room import gaps_under, room_for
from .grid import FLOOR_KINDS, LIMIT_TOLERANCE, OVERLAP, PERCH, Grid
from .landings import Landings, beside, cells_ahead, find_landings, worth_following
from .raster import COLUMN, HEIGHT_QUANTUM, Fragments, quanta
from .take_offs import TakeOffs

# Metres. Of the moves between two floors whose middles share a square of this size, one is kept.
TWIN_SQUARE = 1.25
# Metres. If none in a square of this size has room, others beside them are tried.
DOORWAY_SQUARE = 2.5
_UNTRIED = np.iinfo(np.int64).min
# How many of each set of twins are tried before any of the rest.
TRIES = (1, 3, math.inf)


class CellMoves(NamedTuple):
    """Moves between the floors of two `spans` (n, 2) of air, from the first to the second or both ways.

    `top` is the metres above the first floor at which the feet cross over. `rises` (n, 2) are the metres that are
    jumped to get there from each end, and `gap` those with nothing underfoot. One that is `crouched` has no room for a
    standing body.
    """

    spans: Ints
    top: Floats
    rises: Floats
    gap: Floats
    two_way: Mask
    crouched: Mask


def find_moves(take_offs: TakeOffs, pieces: Ints, air: Air, fragments: Fragments, grid: Grid) -> CellMoves:
    """The moves whose middle is in the tile. `pieces` numbers the connected floors by span; it is -1 off them.

    A piece's number, modulo `FLOOR_KINDS`, is its kind.
    """
    take_offs = take_offs.select(_may_pass_tile(take_offs, grid))
    starts, found = _candidates(worth_following(take_offs, pieces >= 0, air, grid), pieces, air, grid)
    own = grid.in_tile(*cells_ahead(starts, found.length / 2), OVERLAP)
    starts, found = starts.select(own), found.select(own)
    moves, chosen, blocked = _tested(starts, found, pieces, air, fragments, grid)

    # Where every way between two floors brushed a wall, a doorway may still be wide enough.
    place = _twins(starts, found, pieces, grid, DOORWAY_SQUARE)
    blocked &= ~np.isin(place, place[chosen])
    again = np.flatnonzero(blocked)
    again = again[least_per_group(place[again], found.length[again] * 1.0)]
    if not len(again):
        return moves
    others, source = beside(starts.select(again), pieces >= 0, air, grid)
    heights, (starts, found) = found.height[again[source]], _candidates(others, pieces, air, grid)
    own = abs(found.height - heights[found.take_off]) <= quanta(grid.agent.climb)
    more = _tested(starts.select(own), found.select(own), pieces, air, fragments, grid)[0]
    return CellMoves._make(map(np.concatenate, zip(moves, more, strict=True)))


def _may_pass_tile(take_offs: TakeOffs, grid: Grid) -> Mask:
    """False for a take-off in the margin whose moves cannot have their middle in the tile."""
    ends = np.array(cells_ahead(take_offs, np.array([[0], [grid.longest_move / 2]])))
    x, y = np.clip(grid.width / 2, ends.min(axis=1), ends.max(axis=1))
    return grid.in_tile(x, y, OVERLAP)


def _candidates(take_offs: TakeOffs, pieces: Ints, air: Air, grid: Grid) -> tuple[TakeOffs, Landings]:
    """The landings that are within the agent's limits one way or the other, and the take-off of each."""
    found = find_landings(take_offs, pieces >= 0, air, grid)
    starts = take_offs.select(found.take_off)
    # A straight edge finds every way down. Only a corner or a perch may be too small for that to find.
    wanted = starts.fans | (found.height <= quanta(grid.agent.climb))
    # A perch has steps of its own, along it and onto the navmesh.
    is_step = (np.maximum(*_rises(found).T) <= quanta(grid.agent.climb)) & (found.hole[:, 0] == 0)
    wanted &= ~(is_step & starts.fans & (pieces[starts.span] % FLOOR_KINDS == PERCH))
    wanted &= _ways(found, _least_gaps(found, grid), grid).any(axis=1)
    return starts.select(wanted), found.select(wanted)


def _tested(
    starts: TakeOffs, found: Landings, pieces: Ints, air: Air, fragments: Fragments, grid: Grid
) -> tuple[CellMoves, Ints, Mask]:
    """The best of each set of twins that has room; which candidates those are; and which were found to have none."""
    ways, twins = _ways(found, _least_gaps(found, grid), grid), _twins(starts, found, pieces, grid, TWIN_SQUARE)
    rank, found = _ranks(twins, starts, found, ways, grid), found._replace(top=found.top.copy())
    gap, room = np.zeros(len(twins)), np.full(len(twins), _UNTRIED)
    standing = quanta(grid.agent.height - LIMIT_TOLERANCE)
    done, tried = np.zeros(len(twins), bool), 0.0
    for tries in TRIES:
        if not len(own := np.flatnonzero((rank >= tried) & (rank < tried + tries) & ~done[twins])):
            break
        gap[own] = gaps_under(starts.select(own), found.select(own), air, fragments, grid)
        own, tried = own[_ways(found.select(own), gap[own], grid).any(axis=1)], tried + tries
        found.top[own], room[own] = room_for(starts.select(own), found.select(own), air, grid)
        allowed = _ways(found.select(own), gap[own], grid)
        done[twins[own[(allowed == ways[own]).all(axis=1) & (room[own] >= standing)]]] = True
        ways[own] = allowed

    fits = (room >= air.least) & ways.any(axis=1)
    kept = np.flatnonzero(fits)
    kept = kept[np.argsort(rank[kept], kind="stable")]
    downward = np.where((found.height > 0)[:, None], ways[:, ::-1], ways)
    kind = twins * 8 + (room < standing) * 4 + downward[:, 0] * 2 + downward[:, 1]
    kept = kept[np.unique(kind[kept], return_index=True)[1]]
    back, spans, rises = ~ways[kept, :1], _spans(starts, found)[kept], _rises(found)[kept] * HEIGHT_QUANTUM
    moves = CellMoves(
        np.where(back, spans[:, ::-1], spans),
        (found.top[kept] - found.height[kept] * back[:, 0]) * HEIGHT_QUANTUM,
        np.where(back, rises[:, ::-1], rises),
        gap[kept],
        ways[kept].all(axis=1),
        room[kept] < standing,
    )
    return moves, kept, ~fits & (room != _UNTRIED)


def _spans(starts: TakeOffs, found: Landings) -> Ints:
    return np.column_stack([starts.span, found.span])


def _least_gaps(found: Landings, grid: Grid) -> Floats:
    gaps: Floats = np.maximum(found.hole[:, 1] - found.hole[:, 0] - 0.5, 0) * grid.cell
    return gaps


def _rises(found: Landings) -> Ints:
    rises: Ints = np.array([found.top - found.sloped[:, 0], found.top - found.height - found.sloped[:, 1]]).T
    return rises


def _ways(found: Landings, gap: Floats, grid: Grid) -> Mask:
    """Whether the agent can make each move (n, 2) from its take-off, and back."""
    agent, (out, back) = grid.agent, _rises(found).T
    jump, drop = (quanta(max(limit, agent.climb) + LIMIT_TOLERANCE) for limit in (agent.jump, agent.drop))
    leaps = gap <= agent.leap + LIMIT_TOLERANCE
    return np.array([(out <= jump) & (back <= drop) & leaps, (back <= jump) & (out <= drop) & leaps]).T


def _middles(starts: TakeOffs, found: Landings, grid: Grid) -> Floats:
    """The middle (n, 2) of each move, in metres from the tile's corner."""
    middles: Floats = (np.array(cells_ahead(starts, found.length / 2)).T - grid.margin) * grid.cell
    return middles


def _twins(starts: TakeOffs, found: Landings, pieces: Ints, grid: Grid, square: float) -> Ints:
    """A number for each move, shared by those between the same two floors whose middles are in one square."""
    storey = ((starts.key & (COLUMN - 1)) + np.maximum(found.height, 0)) // quanta(grid.agent.height)
    (x, y), one, other = np.floor(_middles(starts, found, grid).T / square), pieces[starts.span], pieces[found.span]
    return row_numbers([x.astype(np.int64), y.astype(np.int64), storey, np.minimum(one, other), np.maximum(one, other)])


def _ranks(twins: Ints, starts: TakeOffs, found: Landings, ways: Mask, grid: Grid) -> Ints:
    """Each move's rank among its twins. Short and central ones come first."""
    within = _middles(starts, found, grid) % TWIN_SQUARE - TWIN_SQUARE / 2
    cost = found.length * grid.cell + np.hypot(*within.T) / 2 + 100 * ~ways.all(axis=1)
    order = np.lexsort((cost, twins))
    rank = np.zeros(len(twins), np.intp)
    rank[order] = np.arange(len(twins)) - group_starts(twins[order])[twins[order]]
    return rank
