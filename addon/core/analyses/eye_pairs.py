"""Which of many eyes see each other."""

from collections.abc import Iterator

import numpy as np

from ..arrays import Floats, Ints, batches, spread
from ..geometry.raycast import RayScene

RAYS_AT_ONCE = 40_000


def mutually_visible(eyes: Floats, sight: RayScene) -> Iterator[tuple[float, Ints, Ints]]:
    """Yields, in batches, each pair of `eyes` (n, 3) that see each other: the share done, and two index arrays."""
    for some in batches(len(eyes), 2 * RAYS_AT_ONCE // (len(eyes) + 1)):
        rows = np.arange(some.start, some.stop)
        one, other = spread(np.zeros(len(rows), np.intp), rows)
        clear = ~sight.blocked(eyes.take(rows[one], 0), eyes.take(other, 0))
        yield (some.stop / len(eyes)) ** 2, rows[one[clear]], other[clear]
