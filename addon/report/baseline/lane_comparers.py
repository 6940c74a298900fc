"""The two ways to tell which lanes were open in a baseline: from its lane survey, or else from its lists.

Lines are pairs of places on the floor, (2, 3), and frames are indices into this bake's.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cached_property
from itertools import islice, product

import numpy as np

from ...core.analyses.eye_pairs import NEVER, lines_clear_from
from ...core.analyses.lane_survey import (
    MOST_LOOKOUTS,
    LaneSurvey,
    feet_of,
    is_on_floor,
    pairs_clear_from,
)
from ...core.analyses.lanes import Known, LineLengthener, lanes_among, shortfall, stand_ins
from ...core.analyses.sightlines import in_lane, length_of
from ...core.arrays import Floats, Ints, Mask, evenly_spread, lengths, raised, spread
from ...core.geometry.raycast import RayScene
from ...core.navigation.sampling import grid_points
from ...core.progress import finish
from ...core.snapshot import EYE_HEIGHT, Snapshot
from ..document.boxes import Boxes, MovedObjects
from ..document.stored_survey import StoredSurvey, level_digest, object_digests
from .reader import ReportFields

# Metres by which a rebake may move the floor or its edge.
_SAME_FLOOR = 0.25
_MOST_NEW_PLACES, _MOST_CELLS = 500, 200_000
# The search for the longest sightlines may fall short of one by this share.
_SEARCH_ERROR = 0.1
# A surveyed line seldom grows by more than this when it is lengthened.
_GROWTH = 1.5
_MOST_LENGTHENED = 30

# A line, its frame, and what was in its way.
Opened = tuple[Floats, int, str | None]


class Comparer(ABC):
    """What both ways share."""

    def __init__(self, before: ReportFields, now: ReportFields, survey: LaneSurvey) -> None:
        self.survey = survey
        # An object that was only renamed has not gone.
        new = {str(box) for name, box in now.sight_blockers.items() if name not in before.sight_blockers}
        gone = {name: box for name, box in before.sight_blockers.items() if str(box) not in new}
        self._moved = MovedObjects(gone, now.sight_blockers)
        self._same_frames = before.frames is None or set(before.frames) <= set(now.frames or ())

    def opened(self, shortest: float) -> list[Opened]:
        """The longest line found in each lane that opened, if it is at least `shortest` metres long; longest first."""
        found: list[Opened] = []
        for line, frame in islice(self._opened_lines(shortest / _GROWTH), _MOST_LENGTHENED):
            longer = self._lengthened(line, frame)
            found.append((longer, frame, self._moved_blocker(longer) or self._earlier_blocker(line)))
        # Lines of two lanes may have grown into one.
        kept: list[Opened] = []
        for line, frame, blocker in sorted(found, key=lambda own: -float(length_of(own[0]))):
            is_listed = any(in_lane(line[None], lane, self._sight(frame))[0] for lane, _, _ in kept)
            if length_of(line) >= shortest and not is_listed:
                kept.append((line, frame, blocker))
        return kept

    @abstractmethod
    def closed(self, shortest: float) -> Iterator[Floats]:
        """The longest known line of each lane that closed; longest first."""

    @abstractmethod
    def _opened_lines(self, shortest: float) -> Iterator[tuple[Floats, int]]:
        """The longest surveyed line of each lane that opened, and its frame; longest first."""

    @abstractmethod
    def _stand_in(self, line: Floats, frame: int) -> Floats | None:
        """A line that is known to have been clear and stands in for this one, or None."""

    @abstractmethod
    def _earlier_blocker(self, line: Floats) -> str | None:
        """The object that was in the way of a line that opened, if that can be told."""

    @cached_property
    def _lengthener(self) -> LineLengthener:
        return LineLengthener(self.survey)

    def _lengthened(self, line: Floats, frame: int) -> Floats:
        """The line, made as long as it can be without turning into a lane that was open."""
        longer = list(self._lengthener.longer_lines(line, self._sight(frame)))
        if self._moved_blocker(line):
            # One that slips past where the object stood was clear all along.
            longer = [each for each in longer if self._moved_blocker(each)]
        return next((each for each in reversed(longer) if self._stand_in(each, frame) is None), line)

    def _sight(self, frame: int) -> RayScene:
        return self.survey.collisions.at(frame).sight

    def _moved_blocker(self, line: Floats) -> str | None:
        eyes = raised(line, EYE_HEIGHT)
        return self._moved.first_between(eyes[0], eyes[1:])

    def _closed_among(self, places: Floats, lines: Ints, now_places: Floats, now_clear: Mask) -> Iterator[Floats]:
        """One line for each lane of `lines`, now blocked, in which none of the lines that are clear now runs."""

        def known(line: Floats, frame: int) -> Floats | None:
            return next(iter(stand_ins(line, now_places, now_clear, self._sight(frame))), None)

        return (line for line, _ in lanes_among(places, lines, np.zeros(len(lines), int), self._sight, known))


class SurveyComparer(Comparer):
    """Casts the lines of the baseline's survey again, with more from floor that is new."""

    def __init__(
        self, stored: StoredSurvey, before: ReportFields, now: ReportFields, survey: LaneSurvey, snapshot: Snapshot
    ) -> None:
        super().__init__(before, now, survey)
        self._stored = stored
        digests = object_digests(snapshot)
        edited = {name: box for name, box in before.sight_blockers.items() if digests.get(name) != stored.digests[name]}
        self._edited = Boxes(edited)
        kept, new = np.flatnonzero(is_on_floor(survey, stored.places, _SAME_FLOOR)), _new_floor(stored, survey)
        same_geometry = level_digest(digests) == stored.level_digest
        # Floor that only a new marker brings into the survey was there before.
        new = new[:0] if same_geometry and not snapshot.navmesh_parts else new
        self._places = np.concatenate([stored.places[kept], new])
        self._was_clear = np.pad(stored.clear[np.ix_(kept, kept)], (0, len(new)))
        self._unedited = not len(new) and same_geometry
        self._clear_from = (
            np.where(self._was_clear, 0, NEVER)
            if self._unedited
            else finish(pairs_clear_from(self._places, survey.collisions))
        )

    def _opened_lines(self, shortest: float) -> Iterator[tuple[Floats, int]]:
        lines = _pairs(self._places, (self._clear_from != NEVER) & ~self._was_clear, shortest)
        # This bake's search may have found a gap that no surveyed line goes through.
        longest = length_of(self._stored.places[np.argwhere(self._stored.clear)]).max(initial=0)
        found = [
            line
            for line in feet_of(() if self._unedited else self.survey.longest)
            if length_of(line) > longest * (1 + _SEARCH_ERROR) or self._moved_blocker(line)
        ]
        places = np.concatenate([self._places, *found])
        frames = np.pad(self._clear_from[lines[:, 0], lines[:, 1]], (0, len(found)))
        lines = np.concatenate([lines, np.arange(len(self._places), len(places)).reshape(-1, 2)])
        return lanes_among(places, lines, frames, self._sight, self._stand_in)

    def closed(self, shortest: float) -> Iterator[Floats]:
        # A door may stand open only in frames that this bake lacks.
        if self._stored.scenery_moves and not self._same_frames:
            return iter(())
        clear = self._clear_from != NEVER
        return self._closed_among(
            self._places, _pairs(self._places, self._was_clear & ~clear, shortest), self._places, clear
        )

    def _earlier_blocker(self, line: Floats) -> str | None:
        return self._moved_blocker(line) or self._edited.smallest_on(raised(line, EYE_HEIGHT))

    def _stand_in(self, line: Floats, frame: int) -> Floats | None:
        return next(iter(stand_ins(line, self._stored.places, self._stored.clear, self._sight(frame))), None)


