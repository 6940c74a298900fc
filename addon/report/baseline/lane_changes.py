"""The lanes that opened or closed since a baseline, and whether a limit on new lanes could be checked.

A lane is a long sightline with all that run beside it. It is open if one of them is clear in some baked frame.
"""

from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from ...core.analyses.lane_survey import LaneSurvey
from ...core.analyses.sightlines import length_of
from ...core.arrays import Floats, Vec3, raised, vec3
from ...core.result import Result
from ...core.snapshot import EYE_HEIGHT
from ..document.boxes import Box
from .lane_comparers import Comparer, ListComparer, SurveyComparer
from .reader import ReportFields

# Metres. A shorter lane is listed only if it is over the limit.
_SHORTEST = 10.0
_MOST_LISTED = 10


@dataclass(frozen=True)
class LaneChange:
    """A lane that `opened` or `closed`, as `change` says, with the longest line found in it.

    One that is `over_limit` fails the build. If the scenery moves, `frame` is the first in which an opened one is
    clear. `blocker_bounds` is a box round the blocker, where it stood in the way.
    """

    change: str
    length: float
    witness: tuple[Vec3, Vec3]
    blocker: str | None
    blocker_bounds: Box | None
    frame: int | None
    over_limit: bool
    message: str


class LaneChanges(NamedTuple):
    """The lanes that changed, and `notes` on what was not compared. `unchecked` is why the limit could not be."""

    lanes: tuple[LaneChange, ...] = ()
    notes: tuple[str, ...] = ()
    unchecked: str | None = None


def lane_changes(before: ReportFields, now: ReportFields, result: Result) -> LaneChanges:
    """The lanes that opened and then those that closed, each longest first. `result` is that of the bake `now`."""
    survey: LaneSurvey | None = result.answers.get("lane_survey")
    limit = result.snapshot.options.new_lane_limit
    if survey is None or not len(survey.places):
        cause = "this bake has no floor to stand on" if survey else "this bake looked for no sightlines"
        if limit:
            return LaneChanges(unchecked=f"New lanes cannot be checked: {cause}.")
        return LaneChanges(notes=(f"Lanes were not compared: {cause}.",) if before.sightlines else ())

    if before.survey:
        return _compared(SurveyComparer(before.survey, before, now, survey, result.snapshot), before, now, result)

    comparer = ListComparer(before, now, survey, result.snapshot)
    changes = _compared(comparer, before, now, result)
    advice = "Bake the baseline again, with this level's settings."
    is_undecided = limit and not any(lane.over_limit for lane in changes.lanes)
    if is_undecided and (length := comparer.longest_in_doubt(limit)):
        doubt = f"the baseline has no lane survey, and does not say whether a lane of {length:.1f} m was open"
        return changes._replace(unchecked=f"New lanes cannot be checked: {doubt}. {advice}")
    note = f"The baseline has no lane survey, so some lanes may be missed. {advice}"
    return changes._replace(notes=(*changes.notes, note))


def _compared(comparer: Comparer, before: ReportFields, now: ReportFields, result: Result) -> LaneChanges:
    limit, frames, survey = result.snapshot.options.new_lane_limit, result.snapshot.frames, comparer.survey
    shortest, moves = min(_SHORTEST, limit or _SHORTEST), survey.collisions.variant.any()
    opened = [
        _opened(line, frames[frame].number if moves else None, blocker, before, limit)
        for line, frame, blocker in comparer.opened(shortest)
    ]
    closed = [_closed(line, survey, now) for line in islice(comparer.closed(shortest), _MOST_LISTED + 1)]
    notes = [
        f"Only the {_MOST_LISTED} longest lanes that {change} are listed."
        for change, lanes in (("opened", opened), ("closed", closed))
        if len(lanes) > _MOST_LISTED
    ]
    return LaneChanges((*opened[:_MOST_LISTED], *closed[:_MOST_LISTED]), tuple(notes))


def _opened(line: Floats, frame: int | None, blocker: str | None, before: ReportFields, limit: float) -> LaneChange:
    length = float(length_of(line))
    over_limit = 0 < limit <= length
    when = "" if frame is None else f" in frame {frame}"
    over = f", and the limit is {limit:g} m" if over_limit else ""
    cause = f': "{blocker}" was in the way' if blocker else ""
    message = f"A lane of {length:.1f} m is now clear{when}{over}{cause}."
    bounds = before.sight_blockers.get(blocker) if blocker else None
    return LaneChange("opened", length, _eyes(line), blocker, bounds, frame, over_limit, message)


def _closed(line: Floats, survey: LaneSurvey, now: ReportFields) -> LaneChange:
    length, eyes = float(length_of(line)), raised(line, EYE_HEIGHT)
    blocker = survey.collisions.first.sight.first_hit(eyes[:1], eyes[1:]).names()[0]
    message = f'A lane of {length:.1f} m is no longer clear: "{blocker}" is now in the way.'
    return LaneChange("closed", length, _eyes(line), blocker, now.sight_blockers.get(blocker), None, False, message)


def _eyes(line: Floats) -> tuple[Vec3, Vec3]:
    start, end = sorted(map(vec3, raised(line, EYE_HEIGHT)))
    return start, end
