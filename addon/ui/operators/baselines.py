"""Comparing the level with an earlier bake, and accepting a new one."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import bpy

from ...core.errors import SightlineError
from ...core.wording import plural
from ..live import scheduler
from . import paths
from .base import Operator

if TYPE_CHECKING:
    from ...core.result import Result
    from ...report.baseline.compare import Baseline

_NO_PATH = "Save the level, or choose a file for the baseline"


def read_baseline(scene: Any) -> "Baseline":
    from ...report.baseline.compare import load_baseline

    return load_baseline(_path(scene))


def _path(scene: Any) -> Path:
    if path := paths.baseline(scene):
        return path
    raise SightlineError(_NO_PATH)


def _has_path(context: Any) -> str | None:
    try:
        _path(context.scene)
    except (SightlineError, OSError) as error:
        return str(error)
    return None


def _exists(context: Any) -> str | None:
    return None if _path(context.scene).exists() else "There is no baseline yet. Accept one first"


class SIGHTLINE_OT_compare_baseline(Operator):
    """Bake, and list the lines, lanes, rules, markers and routes that have changed since the baseline"""

    bl_idname, bl_label = "sightline.compare_baseline", "Compare"
    needs = (_has_path, _exists)

    def run(self, context: Any) -> str | None:
        from ...report.baseline.compare import compare

        baseline, session = read_baseline(context.scene), scheduler.session_of(context.scene)

        def show(result: "Result") -> str:
            comparison = compare(baseline, result)
            session.show_comparison(comparison, result)
            lines, lanes = len(comparison.opened), sum(lane.change == "opened" for lane in comparison.lanes)
            closed = len(comparison.lines) + len(comparison.lanes) - lines - lanes
            opened = plural(lines, "line") + (f" and {plural(lanes, 'lane')}" if lanes else "")
            doubt = ", but new lanes could not be checked" if comparison.lanes_unchecked else ""
            return f"{opened} opened and {closed} closed since the baseline{doubt}"

        return self.with_whole_bake(context, show)


class SIGHTLINE_OT_accept_baseline(Operator):
    """Bake, and keep the result as the baseline that later bakes are compared with"""

    bl_idname, bl_label = "sightline.accept_baseline", "Accept"
    needs = (_has_path,)

    def invoke(self, context: Any, event: Any) -> Any:
        if bpy.app.background or _exists(context):
            return self.execute(context)
        message = f"This writes over {_path(context.scene).name}."
        return context.window_manager.invoke_confirm(
            self, event, title="Accept a new baseline?", message=message, confirm_text="Accept"
        )

    def run(self, context: Any) -> str | None:
        from ...report.output import save_baseline

        path, session = _path(context.scene), scheduler.session_of(context.scene)
        if path.suffix.lower() != ".json":
            raise SightlineError(f"A baseline is a .json file, and {path.name} is not. Choose another name.")

        def save(result: "Result") -> str:
            save_baseline(result, path)
            session.display.compared = None
            return f"Wrote the baseline to {path}"

        return self.with_whole_bake(context, save)


CLASSES = (SIGHTLINE_OT_compare_baseline, SIGHTLINE_OT_accept_baseline)
