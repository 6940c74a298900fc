"""The lanes that are listed: the longest sightlines, each with its bundle of lines, its width and a name."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ..arrays import Floats, lengths, raised, vec3
from ..context import BakeContext
from ..progress import Work, part_of
from ..snapshot import EYE_HEIGHT, Zone
from .floor_map import BLUE
from .lane_bundles import Bundle, bundles
from .section import Section, SectionColumn, SectionRow, Stroke
from .sightlines import Sightline, longest_in_frame

# A zone names an end that is within this many metres of its box, or this share of the lane's length.
NEAR_METRES, NEAR_SHARE = 3.0, 0.12
# A metre up or down counts as this many, since another storey is another place.
HEIGHT_WEIGHT = 3.0
# The level in thirds, from low Y to high and from low X to high.
REGIONS = (("SW", "south", "SE"), ("west", "centre", "east"), ("NW", "north", "NE"))


@dataclass(frozen=True)
class Lane(Sightline):
    """A listed lane. Its ends and its length are those of its longest line."""

    name: str
    bundle: Bundle = field(compare=False)


def sightlines(context: BakeContext) -> Work[tuple[Lane, ...]]:
    """The sightlines stage: as many of the first frame's lanes as the options ask for, longest first."""
    count, floor = context.snapshot.options.sightlines, context.playable
    if not (count and (lines := (yield from part_of(longest_in_frame(context, 0), 0, 2))[:count])):
        return ()
    found = yield from part_of(context.cache.work(bundles, floor, context.collisions.first, lines), 1, 2)
    bounds = np.array([floor.mesh.low[floor.holds].min(axis=0), floor.mesh.high[floor.holds].max(axis=0)])
    names = _numbered([_name(line, context.snapshot.zones, bounds) for line in lines])
    return tuple(
        Lane(line.length, line.start, line.end, name, bundle)
        for line, name, bundle in zip(lines, names, found, strict=True)
    )


def entry(lanes: Sequence[Lane]) -> list[dict[str, object]]:
    """The `sightlines` field of report.json."""
    return [
        {"length": lane.length, "from": lane.start, "to": lane.end, "name": lane.name, "width": lane.bundle.width}
        for lane in lanes
    ]


def section(lanes: Sequence[Lane]) -> Section:
    """The lanes as a table for the page and the panel."""
    columns = (
        SectionColumn("Lane", "text"),
        SectionColumn("From", "point"),
        SectionColumn("To", "point"),
        SectionColumn("Length", "metres"),
        SectionColumn("Width", "metres", "wide"),
    )
    return Section("Longest sightlines", columns, tuple(map(_row, lanes)))


def _row(lane: Lane) -> SectionRow:
    bundle = lane.bundle
    lines = (Stroke(tuple(map(vec3, line))) for line in bundle.lines)
    return SectionRow(
        (lane.name, lane.start, lane.end, lane.length, bundle.width),
        f"{lane.name}: a clear line of {lane.length:.1f} m, in a lane {bundle.width:.1f} m wide at its narrowest.",
        (lane.start, lane.end),
        strokes=(*lines, Stroke(tuple(map(vec3, bundle.narrowest)), BLUE)),
        between_eyes=True,
    )


def _name(line: Sightline, zones: Sequence[Zone], bounds: Floats) -> str:
    """Names each end after the nearest zone, or else after the part of the floor's `bounds` (2, 3) that it is in."""
    feet = raised(np.array([line.start, line.end]), -EYE_HEIGHT)
    thirds = (3 * (feet - bounds[0]) / np.maximum(bounds[1] - bounds[0], 1e-9)).astype(int).clip(0, 2)
    # A long thin level has no sides worth naming.
    thirds[:, np.ptp(bounds, axis=0) < np.ptp(bounds[:, :2], axis=0).max() / 4] = 1
    start, end = (REGIONS[y][x] for x, y, _ in thirds)
    near = max(NEAR_METRES, NEAR_SHARE * line.length)
    first, second = (_nearest_zone(foot, zones, near) for foot in feet)
    if first and first == second:
        return f"Across {first}"
    if not (first or second) and start == end:
        return f"Across the {start}"
    return f"{first or start[0].upper() + start[1:]} to {second or end}"


def _nearest_zone(point: Floats, zones: Sequence[Zone], most: float) -> str | None:
    """The name of the nearest zone within `most` metres. Of several that hold the point, it is the smallest."""

    def distance(zone: Zone) -> float:
        own = np.array(zone.axes) @ (point - zone.centre)
        outside = (own - own.clip(np.negative(zone.half_size), zone.half_size)) @ np.array(zone.axes)
        return round(float(lengths(outside * (1, 1, HEIGHT_WEIGHT))), 2)

    nearest = min(((distance(zone), math.prod(zone.half_size), zone.name) for zone in zones), default=None)
    return nearest[2] if nearest and nearest[0] <= most else None


def _numbered(names: Sequence[str]) -> list[str]:
    """The names, with a number after each that has come before."""
    seen, numbered = Counter[str](), []
    for name in names:
        seen[name] += 1
        numbered.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return numbered