class ListComparer(Comparer):
    """Goes by the longest sightlines and the objects' boxes, which is all that a baseline without a survey has.

    That leaves some lanes in doubt: neither known to have been open, nor known to have opened.
    """

    def __init__(self, before: ReportFields, now: ReportFields, survey: LaneSurvey, snapshot: Snapshot) -> None:
        super().__init__(before, now, survey)
        self._listed, self._listed_now = feet_of(before.sightlines), feet_of(survey.longest)
        self._searched = _searched_floor(before, survey, snapshot)
        self._blockers, self._floors = Boxes(before.sight_blockers), Boxes(before.movement_blockers)
        self._clear = survey.clear_from != NEVER
        searched = self._was_searched(survey.places)
        self._clear_and_searched = self._clear & searched & searched[:, None]
        # In the first frame, the list has every lane that was longer than this.
        self._listed_above = float(length_of(self._listed).min(initial=np.inf))
        self._same_first_frame = not survey.collisions.variant.any() or (
            before.frames is not None and now.frames is not None and before.frames[0] == now.frames[0]
        )

    def _opened_lines(self, shortest: float) -> Iterator[tuple[Floats, int]]:
        def known(line: Floats, frame: int) -> Floats | None:
            if (stand_in := self._stand_in(line, frame)) is not None:
                return stand_in
            return None if self._has_opened(line, frame) else line

        return self._lanes(shortest, known)

    def closed(self, shortest: float) -> Iterator[Floats]:
        places = self._listed.reshape(-1, 3)
        lines = np.arange(len(places)).reshape(-1, 2)
        blocked = finish(lines_clear_from(places, lines[:, 0], lines[:, 1], self.survey.collisions)) == NEVER
        on_floor = is_on_floor(self.survey, places, _SAME_FLOOR).reshape(-1, 2).all(axis=1)
        lines = lines[blocked & on_floor & (length_of(self._listed) >= shortest) & self._same_first_frame]
        return self._closed_among(places, lines, self.survey.places, self._clear)

    def longest_in_doubt(self, limit: float) -> float | None:
        """The length of a lane of at least `limit` metres that the baseline says nothing of, or None."""

        def known(line: Floats, frame: int) -> Floats | None:
            # Then a lane of that length that opened is among this bake's longest.
            lists_all = self._same_first_frame and self._listed_above * (1 + _SEARCH_ERROR) < limit
            if frame == 0 and lists_all and not self._is_listed_now(line):
                return line
            return self._stand_in(line, frame)

        found = (float(length_of(self._lengthened(*lane))) for lane in self._lanes(limit / _GROWTH, known))
        return next((length for length in found if length >= limit), None)

    def _earlier_blocker(self, line: Floats) -> str | None:
        eyes = raised(line, EYE_HEIGHT)
        only = self._blockers.crossed(eyes[None]).sum() == 1
        return self._moved_blocker(line) or (self._blockers.smallest_on(eyes) if only else None)

    def _lanes(self, shortest: float, known: Known) -> Iterator[tuple[Floats, int]]:
        survey = self.survey
        lines = _pairs(survey.places, self._clear, shortest)
        # The longest sightlines go with them even if rounding has blocked one.
        places = np.concatenate([survey.places, *self._listed_now])
        frames = np.pad(survey.clear_from[lines[:, 0], lines[:, 1]], (0, len(self._listed_now)))
        lines = np.concatenate([lines, np.arange(len(survey.places), len(places)).reshape(-1, 2)])
        return lanes_among(places, lines, frames, self._sight, known)

    def _stand_in(self, line: Floats, frame: int) -> Floats | None:
        """A line that was clear and stands in for this one: it was listed, or it met no object's box."""
        sight, length = self._sight(frame), float(length_of(line))
        for lane in self._listed[length_of(self._listed) >= length - shortfall(length)]:
            if in_lane(line[None], lane, sight)[0]:
                return line
        lines = np.concatenate([line[None], self._beside(line, frame)])
        had_floor = self._floors.hold(lines.reshape(-1, 3), _SAME_FLOOR).reshape(-1, 2).all(axis=1)
        return next(iter(lines[had_floor & ~self._blockers.crossed(raised(lines, EYE_HEIGHT)).any(axis=0)]), None)

    def _has_opened(self, line: Floats, frame: int) -> bool:
        """Whether the list would have had the line, or an object has left it and all that stand in for it."""
        is_long = length_of(line) > self._listed_above * (1 + _SEARCH_ERROR)
        is_missing = is_long and self._same_first_frame and self._is_listed_now(line) and not self._may_replace(line)
        if is_missing and not self._was_left_out(line):
            return True
        return bool(self._moved_blocker(line)) and all(map(self._moved_blocker, self._beside(line, frame)))

    def _beside(self, line: Floats, frame: int) -> Floats:
        """Clear lines that can stand in for this one. A wall's top that was out of play does not vouch for a street."""
        clear = self._clear_and_searched if self._was_searched(line).all() else self._clear
        return stand_ins(line, self.survey.places, clear, self._sight(frame))

    def _was_searched(self, places: Floats) -> Mask:
        return np.isin(self.survey.floor.whole.nearest(places).triangles, self._searched)

    def _was_left_out(self, line: Floats) -> bool:
        """Whether both ends may have had floor, and one is where the baseline did not look, such as on a perch."""
        return bool(self._floors.hold(line, _SAME_FLOOR).all() and not self._was_searched(line).all())

    def _is_listed_now(self, line: Floats) -> bool:
        return any((self._listed_now == ends).all(axis=(1, 2)).any() for ends in (line, line[::-1]))

    def _may_replace(self, line: Floats) -> bool:
        """Whether a listed line beside this one is now blocked. What blocks it may be all that parts the two."""
        eyes, length = raised(self._listed, EYE_HEIGHT), float(length_of(line))
        blocked = self._listed[self._sight(0).blocked(eyes[:, 0], eyes[:, 1])]
        as_long = blocked[length_of(blocked) >= length - shortfall(length)]
        return any(in_lane(line[None], lane, RayScene(list))[0] for lane in as_long)


