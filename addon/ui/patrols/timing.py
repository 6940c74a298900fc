"""When a patrolling guard is where, and which way it faces."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...core.arrays import Vec3, vec3
from ...core.errors import SightlineError

# Radians a second.
TURN_RATE = math.pi
# Metres. A shorter step has no direction worth facing.
LEAST_STEP = 1e-3
# Radians of a turn between two keys of an origin that is beside the feet.
_SWING_STEP = math.radians(4)


class Leg(NamedTuple):
    """A walk along `corners`, in metres, and then a pause in seconds.

    With a heading for `facing`, it holds that for the whole pause, and takes further time to turn to it and from it.
    """

    corners: Sequence[Vec3]
    pause: float
    facing: float | None = None


class Patrol(NamedTuple):
    """A patrol's position and heading keys, timed in seconds, to be joined by straight lines.

    A heading is a turn about Z from +Y, in radians, and does not wrap. `arrivals` has the end of each leg's walk.
    """

    positions: list[tuple[float, Vec3]]
    headings: list[tuple[float, float]]
    arrivals: tuple[float, ...] = ()

    @property
    def seconds(self) -> float:
        return self.positions[-1][0]


class _Stretch(NamedTuple):
    """One straight walk or pause, from `start` to `end` in seconds. A pause or a vertical move has no heading."""

    start: float
    end: float
    heading: float | None


def timed_patrol(legs: Sequence[Leg], speed: float, loop: bool) -> Patrol:
    """The keys for walking the legs at `speed` metres a second.

    With `loop`, the guard ends facing as it began, so that the keys can repeat.
    """
    positions, stretches = [(0.0, legs[0].corners[0])], []
    arrivals = []
    for number, leg in enumerate(legs, 1):
        for corner in leg.corners:
            now, here = positions[-1]
            if (step := math.dist(here, corner)) > LEAST_STEP:
                positions.append((now + step / speed, corner))
                stretches.append(_Stretch(now, positions[-1][0], _heading(here, corner)))
        now, here = positions[-1]
        arrivals.append(now)
        if leg.facing is not None:
            came = next((each.heading for each in reversed(stretches) if each.heading is not None), None)
            start = now + _turning(came, leg.facing)
            stretches.append(_Stretch(start, start + leg.pause, leg.facing))
            leaves = stretches[-1].end + _turning(leg.facing, _first_heading(legs[number % len(legs)]))
            positions += [(leaves, here)] * (leaves > now)
        elif leg.pause > 0:
            positions.append((now + leg.pause, here))
            stretches.append(_Stretch(now, now + leg.pause, None))
    walks = [stretch for stretch in stretches if stretch.heading is not None]
    if not walks:
        raise SightlineError("The patrol goes nowhere: its points are all in one place.")
    end = positions[-1][0]
    if loop:
        walks.append(_Stretch(end, end, walks[0].heading))
    return Patrol(positions, _headings(walks, end), tuple(arrivals))


def _heading(start: Vec3, end: Vec3) -> float | None:
    return math.atan2(start[0] - end[0], end[1] - start[1]) if math.dist(start[:2], end[:2]) > LEAST_STEP else None


def _first_heading(leg: Leg) -> float | None:
    return next((heading for step in pairwise(leg.corners) if (heading := _heading(*step)) is not None), None)


def _turning(start: float | None, end: float | None) -> float:
    """The seconds that it takes to turn between two headings."""
    return 0.0 if start is None or end is None else abs(math.remainder(end - start, math.tau)) / TURN_RATE


def _headings(walks: Sequence[_Stretch], end: float) -> list[tuple[float, float]]:
    """The (seconds, heading) keys. A turn is made at the end of a pause if there is one, else round the corner."""
    facing = walks[0].heading or 0.0
    keys = {0.0: facing}
    for before, after in pairwise(walks):
        turn = math.remainder((after.heading or 0.0) - facing, math.tau)
        if abs(turn) < 1e-6:
            continue
        seconds, pause = abs(turn) / TURN_RATE, after.start - before.end
        overrun = max(seconds - pause, 0) / 2
        keys[max(after.start - seconds + overrun, before.end - min(overrun, 0.45 * (before.end - before.start)))] = (
            facing
        )
        facing += turn
        keys[after.start + min(overrun, 0.45 * (after.end - after.start))] = facing
    keys[end] = facing
    return sorted(keys.items())


def origin_keys(patrol: Patrol, offset: Vec3) -> list[tuple[float, Vec3]]:
    """The position keys of an origin that lies `offset` from the walker's feet, while the walker faces +Y."""
    right, ahead, up = offset
    times = {time for time, _ in patrol.positions}
    if math.hypot(right, ahead) > 1e-3:
        # An origin beside the feet swings round them in a turn.
        for (start, first), (end, last) in pairwise(patrol.headings):
            times.update(np.linspace(start, end, 2 + int(abs(last - first) / _SWING_STEP)).tolist())
    at = sorted(times)
    walked, places = zip(*patrol.positions, strict=True)
    x, y, z = (np.interp(at, walked, column) for column in np.array(places).T)
    headings = np.interp(at, *np.array(patrol.headings).T)
    cos, sin = np.cos(headings), np.sin(headings)
    origins = np.column_stack([x + cos * right - sin * ahead, y + sin * right + cos * ahead, z + up])
    return list(zip(at, map(vec3, origins), strict=True))
