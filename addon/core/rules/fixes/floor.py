"""What boxes do to the playable floor: a guess from the floor as it is, and the answer from a bake with them."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ...arrays import Floats, Mask, evenly_spread, least_per_group, lengths
from ...context import BakeContext
from ...navigation.baking.grid import PERCH, STANDING
from ...navigation.player.playable import PlayableFloor
from ..outcomes import LEAST_AREA
from .boxes import Box

# Metres to spare, beyond the agent's width, on the way round a box.
ELBOW_ROOM = 0.3
# Metres above or below a box's foot within which floor is on its storey.
SAME_STOREY = 1.2
# Metres within which two bakes' meshes have the same floor.
SAME_HEIGHT = 0.25
# The islands from which and to which the ways are compared.
MOST_COMPARED = 24


class FloorFinder:
    """Looks at the playable floor round a box."""

    def __init__(self, floor: PlayableFloor) -> None:
        self.floor, self._own = floor, np.flatnonzero(floor.holds)
        self._low, self._high = floor.mesh.low[self._own], floor.mesh.high[self._own]

    def heights_near(self, box: Box, reach: float) -> Floats:
        """The heights of the floor's corners within `reach` metres of a box, seen from above."""
        low, high = box.corners.min(axis=0) - reach, box.corners.max(axis=0) + reach
        near = (self._low[:, 0] <= high[0]) & (self._high[:, 0] >= low[0])
        near &= (self._low[:, 1] <= high[1]) & (self._high[:, 1] >= low[1])
        corners = self.floor.mesh.corners[self._own[near]].reshape(-1, 3)
        heights: Floats = corners[box.distances(corners) <= reach, 2]
        return heights

    def closes_a_way(self, box: Box, others: Sequence[Box]) -> bool:
        """Whether a box stands on the floor, and with `others` leaves no way round it close by."""
        radius = self.floor.whole.agent.radius
        x, y = np.array(box.size[:2]) / 2 + radius + ELBOW_ROOM
        turns = np.array([(-x, -y), (x, -y), (x, y), (-x, y), (-x, -y)])
        sides = [
            np.linspace(start, end, int(lengths(end - start) / max(radius, 0.1)) + 2, endpoint=False)
            for start, end in pairwise(turns)
        ]
        under = np.linspace((-box.size[0] / 2, 0), (box.size[0] / 2, 0), int(box.size[0] / 0.1) + 2)
        points = np.concatenate([under, *sides]) @ box.axes[:2] + (*box.centre[:2], box.bottom + SAME_STOREY / 2)
        triangles = self.floor.at(points, SAME_STOREY)[0]
        free = (triangles >= 0) & (self.floor.whole.kinds[triangles] != PERCH)
        for other in others:
            if other.bottom < box.top and box.bottom < other.top:
                free &= other.distances(points) > radius
        ring = free[len(under) :]
        return bool(free[: len(under)].any() and np.count_nonzero(ring & ~np.roll(ring, 1)) > 1)


def cut_off(before: FloorFinder, after: BakeContext) -> Floats:
    """A point (n, 3) on each island that was playable and no longer is, or that has lost a way to or from the rest.

    A wall between two starts leaves both sides playable, so the ways are compared too, with and without moves.
    """
    old, new = before.floor, after.playable
    largest = least_per_group(new.mesh.islands, -new.mesh.areas)
    points = new.mesh.corners[largest].mean(axis=1)
    triangles = old.at(points, SAME_HEIGHT)[0]
    kinds = new.whole.kinds[largest]
    was = (triangles >= 0) & (old.whole.kinds[triangles] == kinds)
    was &= (kinds == PERCH) | (np.bincount(new.mesh.islands, new.mesh.areas)[new.mesh.islands[largest]] >= LEAST_AREA)
    points, largest, olds = points[was], largest[was], old.mesh.islands[triangles[was]]
    news = new.mesh.islands[largest]
    lost: Mask = ~new.holds[largest]
    split = np.flatnonzero(np.bincount(olds)[olds] > 1)
    starts = np.flatnonzero(np.isin(news, new.whole.islands_at(after.starts.points)))
    compared = [own[evenly_spread(len(own), MOST_COMPARED // 2)] for own in (split, starts)]
    for moves in (True, False):
        earlier, now = (floor.whole.graph(crouch=moves, jumps=moves) for floor in (old, new))
        for at in np.union1d(*compared):
            if not moves and new.whole.kinds[largest[at]] != STANDING:
                continue
            lost |= earlier.reached_from(olds[[at]])[olds] & ~now.reached_from(news[[at]])[news]
            lost |= earlier.leading_to(olds[[at]])[olds] & ~now.leading_to(news[[at]])[news]
    places: Floats = points[lost]
    return places