def _pairs(places: Floats, chosen: Mask, shortest: float) -> Ints:
    """The pairs (m, 2) that `chosen` (n, n) has, each once, whose places are at least `shortest` metres apart."""
    pairs = np.argwhere(np.triu(chosen))
    return pairs[lengths(places[pairs[:, 0]] - places[pairs[:, 1]]) >= shortest]


def _searched_floor(before: ReportFields, survey: LaneSurvey, snapshot: Snapshot) -> Ints:
    """The triangles from which a baseline without a survey looked for its longest sightlines.

    It knew no moves: it covered the navmesh's islands that have a marker, or with no marker all of them.
    """
    floor, standing = survey.floor.whole, survey.floor.standing
    if not before.markers:
        return standing
    places = [*(marker.position for marker in snapshot.frames[0].markers), *feet_of(before.sightlines).reshape(-1, 3)]
    islands = floor.islands_at(floor.nearest(np.array(places)))
    searched: Ints = standing[np.isin(floor.mesh.islands[standing], islands)]
    return searched


def _new_floor(stored: StoredSurvey, survey: LaneSurvey) -> Floats:
    """Places spread over the floor where the baseline had none, in that cell of its grid or the next."""
    # An odd multiple of a cell has its centres at centres of the cells.
    multiple = int(np.sqrt(survey.floor.standing_area / _MOST_CELLS) / stored.cell) // 2 * 2 + 1
    points = grid_points(survey.floor.mesh, survey.floor.standing, multiple * stored.cell).points
    count, points = len(points), np.concatenate([points, survey.floor.lookouts(MOST_LOOKOUTS).points])
    keys = stored.cells @ (1, 2**32)
    order, is_new = np.argsort(keys), np.ones(len(points), bool)
    for step in product((-1, 0, 1), repeat=2):
        wanted = (np.floor(points[:, :2] / stored.cell).astype(np.int64) + step) @ (1, 2**32)
        first, last = (np.searchsorted(keys[order], wanted, side) for side in ("left", "right"))
        point, cell = spread(first, last - first)
        is_new[point[abs(stored.heights[order[cell]] - points[point, 2]) <= _SAME_FLOOR]] = False
    floor, lookouts = points[:count][is_new[:count]], points[count:][is_new[count:]]
    return np.concatenate([own[evenly_spread(len(own), _MOST_NEW_PLACES)] for own in (floor, lookouts)])
