"""Finds the earliest lines of sight between two teams.

Eyes spread over each team's floor, and aimed lines, give first guesses. Each is nudged for as long as it gets earlier.
"""

import math
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, Mask, batches, dots, least_per_group, lengths, raised, row_numbers, unit
from ..geometry.raycast import RayScene
from ..navigation.baking.grid import LOW
from ..navigation.mesh import NavPoints
from ..navigation.player.playable import PlayableFloor
from ..navigation.sampling import grid_points, points_along_boundary
from ..navigation.tracing import trace
from ..progress import Progress, Work, part_of
from ..snapshot import EYE_HEIGHT
from .aimed_lines import aimed_lines
from .eye_pairs import RAYS_AT_ONCE, has_line
from .sightlines import in_lane, length_of
from .teams import Spawns

# Metres above crouch-high floor.
CROUCHED_EYE = 0.9
MOST_PLACES, LEAST_SPACING = 60_000, 0.35
# For each of two teams: the eyes that look for every lane, and those that look for the first contact alone.
LANE_EYES, FIRST_EYES = 600, 1800
NEIGHBOURS, MOST_GUESSES = 12, 14
NUDGE_ROUNDS, NUDGES = 28, 48
# Two lines are one contact if each end is in view of the other's, and within this many metres or this share of it.
SAME_CONTACT, SAME_SHARE = 6.0, 0.3
# Metres. Lines that come this close, away from their ends, pass through one opening.
SAME_OPENING = 1.5


class Eyes(NamedTuple):
    """Places on the floor, the metres that a team has to go to each, and the `points` of its eyes there."""

    places: NavPoints
    metres: Floats
    points: Floats

    @classmethod
    def at(cls, places: NavPoints, metres: Floats, floor: PlayableFloor) -> "Eyes":
        crouched = floor.whole.kinds[places.triangles] == LOW
        return cls(places, metres, raised(places.points, np.where(crouched, CROUCHED_EYE, EYE_HEIGHT)))

    def select(self, which: Ints | Mask) -> "Eyes":
        return Eyes(self.places.select(which), self.metres[which], self.points[which])

    def plus(self, other: "Eyes") -> "Eyes":
        return Eyes(
            self.places.plus(other.places), np.append(self.metres, other.metres), np.vstack([self.points, other.points])
        )

    def thinned(self, most: int) -> "Eyes":
        """At most so many: the first that is reached in each cube of a grid."""
        size = LEAST_SPACING
        kept: Ints = np.arange(len(self.metres))
        while len(kept) > most:
            cubes = row_numbers(list(np.floor(self.places.points / size + 0.37).astype(np.int64).T))
            kept = least_per_group(cubes, self.metres)
            size *= max(math.sqrt(len(kept) / most), 1.05)
        return self.select(kept)


class Lines(NamedTuple):
    """Lines of sight, each from an eye of one team to one of the other."""

    one: Eyes
    other: Eyes

    @property
    def metres(self) -> Floats:
        """How far the later of the two has to go."""
        return np.maximum(self.one.metres, self.other.metres)

    @property
    def feet(self) -> Floats:
        return np.stack([self.one.places.points, self.other.places.points], axis=1)

    def select(self, which: Ints | Mask) -> "Lines":
        return Lines(self.one.select(which), self.other.select(which))

    def plus(self, more: "Lines") -> "Lines":
        return Lines(self.one.plus(more.one), self.other.plus(more.other))


class StandingPlaces:
    """The `places` all over the playable floor at which a player may be: on its rim, on perches and after moves."""

    def __init__(self, floor: PlayableFloor) -> None:
        self.floor, mesh, moves = floor, floor.mesh, floor.whole.connections
        rim = lengths(np.subtract(*mesh.ends(floor.rim))).sum()
        spread = grid_points(mesh, floor.triangles, max(math.sqrt(floor.area / MOST_PLACES), LEAST_SPACING))
        spread = spread.plus(points_along_boundary(mesh, floor.rim, max(rim / MOST_PLACES, LEAST_SPACING)))
        self.places = spread.plus(floor.perches).plus(mesh.nav_points(moves.triangles[:, 1], moves.ends[:, 1]))


