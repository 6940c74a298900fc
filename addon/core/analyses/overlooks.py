"""Overlooks: the playable floor from which an eye sees a body in a zone, or on one spot."""

from collections.abc import Container, Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints, Vec3, frozen, lengths, raised, vec3
from ..context import BakeContext
from ..geometry.collision import Collision
from ..navigation.zones import ZoneFloor
from ..progress import Work, finish, part_of
from ..result import FloorGrid
from ..senses.bodies import bodies_at
from ..wording import square_metres
from .floor_grid import FineSquares
from .floor_map import VERMILION, FloorMap, MapClass, MapLines
from .map_steps import cell_for, fine_squares_near, metre_classes
from .overlook_search import Eyes, aims_at, eyes_that_see
from .section import Section, SectionColumn, SectionRow
from .sightlines import Sightline

# The most squares of the floor, and the most when those are counted once for each zone.
MOST_SQUARES, MOST_SQUARES_IN_ALL = 40_000, 800_000
# The rays that the search starts with: for each square, and at most for all zones together.
RAYS_PER_SQUARE, MOST_RAYS = 6, 1_200_000
BODY_POINTS = 768
# Metres over the feet. The head is the likeliest to be seen.
BODY_HEIGHTS = (1.65, 1.65, 1.65, 1.2, 0.85, 0.45, 0.1, 0.1)
RANGES = (10, 20, 35, 50)
_NO_ZONE = "Add a zone, or point at a spot."


@dataclass(frozen=True, eq=False)
class Overlook:
    """The `squares` of the floor grid that see a place, the metres from each to it, their area and the longest line."""

    name: str
    squares: Ints
    ranges: Floats
    area: float
    farthest: Sightline | None


@dataclass(frozen=True, eq=False)
class Overlooks:
    """What overlooks each zone, by name, and all that it takes to ask the same of a spot."""

    zones: tuple[Overlook, ...]
    eyes: Eyes
    collision: Collision

    @property
    def grid(self) -> FloorGrid:
        return self.eyes.grid

    def of_spot(self, spot: Vec3) -> Overlook:
        """What overlooks a body that stands on a spot."""
        body = bodies_at(np.array([spot]), "stand", self.collision)
        points = body.spines(np.array([0]))[..., 0].T[body.counts[:, 0] & (body.sides == 0)]
        aims = aims_at(points, crouch=bool(self.eyes.floor.whole.agent.crouch_height))
        squares, farthest = finish(eyes_that_see(self.eyes, aims, self.collision.sight, len(self.grid.points)))
        ranges = lengths(self.grid.points[squares] - spot)
        return Overlook("this spot", squares, ranges, float(self.grid.areas[squares].sum()), farthest)


def overlooks(context: BakeContext) -> Work[Overlooks]:
    """The overlooks stage, for the first frame. The more zones there are, the less work each gets."""
    floor, collision, cache, zones = context.playable, context.collisions.first, context.cache, context.zones
    # In doublings, so that a new zone seldom changes the others' answers.
    shares = 1 << max(len(zones) - 1, 0).bit_length()
    most, finest = min(MOST_SQUARES, MOST_SQUARES_IN_ALL // shares), context.snapshot.options.exposure_cell
    cell = cell_for(floor.area, finest, most)
    fine_area: FineSquares | None = None
    if cell > max(1.0, finest) and zones:
        centres = np.array([zone.centre for zone in context.snapshot.zones])
        cell, fine_area = fine_squares_near(centres, cell_for(floor.area, finest, most // 2), finest, most // 2)
    eyes, found = cache.call(Eyes, floor, cell, fine_area), []
    for index, name in enumerate(sorted(zones)):
        work = cache.work(_of_zone, zones[name], eyes, collision, MOST_RAYS // shares)
        found.append((yield from part_of(work, index, len(zones))))
    return cache.call(Overlooks, tuple(found), eyes, collision)


def entry(found: Overlooks) -> list[dict[str, object]]:
    """The `overlooks` field of report.json."""
    return [
        {
            "zone": zone.name,
            "area": zone.area,
            "farthest": (line := zone.farthest) and {"length": line.length, "from": line.start, "to": line.end},
        }
        for zone in found.zones
    ]


def section(found: Overlooks) -> Section:
    """What overlooks each zone, as a table for the page and the panel."""
    columns = SectionColumn("Zone", "text"), SectionColumn("Seen from", "square_metres")
    note = "The floor from which an eye sees a body in each zone, and the longest such line."
    rows = tuple(map(_row, found.zones))
    return Section("Overlooks", (*columns, SectionColumn("Farthest", "metres")), rows, note if rows else "Add a zone.")


def floor_map(found: Overlooks, selected: Container[str] | None = None, spot: Vec3 | None = None) -> FloorMap | str:
    """The map of what sees a `spot`, or else the `selected` zones, or else any zone. The nearest gives the range."""
    shown: Sequence[Overlook] = (
        [found.of_spot(spot)] if spot else [z for z in found.zones if z.name in (selected or ())]
    )
    if not (shown := shown or found.zones):
        return _NO_ZONE
    ranges = np.full(len(found.grid.points), np.inf)
    for each in shown:
        ranges[each.squares] = np.minimum(ranges[each.squares], each.ranges)
    classes, legend = metre_classes(ranges, RANGES)
    classes, legend = np.where(np.isinf(ranges), 0, classes + 1), [MapClass("No line to it", None), *legend]
    if shown[1:]:
        which = "any zone" if len(shown) == len(found.zones) else f"any of {len(shown)} zones"
        return FloorMap(f"What sees {which}", found.grid, classes, legend)
    line = shown[0].farthest
    lines = (
        [MapLines(f"Farthest, {line.length:.1f} m", VERMILION, 2.0, np.array([(line.start, line.end)]))] if line else []
    )
    labels = [(vec3(raised(np.array(spot), 0.1)), f"Seen from {square_metres(shown[0].area)}")] if spot else []
    return FloorMap(f"What sees {shown[0].name}", found.grid, classes, legend, lines, labels)


def _row(zone: Overlook) -> SectionRow:
    if not (line := zone.farthest):
        return SectionRow((zone.name, zone.area, None), f"{zone.name} has no playable floor that is seen.")
    caption = f"{zone.name} is seen from {square_metres(zone.area)} of floor, and from as far as {line.length:.1f} m."
    return SectionRow((zone.name, zone.area, line.length), caption, (line.start, line.end), between_eyes=True)


def _of_zone(zone: ZoneFloor, eyes: Eyes, collision: Collision, rays: int) -> Work[Overlook]:
    box, grid = zone.zone, eyes.grid
    if not zone:
        return Overlook(box.name, np.zeros(0, np.intp), np.zeros(0), 0.0, None)
    points = zone.random_points(np.random.default_rng(0), BODY_HEIGHTS, BODY_POINTS)
    aims = aims_at(points, crouch=bool(eyes.floor.whole.agent.crouch_height))
    squares, farthest = yield from eyes_that_see(
        eyes, aims, collision.sight, min(rays, RAYS_PER_SQUARE * len(grid.points))
    )
    outside = abs((grid.points[squares] - box.centre) @ np.array(box.axes).T) - box.half_size
    return Overlook(
        box.name, frozen(squares), frozen(lengths(outside.clip(0))), float(grid.areas[squares].sum()), farthest
    )
