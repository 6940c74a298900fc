"""Groups surveyed lines into lanes, and tells a lane of its own from a line that runs beside a known one.

A line is a pair of places on the floor, (2, 3). It is cast at eye height.
"""

import math
from collections.abc import Callable, Iterator

import numpy as np

from ..arrays import Floats, Ints, Mask, evenly_spread, least_per_group, lengths, raised, unit
from ..geometry.raycast import RayScene
from ..navigation.tracing import trace
from ..snapshot import EYE_HEIGHT
from .eye_pairs import has_line
from .lane_survey import LaneSurvey, rim_of
from .sightlines import in_lane, length_of

# One line stands in for another if it runs within this many metres of it, or this share of its length,
BESIDE_METRES, BESIDE_SHARE = 3.0, 0.1
# falls short of it by no more than this,
SHORT_METRES, SHORT_SHARE = 2.0, 0.05
# and is in view from all but one of this many points along it.
VIEW_POINTS = 9
MOST_STAND_INS = 60
# Of the lines from one place, only the longest in each of this many directions is looked at.
BEARINGS = 64
# Lengthening a line tries this many places near each end, for at most this many rounds.
NEAR_PLACES, MOST_ROUNDS = 80, 6

# Takes a line and its frame's index, and returns a line that stands in for it, or None.
Known = Callable[[Floats, int], Floats | None]


def shortfall(length: float) -> float:
    """The metres by which a line may be shorter than one of `length`, and still stand in for it."""
    return max(SHORT_METRES, SHORT_SHARE * length)


def stand_ins(line: Floats, places: Floats, clear: Mask, sight: RayScene) -> Floats:
    """Some of the lines that `clear` (n, n) has between `places` and that can stand in for `line`, nearest first."""
    length = float(length_of(line))
    along, aside = _along_and_aside(places, line)
    along, slack = along.clip(0, length), shortfall(length)
    starts, ends = (np.flatnonzero((aside <= _width(length)) & (gap <= slack)) for gap in (along, length - along))
    one, other = np.nonzero(clear[np.ix_(starts, ends)] & (along[ends] - along[starts, None] >= length - slack))
    one, other = starts[one], ends[other]
    order = np.argsort(aside[one] + aside[other], kind="stable")
    half = MOST_STAND_INS // 2
    order = np.concatenate([order[:half], order[half:][evenly_spread(len(order[half:]), half)]])
    found = places[np.column_stack([one[order], other[order]])]
    return found[_in_view(line[None], found, sight)]


def lanes_among(
    places: Floats,
    lines: Ints,
    frames: Ints,
    sight_in: Callable[[int], RayScene],
    known: Known,
) -> Iterator[tuple[Floats, int]]:
    """Yields the longest line of each lane among `lines`, (n, 2) indices of `places`, and its frame; longest first.

    Lines for which `known` has a stand-in are left out.
    """
    order = _longest_by_bearing(places, lines)
    lines, frames = lines[order], frames[order]
    while len(lines):
        line, frame = places[lines[0]], int(frames[0])
        sight = sight_in(frame)
        if (stand_in := known(line, frame)) is None:
            yield line, frame
            done = in_lane(places[lines], line, sight)
        else:
            done = _stood_in_for(places, lines, stand_in, sight)
        done[0] = True
        lines, frames = lines[~done], frames[~done]