def earliest_lines(
    teams: tuple[Spawns, Spawns], standing: StandingPlaces, sight: RayScene, share: float
) -> Work[Lines]:
    """The first contact, and then the earliest in other lanes. `share` scales the eyes, for a level with many teams."""
    floor = standing.floor
    places = standing.places.plus(teams[0].points).plus(teams[1].points)
    metres = np.empty((2, len(places.points)))
    for some in batches(len(places.points), 5000):
        metres[:, some] = [team.metres_to(places.select(some)) for team in teams]
        yield Progress(0.0)
    everyone = [Eyes.at(places, own, floor).select(np.isfinite(own)) for own in metres]
    first_there = [Eyes.at(places, own, floor).select(np.isfinite(own) & (own <= metres.min(axis=0))) for own in metres]
    guesses = yield from part_of(_guesses([own.thinned(int(LANE_EYES * share)) for own in first_there], sight), 0, 4)
    guesses = _distinct(guesses, sight, SAME_OPENING)
    lanes = yield from part_of(_nudged(guesses, teams, floor, sight), 1, 4)

    # Two who can be in one place see each other, so the first contact is no later than that.
    met = metres.max(axis=0).argsort()[:1]
    lanes = lanes.plus(
        Lines(*(Eyes.at(places, own, floor).select(met[np.isfinite(metres[:, met]).all(axis=0)]) for own in metres))
    )
    latest = lanes.metres.min(initial=np.inf) + 2 * LEAST_SPACING
    sooner = [own.select(own.metres <= latest).thinned(int(FIRST_EYES * share)) for own in everyone]
    guesses = yield from part_of(_guesses(sooner, sight), 2, 4)
    if all(len(own.metres) for own in sooner):
        aimed = yield from part_of(aimed_lines((sooner[0].points, sooner[1].points), sight), 2, 4)
        guesses = guesses.plus(_onto_floor(aimed, teams, floor, sight))
    guesses = _distinct(guesses, sight, 0.0)
    return _distinct(lanes.plus((yield from part_of(_nudged(guesses, teams, floor, sight), 3, 4))), sight, SAME_OPENING)


