"""report.html. This package prepares its data; assets/ holds its markup, style and script."""

from ...document.content import Document, rounded
from ...findings import Findings
from ...floor_plan.plan import FloorPlan
from ...summary import headline, subtitle, summary
from .actors import actors_data
from .ground import ground_data
from .markup import render_html
from .rows import rows_data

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
    "pictures.js",
    "table.js",
    "spotlights.js",
    "sections.js",
    "verdict.js",
    "report.js",
)
_LONG_LISTS = ("detections", "timeline", "intake", "markers")


def render_page(findings: Findings, plan: FloorPlan) -> bytes:
    document = findings.document
    data = {
        "report": _without_bulk(document),
        "tables": {name: rows_data(document[name]) for name in _LONG_LISTS},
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
