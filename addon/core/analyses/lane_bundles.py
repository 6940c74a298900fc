"""The bundle of a lane: the clear lines that run beside its longest for most of its length, and how wide they lie.

A line is a pair of places on the floor, (2, 3). It is cast at eye height.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, evenly_spread, frozen, lengths, raised, unit
from ..geometry.collision import Collision
from ..geometry.raycast import RayScene
from ..navigation.mesh import NavPoints
from ..navigation.player.playable import PlayableFloor
from ..navigation.tracing import trace
from ..progress import Progress, Work
from ..snapshot import EYE_HEIGHT
from .eye_pairs import has_line
from .sightlines import MOST_FAR_ENDS, SAME_LANE, SAME_PASSAGE, Sightline, candidate_ends, in_lane, length_of

# A line of the bundle ends within this share of the lane's length of each of its ends.
END_SHARE = 0.15
# At each end, this many places on the floor are tried against those at the other.
PLACES = 100
# The outermost lines are then moved about, in a round of this many trials for every so many metres of the lane.
TRIALS, METRES_PER_ROUND, MOST_ROUNDS = 400, 15.0, 5
# The outermost lines are those at these shares of the lane's length, and at its narrowest.
STATIONS = np.linspace(0, 1, 5)
# Of each round's clear lines, this many at each side of each of those places are checked for being in the lane.
CHECKED = 8
MOST_DRAWN = 24


class Bundle(NamedTuple):
    """Some of a lane's `lines` (n, 2, 3), the outermost among them, and the line (2, 3) across them at their narrowest.

    Both are at eye height.
    """

    lines: Floats
    narrowest: Floats

    @property
    def width(self) -> float:
        return float(length_of(self.narrowest))


def bundles(floor: PlayableFloor, collision: Collision, longest: Sequence[Sightline]) -> Work[tuple[Bundle, ...]]:
    """The bundle of each of the `longest` lines."""
    if not longest:
        return ()
    places, found = candidate_ends(floor).plus(floor.perches), list[Bundle]()
    places = places.select(evenly_spread(len(places.points), MOST_FAR_ENDS))
    feet = raised(np.array([(line.start, line.end) for line in longest]), -EYE_HEIGHT)
    triangles = floor.whole.nearest(feet.reshape(-1, 3)).triangles.reshape(-1, 2)
    for own in map(NavPoints, feet, triangles):
        yield Progress(len(found) / len(longest))
        search = _BundleSearch(floor, collision.sight, own)
        if own.triangles.min() >= 0:
            search.try_places(places)
            for _ in range(min(max(int(length_of(own.points) / METRES_PER_ROUND), 1), MOST_ROUNDS)):
                search.widen()
        found.append(search.bundle())
    return tuple(found)


class _BundleSearch:
    """Collects the lines of one lane. `_ends` holds each line's two ends, one after the other, the longest's first."""

    def __init__(self, floor: PlayableFloor, sight: RayScene, longest: NavPoints) -> None:
        self._mesh, self._sight, self._ends, self._lane = floor.mesh, sight, longest, longest.points
        heading = self._lane[1] - self._lane[0]
        self._length, self._ahead = float(lengths(heading)), unit(heading)
        self._aside = unit(np.array([-heading[1], heading[0], 0.0]))
        self._reach = max(SAME_PASSAGE, SAME_LANE * self._length)
        self._random = np.random.default_rng(0)

    def try_places(self, places: NavPoints) -> None:
        """Adds the lines between the `places` near one end and those near the other."""
        along = self._shares(places.points)
        beside = lengths(places.points - self._lane[0] - along[:, None] * self._length * self._ahead) <= self._reach
        near = (np.flatnonzero(beside & (abs(along - end) <= END_SHARE)) for end in range(2))
        # The longest line's own two ends come before the places.
        starts, ends = (np.append(end, 2 + self._random.permutation(own)[:PLACES]) for end, own in enumerate(near))
        pairs = np.column_stack([starts.repeat(len(ends)), np.tile(ends, len(starts))])
        self._add(self._ends.plus(places).select(pairs.ravel()))

    def widen(self) -> None:
        """Adds lines close to the outermost, most of all to those where the bundle is narrowest."""
        lines = self._lines(self._ends)
        parents = self._outermost(lines, np.append(STATIONS, [self._narrowest(lines)] * 3))
        self._add(self._moved(self._ends.select(_both_ends(np.resize(parents, TRIALS)))))

    def bundle(self) -> Bundle:
        lines = self._lines(self._ends)
        narrowest = np.array([self._narrowest(lines)])
        outermost = np.unique(self._outermost(lines, np.append(STATIONS, narrowest)))
        aside = self._offsets(lines, narrowest)[0]
        between = np.linspace(aside.min(), aside.max(), MOST_DRAWN - len(outermost))
        drawn = np.union1d(outermost, abs(aside - between[:, None]).argmin(axis=1))
        across = self._lane[0] + narrowest * self._length * self._ahead + np.outer(between[[0, -1]], self._aside)
        return Bundle(*(frozen(raised(own, EYE_HEIGHT)) for own in (lines[drawn], across)))

    def _moved(self, ends: NavPoints) -> NavPoints:
        """The ends of some lines, each line's moved over the floor by anything from centimetres to the lane's reach."""
        sizes = (self._reach * 0.004 ** self._random.random(len(ends.points) // 2)).repeat(2)[:, None]
        steps = self._random.normal(0, 0.5, (len(sizes), 2)) @ [self._aside, self._ahead / 2]
        return trace(self._mesh, ends, ends.points + sizes * steps).stops

    def _add(self, ends: NavPoints) -> None:
        """Keeps the outermost of some lines that are clear and in the lane, and a few between those."""
        lines = self._lines(ends)
        start, end = self._shares(lines).T
        # A line that is longer than this lane's is another lane's.
        kept = np.flatnonzero((np.maximum(abs(start), abs(end - 1)) <= END_SHARE) & (length_of(lines) <= self._length))
        eyes = raised(lines[kept], EYE_HEIGHT)
        if not len(kept := kept[has_line(eyes[:, 0], eyes[:, 1], self._sight)]):
            return
        stations = np.append(STATIONS, self._narrowest(np.concatenate([self._lines(self._ends), lines[kept]])))
        kept = kept[np.union1d(self._outermost(lines[kept], stations, CHECKED), evenly_spread(len(kept), MOST_DRAWN))]
        self._ends = self._ends.plus(ends.select(_both_ends(kept[in_lane(lines[kept], self._lane, self._sight)])))

    def _outermost(self, lines: Floats, shares: Floats, count: int = 1) -> Ints:
        """The indices of `count` lines at each side, at each share of the lane's length."""
        order = np.argsort(self._offsets(lines, shares), axis=1, kind="stable")
        return np.append(order[:, :count], order[:, -count:])

    def _narrowest(self, lines: Floats) -> float:
        """The share of the lane's length at which some lines lie closest together."""
        low, high = END_SHARE, 1 - END_SHARE
        start, end = self._offsets(lines, np.array([0.0, 1.0]))
        # A bundle of straight lines narrows only once.
        for _ in range(4):
            shares = low + (high - low) / 12 * np.arange(13)
            best = int(np.ptp(start + shares[:, None] * (end - start), axis=1).argmin())
            low, high = shares[max(best - 1, 0)], shares[min(best + 1, 12)]
        return float(shares[best])

    def _offsets(self, lines: Floats, shares: Floats) -> Floats:
        """The metres (shares, lines) by which each line lies beside the longest, at each share of its length."""
        (start, end), (first, last) = self._shares(lines).T, ((lines - self._lane[0]) @ self._aside).T
        offsets: Floats = first + (shares[:, None] - start) * ((last - first) / (end - start))
        return offsets

    def _shares(self, points: Floats) -> Floats:
        """How far along the lane each point is, from 0 at its start to 1 at its end."""
        shares: Floats = (points - self._lane[0]) @ self._ahead / self._length
        return shares

    @staticmethod
    def _lines(ends: NavPoints) -> Floats:
        return ends.points.reshape(-1, 2, 3)


def _both_ends(lines: Ints) -> Ints:
    ends: Ints = (2 * lines[:, None] + np.arange(2)).ravel()
    return ends
