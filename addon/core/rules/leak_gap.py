"""Finds what borders the gap that a leak passes through, and measures that gap."""

from collections import Counter

import numpy as np

from ..arrays import Floats, dots, lengths, unit, vec3
from ..geometry.casters import SEAM_GROWTH
from ..geometry.raycast import RayScene
from ..result import LeakGap

# Metres by which the line is moved sideways. An opening that reaches past the last is no gap.
_SHIFTS = np.append(0.0, np.geomspace(0.001, 0.7, 20))
_WAYS = 32
_CENTRINGS, _HALVINGS = 4, 12
# Metres that the end of a moved line keeps from what is beside it.
_CLEARANCE = 0.005


class _MovedLine:
    """A line (2, 3) that is moved sideways, in `count` ways all round.

    Each end stops at what is beside it. Else the ceiling over an eye and the floor under a foot would make a gap.
    """

    def __init__(self, line: Floats, count: int, sight: RayScene) -> None:
        self.line, self._sight = line, sight
        ahead = unit(line[1] - line[0])
        right = unit(np.cross(ahead, (0, 0, 1) if abs(ahead[2]) < 0.9 else (1, 0, 0)))
        angles = np.linspace(0, 2 * np.pi, count, endpoint=False)[:, None]
        self.ways: Floats = np.cos(angles) * right + np.sin(angles) * np.cross(right, ahead)
        ends = line.repeat(count, axis=0)
        beside = sight.first_hit(ends, ends + np.tile(self.ways, (2, 1)) * (_SHIFTS[-1] + _CLEARANCE))
        self._room = np.maximum(beside.distance - _CLEARANCE, 0).reshape(2, count)

    def ends(self, shifts: Floats) -> Floats:
        """The starts and ends (2, ways × n, 3) of the line, moved each way by `shifts` (ways, n) or (n)."""
        moves = np.minimum(shifts, self._room[..., None])[..., None] * self.ways[:, None]
        ends: Floats = self.line[:, None] + moves.reshape(2, -1, 3)
        return ends

    def reach(self) -> tuple[Floats, Floats]:
        """For each way, the last shift at which the line is clear and the first at which it is not, or infinity."""
        hit = self._sight.first_hit(*self.ends(_SHIFTS[1:])).found.reshape(len(self.ways), -1)
        last = np.where(hit.any(axis=1), hit.argmax(axis=1), len(_SHIFTS) - 1)
        return _SHIFTS[last], np.append(_SHIFTS, np.inf)[last + 1]


def framing_objects(line: Floats, sight: RayScene) -> tuple[str, ...]:
    """The names of up to four objects that a line passes between, or else grazes; none if it is in the open.

    They are what the line would hit if it were moved a little sideways.
    """
    distances = np.geomspace(0.002, 0.7, 18)
    hits = sight.first_hit(*_MovedLine(line, 8, sight).ends(distances))
    found, names = hits.found.reshape(8, -1), hits.names().reshape(8, -1)
    nearest = np.where(found.any(axis=1), distances[found.argmax(axis=1)], np.inf)
    widths = (nearest + np.roll(nearest, 4))[:4]
    framing = np.tile(widths <= 2 * widths.min(), 2) if np.isfinite(widths.min()) else nearest <= 0.05
    return tuple(name for name, _ in Counter(names[framing, found.argmax(axis=1)[framing]]).most_common(4))


def leak_gap(line: Floats, sight: RayScene) -> LeakGap | None:
    """The gap round a clear line (2, 3), where it is narrowest; None if the line has no blocker on two sides."""
    moved = _centred(line, sight)
    clear, blocked = moved.reach()
    bounded = np.isfinite(blocked)
    if not bounded.reshape(2, -1).all(axis=0).any():
        return None
    blocked[~bounded] = clear[~bounded]
    for _ in range(_HALVINGS):
        middle = (clear + blocked) / 2
        hit = sight.first_hit(*moved.ends(middle[:, None])).found
        clear, blocked = np.where(hit, clear, middle), np.where(hit, middle, blocked)
    starts, ends = moved.ends(blocked[:, None])
    hits = sight.first_hit(starts, ends)
    # Rays stop at triangles that were grown to close their seams.
    edges = starts + unit(ends - starts) * hits.distance[:, None] + moved.ways * SEAM_GROWTH
    widths = np.where(bounded, dots(edges - moved.line[0], moved.ways), np.inf).reshape(2, -1).sum(axis=0)
    pair = widths.argmin() + np.array([0, _WAYS // 2])
    first, second = _narrowed(edges[pair], unit(line[1] - line[0]), moved.ways[pair[0]], sight)
    width = float(lengths(first - second))
    return LeakGap(vec3(first), vec3(second), width, min(float(widths.min()), width), tuple(hits.names()[pair]))


def _centred(line: Floats, sight: RayScene) -> _MovedLine:
    """The line moved towards the middle of its opening. In a corner, a window would measure as a slit."""
    moved = _MovedLine(line, _WAYS, sight)
    for _ in range(_CENTRINGS):
        nearer = moved.line + 2 * (moved.ways * moved.reach()[0][:, None]).mean(axis=0)
        # It must be clear, and so must the way of each end to it.
        hit = sight.first_hit(np.vstack([nearer[:1], moved.line]), np.vstack([nearer[1:], nearer])).found
        if lengths(nearer[0] - line[0]) > _SHIFTS[-1] or hit.any():
            break
        moved = _MovedLine(nearer, _WAYS, sight)
    return moved


def _narrowed(sides: Floats, ahead: Floats, across: Floats, sight: RayScene) -> Floats:
    """The two `sides` that limit the view, or the ends of a shorter chord between them.

    A slanting line through a thick wall is limited by a front corner and a back one, which are far apart.
    """
    angles = np.radians(np.arange(-80, 81, 2))[:, None]
    ways = np.cos(angles) * across + np.sin(angles) * ahead
    ways, middle, span = np.concatenate([ways, -ways]), sides.mean(axis=0), lengths(sides[0] - sides[1])
    hits = sight.first_hit(np.tile(middle, (len(ways), 1)), middle + ways * span)
    reach = np.where(hits.found, hits.distance, np.inf)
    chords = reach.reshape(2, -1).sum(axis=0)
    pair = chords.argmin() + np.array([0, len(chords)])
    ends: Floats = middle + ways[pair] * reach[pair, None] if chords.min() < span else sides
    return ends
