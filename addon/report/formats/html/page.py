"""Builds report.html from the report's data and the markup, styles and scripts in assets/."""

from ....core.analyses.section import SectionRow
from ....core.result import Result
from ....core.stages import STAGES, section_of
from ...atomic import Content
from ...document.content import Document, Entry, rounded
from ...findings import Findings
from ...summary.text import subtitle, summary
from ...summary.verdict import Reason, cautions, failures, headline, state
from .actors import actors_data
from .close_ups import close_ups_data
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
    "floor-heights.js",
    "ground.js",
    "moves.js",
    "floor-maps.js",
    "pen.js",
    "overlay.js",
    "close-up.js",
    "map.js",
    "map-words.js",
    "keyboard.js",
    "controls.js",
    "pictures.js",
    "filter.js",
    "table.js",
    "spotlights.js",
    "sections.js",
    "verdict.js",
    "address.js",
    "report.js",
)
_LONG_LISTS = ("detections", "timeline", "intake", "markers")


def files(findings: Findings) -> dict[str, Content]:
    return {"report.html": render_page(findings)}


def render_page(findings: Findings) -> bytes:
    document, plan = findings.document, findings.floor_plan
    level, file = document["level"] or "Level", findings.result.snapshot.file
    data = {
        "report": _without_bulk(document),
        "failures": _reasons(failures(document), document),
        "cautions": _reasons(cautions(document), document),
        "tables": {name: rows_data(document[name]) for name in _LONG_LISTS},
        "sections": _sections(findings.result),
        "ground": ground_data(findings, plan),
        "closeUps": close_ups_data(findings.result),
        "actors": actors_data(findings, plan),
        "extent": rounded(plan.extent._asdict()),
    }
    return render_html(
        "report.html",
        styles=_STYLES,
        scripts=_SCRIPTS,
        data=data,
        level=level,
        file=file,
        title=" · ".join(filter(None, [level, file, "Sightline"])),
        subtitle=subtitle(document),
        headline=headline(document),
        state="warning" if document["passed"] and cautions(document) else state(document),
        summary=summary(document),
    )


def _sections(result: Result) -> list[Entry]:
    """The analyses' own tables, as `analysisSection` in sections.js takes them."""
    return [
        {
            "id": name,
            "title": section.title,
            "columns": [column._asdict() for column in section.columns],
            "rows": rounded([_row(row) for row in section.rows]),
            "note": section.note,
        }
        for name in STAGES
        if (section := section_of(result, name))
    ]


def _row(row: SectionRow) -> Entry:
    strokes = [stroke._asdict() for stroke in row.strokes]
    fields = {name: getattr(row, name) for name in ("cells", "caption", "ends", "label", "brief")}
    return {**fields, "strokes": strokes}


def _reasons(reasons: list[Reason], document: Document) -> list[Entry]:
    """The reasons as verdict.js takes them: `row` is the entry's index in the report's list of its kind."""
    lanes = document["baseline"]["lanes"] if document["baseline"] else []
    lists = (document["rules"], document["changes"], lanes, document["routes"], document["warnings"])
    rows = {id(entry): row for entries in lists for row, entry in enumerate(entries)}
    return [
        {"kind": kind, "title": title, "message": text, "row": rows.get(id(entry))}
        for kind, title, text, entry in reasons
    ]


def _without_bulk(document: Document) -> Document:
    """The document without its lane survey; and its long lists and exposure grid, which the page gets packed."""
    report = {key: value for key, value in document.items() if key not in (*_LONG_LISTS, "lane_survey")}
    return {**report, "exposure": document["exposure"] and {**document["exposure"], "grid": None}}
