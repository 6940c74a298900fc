"""The table of output formats, and writing a report into a folder."""

import json
import re
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from ..core.arrays import Vec3
from ..core.errors import SightlineError
from ..core.result import Result
from .atomic import Content, replace_files
from .baseline.compare import Baseline
from .document.content import describe, rounded
from .findings import Findings, gather
from .floor_maps import floor_map_of
from .floor_plan.plan import floor_plan_of
from .formats import csv_text, json_text, junit, png
from .formats.html import page


@dataclass(frozen=True)
class OutputFormat:
    """One kind of file in a report."""

    # Returns the content of each file, by file name.
    render: Callable[[Findings], Mapping[str, Content]]
    # Help text. A format that has one is written only on request: by `--<name>`, or that keyword of `Report.write`.
    option_help: str = ""
    # A regular expression for the files of an earlier report to delete, if this one does not write them again.
    replaces: str = ""


FORMATS = {
    "csv": OutputFormat(csv_text.files),
    "junit": OutputFormat(junit.files),
    "html": OutputFormat(page.files),
    "json": OutputFormat(json_text.files),
    "images": OutputFormat(
        png.files, "also write the exposure map, as one PNG per storey", replaces=png.name_pattern("exposure")
    ),
}


def optional_formats() -> dict[str, str]:
    """The help text of each format that is written only on request, by name."""
    return {name: kind.option_help for name, kind in FORMATS.items() if kind.option_help}


def write_report(result: Result, folder: Path, baseline: Baseline | None = None) -> None:
    """Writes the files that every report has into `folder`, comparing with `baseline` if there is one."""
    write_findings(gather(result, baseline), folder)


def write_findings(findings: Findings, folder: Path, requested: Collection[str] = ()) -> None:
    """Writes the formats that every report has, the optional ones that are `requested`, and timings.json."""
    started = time.perf_counter()
    kinds = [kind for name, kind in FORMATS.items() if not kind.option_help or name in requested]
    files = {name: content for kind in kinds for name, content in kind.render(findings).items()}
    files["timings.json"] = _render_timings(findings.result, started - findings.seconds)
    replace_files(folder, files, [name for kind in kinds for name in _files_like(kind.replaces, folder)])


def write_images(
    result: Result,
    folder: Path,
    key: str = "exposure",
    observers: frozenset[str] | None = None,
    spot: Vec3 | None = None,
    seconds: float | None = None,
) -> list[Path]:
    """Writes one floor map as a PNG per storey, counting only `observers` (default: all). Returns the PNGs."""
    found = floor_map_of(result, key, observers, spot, seconds)
    if isinstance(found, str):
        raise SightlineError(f"This bake has no {key} map to export. {found}")
    files = png.render_images(result, key, found, floor_plan_of(result), observers)
    replace_files(folder, files, _files_like(png.name_pattern(key), folder))
    return [folder / name for name in files if name.endswith(".png")]


def save_baseline(result: Result, path: Path) -> None:
    """Writes report.json alone, under any name, for later bakes to be compared with."""
    replace_files(path.parent, {path.name: json_text.render_json(describe(result))})


def _files_like(pattern: str, folder: Path) -> list[str]:
    return [path.name for path in folder.glob("*") if re.fullmatch(pattern, path.name)] if pattern else []


def _render_timings(result: Result, started: float) -> Iterator[bytes]:
    """Yields timings.json. It is a generator so that the report's time includes writing the other files."""
    report_seconds = time.perf_counter() - started
    stages = {"read": 0.0, **result.timings}
    total = stages.pop("total", None) or sum(stages.values())
    timings = {**stages, "report": report_seconds, "total": total + report_seconds}
    yield (json.dumps(rounded(timings), indent=2) + "\n").encode()
