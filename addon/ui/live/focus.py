"""What to show and say for the one answer that the designer has asked about."""

from collections.abc import Callable
from typing import NamedTuple

from ...core.analyses.section import Section, SectionRow
from ...core.arrays import Vec3, vec3
from ...core.result import CROUCH_RANGE, BodyRay, Result, RouteResult
from ...core.snapshot import Hearing, Snapshot
from ...report.baseline.compare import Comparison
from ...report.baseline.lane_changes import LaneChange
from ...report.baseline.line_changes import LineChange
from ..drawing.options import Focus
from ..drawing.palette import Ink
from ..drawing.routes import witness_ink
from ..drawing.senses import head
from ..wording import range_sentences, row_label, why_sentences, witness_caption


class Explanation(NamedTuple):
    """What is shown for the answer in focus.

    `points` are what to bring into view, `objects` the names of what is to blame, and `frame` when it happens.
    `ink` is the colour of the `witness`. `way` is how a player gets to the spot in focus. `row` is a section's.
    """

    points: tuple[Vec3, ...]
    sentences: tuple[str, ...] = ()
    objects: tuple[str, ...] = ()
    rays: tuple[BodyRay, ...] = ()
    witness: tuple[Vec3, Vec3, str] | None = None
    frame: int | None = None
    blocker: tuple[str, Vec3, Vec3] | None = None
    ink: Ink = "alert"
    way: RouteResult | None = None
    row: SectionRow | None = None


class WayFinder:
    """Explains how a player gets to a spot. It searches once for each snapshot, since a search can be slow."""

    def __init__(self) -> None:
        self._focus: Focus | None = None
        self._read: Snapshot | None = None
        self._found: Explanation | None = None

    def look_up(self, focus: Focus, result: Result) -> Explanation | None:
        """The way in this result. Until its playable floor is baked, the last way to the same spot, if any."""
        if focus != self._focus:
            self._focus, self._read, self._found = focus, None, None
        if result.as_read is not self._read and "playable" not in result.pending:
            way = result.queries.way_to(focus.spot)
            self._read, self._found = result.as_read, _walk(way)._replace(sentences=(way.message,), way=way)
        return self._found


def look_up(
    focus: Focus,
    now: Result,
    overall: Result,
    section: Callable[[str], Section | None],
    comparison: Comparison | None,
    length: Callable[[float], str],
) -> Explanation | None:
    """The explanation of the answer in focus. None if what the focus names is gone, or has nothing to show."""
    name = focus.names[0]
    if focus.kind == "pair":
        return _pair(focus, now, length)
    if focus.kind == "route":
        return _route(name, overall)
    if focus.kind in ("rule", "fix"):
        rule = next((rule for rule in overall.rules if rule.name == name), None)
        if not (rule and rule.witness):
            return None
        return _line(*rule.witness, witness_caption(rule), rule.objects, rule.frame)._replace(ink=witness_ink(rule))
    if focus.kind == "row":
        return _row(section(name), focus.names[1], length)
    return _change(focus, comparison, length) if comparison else None


def _change(focus: Focus, comparison: Comparison, length: Callable[[float], str]) -> Explanation | None:
    """The explanation of a line or a lane that has changed since the baseline."""
    changes: dict[tuple[str, ...], tuple[LineChange | LaneChange, str]] = {
        (line.observer, line.sense, line.target): (line, f"{line.observer} to {line.target}")
        for line in comparison.lines
    }
    changes |= {(str(rank),): (lane, length(lane.length)) for rank, lane in enumerate(comparison.lanes, 1)}
    if focus.names not in changes:
        return None
    change, what = changes[focus.names]
    caption = f"{change.change.capitalize()}: {what}"
    line, bounds = _line(*change.witness, caption, frame=change.frame), change.blocker_bounds
    return (
        line._replace(blocker=(change.blocker, vec3(bounds[0]), vec3(bounds[1]))) if change.blocker and bounds else line
    )


def _line(start: Vec3, end: Vec3, caption: str, objects: tuple[str, ...] = (), frame: int | None = None) -> Explanation:
    return Explanation((start, end), objects=objects, witness=(start, end, caption), frame=frame)


def _row(section: Section | None, rank: str, length: Callable[[float], str]) -> Explanation | None:
    row = {str(number): row for number, row in enumerate(section.rows if section else (), 1)}.get(rank)
    if not (section and row and row.ends):
        return None
    line = _line(*row.ends, row_label(section, row, length), row.objects)
    points = *row.ends, *(point for stroke in row.strokes for point in stroke.points)
    return line._replace(points=points, row=row, ink="cover")


def _route(name: str, result: Result) -> Explanation | None:
    route = next((route for route in result.routes if route.name == name), None)
    return _walk(route) if route else None


def _walk(route: RouteResult) -> Explanation:
    if route.gap:
        return Explanation((route.gap.start, route.gap.end), objects=(route.gap.blocker,) if route.gap.blocker else ())
    way = route.least_seen or route
    return Explanation(way.corners or (route.start, route.end))


def _pair(focus: Focus, result: Result, length: Callable[[float], str]) -> Explanation | None:
    targets = result.snapshot.targets
    found = next((found for found in result.senses if focus.is_pair_of(found.observer.name, found.sense.name)), None)
    target = next((target for target in targets if target.name == focus.names[2]), None)
    if not (found and target):
        return None
    row = next((row for row in found.rows(targets) if row.target == target.name), None)
    sentences = why_sentences(row, length) if row else [f"{target.name} is out of {found.observer.name}'s range."]
    sentences[1:1] = range_sentences(found.sense, target, length)
    concealers = (row.concealed_by,) if row and row.concealed_by and row.concealed_by != CROUCH_RANGE else ()
    points = (found.observer.position, found.observer.eye, target.position, head(target))
    if isinstance(found.sense, Hearing):
        path = (
            ()
            if "hearing" in result.pending
            else result.queries.hearing_paths(found, {target.name}).get(target.name, ())
        )
        return Explanation((*points, *map(tuple, path)), tuple(sentences), concealers)
    rays = tuple(result.queries.body_rays(found.observer, found.sense, target))
    blockers = tuple(dict.fromkeys(ray.blocker for ray in rays if ray.blocker))
    return Explanation(points, tuple(sentences), concealers + blockers, rays)
