"""Writing a report into a folder. Every file is made in memory first, then all are put in place at once."""

import json
import time
from pathlib import Path

from ..core.result import Result
from .atomic import replace_files
from .baseline import Baseline
from .document import describe, render_json, rounded
from .findings import Findings, gather
from .junit import render_junit
from .page import render_page
from .spreadsheet import render_csv

_STAGES = ("read", "navmesh", "detections", "routes", "exposure", "sightlines")


def write_report(result: Result, folder: Path, baseline: Baseline | None = None) -> None:
    write_findings(gather(result, baseline), folder)


def write_findings(findings: Findings, folder: Path, *, images: bool = False) -> None:
    started = time.perf_counter()
    files = {
        "detections.csv": render_csv(findings.document),
        "junit.xml": render_junit(findings.document),
        "report.html": render_page(findings),
        "report.json": render_json(findings.document),
    }
    files["timings.json"] = _render_timings(findings.result, findings.seconds + time.perf_counter() - started)
    replace_files(folder, files)


def save_baseline(result: Result, path: Path) -> None:
    """Writes report.json alone, under any name, for later bakes to be compared with."""
    replace_files(path.parent, {path.name: render_json(describe(result))})


def _render_timings(result: Result, report_seconds: float) -> bytes:
    stages = dict.fromkeys(_STAGES, 0.0) | dict(result.timings)
    total = stages.pop("total", None) or sum(stages.values())
    timings = {**stages, "report": report_seconds, "total": total + report_seconds}
    return (json.dumps(rounded(timings), indent=2) + "\n").encode()
