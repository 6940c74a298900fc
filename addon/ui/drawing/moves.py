"""Draws jumps, drops and leaps as arcs."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from ...core.arrays import Floats, lengths
from ...core.result import MOVE_KINDS, Move, PlayableData
from .marks import FLOOR_LIFT, Drawing, Legend, arrow, lines, polyline
from .palette import MOVES, UNPLAYABLE, Swatch

# Metres, and metres for each one across, by which the middle of an arc clears its move's top.
CLEARANCE, CLEARANCE_PER_METRE = 0.1, 0.1
# Metres. Each arc keeps this far to its right, so that the way up does not hide the way down.
SIDESTEP = 0.06
# Metres that a point may lie off a move's straight line, and still be on that move.
_ON_LINE = 1e-3
_SHARES = np.linspace(0, 1, 9)


def all_moves(floor: PlayableData | None) -> tuple[Drawing, Legend]:
    """Draws every move by its kind, and faintly those that no player gets to."""
    if floor is None:
        return [], Legend()
    across = floor.moves[:, 1] - floor.moves[:, 0]
    right = across[:, [1, 0, 2]] * (1, -1, 0) / np.maximum(lengths(across[:, :2]), 1e-9)[:, None]
    points = arcs(floor.moves, floor.move_tops) + SIDESTEP * right[:, None] + 2 * FLOOR_LIFT
    segments = np.concatenate([np.stack([points[:, :-1], points[:, 1:]], axis=2), _heads(points, 0.2)], axis=1)
    drawing: Drawing = [lines(segments[~floor.move_playable], UNPLAYABLE, 0.4, width=1.0, through=0.0)]
    swatches = []
    for number, (kind, ink) in enumerate(zip(MOVE_KINDS, MOVES, strict=True)):
        own = floor.move_playable & (floor.move_kinds == number)
        drawing.append(lines(segments[own], ink, through=0.4))
        swatches.append(Swatch(ink, kind.capitalize(), f"{own.sum():,}"))
    if rest := (~floor.move_playable).sum():
        swatches.append(Swatch(UNPLAYABLE, "Out of reach", f"{rest:,}"))
    return drawing, Legend("Moves", tuple(swatches))


def arcs(ends: Floats, tops: Floats, shares: Floats = _SHARES) -> Floats:
    """Points (n, k, 3) at k `shares` of the way along each move (n, 2, 3).

    An arc leaves and lands straight up and down, so that it goes round the edge of a ledge and not through it.
    """
    start, end, share = ends[:, :1], ends[:, 1:], shares[:, None]
    points: Floats = start + (end - start) * share**2 * (3 - 2 * share)
    middles = tops + CLEARANCE + CLEARANCE_PER_METRE * lengths((ends[:, 1] - ends[:, 0])[:, :2])
    # A cubic Bézier curve, with a handle straight above each end.
    handles = (middles - ends[..., 2].sum(axis=1) / 8)[:, None] / 0.75
    points[..., 2] = start[..., 2] * (1 - shares) ** 3 + 3 * handles * shares * (1 - shares) + end[..., 2] * shares**3
    return points


def on_arc(move: Move, shares: ArrayLike = _SHARES) -> Floats:
    """Points (k, 3) at these shares of the way along one move's arc."""
    points: Floats = arcs(np.array([(move.start, move.end)]), np.array([move.top]), np.asarray(shares, float))[0]
    return points


def arrow_heads(moves: Sequence[Move], size: float) -> Floats:
    """The segments of an arrow head on each move's arc."""
    return _heads(np.array([on_arc(move) for move in moves]).reshape(-1, len(_SHARES), 3), size)


def arched(path: ArrayLike, moves: Sequence[Move]) -> Floats:
    """The segments of a polyline, with each stretch that lies on one of the moves bent onto its arc."""
    parts = [np.zeros((0, 2, 3))]
    for segment in polyline(path):
        move, shares = _move_under(segment, moves)
        parts.append(polyline(on_arc(move, np.linspace(shares[0], shares[1], 13))) if move else segment[None])
    return np.concatenate(parts)


def lifted(point: Floats, moves: Sequence[Move]) -> Floats:
    """A point of a route, moved onto the arc if it lies on one of the moves."""
    move, shares = _move_under(point[None], moves)
    return on_arc(move, shares)[0] if move else point


def _move_under(points: Floats, moves: Sequence[Move]) -> tuple[Move | None, Floats]:
    """The move on whose straight line all the points lie, if any, and their shares of the way along it."""
    for move in moves:
        span, offsets = np.subtract(move.end, move.start), points - move.start
        shares = np.clip(offsets @ span / max(span @ span, 1e-12), 0, 1)
        if lengths(offsets - shares[:, None] * span).max() < _ON_LINE:
            return move, shares
    return None, np.zeros(0)


def _heads(points: Floats, size: float) -> Floats:
    # Short of the end, where an arc comes straight down and would show no direction from above.
    return arrow(points[:, -4], points[:, -3], size)
