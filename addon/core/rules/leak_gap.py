"""Measures the gap that a leak passes through."""

import numpy as np

from ..arrays import Floats, Mask, dots, lengths, unit, vec3
from ..geometry.casters import SEAM_GROWTH
from ..geometry.raycast import RayScene
from ..result import LeakGap

# Metres by which the line is moved sideways. An opening that reaches past the last is no gap.
_SHIFTS = np.append(0.0, np.geomspace(0.001, 0.7, 20))
_WAYS = 32
_CENTRINGS, _HALVINGS = 4, 12


def leak_gap(line: Floats, sight: RayScene) -> LeakGap | None:
    """The gap round a clear line (2, 3), where it is narrowest; None if the line has no blocker on two sides."""
    ahead = unit(line[1] - line[0])
    right = unit(np.cross(ahead, (0, 0, 1) if abs(ahead[2]) < 0.9 else (1, 0, 0)))
    angles = np.linspace(0, 2 * np.pi, _WAYS, endpoint=False)[:, None]
    ways = np.cos(angles) * right + np.sin(angles) * np.cross(right, ahead)
    line = _centred(line, ways, sight)
    clear, blocked = _reach(line, ways, sight)
    bounded = np.isfinite(blocked)
    blocked[~bounded] = clear[~bounded]
    for _ in range(_HALVINGS):
        middle = (clear + blocked) / 2
        hit = _hit(line, ways * middle[:, None], sight)
        clear, blocked = np.where(hit, clear, middle), np.where(hit, middle, blocked)
    widths = np.where(bounded, blocked, np.inf).reshape(2, -1).sum(axis=0)
    if not np.isfinite(widths.min()):
        return None
    pair = widths.argmin() + np.array([0, _WAYS // 2])
    shifts = ways[pair] * blocked[pair, None]
    hits = sight.first_hit(line[0] + shifts, line[1] + shifts)
    # Rays stop at triangles that were grown to close their seams.
    sides = line[0] + shifts + ways[pair] * SEAM_GROWTH + ahead * hits.distance[:, None]
    seen = float(dots(sides[0] - sides[1], ways[pair[0]]))
    first, second = _narrowed(sides, ahead, ways[pair[0]], sight)
    width = float(lengths(first - second))
    return LeakGap(vec3(first), vec3(second), width, min(seen, width), tuple(hits.names()))


def _hit(line: Floats, shifts: Floats, sight: RayScene) -> Mask:
    return sight.first_hit(line[0] + shifts, line[1] + shifts).found


def _reach(line: Floats, ways: Floats, sight: RayScene) -> tuple[Floats, Floats]:
    """For each way, the last shift at which the line is clear and the first at which it is not, or infinity."""
    hit = _hit(line, (ways[:, None] * _SHIFTS[1:, None]).reshape(-1, 3), sight).reshape(len(ways), -1)
    last = np.where(hit.any(axis=1), hit.argmax(axis=1), len(_SHIFTS) - 1)
    return _SHIFTS[last], np.append(_SHIFTS, np.inf)[last + 1]


def _centred(line: Floats, ways: Floats, sight: RayScene) -> Floats:
    """The line moved towards the middle of its opening. In a corner, a window would measure as a slit."""
    moved = np.zeros((1, 3))
    for _ in range(_CENTRINGS):
        shift = moved + 2 * (ways * _reach(line + moved, ways, sight)[0][:, None]).mean(axis=0)
        if lengths(shift[0]) > _SHIFTS[-1] or _hit(line, shift, sight).any():
            break
        moved = shift
    return line + moved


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
