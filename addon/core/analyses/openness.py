"""The openness map: how much floor can be seen from each place."""

import math
from collections.abc import Iterator

import numpy as np

from ..arrays import Floats, Ints, batches, frozen, raised, spread
from ..context import BakeContext
from ..geometry.raycast import RayScene
from ..progress import Progress, Work
from ..result import Openness
from .floor_grid import places_on

EYE_HEIGHT = 1.6
# Every place looks at every other, so the map is coarse.
MOST_PLACES = 1300
RAYS_AT_ONCE = 40_000


def openness(context: BakeContext) -> Work[Openness]:
    mesh, triangles = context.navigator.mesh, context.marked_floor
    size = max(math.ceil(4 * math.sqrt(mesh.areas[triangles].sum() / MOST_PLACES)) / 4, 1.0)
    places, _ = places_on(mesh, triangles, size)
    visible, count = places.areas.copy(), len(places.areas)
    for share, one, other in mutually_visible(raised(places.points, EYE_HEIGHT), context.collisions.first.sight):
        visible += np.bincount(one, places.areas[other], count) + np.bincount(other, places.areas[one], count)
        yield Progress("sightlines", share)
    return Openness(places, frozen(visible))


def mutually_visible(eyes: Floats, blockers: RayScene) -> Iterator[tuple[float, Ints, Ints]]:
    """Every pair of eyes that see each other, once, in batches; each with the share of all pairs tried so far."""
    for some in batches(len(eyes), 2 * RAYS_AT_ONCE // (len(eyes) + 1)):
        rows = np.arange(some.start, some.stop)
        one, other = spread(np.zeros(len(rows), np.intp), rows)
        clear = ~blockers.blocked(eyes.take(rows[one], 0), eyes.take(other, 0))
        yield (some.stop / len(eyes)) ** 2, rows[one[clear]], other[clear]
