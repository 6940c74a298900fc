"""Writing a report into a folder. Every file is finished first, then all are put in place at once."""

import json
import re
import time
from collections.abc import Iterator
from pathlib import Path

from ..core.errors import SightlineError
from ..core.result import Result
from .atomic import Content, replace_files
from .baseline.compare import Baseline
from .document.content import describe, rounded
from .findings import Findings, gather
from .floor_maps import FloorMap, floor_maps_of
from .floor_plan.plan import floor_plan_of
from .formats.csv_text import render_csv
from .formats.html.page import render_page
from .formats.json_text import render_json
from .formats.junit import render_junit
from .formats.png import render_images

_STAGES = ("read", "navmesh", "detections", "routes", "exposure", "sightlines")


def write_report(result: Result, folder: Path, baseline: Baseline | None = None) -> None:
    write_findings(gather(result, baseline), folder)


def write_findings(findings: Findings, folder: Path, *, images: bool = False) -> None:
    started = time.perf_counter()
    plan = floor_plan_of(findings.result)
    files: dict[str, Content] = {
        "detections.csv": render_csv(findings.document["detections"]),
        "junit.xml": render_junit(findings.document),
        "report.html": render_page(findings, plan),
        "report.json": render_json(findings.document),
    }
    floor_map = _floor_map(findings.result, "exposure") if images else None
    files |= render_images(floor_map, plan) if floor_map else {}
    files["timings.json"] = _render_timings(findings.result, started - findings.seconds)
    replace_files(folder, files, _earlier_images(folder, "exposure") if images else ())


def write_images(
    result: Result, folder: Path, floor_map: str = "exposure", observers: frozenset[str] | None = None
) -> list[Path]:
    """Writes one floor map as a PNG per storey, counting only `observers` (default: all). Returns the files."""
    found = _floor_map(result, floor_map, observers)
    if found is None:
        raise SightlineError(f"This bake has no {floor_map} map to export. It needs walkable floor and an observer.")
    files = render_images(found, floor_plan_of(result))
    replace_files(folder, files, _earlier_images(folder, floor_map))
    return [folder / name for name in files]


def save_baseline(result: Result, path: Path) -> None:
    """Writes report.json alone, under any name, for later bakes to be compared with."""
    replace_files(path.parent, {path.name: render_json(describe(result))})


def _floor_map(result: Result, key: str, observers: frozenset[str] | None = None) -> FloorMap | None:
    return next((floor_map for floor_map in floor_maps_of(result, observers=observers) if floor_map.key == key), None)


def _earlier_images(folder: Path, floor_map: str) -> list[str]:
    """An earlier export may have had more storeys."""
    return [path.name for path in folder.glob("*.png") if re.fullmatch(rf"{floor_map}-storey-\d+\.png", path.name)]


def _render_timings(result: Result, started: float) -> Iterator[bytes]:
    """Lazy, so that the time of the report takes in the writing of the other files."""
    report_seconds = time.perf_counter() - started
    stages = dict.fromkeys(_STAGES, 0.0) | dict(result.timings)
    total = stages.pop("total", None) or sum(stages.values())
    timings = {**stages, "report": report_seconds, "total": total + report_seconds}
    yield (json.dumps(rounded(timings), indent=2) + "\n").encode()
