"""The operators that bake, cancel, export and open the demo."""

from contextlib import suppress
from typing import TYPE_CHECKING, Any

import bpy
from bpy import props
from bpy.app import handlers, timers

from ...core.wording import plural
from ...samples import demo_path
from ...scene.properties.groups import RELATIVE
from ..live import scheduler
from ..registry import persistent
from . import paths
from .base import Operator

if TYPE_CHECKING:
    from ...core.result import Result

TAB = "Sightline"
# Seconds. A sidebar has no tabs until it has been drawn.
_TAB_DELAY, _TAB_TRIES = 0.1, 50


def floor_map_chosen(context: Any) -> str | None:
    chosen = context.scene.sightline_view.floor not in ("none", "navmesh", "change")
    return None if chosen else "Choose a floor map first, such as Exposure"


class SIGHTLINE_OT_bake(Operator):
    """Work out everything afresh: detections, navmesh, routes, maps and rules, over the frame range if that is on"""

    bl_idname, bl_label = "sightline.bake", "Bake"

    def run(self, context: Any) -> str | None:
        return self.with_whole_bake(context, _outcome)


class SIGHTLINE_OT_cancel(bpy.types.Operator):
    """Stop the bake that is running"""

    bl_idname, bl_label = "sightline.cancel", "Cancel Bake"

    @classmethod
    def poll(cls, context: Any) -> bool:
        session = scheduler.existing_session(context.scene)
        cls.poll_message_set("Nothing is being baked")
        return bool(session and (session.baking or session.catch_up.due))

    def execute(self, context: Any) -> Any:
        scheduler.session_of(context.scene).cancel()
        scheduler.redraw()
        return {"FINISHED"}


class _FolderProperty:
    """The property that says where an export goes."""

    folder: props.StringProperty(
        name="Folder", description="Where to write. Empty: the folder last used, or one beside the level",
        subtype="DIR_PATH", options={"SKIP_SAVE", *RELATIVE},
    )  # fmt: skip


class _Export(_FolderProperty, Operator):
    """The base of the export operators, which ask for a folder in a dialog."""

    folder_kind = "report"

    def invoke(self, context: Any, _event: Any) -> Any:
        if bpy.app.background:
            return self.execute(context)
        self.folder = self.folder or paths.folder_for(self.folder_kind, context.scene)
        return context.window_manager.invoke_props_dialog(self, width=420, confirm_text="Export")

    def chosen_folder(self, context: Any) -> Any:
        """The absolute folder to write to, checked to be writable. One chosen in the dialog is remembered."""
        from ...report.atomic import check_writable

        usual = paths.folder_for(self.folder_kind, context.scene)
        chosen = self.folder or usual
        folder = paths.resolve(chosen)
        check_writable(folder)
        if self.options.is_invoke and chosen != usual and not context.scene.library:
            setattr(context.scene.sightline_view, f"{self.folder_kind}_folder", chosen)
        return folder


class SIGHTLINE_OT_export_report(_Export):
    """Bake, and write report.html, report.json, detections.csv, junit.xml and timings.json"""

    bl_idname, bl_label = "sightline.export_report", "Export Report"
    use_baseline: props.BoolProperty(
        name="Compare with the Baseline", description="List what has changed since the baseline was accepted"
    )

    def run(self, context: Any) -> str | None:
        from ...report.output import write_report
        from .baselines import read_baseline

        folder, session = self.chosen_folder(context), scheduler.session_of(context.scene)
        baseline = read_baseline(context.scene) if self.use_baseline else None

        def write(result: "Result") -> str:
            write_report(result, folder, baseline)
            session.report_page = folder / "report.html"
            return f"Wrote the report to {folder}"

        return self.with_whole_bake(context, write)


class SIGHTLINE_OT_export_map(_Export):
    """Write the floor map as PNG files, one for each storey, seen from above"""

    bl_idname, bl_label = "sightline.export_map", "Export Map as PNG"
    needs = (floor_map_chosen,)

    def run(self, context: Any) -> str:
        from ...report.output import write_images

        folder = self.chosen_folder(context)
        result, options = scheduler.session_of(context.scene).fresh_floor_map(context.scene)
        files = write_images(result, folder, options.floor, *options.floor_choice)
        return f"Wrote {', '.join(file.name for file in files)} to {folder}"


