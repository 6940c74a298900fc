"""Connections: the straight ways from one floor to another, which a walk on the navmesh cannot take."""

from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Ints, Mask, rows_of, vec3
from ...result import MOVE_KINDS, Move
from ...snapshot import Agent
from ..baking.grid import LIMIT_TOLERANCE
from ..baking.tile import Moves

LEAP = MOVE_KINDS.index("leap")
# The kinds that are not moves: a step along a perch or onto crouch-high floor, and a link.
STEP, LINK = -1, -2
# Metres. A narrower gap is stepped over.
LEAST_LEAP = 0.2


class Connections(NamedTuple):
    """One-way connections between `ends` (n, 2, 3), which are on `triangles` (n, 2).

    `kinds` indexes `MOVE_KINDS`, or is `STEP` or `LINK`. `sizes` and `tops` are as in `Move`. One that is `crouched`
    has no room for a standing body.
    """

    ends: Floats
    triangles: Ints
    kinds: Ints
    sizes: Floats
    tops: Floats
    crouched: Mask

    def select(self, which: Ints | Mask) -> "Connections":
        return Connections._make(rows_of(self, which))

    def plus(self, other: "Connections") -> "Connections":
        return Connections._make(map(np.concatenate, zip(self, other, strict=True)))

    def move(self, index: int) -> Move:
        start, end = map(vec3, self.ends[index])
        return Move(MOVE_KINDS[self.kinds[index]], start, end, float(self.sizes[index]), float(self.tops[index]))


def each_way(pairs: Floats | Ints, two_way: Mask) -> Floats:
    """Pairs (n, 2, ...), and then those that are `two_way` once more, reversed."""
    both: Floats = np.concatenate([pairs, pairs[two_way, ::-1]])
    return both


def demands(moves: Moves, agent: Agent) -> Floats:
    """For `each_way` of the moves, the metres (n, 3) of its jump, drop and leap. Up to a step counts as none."""
    heights, gaps = each_way(moves.rises, moves.two_way), np.concatenate([moves.gap, moves.gap[moves.two_way]])
    return np.column_stack([_past_a_step(heights, agent), gaps])


def limits(agent: Agent) -> Floats:
    return np.array([agent.jump, agent.drop, agent.leap])


def of_moves(moves: Moves, ends: Floats, triangles: Ints, kept: Mask, agent: Agent) -> Connections:
    """The `kept` moves as connections between `ends` on `triangles`. Each has the kind that is nearest to its limit."""
    # Ends are numbered two to a move, so the other end differs in the last bit.
    start = np.concatenate([2 * np.flatnonzero(kept), 2 * np.flatnonzero(kept & moves.two_way) + 1])
    own, pairs = start >> 1, np.column_stack([start, start ^ 1])
    heights = _past_a_step(moves.rises, agent).ravel()
    kinds, size, nearest = np.zeros(len(own), np.intp), np.zeros(len(own)), np.full(len(own), -np.inf)
    demanded = heights[start], heights[start ^ 1], moves.gap[own]
    for kind, (sizes, limit) in enumerate(zip(demanded, limits(agent), strict=True)):
        share = sizes / max(limit, LIMIT_TOLERANCE)
        nearer = share > nearest
        kinds[nearer], size, nearest = kind, np.where(nearer, sizes, size), np.maximum(share, nearest)
    size = size.round(3)
    kinds[size <= LEAST_LEAP * (kinds == LEAP)] = STEP
    ends, on = ends.reshape(-1, 3).take(pairs, 0), triangles.take(pairs)
    return Connections(ends, on, kinds, size, moves.top[own], moves.crouched[own])


def _past_a_step(heights: Floats, agent: Agent) -> Floats:
    return heights * (heights > agent.climb + 2 * LIMIT_TOLERANCE)


def of_links(ends: Floats, triangles: Ints, two_way: Mask) -> Connections:
    ends, on = each_way(ends, two_way), each_way(triangles, two_way).astype(np.intp)
    none = np.zeros(len(on))
    return Connections(ends, on, np.full(len(on), LINK), none, ends[..., 2].max(axis=1), none > 0)
