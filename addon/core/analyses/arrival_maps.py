"""The floor maps of the teams: who gets there first, and what each can have reached by some time."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..arrays import Floats, Ints, Vec3, batches, groups, lengths, vec3
from ..context import BakeContext
from ..navigation.player.playable import PlayableFloor
from ..progress import Progress, Work, part_of
from ..result import FloorGrid
from .floor_grid import floor_grid_on
from .floor_map import FloorMap, MapClass, MapLines
from .isolines import grid_triangles, zero_lines
from .teams import Spawns, Team, teams

MOST_SQUARES, SQUARES_AT_ONCE = 40_000, 4000
# Seconds between contours: the first of these that makes no more than `MOST_CONTOURS`.
CONTOUR_STEPS, MOST_CONTOURS = (1, 2, 5, 10, 20, 30, 60, 120, 300, 600), 8
_CONTOUR_COLOUR, _MEETING_COLOUR, _SHARED_COLOUR = "#3A3F47", "#FFFFFF", "#8E6BB8"


class _Squares:
    """The `grid` of the maps, its `centres` on the floor, and the `triangles` between them."""

    def __init__(self, floor: PlayableFloor, cell: float) -> None:
        while floor.area > MOST_SQUARES * cell**2:
            cell *= 2
        self.grid, self.centres = floor_grid_on(floor.mesh, floor.triangles, cell)
        self.triangles = grid_triangles(self.grid) if len(self.grid.points) else np.zeros((0, 3), np.intp)


@dataclass(frozen=True)
class ArrivalMap:
    """The `seconds` (teams, n) that each team takes to each square. They are infinite where it never gets.

    It compares by what they follow from, so that an edit elsewhere does not redraw it.
    """

    grid: FloorGrid
    teams: tuple[Team, ...]
    speed: float
    seconds: Floats = field(compare=False)
    triangles: Ints = field(compare=False)

    @cached_property
    def classes(self) -> Ints:
        """Per square, the number from 1 of the team that is first there, or 0."""
        return np.where(np.isfinite(self.seconds).any(axis=0), self.seconds.argmin(axis=0) + 1, 0)

    @property
    def legend(self) -> list[MapClass]:
        return [MapClass("Nobody", None), *(MapClass(team.name, _pale(team.colour)) for team in self.teams)]


def arrival_map(context: BakeContext) -> Work[ArrivalMap | None]:
    """The stage of the teams' maps; None without teams. Moving a spawn redoes only its own team's times."""
    if not (everyone := (yield from context.need(teams))):
        return None
    squares = context.cache.call(_Squares, context.playable, context.snapshot.options.exposure_cell)
    metres, speed = [], context.snapshot.agent.speed
    for index, team in enumerate(everyone):
        metres.append((yield from part_of(context.cache.work(_metres, team.spawns, squares), index, len(everyone))))
    return ArrivalMap(squares.grid, everyone, speed, np.array(metres) / speed, squares.triangles)


def first_there(found: ArrivalMap) -> FloorMap:
    """The map of which team gets there first, with contours of the time and the line where teams meet."""
    first, corners = found.seconds.min(axis=0)[found.triangles], found.grid.points[found.triangles]
    reached = np.isfinite(first).all(axis=1)
    first, corners, triangles = first[reached], corners[reached], found.triangles[reached]
    step = next((step for step in CONTOUR_STEPS if first.max(initial=0) <= step * MOST_CONTOURS), CONTOUR_STEPS[-1])
    # Across a thin wall, or under a drop, the time jumps.
    even = np.ptp(first, axis=1) * found.speed <= 3 * found.grid.sizes[0]
    level = np.floor(first.max(axis=1) / step) * step
    crossed = np.flatnonzero(even & (level > 0) & (first.min(axis=1) <= level) & (first.max(axis=1) > level))
    contours = zero_lines(corners[crossed], first[crossed] - level[crossed, None])
    owners = found.classes[triangles] - 1
    one, other = (found.seconds[team[:, None], triangles] for team in (owners.min(axis=1), owners.max(axis=1)))
    lead = np.minimum(one, first + 1) - np.minimum(other, first + 1)
    lines = [MapLines(f"Every {step} s", _CONTOUR_COLOUR, 1.0, contours)]
    if len(meeting := zero_lines(corners[even], lead[even])):
        lines.append(MapLines("Teams meet", _MEETING_COLOUR, 3.0, meeting))
    labels = _labels(contours[:, 0], level[crossed], owners[crossed, 0])
    return FloorMap("First there", found.grid, found.classes, found.legend, lines, labels)


def reached(found: ArrivalMap) -> FloorMap:
    """The map of the floor that each team can have reached, which changes with time."""
    since = np.sort(np.vstack([found.seconds, np.full(len(found.classes), np.inf)]), axis=0)[:2]
    legend = [*found.legend, MapClass("More than one team", _SHARED_COLOUR)]
    return FloorMap("Reached", found.grid, found.classes, legend, since=since)


def _metres(spawns: Spawns, squares: _Squares) -> Work[Floats]:
    metres = np.empty(len(squares.grid.points))
    for some in batches(len(metres), SQUARES_AT_ONCE):
        metres[some] = spawns.metres_to(squares.centres.select(some))
        yield Progress(some.stop / len(metres))
    return metres


def _labels(points: Floats, seconds: Floats, team: Ints) -> list[tuple[Vec3, str]]:
    """One label for each team and time, on the point of its contour that is nearest to the middle of them all."""
    alike = groups(seconds.astype(np.int64) * (team.max(initial=0) + 1) + team)
    chosen = (own[lengths(points[own] - np.median(points[own], axis=0)).argmin()] for own in alike)
    return [(vec3(points[index]), f"{seconds[index]:g} s") for index in chosen]


def _pale(colour: str) -> str:
    """The colour mixed with white, so that a way in the team's full colour shows on it."""
    return "#" + bytes(round(0.62 * part + 0.38 * 255) for part in bytes.fromhex(colour[1:])).hex().upper()
