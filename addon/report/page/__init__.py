"""report.html. This package prepares its data; assets/ holds its markup, style and script."""

from collections.abc import Sequence
from typing import Any

from ..document import Document, Entry, rounded
from ..findings import Findings
from ..markup import render_html
from ..plan import Plan
from ..verdict import headline, subtitle, summary
from .actors import actors_data
from .ground import ground_data

_STYLES = ("theme.css", "verdict.css", "map.css", "table.css")
# In order: a script may use what the ones before it define.
_SCRIPTS = (
    "dom.js",
    "format.js",
    "packing.js",
    "clock.js",
    "actors.js",
    "camera.js",
    "ground.js",
    "floor-maps.js",
    "pen.js",
    "overlay.js",
    "map.js",
    "controls.js",
    "table.js",
    "spotlights.js",
    "sections.js",
    "verdict.js",
    "report.js",
)
_LONG_LISTS = ("detections", "timeline", "intake", "markers")


def render_page(findings: Findings, plan: Plan) -> bytes:
    document = findings.document
    data = {
        "report": _without_bulk(document),
        "tables": {name: _as_columns(document[name]) for name in _LONG_LISTS},
        "ground": ground_data(findings, plan),
        "actors": actors_data(findings, plan),
        "extent": rounded(plan.extent._asdict()),
    }
    return render_html(
        "report.html",
        styles=_STYLES,
        scripts=_SCRIPTS,
        data=data,
        level=document["level"] or "Level",
        subtitle=subtitle(document),
        headline=headline(document),
        state=_state(document),
        summary=summary(document),
    )


def _state(document: Document) -> str:
    if not document["passed"]:
        return "failed"
    return "passed" if document["rules"] or document["baseline"] else "unchecked"


def _without_bulk(document: Document) -> Document:
    report = {key: value for key, value in document.items() if key not in _LONG_LISTS}
    return {**report, "exposure": document["exposure"] and {**document["exposure"], "grid": None}}


def _as_columns(entries: Sequence[Entry]) -> dict[str, Any]:
    """A list of objects as one list per field, with each repeated word spelt once. packing.js undoes it."""
    columns: dict[str, Any] = {}
    for field in dict.fromkeys(field for entry in entries for field in entry):
        values = [entry.get(field) for entry in entries]
        if any(isinstance(value, str) for value in values):
            words = {word: number for number, word in enumerate(dict.fromkeys(values))}
            columns[field] = {"words": list(words), "values": [words[value] for value in values]}
        else:
            columns[field] = {"values": values}
    return {"count": len(entries), "columns": columns}
