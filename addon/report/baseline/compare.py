"""Reading an earlier report, and comparing a bake with it."""

from collections import Counter
from dataclasses import asdict, dataclass
from pathlib import Path

from ...core.errors import SightlineError
from ...core.result import Result
from ...core.snapshot import Snapshot
from ...core.wording import plural
from ..document.content import SCHEMA, Document, Entry, describe, line_between, rounded
from ..document.exposure_grid import FloorChange, floor_change
from ..wording import STATUS_WORDS
from .lane_changes import LaneChange, lane_changes
from .line_changes import LineChange, frame_notes, line_changes
from .reader import ReportFields, RouteRow, fields_of, parse_report
from .time_changes import TimeChange, time_changes

Baseline = ReportFields

# A route has changed length once it differs by both: less is the navmesh's own jitter.
_LENGTH_METRES = 0.1
_LENGTH_SHARE = 0.01


@dataclass(frozen=True)
class MarkerChange:
    """A marker that was `added` or `removed` since the baseline. `lines` counts the detections that it is part of."""

    change: str
    name: str
    role: str
    lines: int
    message: str


@dataclass(frozen=True)
class RouteChange:
    """A route that changed since the baseline. Lengths are in metres.

    `change` is `added`, `removed`, `broke`, `mended`, `longer` or `shorter`.
    """

    change: str
    name: str
    length_before: float | None
    length: float | None
    message: str


@dataclass(frozen=True)
class RuleChange:
    """A rule that was `added` or `removed` since the baseline."""

    change: str
    name: str

    @property
    def message(self) -> str:
        return f'The rule "{self.name}" was {self.change}.'


@dataclass(frozen=True, eq=False)
class Comparison:
    """Everything that changed since a baseline.

    `notes` say what could not be compared. `floor` is None unless both bakes have an exposure map of the same frames.
    `lanes_unchecked` is why the limit on new lanes could not be checked, which fails the build.
    """

    lines: tuple[LineChange, ...]
    markers: tuple[MarkerChange, ...]
    routes: tuple[RouteChange, ...]
    floor: FloorChange | None
    notes: tuple[str, ...]
    lanes: tuple[LaneChange, ...] = ()
    rules: tuple[RuleChange, ...] = ()
    lanes_unchecked: str | None = None
    times: tuple[TimeChange, ...] = ()

    @property
    def opened(self) -> tuple[LineChange, ...]:
        """The lines that opened, each of which fails the build."""
        return tuple(line for line in self.lines if line.change == "opened")


def baseline_file(path: Path) -> Path:
    """The file that a baseline's path stands for: itself, or the report.json in a folder."""
    return path / "report.json" if path.is_dir() else path


def load_baseline(path: Path) -> Baseline:
    """Reads a report.json, or the one in a folder."""
    path = baseline_file(path)
    try:
        document = parse_report(path.read_bytes())
        schema = document.get("schema") if isinstance(document, dict) else None
        if type(schema) is not int or schema < 1:
            raise ValueError('it has no "schema" number')
        if schema > SCHEMA:
            raise SightlineError(
                f"The baseline {path} has schema {schema}, and this Sightline reads up to {SCHEMA}. Update Sightline."
            )
        return fields_of(document)
    except OSError as error:
        raise SightlineError(f"Cannot read the baseline {path}: {error.strerror}.") from error
    except (ValueError, OverflowError, RecursionError) as error:
        raise SightlineError(f"The baseline {path} is not a whole report.json: {error}.") from error


def refuse_other_level(baseline: Baseline, snapshot: Snapshot) -> None:
    """Raises `SightlineError` if the baseline has another name and shares no marker, where both have markers."""
    theirs = {name for _, name in baseline.markers or ()}
    ours = {marker.name for marker in (*snapshot.frames[0].markers, *snapshot.zones, *snapshot.links)}
    if baseline.level not in (None, snapshot.name) and theirs and ours and not theirs & ours:
        raise SightlineError(
            f'The baseline is of another level: "{baseline.level}" shares no marker with "{snapshot.name}". '
            "Give this level's own baseline, or bake a new one."
        )