class LineLengthener:
    """Moves the ends of surveyed lines over the floor nearby, for as long as that makes them longer."""

    def __init__(self, survey: LaneSurvey) -> None:
        self._survey = survey
        rim, spacing = rim_of(survey.floor, 10 * len(survey.places))
        self._places = np.concatenate([rim.points, survey.cells])
        self._reach = max(BESIDE_METRES, 10 * spacing)

    def longer_lines(self, line: Floats, sight: RayScene) -> Iterator[Floats]:
        """Yields ever longer clear lines, each close to the one before."""
        for _ in range(MOST_ROUNDS):
            starts, ends = (self._near(end, unit(end - far)) for end, far in (line, line[::-1]))
            trials = np.stack(np.broadcast_arrays(starts[:, None], ends), axis=2).reshape(-1, 2, 3)
            trials = trials[length_of(trials) > length_of(line) + 0.01]
            eyes = raised(trials, EYE_HEIGHT)
            trials = trials[has_line(eyes[:, 0], eyes[:, 1], sight)]
            if not len(trials := trials[_in_view(line[None], trials, sight)]):
                return
            yield (line := trials[length_of(trials).argmax()])

    def _near(self, end: Floats, outward: Floats) -> Floats:
        """The end itself, places round it, and places straight on from it."""
        near = self._places[lengths(self._places - end) <= self._reach]
        pushes = self._reach * np.array([0.05, 0.15, 0.4, 1, 3, 10])
        start = self._survey.floor.whole.snap(end[None].repeat(len(pushes), 0), crouch=False)
        start = start.select(start.triangles >= 0)
        goals = start.points + outward * pushes[: len(start.points), None]
        onward = trace(self._survey.floor.mesh, start, goals).stops.points
        return np.concatenate([end[None], near[evenly_spread(len(near), NEAR_PLACES)], onward])


def _longest_by_bearing(places: Floats, lines: Ints) -> Ints:
    """The indices, longest first, of the lines that are the longest in their direction from one of their ends."""
    offsets = places[lines[:, 1]] - places[lines[:, 0]]
    length, turn = lengths(offsets), np.arctan2(offsets[:, 1], offsets[:, 0]) / math.tau
    # Lines to different storeys are different lanes.
    rise = np.rint(offsets[:, 2] / np.maximum(length, 1e-9) * BEARINGS / math.tau).astype(np.intp) % BEARINGS
    direction = np.floor(turn * BEARINGS).astype(np.intp) % BEARINGS * BEARINGS + rise
    kept = np.union1d(*(least_per_group(end * BEARINGS**2 + direction, -length) for end in lines.T))
    return kept[np.argsort(-length[kept], kind="stable")]


def _width(length: float) -> float:
    return max(BESIDE_METRES, BESIDE_SHARE * length)


def _along_and_aside(places: Floats, line: Floats) -> tuple[Floats, Floats]:
    """For each place, the metres along the line from its start, and from the line if it went on for ever."""
    heading, offsets = unit(line[1] - line[0]), places - line[0]
    along = offsets @ heading
    return along, lengths(offsets - along[:, None] * heading)


def _stood_in_for(places: Floats, lines: Ints, stand_in: Floats, sight: RayScene) -> Mask:
    """Which of `lines` lie beside the line `stand_in`, in view of it, and reach little further."""
    length = float(length_of(stand_in))
    along, aside = _along_and_aside(places, stand_in)
    beside = (aside <= _width(length)) & (abs(along - along.clip(0, length)) <= shortfall(length) / 2)
    done: Mask = beside[lines[:, 0]] & beside[lines[:, 1]]
    done[done] = _in_view(places[lines[done]], stand_in[None], sight)
    return done


def _in_view(lines: Floats, others: Floats, sight: RayScene) -> Mask:
    """Whether each of `others` is in view from along each of `lines`. Either may be one line, for all."""
    points = np.linspace(lines[:, 0], lines[:, 1], VIEW_POINTS, axis=1)
    start, heading = others[:, :1], unit(others[:, 1:] - others[:, :1])
    along = ((points - start) * heading).sum(axis=2).clip(0, length_of(others)[:, None])
    eyes, nearest = (
        raised(each, EYE_HEIGHT).reshape(-1, 3)
        for each in np.broadcast_arrays(points, start + along[..., None] * heading)
    )
    in_view: Mask = sight.blocked(eyes, nearest).reshape(-1, VIEW_POINTS).sum(axis=1) <= 1
    return in_view
