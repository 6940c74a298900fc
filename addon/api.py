"""The public Python API: `bake` a level, then query its `Report`.

Blender, numpy and Embree are imported by the first bake, so that importing the package costs nothing.
"""

import json
import os
import time
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from .core.errors import SightlineError
from .core.limits import MAX_FRAMES
from .core.names import matching, suggestion

if TYPE_CHECKING:
    from bpy.types import Scene

    from .core.progress import Progress
    from .core.snapshot import BakeWarning
    from .report.findings import Findings
    from .scene.reader import SceneReader

__all__ = ["Report", "SightlineError", "bake"]

_Path = str | os.PathLike[str]
_Frames = range | Literal["current"] | None


class Report:
    """What one bake found. Get one from `bake`.

    A name that matches nothing raises `SightlineError`, so that a misspelt check cannot pass.
    """

    def __init__(self, findings: "Findings") -> None:
        self._findings = findings
        self._document = findings.document

    @cached_property
    def data(self) -> dict[str, Any]:
        """The content of report.json."""
        from .report.formats.json_text import render_json

        content: dict[str, Any] = json.loads(b"".join(render_json(self._document)))
        return content

    @property
    def passed(self) -> bool:
        """Whether the command would exit 0: there are no `failures`."""
        return bool(self._document["passed"])

    @property
    def failures(self) -> list[str]:
        """One sentence for each rule that does not hold, each opened line, and all else that fails the build."""
        from .report.summary.verdict import failures

        return [reason.sentence for reason in failures(self._document)]

    @property
    def caster(self) -> str:
        """The name of the ray caster that ran, for logs. It does not change the answers."""
        return self._findings.result.caster

    def sees(self, observer: str, target: str) -> bool:
        """Whether a cone or strip detects the target in any baked frame. Both names may hold wildcards."""
        return self._detects(observer, target, ("cone", "strip"))

    def hears(self, observer: str, target: str) -> bool:
        """Whether the target is heard in any baked frame. Both names may hold wildcards."""
        return self._detects(observer, target, ("hearing",))

    def route(self, name: str) -> dict[str, Any]:
        """The entry of `data["routes"]` with this name."""
        return self._entry("route", name)

    def rule(self, name: str) -> dict[str, Any]:
        """The entry of `data["rules"]` with this name."""
        return self._entry("rule", name)

    def summary(self) -> str:
        """The few lines of text that the command prints. Their wording may change."""
        from .report.summary.text import summary

        return summary(self._document)

    def write(self, folder: _Path, *, images: bool = False, **formats: bool) -> None:
        """Writes the report's five files into `folder`, and with `images` the exposure map as PNG files.

        Each keyword is the command's switch of the same name.
        """
        from .report.output import optional_formats, write_findings

        if unknown := formats.keys() - optional_formats():
            raise TypeError(f"write() got an unexpected keyword argument {min(unknown)!r}")
        write_findings(self._findings, Path(folder), [name for name, on in {"images": images, **formats}.items() if on])

    def __repr__(self) -> str:
        from .report.summary.verdict import headline

        return f"<Report of {self._document['level']!r}. {headline(self._document)}>"

    def _with_warning(self, warning: "BakeWarning") -> "Report":
        return Report(self._findings.with_warning(warning))

    @cached_property
    def _lines(self) -> set[tuple[str, str, str]]:
        from .report.document.content import detected_lines

        return detected_lines(self._document)

    def _detects(self, observer: str, target: str, kinds: tuple[str, ...]) -> bool:
        markers = self._document["markers"]
        observers, targets = (
            set(_require_matches(pattern, role, [marker["name"] for marker in markers if marker["role"] == role]))
            for pattern, role in ((observer, "observer"), (target, "target"))
        )
        return any(who in observers and kind in kinds and whom in targets for who, kind, whom in self._lines)

    def _entry(self, noun: str, name: str) -> dict[str, Any]:
        entries: dict[str, dict[str, Any]] = {entry["name"]: entry for entry in self.data[f"{noun}s"]}
        if name not in entries:
            raise SightlineError(f'There is no {noun} named "{name}".{suggestion(name, entries)}')
        return entries[name]


