"""The move that would join two floors which no way joins."""

from dataclasses import replace

import numpy as np

from ...arrays import Ints, Mask, lengths
from ...result import MOVE_KINDS, Gap
from ..baking.grid import LIMIT_TOLERANCE, Grid
from ..baking.tiles import moves_round
from .connections import demands, limits
from .floor import WholeFloor

# Cells along the square round a gap in which moves are looked for, and the most with its margin.
WINDOW, WIDEST_WINDOW = 32, 200
# Metres by which a jump or a drop may exceed the gap's rise, as it does over a wall; and a leap its span.
SPARE_HEIGHT, SPARE_SPAN = 4.0, 0.5
# Metres. A lower opening is no way for a player.
LOWEST_CROUCH = 0.3


def with_missing_move(gap: Gap, start: Ints, end: Ints, floor: WholeFloor, *, crouch: bool, jumps: bool) -> Gap:
    """The gap between the islands `start` and `end`, with the move that it needs, if one is found."""
    headroom, gap = gap.move_size, replace(gap, move=None, move_size=None)

    def needing(words: str, move: str | None = None, size: float | None = None) -> Gap:
        return replace(gap, message=f"{gap.message}. It needs {words}", move=move, move_size=size)

    def joined(crouch: bool, jumps: bool) -> bool:
        return bool(floor.graph(crouch=crouch, jumps=jumps).reached_from(start)[end].any())

    if not crouch and joined(True, jumps):
        return needing("a crouch, which the agent can make: set the stance to crouch", "crouch", headroom)
    if not jumps and joined(True, True):
        stands = not crouch and joined(False, True)
        advice = "turn on jumps" + ("" if crouch or stands else ", and set the stance to crouch")
        if (index := _way_out(gap, start, end, floor, crouch=crouch, may_crouch=not stands)) is None:
            return needing(f"a step onto a perch or over a crack: {advice}")
        move = floor.connections.move(index)
        return needing(f"a {move.kind} of {move.size:.1f} m, which the agent can make: {advice}", move.kind, move.size)
    if headroom and LOWEST_CROUCH <= headroom < floor.agent.least_height:
        return needing(_beyond("crouch", headroom, floor.agent.crouch_height), "crouch", headroom)
    graph = floor.graph(crouch=crouch)
    if over := _least_move(gap, graph.reached_from(start), graph.leading_to(end), floor):
        return needing("; and ".join(_beyond(*own) for own in over), *over[0][:2])
    return gap


def _beyond(kind: str, size: float, limit: float) -> str:
    """Words such as "a jump of 1.3 m; the agent's is 1.0 m"."""
    digits = 1 if abs(size - limit) >= 0.1 and round(limit, 1) == limit else 2 if abs(size - limit) >= 0.01 else 3
    return f"a {kind} of {size:.{digits}f} m; the agent's is " + (f"{limit:.{digits}f} m" if limit else "off")


def _way_out(gap: Gap, start: Ints, end: Ints, floor: WholeFloor, *, crouch: bool, may_crouch: bool) -> int | None:
    """A move from where walking ends that leads on to `end`: one that gets straight there if any does, near the gap."""
    own, walking = floor.connections, floor.graph(crouch=crouch, jumps=False)
    tails, heads = floor.mesh.islands[own.triangles].T
    near, onward = walking.reached_from(start), floor.graph(crouch=may_crouch).leading_to(end)
    found = np.flatnonzero(floor.usable(crouch=may_crouch) & near[tails] & ~near[heads] & onward[heads])
    best = found[np.lexsort((lengths(own.ends[found, 0] - gap.start), ~walking.leading_to(end)[heads[found]]))[:1]]
    return int(best[0]) if len(best) and own.kinds[best[0]] >= 0 else None


def _least_move(gap: Gap, near: Mask, far: Mask, floor: WholeFloor) -> list[tuple[str, float, float]]:
    """Of the least move at the gap from a `near` island to a `far` one, each kind, size and limit that it exceeds."""
    agent, offset = floor.agent, np.subtract(gap.end, gap.start)
    height, span = abs(offset[2]) + SPARE_HEIGHT, float(lengths(offset[:2])) + SPARE_SPAN
    grid = Grid(replace(agent, jump=height, drop=height, leap=span), WINDOW)
    if gap.cause == "one_way" or grid.width > WIDEST_WINDOW:
        return []
    moves = moves_round(gap.start + offset / 2, floor.standing.shells, grid)
    tails, heads = floor.triangles_under(moves).T
    islands = floor.mesh.islands
    sizes = demands(moves, agent)[(tails >= 0) & (heads >= 0) & near[islands[tails]] & far[islands[heads]]]
    excess = np.maximum(sizes - limits(agent) - LIMIT_TOLERANCE, 0)
    if not len(over := np.flatnonzero(excess.any(axis=1))):
        return []
    least = over[excess[over].sum(axis=1).argmin()]
    kinds = np.flatnonzero(excess[least]).tolist()
    return [(MOVE_KINDS[kind], round(float(sizes[least, kind]), 3), float(limits(agent)[kind])) for kind in kinds]
