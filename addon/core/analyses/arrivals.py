"""When each team arrives at each zone and target that is no spawn."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Vec3, along, least_per_group, vec3
from ..context import BakeContext
from ..navigation.closest_walk import together
from ..navigation.player.floor import WholeFloor
from ..navigation.zones import ZoneFloor
from ..progress import Progress, Work, part_of
from ..snapshot import Target
from .section import Section, SectionColumn, SectionRow, Stroke
from .teams import NO_TEAMS, Spawns, Team, teams

# The ways to more places than this would hide the level, so the rest only have their times.
MOST_DRAWN = 24


class Arrival(NamedTuple):
    """A team's way to a place, as a polyline. If it has none, that is empty and `seconds` is infinite."""

    team: Team
    seconds: float
    way: Floats


@dataclass(frozen=True, eq=False)
class Place:
    """A zone or a target, and the arrival of each team there."""

    name: str
    point: Vec3
    arrivals: tuple[Arrival, ...]

    @property
    def in_order(self) -> list[Arrival]:
        return sorted(self.arrivals, key=lambda arrival: arrival.seconds)

    @property
    def lead(self) -> float | None:
        """The seconds from the first team's arrival to the second's, if two arrive, as their times are shown."""
        times = [round(arrival.seconds, 1) for arrival in self.in_order[:2] if arrival.seconds < math.inf]
        return times[1] - times[0] if times[1:] else None

    @property
    def times(self) -> str:
        """Such as "Red 16.2 s, Blue 21.0 s"."""
        return ", ".join(
            f"{team.name} {seconds:.1f} s" if seconds < math.inf else f"{team.name} never"
            for team, seconds, _ in self.in_order
        )

    @property
    def sentence(self) -> str:
        """Such as "Site B: Red 16.2 s, Blue 21.0 s; Red leads by 4.8 s."."""
        if (lead := self.lead) is None:
            return f"{self.name}: {self.times}."
        verdict = f"{self.in_order[0].team.name} leads by {lead:.1f} s" if lead else "neither leads"
        return f"{self.name}: {self.times}; {verdict}."


class Arrivals(NamedTuple):
    teams: tuple[Team, ...]
    places: tuple[Place, ...]


def arrivals(context: BakeContext) -> Work[Arrivals]:
    """The arrivals stage: the zones first, and then the targets."""
    snapshot = context.snapshot
    if not (everyone := (yield from context.need(teams))):
        return Arrivals((), ())
    zones = tuple(context.zones[zone.name] for zone in snapshot.zones if not zone.team)
    targets, ways = tuple(target for target in snapshot.targets if not target.team), []
    for index, team in enumerate(everyone):
        work = context.cache.work(_ways, team.spawns, zones, targets, context.navigation.floor)
        ways.append((yield from part_of(work, index, len(everyone))))
    named = [(zone.zone.name, vec3(zone.middle.points[0]) if zone else zone.zone.centre) for zone in zones]
    named += [(target.name, target.position) for target in targets]
    return Arrivals(
        everyone,
        tuple(
            Place(name, point, tuple(_arrival(*each, snapshot.agent.speed) for each in zip(everyone, own, strict=True)))
            for (name, point), *own in zip(named, *ways, strict=True)
        ),
    )


def entry(found: Arrivals) -> list[dict[str, object]]:
    """The `arrivals` field of report.json."""
    return [
        {"team": team.name, "to": place.name, "seconds": seconds, "corners": way if len(way) else None}
        for place in found.places
        for team, seconds, way in place.arrivals
    ]


def section(found: Arrivals) -> Section:
    columns = [SectionColumn("Place", "text"), *(SectionColumn(team.name, "seconds") for team in found.teams)]
    rows = []
    for index, place in enumerate(found.places):
        times = (seconds if seconds < math.inf else None for _, seconds, _ in place.arrivals)
        cells = (place.name, *times, *[place.lead][: len(found.teams) - 1])
        drawn = [own for own in place.arrivals if len(own.way) > 1 and index < MOST_DRAWN]
        strokes = tuple(Stroke(tuple(map(vec3, way)), team.colour) for team, _, way in drawn)
        rows.append(SectionRow(cells, place.sentence, point=place.point, strokes=strokes, label=place.times))
    note = (
        "" if rows else "Add a zone or a target without a team, as a place to arrive at." if found.teams else NO_TEAMS
    )
    return Section(
        "Arrivals", (*columns, *[SectionColumn("Lead", "seconds")][: len(found.teams) - 1]), tuple(rows), note
    )


def _arrival(team: Team, way: Floats, speed: float) -> Arrival:
    return Arrival(team, float(along(way)[-1]) / speed if len(way) else math.inf, way)


def _ways(
    spawns: Spawns, zones: Sequence[ZoneFloor], targets: Sequence[Target], floor: WholeFloor
) -> Work[list[Floats]]:
    """The way to the nearest point of each zone, and then to each target."""
    ways, inside = [], np.concatenate([floor.connections.ends[:, 1], spawns.points.points])
    for done, zone in enumerate(zones):
        points, owner = together([zone.boundary_points, zone.under(inside)] if zone else [])
        nearest = points.select(least_per_group(0 * owner, spawns.metres_to(points)))
        ways += spawns.ways_to(nearest) or [np.zeros((0, 3))]
        yield Progress(done / len(zones))
    return ways + spawns.ways_to(floor.nearest([target.position for target in targets]))
