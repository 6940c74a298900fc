"""The standing floor as patches of a few metres, and which of them see each other.

They lie on a world-aligned grid and are measured by counting points on it, so an edit changes only those near it.
"""

from dataclasses import dataclass
from itertools import count

import numpy as np

from ..arrays import Floats, Ints, frozen, least_per_group, lengths, raised, row_numbers
from ..geometry.collision import Collision
from ..geometry.raycast import RayScene
from ..navigation.player.playable import PlayableFloor
from ..navigation.sampling import grid_points
from ..progress import Progress, Work
from ..snapshot import EYE_HEIGHT
from .eye_pairs import has_line, pairs_with_lines

# Every patch is tested against every other, so cells grow until there are no more than this many.
MOST_CELLS, MOST_PATCHES = 1700, 2200
# A cell is measured by this many points a side.
POINTS = 8
# Metres. The height of a cell. Ground at 0 is in the middle of one.
STOREY = 2.9
# A cell that walls divide is split this many times at most, into patches of at least this many points.
SPLITS, LEAST_POINTS = 2, 4
# Metres. It breaks the tie between the points round a patch's middle, however the floor is triangulated.
OFF_CENTRE = (0.0013, 0.0007)


@dataclass(frozen=True, eq=False)
class FloorPatches:
    """Patches of `floor`, each in one cell of `side` metres, with the standing eye (n, 3) and the area of each.

    `sees` has a row of packed bits for each: the patches whose eyes have a line to its own, itself included.
    """

    floor: PlayableFloor
    sight: RayScene
    side: float
    eyes: Floats
    areas: Floats
    sees: Ints


def floor_patches(floor: PlayableFloor, collision: Collision) -> Work[FloorPatches]:
    # A box takes area from the floor, but seldom a whole cell. So the cells, not the area, decide on the size.
    for side in (first * 2.0**doublings for doublings in count() for first in (2, 3)):
        if floor.standing_area <= MOST_CELLS * side**2:
            points = grid_points(floor.mesh, floor.standing, side / POINTS).points
            cells = cell_numbers(points, side)
            yield Progress(0.0)
            if cells.max(initial=0) < MOST_CELLS:
                break
    eyes, counts = yield from _split_by_walls(raised(points, EYE_HEIGHT), cells, collision.sight)
    sees = np.eye(len(eyes), dtype=bool)
    for share, one, other in pairs_with_lines(eyes, collision.sight):
        sees[one, other] = sees[other, one] = True
        yield Progress(share)
    areas = counts * (side / POINTS) ** 2
    return FloorPatches(floor, collision.sight, side, frozen(eyes), frozen(areas), frozen(np.packbits(sees, axis=1)))


def cell_numbers(points: Floats, side: float) -> Ints:
    """For each point on the floor, which of the occupied cells it is in."""
    cells = np.floor(points / (side, side, max(STOREY, side)) + (0, 0, 0.5)).astype(np.int64)
    return row_numbers(list(cells.T[::-1]))


def _split_by_walls(eyes: Floats, cells: Ints, sight: RayScene) -> Work[tuple[Floats, Ints]]:
    """The eye of each patch, and how many of `eyes` it stands for. Those out of its view get a patch of their own."""
    chosen, patch, left = np.zeros(0, np.intp), cells.copy(), np.arange(len(eyes))
    for _ in range(SPLITS + 1):
        own = row_numbers([cells[left]])
        middles = np.column_stack([np.bincount(own, axis) / np.bincount(own) for axis in eyes[left, :2].T])
        central = left[least_per_group(own, lengths(eyes[left, :2] - middles[own] - OFF_CENTRE))]
        if len(chosen) + len(central) > MOST_PATCHES:
            break
        patch[left], chosen = len(chosen) + own, np.concatenate([chosen, central])
        left = left[~has_line(eyes[central[own]], eyes[left], sight)]
        left = left[np.bincount(cells[left])[cells[left]] >= LEAST_POINTS]
        yield Progress(0.0)
        if not len(left):
            break
    return eyes[chosen], np.bincount(patch, minlength=len(chosen))
