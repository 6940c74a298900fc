"""Teams: their spawns, their colours, and how far each has to go to any place."""

from dataclasses import dataclass
from itertools import chain, cycle

import numpy as np

from ..arrays import Floats, Mask, Vec3, first_of_each
from ..context import BakeContext
from ..navigation.closest_walk import together
from ..navigation.mesh import NavPoints
from ..navigation.navigation import Navigation
from ..navigation.player.travel import Travel
from ..navigation.tracing import SAME_FLOOR
from ..navigation.zones import ZoneFloor
from ..progress import Work, part_of
from ..snapshot import BakeWarning, Snapshot, Target, Zone

NO_TEAMS = "Give a zone or a target a team, to make it a spawn."
# Metres between the points on a spawn's boundary from which a team sets out.
START_SPACING = 0.4
# A team with one of these words in its name has that colour. The others take those that are left, in this order.
_COLOURS = {
    "red": "#D94A1E",
    "blue": "#1479C4",
    "green": "#009E73",
    "yellow": "#D9BE00",
    "pink": "#CC79A7",
    "orange": "#E69F00",
    "purple": "#7B52AB",
}


@dataclass(frozen=True)
class Spawns:
    """The floor of a team's `zones`, and the `points` of its spawns that it sets out from, with their ways."""

    zones: tuple[ZoneFloor, ...]
    travel: Travel

    @property
    def points(self) -> NavPoints:
        return self.travel.starts

    def hold(self, places: NavPoints) -> Mask:
        """Whether each place is on the floor of one of the zones."""
        inside = np.zeros(len(places.points), bool)
        for zone in self.zones:
            near = np.flatnonzero(np.isin(places.triangles, zone.triangles))
            inside[near] |= zone.lies_under(places.points[near], -SAME_FLOOR, SAME_FLOOR)
        return inside

    def metres_to(self, places: NavPoints) -> Floats:
        """How far each place is; infinite if no way leads there."""
        return np.where(self.hold(places), 0.0, self.travel.to(places))

    def ways_to(self, places: NavPoints) -> list[Floats]:
        """The polyline to each place; empty if no way leads there."""
        found = zip(self.travel.ways_to(places), places.points, self.hold(places), strict=True)
        return [point[None] if inside else way for way, point, inside in found]


@dataclass(frozen=True)
class Team:
    """A team. `lost` names those of its spawns that have no floor."""

    name: str
    colour: str
    spawns: Spawns
    lost: tuple[str, ...]


def spawns_in(snapshot: Snapshot) -> list[Target | Zone]:
    markers: tuple[Target | Zone, ...] = (*snapshot.zones, *snapshot.targets)
    return [marker for marker in markers if marker.team]


def teams(context: BakeContext) -> Work[tuple[Team, ...]]:
    """The level's teams, by name. It warns of a spawn that has no floor."""
    markers, found = spawns_in(context.snapshot), []
    names = sorted({marker.team for marker in markers})
    for index, (name, colour) in enumerate(zip(names, _colours(names), strict=True)):
        zones = [context.zones[own.name] for own in markers if own.team == name and isinstance(own, Zone)]
        targets = [own for own in markers if own.team == name and isinstance(own, Target)]
        positions = tuple(target.position for target in targets)
        off = context.navigation.floor.nearest(positions).triangles < 0
        lost = *(zone.zone.name for zone in zones if not zone), *(targets[at].name for at in np.flatnonzero(off))
        work = context.cache.work(_spawns, context.navigation, tuple(filter(None, zones)), positions)
        found.append(Team(name, colour, (yield from part_of(work, index, len(names))), lost))
        for own in lost:
            message = f'The spawn "{own}" has no floor, so nobody of the team "{name}" sets out from there.'
            context.warnings.append(BakeWarning("spawn_off_floor", own, message))
    return tuple(found)


def _spawns(navigation: Navigation, zones: tuple[ZoneFloor, ...], positions: tuple[Vec3, ...]) -> Work[Spawns]:
    floor = navigation.floor
    places = [floor.nearest(positions)]
    for zone in zones:
        boundary = zone.boundary_points
        cells = np.column_stack([boundary.points // START_SPACING, boundary.triangles])
        corners = floor.mesh.nav_points(zone.triangles.repeat(3), zone.corners.reshape(-1, 3))
        places += [boundary.select(first_of_each(cells)), corners, zone.under(floor.connections.ends[:, 0])]
    travel = Travel(navigation.travel_nodes, together(places)[0])
    yield from travel.search()
    return Spawns(zones, travel)


def _colours(names: list[str]) -> list[str]:
    left = dict(_COLOURS)
    words = ("".join(letter if letter.isalpha() else " " for letter in name.lower()).split() for name in names)
    named = [next((left.pop(word) for word in own if word in left), None) for own in words]
    others = chain(left.values(), cycle(_COLOURS.values()))
    return [colour or next(others) for colour in named]
