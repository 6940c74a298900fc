"""What a player hides behind, and which such places are on one piece of cover. One mesh may hold many pieces."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Ints, components, lengths, raised, spread, unit
from ..geometry.raycast import RayScene
from ..senses.bodies import STANCES

HEAD, SHOULDERS, CHEST, HIPS = (STANCES["stand"][point].height for point in (0, 1, 3, 4))
# Metres. Two places on one object that are this near are on one piece.
SAME_PIECE = 1.5
# Each place is tried against this many of the nearest, by rays this many metres apart that reach so far to each side.
NEIGHBOURS, PROBE_SPACING, PROBE_REACH, MOST_PROBES = 8, 0.4, 0.3, 100


class Covers(NamedTuple):
    """Per player: the object that hides the body, the point on it, and the point over that on the line to the head."""

    names: NDArray[np.object_]
    points: Floats
    over: Floats

    def select(self, which: Ints) -> "Covers":
        return Covers(self.names[which], self.points[which], self.over[which])


def covers_of(feet: Floats, eyes: Floats, sight: RayScene) -> Covers:
    """The cover nearest to each player at `feet` who shows only the head to `eyes`."""
    starts = raised(feet, np.where(sight.blocked(eyes, raised(feet, SHOULDERS)), SHOULDERS, CHEST))
    hits = sight.backwards().first_hit(starts, eyes)
    share, heads = (hits.distance / lengths(eyes - starts))[:, None], raised(feet, HEAD)
    return Covers(hits.names(), starts + (eyes - starts) * share, heads + (eyes - heads) * share)


def pieces_of(covers: Covers, sight: RayScene) -> Ints:
    """A number for each of some hundred covers, which those on one piece share.

    Two are on one piece if there is cover all the way between them, with a clear view over it. So a long parapet is
    one piece, of however many objects, and two windows in one wall are two.
    """
    count, points = len(covers.points), covers.points
    apart = lengths(points[:, None] - points)
    other = np.argsort(apart, axis=1, kind="stable")[:, 1 : NEIGHBOURS + 1]
    one, other = np.arange(count).repeat(other.shape[1]), other.ravel()
    probes = (apart[one, other] / PROBE_SPACING).astype(np.intp).clip(1, MOST_PROBES)
    pair, step = spread(np.zeros(len(one), np.intp), probes)
    share, first, second = ((step + 0.5) / probes[pair])[:, None], one[pair], other[pair]
    on, over = (own[first] + (own[second] - own[first]) * share for own in (points, covers.over))
    aside = unit((points[second] - points[first])[:, [1, 0, 2]] * np.array([1.0, -1.0, 0.0])) * PROBE_REACH
    solid = sight.crossed(on - aside, on + aside) | sight.crossed(over, raised(on, -0.1))
    broken = np.bincount(pair[~solid | sight.crossed(over - aside, over + aside)], minlength=len(one))
    joined = (broken == 0) | ((apart[one, other] <= SAME_PIECE) & (covers.names[one] == covers.names[other]))
    return components(count, one[joined], other[joined])
