"""The room that a body has along a move, and the width of the gap under it."""

import math

import numpy as np

from ...arrays import Floats, Ints, batches, group_starts, spread
from .air import Air
from .grid import LIMIT_TOLERANCE, Grid
from .landings import Landings, cells_ahead
from .raster import COLUMN, HEIGHT_QUANTUM, Fragments, quanta
from .take_offs import TakeOffs

# Cells between the points at which a body's way is tested. At this spacing no cell is missed, at any heading.
PITCH = 0.7
CELLS_AT_ONCE = 60_000


def room_for(starts: TakeOffs, found: Landings, air: Air, grid: Grid) -> tuple[Ints, Ints]:
    """For each move, the height at which the whole body crosses over, and the headroom that it has then, in quanta.

    The body rises straight up, crosses on the level, and comes straight down. Its foot is rounded, as a capsule's is.
    """
    # A cell counts as full if anything touches it, which makes obstacles half a cell larger.
    radius = max(grid.agent.radius / grid.cell - 0.5, 0)
    aside = np.linspace(-radius, radius, 2 * math.ceil(radius / PITCH) + 1)
    rounding = (aside**2 / max(2 * radius, 1e-9) * grid.cell / HEIGHT_QUANTUM).astype(np.int64)
    ends = np.column_stack([np.zeros(len(found.top), np.int64), found.height])
    # At an end that it crosses level with, the floor's own clearance is enough.
    shafts = found.top[:, None] - ends > quanta(grid.agent.climb)
    counts = np.ceil((found.length + radius * shafts.sum(axis=1)) / PITCH).astype(np.intp) + 1
    top, room = np.zeros((2, len(counts)), np.int64)
    cos, sin = np.cos(starts.heading), np.sin(starts.heading)
    heads = (starts.key & (COLUMN - 1)) + found.top + air.least
    for some in batches(len(counts), CELLS_AT_ONCE // (len(aside) * int(counts.max(initial=1)))):
        move, step = spread(np.zeros(some.stop - some.start, np.intp), counts[some])
        firsts, move = group_starts(move), move + some.start
        length, before, after = found.length[move], radius * shafts[:, 0][move], radius * shafts[:, 1][move]
        ahead = step / (counts[move] - 1) * (length + before + after) - before
        # Past an end, the points close in on the body's round outline.
        past = np.maximum(np.maximum(-ahead, ahead - length), 0)
        side = aside[:, None] * np.sqrt(np.maximum(1 - (past / max(radius, 1e-9)) ** 2, 0))
        own_cos, own_sin, own_top = cos[move], sin[move], found.top[move] + air.least
        x, y = starts.x[move] + 0.5 + ahead * own_cos, starts.y[move] + 0.5 + ahead * own_sin
        keys = air.columns(x - side * own_sin, y + side * own_cos)
        np.add(keys, heads[move], out=keys)
        span = air.reaching(keys)
        # The ground is measured from `own_top`, and the headroom from the take-off.
        ground, headroom = air.floors.take(span) - keys, (air.ceilings.take(span) - keys).min(axis=0) + own_top
        crossing = ((ground - rounding[:, None]).max(axis=0) + own_top) * (past == 0)
        top[some] = np.maximum(np.maximum.reduceat(crossing, firsts), found.top[some])
        for end, distance in enumerate((ahead, ahead - length)):
            near = np.flatnonzero(shafts[:, end][move] & (distance**2 <= radius**2 + 1e-6))
            in_shaft = distance[near] ** 2 + side.take(near, 1) ** 2 <= radius**2 + 1e-6
            overhead = ground.take(near, 1) >= ends[:, end][move[near]] + air.least - own_top[near]
            headroom[near[(in_shaft & overhead).any(axis=0)]] = 0
        room[some] = np.minimum.reduceat(headroom, firsts) - top[some]
    # Something beside the centre line may have lifted it, and then the way up needs room too.
    lifted = ((top[:, None] - ends > quanta(grid.agent.climb)) & ~shafts).any(axis=1) & (room >= air.least)
    if lifted.any():
        top[lifted], room[lifted] = room_for(starts.select(lifted), found._replace(top=top).select(lifted), air, grid)
    return top, room


def gaps_under(starts: TakeOffs, found: Landings, air: Air, fragments: Fragments, grid: Grid) -> Floats:
    """Per move, the metres across its hole. They are measured to the triangles in the cells on either side."""
    gaps, own = np.zeros(len(found.top)), np.flatnonzero(found.hole[:, 0])
    if not len(own):
        return gaps
    starts, found = starts.select(own), found.select(own)
    feet = air.columns(*cells_ahead(starts, (found.hole + np.array([-1, 1])).T)) + (starts.key & (COLUMN - 1))
    lowest = feet + np.minimum(found.height, 0) - quanta(grid.agent.climb + LIMIT_TOLERANCE)
    boxes = fragments.bounds_within(lowest.ravel(), (feet + found.top).ravel()).reshape(2, 2, 2, -1)
    heading = np.stack([np.cos(starts.heading), np.sin(starts.heading)])[:, None]
    near, far = (boxes.mean(axis=0) * heading).sum(axis=0)
    sizes = ((boxes[1] - boxes[0]) * abs(heading)).sum(axis=(0, 1))
    gaps[own] = np.maximum(far - near - sizes / 2, 0.1) * grid.cell
    return gaps