class SIGHTLINE_OT_export_engine(_Export):
    """Write a .glb of the markers, their settings and animation, the blockers and the navmesh, with a config file"""

    bl_idname, bl_label = "sightline.export_engine", "Export for Engine"
    folder_kind = "export"

    def run(self, context: Any) -> str:
        from ...core.progress import finish
        from ...engine.export import export_scene
        from ...scene.reader import ReadOptions

        folder, manager = self.chosen_folder(context), context.window_manager
        manager.progress_begin(0, 1)
        try:
            # In one go, as Blender's own exporters work, so that all its frames are of one level.
            with scheduler.session_of(context.scene).visiting_frames(context.scene) as frames:
                work = export_scene(context.scene, folder, ReadOptions(frames=frames))
                export = finish(work, lambda progress: manager.progress_update(progress.share))
        finally:
            manager.progress_end()
        for warning in export.warnings:
            self.report({"WARNING"}, warning.message)
        warned = f", with {plural(len(export.warnings), 'warning')}" if export.warnings else ""
        return f"Wrote {export.paths.glb.name} and {export.paths.config.name} to {folder}{warned}"


class SIGHTLINE_OT_open_demo(bpy.types.Operator):
    """Open a compound with guards, patrols, rules and a stealth route, as a new file"""

    bl_idname, bl_label = "sightline.open_demo", "Open Demo"

    def execute(self, _context: Any) -> Any:
        return _open_demo("EXEC_DEFAULT")

    def invoke(self, _context: Any, _event: Any) -> Any:
        return _open_demo("INVOKE_DEFAULT")  # Blender then asks about unsaved changes.


def _outcome(result: "Result") -> str:
    """What was baked, and all that did not pass."""
    frames = result.snapshot.frames
    baked = f"Baked {plural(len(frames), 'frame')}" if len(frames) > 1 else f"Baked frame {frames[0].number}"
    outcomes = [rule.outcome for rule in result.rules]
    stealthy = {route.name for route in result.snapshot.routes if route.stealth}
    stopped = sum(route.name in stealthy and route.status != "complete" for route in result.routes)
    counts = (
        (outcomes.count("fails"), "rule", "failed"),
        (outcomes.count("unchecked"), "rule", "could not be checked"),
        (stopped, "stealth route", "did not get through"),
    )
    faults = ", ".join(f"{plural(count, noun)} {words}" for count, noun, words in counts if count)
    return f"{baked}: {faults}" if faults else baked


def _open_demo(how: Any) -> set[str]:
    """Opens the demo as a start-up file, so that it is untitled and saving cannot write over the installed copy."""
    if not bpy.app.background and _show_tab_soon not in handlers.load_post:
        handlers.load_post.append(_show_tab_soon)
    bpy.ops.wm.read_homefile(how, filepath=str(demo_path()), load_ui=True)
    return {"FINISHED"}


@persistent
def _show_tab_soon(*_: object) -> None:
    remove_demo_handler()
    tries = iter(range(_TAB_TRIES))
    timers.register(lambda: None if show_tab() or next(tries, None) is None else _TAB_DELAY, first_interval=_TAB_DELAY)


def show_tab() -> bool:
    """Brings Sightline's tab to the front of the sidebars that are open. False if none has its tabs yet."""
    shown = False
    for region in (region for area in scheduler.viewports() for region in area.regions if region.type == "UI"):
        with suppress(AttributeError, TypeError):
            region.active_panel_category = TAB
            region.tag_redraw()
            shown = True
    return shown


def remove_demo_handler() -> None:
    """Removes the load handler that shows the tab once the demo has opened."""
    if _show_tab_soon in handlers.load_post:
        handlers.load_post.remove(_show_tab_soon)


CLASSES = (
    SIGHTLINE_OT_bake,
    SIGHTLINE_OT_cancel,
    SIGHTLINE_OT_export_report,
    SIGHTLINE_OT_export_map,
    SIGHTLINE_OT_export_engine,
    SIGHTLINE_OT_open_demo,
)
