"""The timing of an editable patrol or a sweep, as one loop of a whole number of frames."""

import math
from functools import lru_cache
from itertools import pairwise
from typing import Any

from ...scene.patrols.design import PatrolDesign
from ...scene.patrols.record import Walks
from .timing import Leg, Patrol, timed_patrol


def straight_walks(design: PatrolDesign) -> Walks:
    return tuple(pairwise(design.stops[at].position for at in design.order))


@lru_cache(maxsize=256)
def timed(design: PatrolDesign, walks: Walks) -> Patrol:
    """A sweep's headings count from its middle."""
    if design.sweep:
        patrol = _sweep(*design.sweep)
    else:
        stops = [design.stops[at] for at in design.order[1:]]
        if all(math.dist(corner[:2], walks[0][0][:2]) < 0.01 for walk in walks for corner in walk):
            facing = next((stop.facing for stop in design.stops if stop.facing is not None), 0.0)
            patrol = Patrol([(0.0, walks[0][0]), (1.0, walks[0][0])], [(0.0, facing), (1.0, facing)])
        else:
            legs = [Leg(walk, stop.wait, stop.facing) for walk, stop in zip(walks, stops, strict=True)]
            patrol = timed_patrol(legs, design.speed, loop=True)
    # An export samples whole frames, and would jump where it loops.
    end = math.ceil(patrol.seconds * design.fps - 1e-4) / design.fps
    stretch = end / patrol.seconds if design.sweep else 1.0  # A sweep must not halt in its middle.
    positions, headings = ([(time * stretch, value) for time, value in keys] for keys in patrol[:2])
    return patrol._replace(positions=_until(end, positions), headings=_until(end, headings))


def _until(end: float, keys: list[Any]) -> list[Any]:
    """The keys, with the last one held until `end`. One nearly there is moved, or Blender would merge the two."""
    time, value = keys[-1]
    return [*(keys if end - time > 2e-3 else keys[:-1]), (end, value)]


def _sweep(angle: float, seconds: float, pause: float) -> Patrol:
    half, now = math.radians(angle) / 2, 0.0
    headings = [(now, 0.0)]
    for lasting, heading in ((seconds / 2, half), (pause, half), (seconds, -half), (pause, -half), (seconds / 2, 0.0)):
        if lasting:
            headings.append((now := now + lasting, heading))
    return Patrol([(0.0, (0.0, 0.0, 0.0)), (now, (0.0, 0.0, 0.0))], headings)
