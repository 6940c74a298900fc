"""The metres from each square of the floor to the nearest cover: something that hides a crouched body."""

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints, batches, frozen, lengths, raised
from ..context import BakeContext
from ..geometry.collision import Collision
from ..geometry.raycast import RayScene
from ..navigation.player.playable import PlayableFloor
from ..progress import Progress, Work
from ..result import FloorGrid
from ..senses.bodies import STANCES
from .eye_pairs import RAYS_AT_ONCE
from .floor_grid import floor_grid_on
from .floor_map import AMOUNTS, FloorMap
from .map_steps import cell_for, metre_classes

MOST_SQUARES = 60_000
STEPS = (2, 4, 6, 10)
# Cover hides a crouched body's head and hips, and is this many metres wide.
HEAD, HIPS, LEAST_WIDTH = STANCES["crouch"][0].height, STANCES["crouch"][3].height, 0.4
BEARINGS = 8
_GOLDEN = (math.sqrt(5) - 1) / 2


@dataclass(frozen=True, eq=False)
class CoverDistance:
    """Per square, the `metres` to the nearest cover that the floor leads to. Past the last of `STEPS` it is rough."""

    grid: FloorGrid
    metres: Floats


def cover_distance(context: BakeContext) -> Work[CoverDistance | None]:
    """The stage of the distance to cover, for the first frame; None if the maps are switched off."""
    options, floor = context.snapshot.options, context.playable
    if not options.exposure:
        return None
    cell = cell_for(floor.area, 2 * options.exposure_cell, MOST_SQUARES)
    return (yield from context.cache.work(_distances, floor, context.collisions.first, cell))


def floor_map(found: CoverDistance) -> FloorMap | str:
    """The map of the distance to cover. The most open floor is brightest."""
    return FloorMap("Distance to cover", found.grid, *metre_classes(found.metres, STEPS, AMOUNTS[::-1]))


def _distances(floor: PlayableFloor, collision: Collision, cell: float) -> Work[CoverDistance]:
    """Finds the cover beside each square, and hands it on from square to square, so never across a gap."""
    grid, _ = floor_grid_on(floor.mesh, floor.triangles, cell)
    count, agent = len(grid.points), floor.whole.agent
    cover = np.zeros((count, 2))
    for some in batches(count, RAYS_AT_ONCE // BEARINGS):
        cover[some] = _cover_beside(grid.points[some], agent.radius + 2 * cell, collision.sight)
        yield Progress(some.stop / count * 0.8)
    places = grid.points[:, :2]
    metres, fresh = lengths(cover - places), np.isfinite(cover[:, 0])
    neighbours = _neighbours(grid, cell, agent.climb + cell * math.tan(math.radians(min(agent.slope, 60))))
    while len(sources := np.flatnonzero(fresh & (metres < STEPS[-1]))):
        fresh[:] = False
        for beside in neighbours.take(sources, 1):
            offered = lengths(cover.take(sources, 0) - places.take(beside, 0))
            nearer = np.flatnonzero(offered < metres[beside])
            own = beside[nearer]
            cover[own], metres[own], fresh[own] = cover[sources[nearer]], offered[nearer], True
        yield Progress(0.9)
    return CoverDistance(grid, frozen(metres))


def _cover_beside(feet: Floats, reach: float, sight: RayScene) -> Floats:
    """The X and Y of the nearest cover within `reach` of each place; infinite where there is none."""
    # Each place looks along other bearings, so that a pillar between the bearings of one is found by the next.
    turns = ((np.arange(len(feet)) * _GOLDEN % 1)[:, None] + np.arange(BEARINGS)).ravel() * math.tau / BEARINGS
    ahead = np.column_stack([np.cos(turns), np.sin(turns), np.zeros(len(turns))])
    heads = raised(feet, HEAD).repeat(BEARINGS, 0)
    rays = np.flatnonzero(sight.crossed(heads, heads + ahead * reach))
    for aside, down in ((LEAST_WIDTH / 2, 0.0), (-LEAST_WIDTH / 2, 0.0), (0.0, HEAD - HIPS)):
        starts = raised(heads[rays] + ahead[rays][:, [1, 0, 2]] * (aside, -aside, 0), -down)
        rays = rays[sight.crossed(starts, starts + ahead[rays] * (reach + LEAST_WIDTH))]
    metres, ends = np.full(len(heads), np.inf), heads[rays] + ahead[rays] * reach
    # It hides from eyes on its far side, which matters to a one-sided face.
    hits = sight.backwards().first_hit(heads[rays], ends)
    metres[rays[hits.found]] = hits.distance[hits.found]
    nearest = metres.reshape(-1, BEARINGS).argmin(axis=1) + np.arange(len(feet)) * BEARINGS
    found = np.isfinite(metres[nearest, None])
    return np.where(found, heads[nearest, :2] + ahead[nearest, :2] * metres[nearest, None].clip(max=reach), np.inf)


def _neighbours(grid: FloorGrid, cell: float, rise: float) -> Ints:
    """For each of the four sides, the square beside each that is within `rise` of its height, or else itself."""
    if not (count := len(grid.points)):
        return np.zeros((4, 0), np.intp)
    columns, rows = np.floor(grid.points[:, :2] / cell).T
    heights = grid.points[:, 2] - grid.points[:, 2].min()
    # One number for the column, the row and the height, in which each outweighs all of the next.
    up = heights.max() + 2 * rise + 1
    across = up * (np.ptp(rows) + 2)
    keys = (columns - columns.min()) * across + (rows - rows.min()) * up + heights
    order = np.argsort(keys, kind="stable")
    wanted = keys + np.array([across, -across, up, -up])[:, None]
    between = (keys[order[1:]] + keys[order[:-1]]) / 2
    found = order[np.searchsorted(between, wanted)]
    return np.where(abs(keys[found] - wanted) <= rise, found, np.arange(count))