def _guesses(eyes: list[Eyes], sight: RayScene) -> Work[Lines]:
    """The lines between two sets of eyes that no line between their neighbours beats."""
    one, other = (own.points for own in eyes)
    metres = np.maximum.outer(*(own.metres.astype(np.float32) for own in eyes))
    for some in batches(len(one), RAYS_AT_ONCE // (len(other) + 1)):
        ends = np.tile(other, (some.stop - some.start, 1))
        metres[some][~has_line(one[some].repeat(len(other), 0), ends, sight).reshape(metres[some].shape)] = np.inf
        yield Progress(some.stop / len(one))
    row, column = np.nonzero(np.isfinite(metres))
    if len(row) > MOST_GUESSES:
        least = metres
        for own in (one, other):
            before, least = least, least.copy()
            for beside in _neighbours(own, sight).T:
                np.minimum(least, before[beside], out=least)
            least = least.T.copy()
            yield Progress(1.0)
        row, column = np.nonzero(np.isfinite(metres) & (metres == least))
    return Lines(eyes[0].select(row), eyes[1].select(column))


def _onto_floor(aimed: Floats, teams: tuple[Spawns, Spawns], floor: PlayableFloor, sight: RayScene) -> Lines:
    """The clear lines between eyes that are over or under the points of some `aimed_lines`."""
    ends = []
    for team, points in zip(teams, aimed.swapaxes(0, 1), strict=True):
        feet = raised(points.reshape(-1, 3), -EYE_HEIGHT)
        triangles, feet[:, 2] = floor.at(feet, 1.0)
        ends.append(Eyes.at(places := NavPoints(feet, triangles), team.metres_to(places), floor))
    lines = Lines(*ends)
    lines = lines.select(np.isfinite(lines.metres))
    return lines.select(has_line(lines.one.points, lines.other.points, sight))


def _neighbours(eyes: Floats, sight: RayScene) -> Ints:
    """For each eye, the indices of the nearest few. It stands in itself for any of those that it cannot see."""
    own, count = np.arange(len(eyes))[:, None], min(NEIGHBOURS, len(eyes))
    squared = sum(np.subtract.outer(along, along) ** 2 for along in (eyes - eyes[0]).astype(np.float32).T)
    nearest = np.argpartition(squared, count - 1, axis=1)[:, :count]
    return np.where(has_line(eyes.repeat(count, 0), eyes[nearest.ravel()], sight).reshape(-1, count), nearest, own)


def _distinct(lines: Lines, sight: RayScene, opening: float) -> Lines:
    """The earliest line of each contact, in order. Lines that pass within `opening` metres of each other are one."""
    left = np.lexsort((lines.one.metres + lines.other.metres, lines.metres.round(3)))
    feet, chosen = lines.feet, list[int]()
    while len(left) and len(chosen) < MOST_GUESSES:
        chosen.append(left[0])
        line, left = feet[left[0]], left[1:]
        near = lengths(feet[left] - line) <= max(SAME_CONTACT, SAME_SHARE * float(length_of(line)))
        same = np.flatnonzero(near.all(axis=1))
        ends = raised(feet[left[same]], EYE_HEIGHT).reshape(-1, 3)
        in_view = has_line(np.tile(raised(line, EYE_HEIGHT), (len(same), 1)), ends, sight)
        left = np.delete(left, same[in_view.reshape(-1, 2).all(axis=1)])
        left = left[~in_lane(feet[left], line, sight) & (_closest_approach(feet[left], line) >= opening)]
    return lines.select(np.array(chosen, np.intp))


def _closest_approach(lines: Floats, line: Floats) -> Floats:
    """About the least metres between each of some lines and one more, leaving out a tenth at each end of both."""
    heading, length = unit(line[1] - line[0]), float(length_of(line))
    offsets, steps = lines[:, 0] - line[0], lines[:, 1] - lines[:, 0]
    aside, closing = (own - np.outer(own @ heading, heading) for own in (offsets, steps))
    share = (-dots(aside, closing) / np.maximum(dots(closing, closing), 1e-12)).clip(0.1, 0.9)
    nearest = offsets + steps * share[:, None]
    return lengths(nearest - np.outer((nearest @ heading).clip(0.1 * length, 0.9 * length), heading))


def _nudged(lines: Lines, teams: tuple[Spawns, Spawns], floor: PlayableFloor, sight: RayScene) -> Work[Lines]:
    """The lines, each moved by trial to where it is clear soonest."""
    random, count = np.random.default_rng(0), len(lines.metres)
    line = np.arange(count).repeat(NUDGES)
    for done in range(NUDGE_ROUNDS if count else 0):
        # A line through a gap stays clear only if it turns about the gap, or if its ends slide along it.
        size = 6.0 * 0.01 ** random.uniform(0.5 * done / NUDGE_ROUNDS, 1, len(line))
        pivot = np.where(random.random(len(line)) < 0.8, random.random(len(line)), random.uniform(-2, 3, len(line)))
        swing = size * random.normal(size=len(line)) * (random.random(len(line)) < 0.8)
        heading = unit(np.diff(lines.feet[line], axis=1)[:, 0] * (1, 1, 0) + (1e-9, 0, 0))
        aside, ends = heading[:, [1, 0, 2]] * (1, -1, 0), []
        for team, eyes, lever in zip(teams, lines, (-pivot, 1 - pivot), strict=True):
            slide, start = size * random.normal(size=len(line)), eyes.places.select(line)
            moved = trace(floor.mesh, start, start.points + aside * (swing * lever)[:, None] + heading * slide[:, None])
            ends.append(Eyes.at(moved.stops, team.metres_to(moved.stops), floor))
        trials = Lines(*ends)
        better = np.flatnonzero(_score(trials) < _score(lines)[line])
        better = better[has_line(trials.one.points[better], trials.other.points[better], sight)]
        lines = lines.plus(trials.select(better))
        lines = lines.select(least_per_group(np.append(np.arange(count), line[better]), _score(lines)))
        yield Progress(done / NUDGE_ROUNDS)
    return lines


def _score(lines: Lines) -> Floats:
    """The later team's metres, and a little of the other's: then that one does not go further for nothing."""
    score: Floats = lines.metres + 0.01 * np.minimum(lines.one.metres, lines.other.metres)
    return score
