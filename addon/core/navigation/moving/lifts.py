"""Which movers can be part of the floor, as a lift or a bridge is and a door is not, and where they join it."""

from collections.abc import Sequence

import numpy as np

from ...arrays import Floats, overlapping, raised
from ...geometry.triangles import bounds
from ..box_index import touching_pairs
from ..navigator import Navigator
from ..tracing import SAME_FLOOR
from .body_collision import highest_under
from .movers import Mover


def floor_movers(movers: Sequence[Mover], bare: Navigator) -> list[Mover]:
    """The movers that are wide enough to stand on, and narrower ones that may fill a gap or make a step.

    Those are beams, treads and doors that sink into a slot: at some time, the top of one is within a step of the
    `bare` floor, where there is no still ground as high, or of the top of another such.
    """
    agent, mesh = bare.agent, bare.mesh
    tops = {mover: _tops(mover) for mover in movers if not mover.is_wide}
    reach = np.array([2 * bare.snapper.reach, 2 * bare.snapper.reach, agent.climb + SAME_FLOOR])
    found = []
    for mover, (low, high) in tops.items():
        middles = (low + high) / 2
        own = ~bare.collision.movement.blocked(raised(middles, agent.climb), raised(middles, -SAME_FLOOR))
        found += [mover] if _touch(low[own] - reach, high[own] + reach, mesh.low, mesh.high) else []
    reach[:2] = 2 * agent.cell_size
    # The list grows as it is gone through.
    for mover in found:
        low, high = tops[mover][0] - reach, tops[mover][1] + reach
        found += [other for other in tops if other not in found and _touch(low, high, *tops[other])]
    return [mover for mover in movers if mover.is_wide or mover in found]


def joins_floor(lift: Mover, placing: int, others: Sequence[Mover], bare: Navigator, reach: float) -> bool:
    """Whether a top of a lift comes within a step, and `reach` more, of the `bare` floor or of other lifts."""
    aside, step = 2 * bare.snapper.reach + reach, bare.agent.climb + SAME_FLOOR + reach
    faces = lift.level_faces(placing)
    # Not the bottom of a crate, which is always at the floor.
    covered = highest_under(faces, faces.mean(axis=1), -SAME_FLOOR / 5, bare.agent.least_height)[0] >= 0
    low, high = np.add(bounds(faces[~covered]), np.outer((-1, 1), (aside, aside, step))[:, None])
    boxes = [(bare.mesh.low, bare.mesh.high), *((other.low, other.high) for other in others if other is not lift)]
    return any(_touch(low, high, *own) for own in boxes)


def _tops(mover: Mover) -> tuple[Floats, Floats]:
    """The corners of the top of its bounds, in each of its places."""
    places = [place for place in np.unique(mover.places).tolist() if mover.placings[place]]
    low, high = mover.low[places], mover.high[places]
    return np.column_stack([low[:, :2], high[:, 2]]), high


def _touch(low: Floats, high: Floats, other_low: Floats, other_high: Floats) -> bool:
    """Whether any of some boxes touches any of some others."""
    near = overlapping(other_low, other_high, low.min(axis=0, initial=np.inf), high.max(axis=0, initial=-np.inf))
    return bool(near.any()) and len(touching_pairs(low, high, other_low[near], other_high[near])[0]) > 0