def bake(
    level: _Path | None = None,
    *,
    config: _Path | None = None,
    baseline: _Path | None = None,
    frames: range | Literal["current"] | None = None,
    unit_scale: float | None = None,
    up: str | None = None,
    scene: str | None = None,
    strict: bool = False,
    on_progress: Callable[[str, float], None] | None = None,
) -> Report:
    """Bakes the file `level`, which replaces whatever Blender has open; without one, bakes the open scene.

    The options are those of `sightline bake`. `frames` is a Python range, so `range(1, 101)` ends on frame 100, or
    "current". Without it, the frames are those of the config file, else the panel's range, else the current frame.
    With `strict`, a warning fails the level, and so does having no rule and no baseline.
    `on_progress` gets the name of a stage and the share of it that is done. Nothing is written: see `Report.write`.
    Raises `SightlineError`, with the cause, if the level cannot be baked.
    """
    _check_options(frames, unit_scale, up)

    from .core.bake import Baker
    from .core.progress import finish
    from .rays.backend import blender_backend
    from .report.baseline.compare import load_baseline, refuse_other_level
    from .report.findings import gather
    from .scene.reader import ReadOptions, SceneReader

    def report_progress(progress: "Progress") -> None:
        if on_progress:
            on_progress(progress.stage, progress.share)

    earlier = None if baseline is None else load_baseline(Path(baseline))
    started = time.perf_counter()
    reader, opened = SceneReader(), _scene_to_bake(level, up, scene)
    config_file = None if config is None else Path(config)
    baker, chosen = Baker(blender_backend()), _frames_to_read(opened, frames, config_file, reader)
    options = ReadOptions(config_file, chosen, unit_scale, baker.frames_wanted)
    snapshot = finish(reader.read(opened, options), report_progress)
    if earlier:
        refuse_other_level(earlier, snapshot)
    result = finish(baker.bake(snapshot), report_progress)
    total = time.perf_counter() - started
    timings = {**result.timings, "read": total - sum(result.timings.values()), "total": total}
    return Report(gather(replace(result, timings=timings), earlier, strict=bool(strict)))


def _check_options(asked: _Frames, unit_scale: float | None, up: str | None) -> None:
    frames = None if asked == "current" else asked
    if frames is not None and not (isinstance(frames, range) and frames and frames.step > 0):
        raise SightlineError(f"frames must be a rising range, such as range(1, 101), or 'current', not {frames!r}.")
    if frames is not None and frames[MAX_FRAMES:]:
        raise SightlineError(f"Too many frames: the limit is {MAX_FRAMES:,}. Give --frames a shorter range or a step.")
    if unit_scale is not None and not 0 < unit_scale < float("inf"):
        raise SightlineError(f"--unit-scale must be a number of metres above 0, not {unit_scale}.")
    if up not in (None, "y", "z"):
        raise SightlineError(f'up must be "y" or "z", not {up!r}.')


def _scene_to_bake(level: _Path | None, up: str | None, name: str | None) -> "Scene":
    import bpy

    from .scene.files.loading import open_level
    from .scene.properties import groups

    if level is not None:
        if not bpy.app.background and bpy.data.is_dirty:
            raise SightlineError(f"Opening {level} would discard the unsaved changes in this window. Save them first.")
        return open_level(Path(level), up, name)
    groups.register()
    scenes = {scene.name: scene for scene in bpy.data.scenes}
    if name is None and bpy.context.scene:
        return bpy.context.scene
    if name not in scenes:
        raise SightlineError(f'There is no scene named "{name}".{suggestion(name or "", scenes)}')
    return scenes[name]


def _frames_to_read(scene: "Scene", asked: _Frames, config: Path | None, reader: "SceneReader") -> range | None:
    """The frames asked for, or else the level's own, which an import may have brought. None is the current frame."""
    from .scene.properties.imported import adopt_imported

    adopt_imported(scene)
    if asked is None:
        return reader.frame_range(scene, config)
    return None if asked == "current" else asked


def _require_matches(pattern: str, role: str, names: Collection[str]) -> list[str]:
    """The names that match `pattern`. Raises `SightlineError` if there are none."""
    if found := matching(pattern, names):
        return found
    raise SightlineError(f'No {role} matches "{pattern}".{suggestion(pattern, names)}')
