"""Reads the fields of a report that a comparison needs, and validates them, since a baseline can be any file."""

import json
import math
from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from operator import itemgetter
from sys import intern
from types import UnionType
from typing import Any, NamedTuple

from ...core.analyses.sightlines import Sightline
from ...core.arrays import vec3
from ...core.limits import MAX_CELLS, MAX_FRAMES
from ..document.boxes import Box
from ..document.content import Document, Entry
from ..document.exposure_grid import GridLayer
from ..document.packing import unpack
from ..document.stored_survey import MOST_PLACES, StoredSurvey, decode_survey
from ..document.table import Table

_DETECTION_STRINGS = itemgetter("observer", "sense", "target", "kind", "reason")


class Line(NamedTuple):
    """One sense of one observer against one target, by their names."""

    observer: str
    sense: str
    target: str


class DetectionRow(NamedTuple):
    """One row of `detections`, with the fields that a comparison needs. It is for the first baked frame."""

    observer: str
    sense: str
    target: str
    kind: str | None
    detected: bool
    reason: str | None
    blocker: str | None
    concealed_by: str | None = None


class RouteRow(NamedTuple):
    """A route's status, and its length in metres if it is complete."""

    status: str
    length: float | None


@dataclass(frozen=True, eq=False)
class ReportFields:
    """The fields of a report that a comparison needs.

    Only `schema` and `detections` are required; a field that can be None is so if missing. `spans` has the
    (first, last) frames in which each line detects. `markers` are (role, name); `kinds` are by (observer, sense).
    `arrivals` are seconds by (team, place), and `contacts` by teams; None is never.
    """

    frames: range | None
    detections: Mapping[tuple[str, str, str], DetectionRow]
    spans: Mapping[Line, Sequence[tuple[int, int]]]
    kinds: Mapping[tuple[str, str], str]
    markers: frozenset[tuple[str, str]] | None
    routes: Mapping[str, RouteRow]
    sight_blockers: Mapping[str, Box]
    movement_blockers: Mapping[str, Box]
    grid: Sequence[GridLayer] | None
    level: str | None
    rules: Sequence[str] | None
    sightlines: tuple[Sightline, ...]
    survey: StoredSurvey | None
    arrivals: Mapping[tuple[str, str], float | None]
    contacts: Mapping[tuple[str, ...], float | None]

    def first_detected(self, line: Line, frames: Sequence[int] | None) -> int | None:
        """The earliest of the sorted `frames` (None: all of this report's) in which the line detects, or None."""
        for first, last in self.spans.get(line, ()):
            if frames is None:
                return first
            index = bisect_left(frames, first)
            if index < len(frames) and frames[index] <= last:
                return frames[index]
        return None


def parse_report(content: bytes) -> Any:
    """As `json.loads`, but each detection becomes a `DetectionRow` at once, to save memory."""
    return json.loads(content, object_hook=_compact)


def _compact(entry: Entry) -> Entry | DetectionRow:
    """The entry as a `DetectionRow` if it is a well-formed detection, or else unchanged.

    `_detection` validates the rest later, once it is known that the report is not of a newer schema.
    """
    if type(detected := entry.get("detected")) is not bool:
        return entry
    try:
        observer, sense, target, kind, reason = map(intern, _DETECTION_STRINGS(entry))
        blocker = None if entry["blocker"] is None else intern(entry["blocker"])
        concealer = intern(entry["concealed_by"]) if reason == "concealed" else None
    except (KeyError, TypeError):
        return entry
    return DetectionRow(observer, sense, target, kind, detected, reason, blocker, concealer)


def fields_of(document: Document) -> ReportFields:
    """The fields to compare. Raises ValueError, naming the field, if the document is not a report."""
    frames = _frames(document)
    timeline = _entries(document, "timeline")
    rows = {row[:3]: row for row in _detections(document)}
    spans = {_line(row): _spans(row) for row in timeline}
    if not spans and (frames is None or len(frames) == 1):
        only = frames[0] if frames else 0
        spans = {Line(*line): [(only, only)] for line, row in rows.items() if row.detected}
    markers, intake = _entries(document, "markers"), _entries(document, "intake")
    return ReportFields(
        frames=frames,
        detections=rows,
        spans=spans,
        kinds=_kinds(markers, rows.values(), timeline),
        markers=frozenset((_field(marker, "role", str), _field(marker, "name", str)) for marker in markers)
        if "markers" in document
        else None,
        routes={_field(route, "name", str): _route(route) for route in _entries(document, "routes")},
        sight_blockers=_boxes(intake, "blocks_sight"),
        movement_blockers=_boxes(intake, "blocks_movement"),
        grid=_grid(document),
        level=_field(document, "level", str | None),
        rules=[_field(rule, "name", str) for rule in _entries(document, "rules")] if "rules" in document else None,
        sightlines=tuple(map(_sightline, _entries(document, "sightlines"))),
        arrivals={
            (_field(row, "team", str), _field(row, "to", str)): _seconds(row) for row in _entries(document, "arrivals")
        },
        contacts={tuple(map(str, _field(row, "teams", list))): _seconds(row) for row in _entries(document, "contacts")},
        survey=_survey(document, [_field(item, "object", str) for item in intake]),
    )


