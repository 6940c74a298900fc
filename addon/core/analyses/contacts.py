"""First contact: the earliest moment at which two teams can see each other, and the earliest in each other lane."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

from ..arrays import Floats, Vec3, along, vec3
from ..context import BakeContext
from ..geometry.collision import Collision
from ..progress import Work, part_of
from .contact_search import StandingPlaces, earliest_lines
from .section import Section, SectionColumn, SectionRow, Stroke
from .teams import NO_TEAMS, Spawns, Team, teams

MOST_CONTACTS = 5


@dataclass(frozen=True, eq=False)
class Contact:
    """A `line` between the eyes of two teams, each team's way to its end, and the `metres` of the longer way."""

    metres: float
    line: tuple[Vec3, Vec3]
    ways: tuple[Floats, Floats]


@dataclass(frozen=True)
class Encounter:
    """Two teams and their `contacts`, earliest first. They have none if no line was found between them."""

    teams: tuple[Team, Team]
    contacts: tuple[Contact, ...]
    speed: float

    @property
    def seconds(self) -> float:
        return self.contacts[0].metres / self.speed if self.contacts else math.inf


def contacts(context: BakeContext) -> Work[tuple[Encounter, ...]]:
    """The first contact stage: an encounter for each pair of teams, in the first frame."""
    pairs, found = list(combinations((yield from context.need(teams)), 2)), []
    for index, (one, other) in enumerate(pairs):
        places, share = context.cache.call(StandingPlaces, context.playable), max(len(pairs) ** -0.5, 0.4)
        work = context.cache.work(_contacts, (one.spawns, other.spawns), places, context.collisions.first, share)
        own = yield from part_of(work, index, len(pairs))
        found.append(Encounter((one, other), own, context.snapshot.agent.speed))
    return tuple(found)


def entry(encounters: Sequence[Encounter]) -> list[dict[str, object]]:
    """The `contacts` field of report.json."""
    entries = []
    for found in encounters:
        first, *later = [
            {"seconds": own.metres / found.speed, "from": own.line[0], "to": own.line[1], "ways": own.ways}
            for own in found.contacts
        ] or [dict.fromkeys(("seconds", "from", "to", "ways"))]
        entries.append({"teams": [team.name for team in found.teams], **first, "later": later})
    return entries


def section(encounters: Sequence[Encounter]) -> Section:
    columns = SectionColumn("Teams", "text"), SectionColumn("Time", "seconds"), SectionColumn("Range", "metres")
    rows = []
    for found in encounters:
        names = " and ".join(team.name for team in found.teams)
        if not found.contacts:
            rows.append(SectionRow((names, None, None), f"No line was found between {names}, however long they walk."))
        for rank, own in enumerate(found.contacts):
            seconds, length = own.metres / found.speed, math.dist(*own.line)
            what = "Contact" if rank else "First contact"
            ways = zip(own.ways, found.teams, strict=True)
            rows.append(
                SectionRow(
                    (names, seconds, length),
                    f"{what}: {names} can see each other here after {seconds:.1f} s, {length:.1f} m apart.",
                    own.line,
                    strokes=tuple(Stroke(tuple(map(vec3, way)), team.colour) for way, team in ways if len(way) > 1),
                    label=f"{what}, {seconds:.1f} s",
                    between_eyes=True,
                    brief=rank > 0,
                )
            )
    return Section("First contact", columns, tuple(rows), "" if rows else f"It needs two teams. {NO_TEAMS}")


def _contacts(
    spawns: tuple[Spawns, Spawns], places: StandingPlaces, collision: Collision, share: float
) -> Work[tuple[Contact, ...]]:
    lines = yield from earliest_lines(spawns, places, collision.sight, share)
    ways = zip(*(team.ways_to(eyes.places) for team, eyes in zip(spawns, lines, strict=True)), strict=True)
    found = [
        Contact(max(float(along(way)[-1]) for way in own), (vec3(one), vec3(other)), own)
        for own, one, other in zip(ways, lines.one.points, lines.other.points, strict=True)
    ]
    return tuple(sorted(found, key=lambda contact: contact.metres)[:MOST_CONTACTS])