def compare(baseline: Baseline, result: Result, document: Document | None = None) -> Comparison:
    """What changed since `baseline`. Pass the result's `document` if it has been made already."""
    refuse_other_level(baseline, result.snapshot)
    now = fields_of(document or describe(result))
    lanes = lane_changes(baseline, now, result)
    comparable = baseline.grid is not None and baseline.frames in (None, now.frames)
    return Comparison(
        lines=line_changes(baseline, now, result.snapshot),
        markers=(*_marker_changes("added", now, baseline), *_marker_changes("removed", baseline, now)),
        routes=_route_changes(baseline, now),
        floor=floor_change(baseline.grid or (), result.exposure) if result.exposure and comparable else None,
        notes=(*frame_notes(baseline, now), *lanes.notes),
        lanes=lanes.lanes,
        rules=(*_rule_changes("added", now, baseline), *_rule_changes("removed", baseline, now)),
        lanes_unchecked=lanes.unchecked,
        times=time_changes(baseline, now),
    )


def with_comparison(document: Document, comparison: Comparison, result: Result) -> Document:
    """The document with the comparison filled in. Its verdict is still to be given."""
    floor = None
    if comparison.floor and result.exposure:
        areas = result.exposure.grid.areas
        floor = {
            "exposed_area": areas[comparison.floor.exposed].sum(),
            "hidden_area": areas[comparison.floor.hidden].sum(),
        }
    baseline = {
        "notes": comparison.notes,
        "markers": [asdict(change) for change in comparison.markers],
        "routes": [asdict(change) for change in comparison.routes],
        "floor": floor,
        "lanes": [_lane_entry(lane) for lane in comparison.lanes],
        "new_lane_limit": result.snapshot.options.new_lane_limit or None,
        "lanes_unchecked": comparison.lanes_unchecked,
        "rules": [asdict(change) for change in comparison.rules],
        "times": [asdict(change) for change in comparison.times],
    }
    return {
        **document,
        "changes": rounded([{**vars(line), "witness": line_between(line.witness)} for line in comparison.lines]),
        "baseline": rounded(baseline),
    }


def _lane_entry(lane: LaneChange) -> Entry:
    rest = {key: value for key, value in vars(lane).items() if key != "witness"}
    return {"change": lane.change, "length": lane.length, "from": lane.witness[0], "to": lane.witness[1], **rest}


def _rule_changes(change: str, having: ReportFields, lacking: ReportFields) -> list[RuleChange]:
    if having.rules is None or lacking.rules is None:
        return []
    return [RuleChange(change, name) for name in sorted((Counter(having.rules) - Counter(lacking.rules)).elements())]


def _marker_changes(change: str, having: ReportFields, lacking: ReportFields) -> list[MarkerChange]:
    if having.markers is None or lacking.markers is None:
        return []
    counts = Counter(end for line in having.spans for end in (("observer", line.observer), ("target", line.target)))
    changes = []
    for role, name in sorted(having.markers - lacking.markers):
        lines = counts[role, name]
        along = f", and {plural(lines, 'detection')} with it" if lines else ""
        changes.append(MarkerChange(change, name, role, lines, f'The {role} "{name}" was {change}{along}.'))
    return changes


def _route_changes(before: ReportFields, now: ReportFields) -> tuple[RouteChange, ...]:
    changes = []
    for name in sorted({*before.routes, *now.routes}):
        old, new = before.routes.get(name), now.routes.get(name)
        if found := _route_change(old, new):
            change, what = found
            lengths = (old.length if old else None, new.length if new else None)
            changes.append(RouteChange(change, name, *lengths, f'The route "{name}" {what}.'))
    return tuple(changes)


def _route_change(old: RouteRow | None, new: RouteRow | None) -> tuple[str, str] | None:
    """The kind of change and the words that end its sentence, or None if the route has not changed."""
    if old is None or new is None:
        return ("added", "was added") if new else ("removed", "was removed")
    if old.length is None:
        return None if new.length is None else ("mended", f"is now complete, at {new.length:.1f} m")
    if new.length is None:
        return "broke", f"broke: it was {old.length:.1f} m long, and is now {STATUS_WORDS[new.status]}"
    if abs(new.length - old.length) <= max(_LENGTH_METRES, _LENGTH_SHARE * old.length):
        return None
    change = "longer" if new.length > old.length else "shorter"
    return change, f"is {change}: {new.length:.1f} m, from {old.length:.1f} m"