def _field(entry: Entry, key: str, kind: type | UnionType) -> Any:
    value = entry.get(key)
    if not isinstance(value, kind):
        raise ValueError(f'"{key}" is {"of the wrong type" if key in entry else "missing"}')
    return value


def _entries(parent: Entry, key: str) -> list[Entry]:
    entries = _field(parent, key, list | None) or []
    if not all(isinstance(entry, dict) for entry in entries):
        raise ValueError(f'"{key}" is not a list of objects')
    return entries


def _is_pair(value: Any, kind: type) -> bool:
    return isinstance(value, list) and len(value) == 2 and all(isinstance(item, kind) for item in value)


def _frames(document: Document) -> range | None:
    if (frames := _field(document, "frames", dict | None)) is None:
        return None
    first, last, step = (_field(frames, key, int) for key in ("first", "last", "step"))
    if step < 1 or not 0 <= (last - first) // step < MAX_FRAMES:
        raise ValueError('"frames" is not a range of frames')
    return range(first, last + 1, step)


def _line(row: Entry) -> Line:
    return Line(_field(row, "observer", str), _field(row, "sense", str), _field(row, "target", str))


def _detection(row: Entry) -> DetectionRow:
    line = _line(row)
    kind, reason, blocker = (_field(row, key, str | None) for key in ("kind", "reason", "blocker"))
    return DetectionRow(*line, kind, _field(row, "detected", bool), reason, blocker)


def _detections(document: Document) -> Iterable[DetectionRow]:
    detections = _field(document, "detections", list | Table)
    if isinstance(detections, Table):
        return map(DetectionRow._make, detections.rows(*DetectionRow._fields))
    if not all(isinstance(row, DetectionRow | dict) for row in detections):
        raise ValueError('"detections" is not a list of objects')
    return [row if isinstance(row, DetectionRow) else _detection(row) for row in detections]


def _spans(row: Entry) -> list[tuple[int, int]]:
    spans = _field(row, "frames", list)
    if not all(_is_pair(span, int) for span in spans):
        raise ValueError('"frames" of the timeline is not a list of [first, last]')
    return sorted((first, last) for first, last in spans)


def _kinds(
    markers: Sequence[Entry], rows: Iterable[DetectionRow], timeline: Sequence[Entry]
) -> dict[tuple[str, str], str]:
    kinds = {(row.observer, row.sense): row.kind for row in rows if row.kind}
    kinds |= {(row["observer"], row["sense"]): _field(row, "kind", str) for row in timeline if "kind" in row}
    for marker in markers:
        for sense in _entries(marker, "senses"):
            kinds[_field(marker, "name", str), _field(sense, "name", str)] = _field(sense, "kind", str)
    return kinds


def _route(route: Entry) -> RouteRow:
    return RouteRow(_field(route, "status", str), _field(route, "length", float | int | None))


def _boxes(intake: Sequence[Entry], flag: str) -> dict[str, Box]:
    boxes = {_field(item, "object", str): item["bounds"] for item in intake if item.get(flag) and item.get("bounds")}
    for box in boxes.values():
        if not _is_pair(box, list) or not all(map(_is_point, box)):
            raise ValueError('"bounds" is not a pair of points')
    return boxes


def _seconds(row: Entry) -> float | None:
    seconds = _field(row, "seconds", float | int | None)
    return None if seconds is None else float(seconds)


def _sightline(line: Entry) -> Sightline:
    start, end = line.get("from"), line.get("to")
    if not (_is_point(start) and _is_point(end)):
        raise ValueError('"sightlines" has a line without two ends')
    return Sightline(math.dist(vec3(start), vec3(end)), vec3(start), vec3(end))


def _survey(document: Document, objects: list[str]) -> StoredSurvey | None:
    if (entry := _field(document, "lane_survey", dict | None)) is None:
        return None
    for key in ("place_data", "clear_data", "cell_data", "object_data"):
        _field(entry, key, str)
    _field(entry, "scenery_moves", bool)
    cell, places, cells = entry.get("cell"), _field(entry, "places", int), _field(entry, "cells", int)
    if not (_is_number(cell) and 0.1 <= entry["cell"] < 1e6 and 0 <= places <= MOST_PLACES and 0 <= cells <= MAX_CELLS):
        raise ValueError('"lane_survey" has an impossible size')
    try:
        return decode_survey(entry, objects)
    except ValueError as error:
        raise ValueError('"lane_survey" is damaged, or does not fit "intake"') from error


def _is_point(value: Any) -> bool:
    return isinstance(value, list) and len(value) == 3 and all(map(_is_number, value))


def _is_number(value: Any) -> bool:
    return isinstance(value, float | int) and math.isfinite(value)


def _grid(document: Document) -> list[GridLayer] | None:
    exposure = _field(document, "exposure", dict | None)
    if not exposure or "grid" not in exposure:
        return None
    layers = []
    for layer in _entries(exposure, "grid"):
        cell, places, data = layer.get("cell", 0), _field(layer, "places", int), _field(layer, "data", str)
        if not _is_number(cell) or cell < 1e-4 or not 0 < places <= MAX_CELLS:
            raise ValueError('"grid" has an impossible size')
        try:
            layers.append(GridLayer(cell, *unpack(data, 4, places)))
        except ValueError as error:
            raise ValueError('"grid" is damaged') from error
    return layers
