"""The lane survey: which of many places on the floor see each other, at eye height, in some baked frame.

A baseline keeps it. A later bake casts the very same lines again, so a line changes only if the geometry on it has.
"""

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints, Mask, distinct_rows, evenly_spread, first_of_each, lengths, raised
from ..context import BakeContext
from ..geometry.collision import CollisionFrames
from ..navigation.mesh import NavPoints
from ..navigation.player.playable import PlayableFloor
from ..navigation.sampling import grid_points, points_along_boundary
from ..progress import Work, part_of
from ..snapshot import EYE_HEIGHT
from .eye_pairs import NEVER, lines_clear_from
from .sightlines import Sightline, longest_in_frame

# How many places are surveyed, and how many when a new lane can fail the build.
PLACES, PLACES_WITH_LIMIT = 800, 2000
# Most lie on the rim, since a line can be followed until it gets there.
RIM_SHARE = 0.75
# Up to this share more lie on perches and small tops.
LOOKOUT_SHARE, MOST_LOOKOUTS = 0.15, 5000
# Places are rounded to what a report stores.
DECIMALS = 4
MOST_FLOOR_CELLS, SMALLEST_FLOOR_CELL = 10_000, 0.5


@dataclass(frozen=True, eq=False)
class LaneSurvey:
    """Places (n, 3) on the floor, and for each pair (n, n) the index of the first frame in which it is clear, or NEVER.

    `longest` are the longest sightlines of the first frame, whose ends are among the places. `cells` (m, 3) are the
    centres of a world-aligned grid over the floor, `cell` metres a side, and points on the perches and small tops.
    """

    places: Floats
    clear_from: Ints
    longest: tuple[Sightline, ...]
    cell: float
    cells: Floats
    floor: PlayableFloor
    collisions: CollisionFrames


def lane_survey(context: BakeContext) -> Work[LaneSurvey | None]:
    """The lane survey stage. None if the options ask for neither sightlines nor a limit on new lanes."""
    options = context.snapshot.options
    if not (options.sightlines or options.new_lane_limit):
        return None
    longest = yield from part_of(longest_in_frame(context, 0), 0, 2)
    count = PLACES_WITH_LIMIT if options.new_lane_limit else PLACES
    work = context.cache.work(_survey, context.playable, context.collisions, longest, count)
    return (yield from part_of(work, 1, 2))


def feet_of(lines: tuple[Sightline, ...]) -> Floats:
    """The places (n, 2, 3) under the two eyes of each line."""
    return raised(np.array([(line.start, line.end) for line in lines]).reshape(-1, 2, 3), -EYE_HEIGHT).round(DECIMALS)


def rim_of(floor: PlayableFloor, count: int) -> tuple[NavPoints, float]:
    """About `count` points along the floor's boundary and one at each of its corners; and their spacing in metres."""
    mesh, walls = floor.mesh, floor.rim
    start, end = mesh.ends(walls)
    spacing = max(float(lengths(end - start).sum()) / count, 0.3)
    return points_along_boundary(mesh, walls, spacing), spacing


def pairs_clear_from(places: Floats, collisions: CollisionFrames) -> Work[Ints]:
    """For each pair of `places` (n, n), the index of the first frame in which it is clear, or NEVER."""
    one, other = np.triu_indices(len(places), 1)
    clear_from = np.full((len(places), len(places)), NEVER, np.int32)
    clear_from[one, other] = clear_from[other, one] = yield from lines_clear_from(places, one, other, collisions)
    return clear_from


def is_on_floor(survey: LaneSurvey, places: Floats, tolerance: float) -> Mask:
    """Whether each place is within `tolerance` metres of the surveyed floor."""
    floor = survey.floor
    snapped = floor.whole.snap(places, crouch=False)
    return np.isin(snapped.triangles, np.flatnonzero(floor.holds)) & (lengths(snapped.points - places) <= tolerance)


def _survey(
    floor: PlayableFloor, collisions: CollisionFrames, longest: tuple[Sightline, ...], count: int
) -> Work[LaneSurvey]:
    on_rim = round(count * RIM_SHARE)
    rim, spacing = rim_of(floor, on_rim)
    # A curved wall has many corners, and would take more than its share.
    rim_places = rim.points[first_of_each(np.floor(rim.points / min(spacing, 2.0)))]
    inside = grid_points(floor.mesh, floor.standing, max(math.sqrt(floor.standing_area / (count - on_rim)), 1.5)).points
    chosen = [
        rim_places[evenly_spread(len(rim_places), on_rim)],
        inside[evenly_spread(len(inside), count - on_rim)],
        floor.lookouts(round(count * LOOKOUT_SHARE)).points,
        feet_of(longest).reshape(-1, 3),
    ]
    places = distinct_rows(np.concatenate(chosen).round(DECIMALS))[0]
    clear_from = yield from pairs_clear_from(places, collisions)
    cell = round(max(math.sqrt(floor.standing_area / MOST_FLOOR_CELLS), SMALLEST_FLOOR_CELL), 1)
    cells = np.concatenate([grid_points(floor.mesh, floor.standing, cell).points, floor.lookouts(MOST_LOOKOUTS).points])
    return LaneSurvey(places, clear_from, longest, cell, cells, floor, collisions)
