"""Overlooks: the playable floor from which an eye sees a body in a zone, or on one spot."""

import math
from collections.abc import Container, Sequence
from dataclasses import dataclass, field

import numpy as np

from ..arrays import Floats, Ints, Vec3, frozen, lengths
from ..context import BakeContext
from ..geometry.collision import Collision
from ..navigation.zones import ZoneFloor
from ..progress import Work, finish, part_of
from ..result import FloorGrid
from ..senses.bodies import bodies_at
from ..wording import square_metres
from .floor_map import BLUE, VERMILION, FloorMap, MapClass, MapLines
from .map_steps import metre_classes, squares_round
from .overlook_search import Eyes, aims_at, eyes_that_see
from .section import Section, SectionColumn, SectionRow
from .sightlines import Sightline

# The most squares of the floor, and the most when those are counted once for each zone.
MOST_SQUARES, MOST_SQUARES_IN_ALL = 40_000, 800_000
MOST_SPOT_SQUARES = 18_000
# The rays that the search starts with: for each square, and at most for all zones together.
RAYS_PER_SQUARE, MOST_RAYS = 6, 1_200_000
BODY_POINTS = 768
# Metres over the feet. The head is the likeliest to be seen.
BODY_HEIGHTS = (1.65, 1.65, 1.65, 1.2, 0.85, 0.45, 0.1, 0.1)
RANGES = (10, 20, 35, 50)
SPOT_RADIUS = 0.5
_NO_ZONE = "Add a zone, or point at a spot."


@dataclass(frozen=True, eq=False)
class Overlook:
    """The `squares` of a floor grid that see a place, the metres from each to it, and the longest line."""

    name: str
    grid: FloorGrid
    squares: Ints
    ranges: Floats
    farthest: Sightline | None

    @property
    def area(self) -> float:
        return float(self.grid.areas[self.squares].sum())


@dataclass(frozen=True, eq=False)
class Overlooks:
    """What overlooks each zone, by name, and all that it takes to ask the same of a spot."""

    zones: tuple[Overlook, ...]
    eyes: Eyes
    collision: Collision
    finest: float
    # The eyes of the last spot, which the next is likely to share.
    _spot_eyes: dict[object, Eyes] = field(default_factory=dict)

    @property
    def grid(self) -> FloorGrid:
        return self.eyes.grid

    def of_spot(self, spot: Vec3) -> Overlook:
        """What overlooks a body that stands on a spot. It has fewer squares than a zone, to keep up with the mouse."""
        floor = self.eyes.floor
        squares = squares_round(np.array([spot]), floor.area, self.finest, MOST_SPOT_SQUARES)
        if squares not in self._spot_eyes:
            self._spot_eyes.clear()
        eyes = self._spot_eyes.setdefault(squares, Eyes(floor, *squares))
        body = bodies_at(np.array([spot]), "stand", self.collision)
        points = body.spines(np.array([0]))[..., 0].T[body.counts[:, 0] & (body.sides == 0)]
        aims = aims_at(points, crouch=bool(floor.whole.agent.crouch_height))
        seeing, farthest = finish(eyes_that_see(eyes, aims, self.collision.sight, len(eyes.grid.points)))
        return Overlook("this spot", eyes.grid, seeing, lengths(eyes.grid.points[seeing] - spot), farthest)


def overlooks(context: BakeContext) -> Work[Overlooks]:
    """The overlooks stage, for the first frame. The more zones there are, the less work each gets."""
    floor, collision, cache, zones = context.playable, context.collisions.first, context.cache, context.zones
    # In doublings, so that a new zone seldom changes the others' answers.
    shares = 1 << max(len(zones) - 1, 0).bit_length()
    most, finest = min(MOST_SQUARES, MOST_SQUARES_IN_ALL // shares), context.snapshot.options.exposure_cell
    centres = np.array([zone.centre for zone in context.snapshot.zones])
    eyes, found = cache.call(Eyes, floor, *squares_round(centres, floor.area, finest, most)), []
    for index, name in enumerate(sorted(zones)):
        work = cache.work(_of_zone, zones[name], eyes, collision, MOST_RAYS // shares)
        found.append((yield from part_of(work, index, len(zones))))
    return cache.call(Overlooks, tuple(found), eyes, collision, finest)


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
    columns = SectionColumn("Zone", "text"), SectionColumn("Floor", "square_metres")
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
    grid = shown[0].grid
    ranges = np.full(len(grid.points), np.inf)
    for each in shown:
        ranges[each.squares] = np.minimum(ranges[each.squares], each.ranges)
    classes, legend = metre_classes(ranges, RANGES)
    classes, legend = np.where(np.isinf(ranges), 0, classes + 1), [MapClass("No line to it", None), *legend]
    if shown[1:]:
        which = "any zone" if len(shown) == len(found.zones) else f"any of {len(shown)} zones"
        return FloorMap(f"What sees {which}", grid, classes, legend)
    place, lines, labels = shown[0], [], []
    if line := place.farthest:
        lines.append(MapLines(f"Farthest, {line.length:.1f} m", VERMILION, 2.0, np.array([(line.start, line.end)])))
    if spot:
        turns = np.linspace(0, math.tau, 17)
        ring = np.column_stack([np.cos(turns), np.sin(turns), np.zeros(len(turns))]) * SPOT_RADIUS + spot
        lines.append(MapLines("The spot", BLUE, 3.0, np.stack([ring[:-1], ring[1:]], axis=1)))
        labels.append((spot, f"Seen from {square_metres(place.area)}"))
    return FloorMap(f"What sees {place.name}", grid, classes, legend, lines, labels)


def _row(zone: Overlook) -> SectionRow:
    if not (line := zone.farthest):
        return SectionRow((zone.name, zone.area, None), f"{zone.name} has no playable floor that is seen.")
    caption = f"{zone.name} is seen from {square_metres(zone.area)} of floor, and from as far as {line.length:.1f} m."
    return SectionRow((zone.name, zone.area, line.length), caption, (line.start, line.end))


def _of_zone(zone: ZoneFloor, eyes: Eyes, collision: Collision, most_rays: int) -> Work[Overlook]:
    box, grid = zone.zone, eyes.grid
    if not zone:
        return Overlook(box.name, grid, np.zeros(0, np.intp), np.zeros(0), None)
    points = zone.random_points(np.random.default_rng(0), BODY_HEIGHTS, BODY_POINTS)
    aims = aims_at(points, crouch=bool(eyes.floor.whole.agent.crouch_height))
    rays = min(most_rays, RAYS_PER_SQUARE * len(grid.points))
    seeing, farthest = yield from eyes_that_see(eyes, aims, collision.sight, rays)
    outside = abs((grid.points[seeing] - box.centre) @ np.array(box.axes).T) - box.half_size
    return Overlook(box.name, grid, frozen(seeing), frozen(lengths(outside.clip(0))), farthest)
