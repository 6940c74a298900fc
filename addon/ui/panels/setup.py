"""The Time and Agent panels: the frame range, the agent's and the bake's settings, and the config file."""

from typing import Any

from ...core.settings import table
from ..live import scheduler
from ..wording import pair_name
from . import headings
from .widgets import ClosedPanel, button, form, labelled_value, pair, paragraph, setting

MOST_SPANS = 12
# The Agent panel's headings, by the setting that each stands above.
_HEADINGS = {"radius": "Walking", "jump": "Moves (0 is off)", "crouch_height": "Crouching", "exposure": "Bake"}


class SIGHTLINE_PT_time(ClosedPanel):
    bl_label, bl_parent_id = "Time", headings.STEALTH

    def draw_header_preset(self, context: Any) -> None:
        layout: Any = self.layout
        session = scheduler.existing_session(context.scene)
        if session and session.has_frame_range and (doubt := session.doubt("timeline")):
            layout.active = False
            layout.label(text=f"{doubt} ", icon="FILE_REFRESH")

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        settings, session = context.scene.sightline, scheduler.existing_session(context.scene)
        button(layout, "make_patrol", icon="CON_FOLLOWPATH")
        configured = session and session.config.frames
        if configured:
            column = layout.column(align=True)
            for label, value in (("Start", configured[0]), ("End", configured.stop - 1), ("Step", configured.step)):
                pair(column, label).label(text=f"{value}, by config", icon="LOCKED")
        else:
            form(layout).prop(settings, "use_frames")
            column = form(layout).column(align=True)
            column.active = settings.use_frames
            for name in ("frame_start", "frame_end", "frame_step"):
                column.prop(settings, name)
        if not (configured or settings.use_frames):
            return
        if not (session and session.range_result):
            button(layout, "bake", "Bake Frame Range")
            return
        timeline = session.range_result.timeline
        column = layout.column(align=True)
        column.active = not session.is_stale("timeline")
        for entry in timeline[:MOST_SPANS]:
            spans = [f"{first}–{last}" if last > first else str(first) for first, last in entry.frames]
            labelled_value(
                column,
                pair_name(entry.observer, entry.sense, entry.target),
                ", ".join(spans[:2]) + ("…" if spans[2:] else ""),
            )
        if not timeline or timeline[MOST_SPANS:]:
            paragraph(column, "Export a report for the rest." if timeline else "Nobody is ever detected.", quiet=True)


class SIGHTLINE_PT_agent(ClosedPanel):
    bl_label, bl_parent_id = "Agent", headings.SETUP

    def draw_header_preset(self, _context: Any) -> None:
        layout: Any = self.layout
        layout.emboss = "NONE"
        layout.operator_menu_enum("sightline.agent_preset", "preset", text="", icon="PRESET")

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        settings, session = context.scene.sightline, scheduler.existing_session(context.scene)
        for section, described in (("agent", table.AGENT), ("bake", table.BAKE)):
            overridden = getattr(session.config, section) if session else {}
            for name in described:
                if name in _HEADINGS:
                    layout.label(text=_HEADINGS[name])
                    column = form(layout)
                setting(column, getattr(settings, section), name, overridden)
        layout.separator()
        layout.prop(settings, "config", text="", placeholder="<level>.sightline.toml")
        if session and session.result:
            slow = session.caster_fallback
            paragraph(layout, slow.message if slow else f"Rays are cast with {session.result.caster}.", quiet=True)


CLASSES = (SIGHTLINE_PT_time, SIGHTLINE_PT_agent)
