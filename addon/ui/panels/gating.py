"""The Routes, Rules and Baseline panels: what a build is gated on."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import bpy

from ...core.settings.table import ROUTE, RULE_FIELDS, TIME_LIMITS
from ...core.wording import percent, slack_words
from ..units import Units
from ..wording import move_words, seen_words
from . import headings, lists
from .fixes import draw_fix
from .results import select_buttons
from .verdicts import Verdicts, draw_summary, outcome
from .widgets import (
    LINE_HEIGHT,
    ClosedPanel,
    Panel,
    baked,
    button,
    form,
    labelled_value,
    lines_of,
    paragraph,
    setting,
)

if TYPE_CHECKING:
    from ...core.result import RouteResult, RuleResult

MOST_CHANGES = 20
# A longer list has a scroll bar.
_MOST_ROWS = 5
# Pixels that a list takes more than a box, and that a button in a row or the scroll bar takes.
_LIST_MARGINS, _BUTTON = 14, 22
_RULE_PROPERTIES = {"from": "start", "to": "end"}


class SIGHTLINE_UL_routes_or_rules(bpy.types.UIList):
    """The list's id is `routes` or `rules`."""

    def draw_item(  # type: ignore[override]
        self, context: Any, layout: Any, data: Any, item: Any, _icon: Any, _active: Any, _name: Any, index: Any
    ) -> None:
        verdicts = Verdicts(context, self.list_id)
        found, replaced = verdicts.rows()[index]
        # A long name goes on under the row. There is always room for both buttons, so no verdict moves a word.
        spare = _LIST_MARGINS + _BUTTON * (len(getattr(data, self.list_id)) > _MOST_ROWS)
        first = lines_of(item.name, True, spare + 2 * _BUTTON)[0]
        rest = item.name.partition(first)[2].strip() if first else ""
        column = layout.column(align=True)
        row = column.row(align=True)
        start, more = row.row(align=True), column.column(align=True)
        for part in (start, more):
            part.active = item.enabled and not (replaced or verdicts.doubt)
            part.alert = found is not None and outcome(found) == "fails" and not verdicts.doubt
        icon = "LOCKED" if replaced else verdicts.icon(found)
        if rest:
            start.label(text=first, icon=icon, translate=False)
            more.scale_y = LINE_HEIGHT
            for line in lines_of(f"…{rest}", True, spare):
                more.label(text=line, icon="BLANK1", translate=False)
        else:
            start.prop(item, "name", text="", icon=icon, emboss=False)
        if found is not None and outcome(found) != "holds" and getattr(found, "witness", True):
            show = row.operator("sightline.show", text="", icon="ZOOM_SELECTED", emboss=False)
            show.kind, show.name = self.list_id.removesuffix("s"), found.name
        row.prop(item, "enabled", text="", icon="CHECKBOX_HLT" if item.enabled else "CHECKBOX_DEHLT", emboss=False)


class _RoutesOrRules(Panel):
    """The base of the Routes and Rules panels.

    It draws the scene's list, the settings and result of the chosen row, and then the config file's entries.
    """

    noun: str

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        settings, plural = context.scene.sightline, f"{self.noun}s"
        rows, active = getattr(settings, plural), getattr(settings, f"active_{self.noun}")
        layout.template_list(
            SIGHTLINE_UL_routes_or_rules.__name__, plural, settings, plural, settings, f"active_{self.noun}",
            rows=3, maxrows=_MOST_ROWS,
        )  # fmt: skip
        # Under the list, since its names need the whole width.
        buttons = layout.row(align=True)
        button(buttons, f"add_{self.noun}", icon="ADD", auto_name=True)
        button(buttons, f"remove_{self.noun}", "", "REMOVE")
        verdicts = Verdicts(context, plural)
        if 0 <= active < len(rows):
            naming = layout.row(align=True)
            naming.prop(rows[active], "name", text="")
            naming.prop(rows[active], "auto_name", text="", icon="SYNTAX_OFF")
            self.draw_settings(context, form(layout), rows[active])
            found, replaced = verdicts.rows()[active]
            if replaced:
                paragraph(layout, f"Not used: the config file has a {self.noun} of this name.", "LOCKED", quiet=True)
            elif found:
                if rows[active].name not in ("", found.name):
                    paragraph(layout, f'Its name is repeated, so results call it "{found.name}".', quiet=True)
                self._answer(context, layout, found, verdicts)
        for found in verdicts.of_config():
            header, body = layout.panel(f"sightline_{self.noun}_{found.name}", default_closed=outcome(found) == "holds")
            header.label(text=found.name, icon=verdicts.icon(found), translate=False)
            header.label(icon="LOCKED")
            if body:
                paragraph(body, "Set by the config file.", quiet=True)
                self._answer(context, body, found, verdicts)
        # Last, so that no field moves while it is being edited.
        session = baked(context)
        if error := self.noun == "rule" and session and session.current_frame.rule_error:
            paragraph(layout.box(), error, "ERROR", alert=True)
        elif verdicts.doubt == "Not baked" and (rows or verdicts.of_config()):
            paragraph(layout, "For this frame only, until the frame range is baked.", "INFO", quiet=True)
        elif verdicts.doubt == "Out of date" and not (session and session.catch_up.due):
            button(layout, "bake", "Out of Date: Bake", "FILE_REFRESH")

    def _answer(self, context: Any, layout: Any, found: Any, verdicts: Verdicts) -> None:
        box = layout.box()
        box.active = not verdicts.doubt
        self.draw_answer(context, box, found, verdicts.icon(found))

    def draw_settings(self, context: Any, layout: Any, row: Any) -> None:
        raise NotImplementedError

    def draw_answer(self, context: Any, layout: Any, found: Any, icon: str) -> None:
        raise NotImplementedError


class SIGHTLINE_PT_routes(_RoutesOrRules, ClosedPanel):
    bl_label, bl_parent_id, noun = "Routes", headings.STEALTH, "route"

    def draw_header_preset(self, context: Any) -> None:
        draw_summary(self.layout, context, "routes")

    def draw_settings(self, context: Any, layout: Any, row: Any) -> None:
        for end in ("start", "end"):
            lists.marker_field(layout, context, row, end)
            if not getattr(row, end):
                layout.prop(row, f"{end}_point", text=" ")
        for name in ROUTE:
            if row.stealth or name != "time_limit":
                setting(layout, row, name, {})

    def draw_answer(self, context: Any, layout: Any, found: "RouteResult", icon: str) -> None:
        length = Units.of(context.scene)
        if found.length is None:
            paragraph(layout, found.message, icon)
            if found.least_seen:
                paragraph(layout, f"The least-seen way, drawn dashed, is {seen_words(found.least_seen)}.")
        else:
            column = layout.column(align=True)
            labelled_value(column, "Walk", f"{length(found.length)}, {found.seconds:.1f} s")
            if found.message:
                paragraph(column, found.message, quiet=True)
            if found.moves:
                paragraph(column, ", ".join(move_words(move, length) for move in found.moves).capitalize(), quiet=True)
            labelled_value(column, "Straight", length(math.dist(found.start, found.end)))
            if found.exposed_length is not None:
                labelled_value(column, "Exposed", f"{length(found.exposed_length)}, {found.exposed_seconds:.1f} s")
            if found.schedule:
                _difficulty(layout.column(align=True), found, length)
        _show_button(layout, context, "route", found.name, "Show")
        select_buttons(layout, [name for name in (found.gap and found.gap.blocker, found.stopped_by) if name])


def _difficulty(column: Any, found: "RouteResult", length: Units) -> None:
    unlimited = "No limit" if found.slack_at_least is None else f"Over {int(found.slack_at_least)} s"
    labelled_value(column, "Slack", unlimited if found.slack is None else slack_words(found.slack).capitalize())
    if spot := found.tightest:
        paragraph(column, f"Tightest at {spot.time:.1f} s, because of {spot.cause}.", quiet=True)
    if near := found.nearest_guard:
        labelled_value(column, "Nearest Guard", length(near.distance))
        paragraph(column, f"{near.name}, at {near.time:.1f} s.", quiet=True)
    if found.start_share is not None:
        labelled_value(column, "Start Times", f"{percent(found.start_share)} work")


class SIGHTLINE_PT_rules(_RoutesOrRules):
    bl_label, bl_parent_id, noun = "Rules", headings.GATING, "rule"

    def draw_settings(self, context: Any, layout: Any, row: Any) -> None:
        setting(layout, row, "expect", {})
        needed, optional = RULE_FIELDS.get(row.expect, ((), ()))
        for field in (*needed, *optional):
            name = _RULE_PROPERTIES.get(field, field)
            line = layout.row()
            line.alert = field in needed and not getattr(row, name)
            if field in _RULE_PROPERTIES:
                lists.marker_field(line, context, row, name)
            elif field == "route":
                line.prop_search(row, name, context.scene.sightline, "routes", results_are_suggestions=True)
            elif field == "limit" and row.expect in TIME_LIMITS:
                line.prop(row, "shown_seconds")
            else:
                setting(line, row, name, {})

    def draw_answer(self, context: Any, layout: Any, found: "RuleResult", icon: str) -> None:
        paragraph(layout, found.message, icon)
        if found.witness:
            _show_button(layout, context, "rule", found.name, "Show Witness")
        select_buttons(layout, found.objects)
        draw_fix(context, layout, found)


def _show_button(layout: Any, context: Any, kind: str, name: str, text: str) -> None:
    """Draws a button that puts an answer in focus. It stays pressed meanwhile, and a second click clears the focus."""
    session = baked(context)
    shown = bool(session and session.display.focus == (kind, (name,)))
    made = layout.operator("sightline.show", text=text, icon="ZOOM_SELECTED", depress=shown)
    made.kind, made.name = "none" if shown else kind, name


class SIGHTLINE_PT_baseline(ClosedPanel):
    bl_label, bl_parent_id = "Baseline", headings.GATING

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        layout.prop(context.scene.sightline_view, "baseline", text="", placeholder="<level>.baseline.json")
        row = layout.row(align=True)
        button(row, "compare_baseline", icon="ARROW_LEFTRIGHT")
        button(row, "accept_baseline", icon="CHECKMARK")
        session = baked(context)
        if not (session and (comparison := session.display.comparison)):
            return
        if session.comparison_outdated:
            paragraph(layout, "The level has changed since. Compare again.", "ERROR")
        column = layout.column()
        column.active = not session.comparison_outdated
        if comparison.lanes_unchecked:
            box = column.box()
            box.alert = True
            paragraph(box, comparison.lanes_unchecked, "ERROR")
        for line in comparison.lines[:MOST_CHANGES]:
            box = column.box()
            paragraph(box, line.message, "ERROR" if line.change == "opened" else "CHECKMARK")
            names = {"name": line.observer, "sense": line.sense, "target": line.target}
            button(box, "show", icon="ZOOM_SELECTED", kind="change", **names)
        for rank, lane in enumerate(comparison.lanes, 1):
            box = column.box()
            box.alert = lane.over_limit
            paragraph(box, lane.message, "ERROR" if lane.change == "opened" else "CHECKMARK")
            button(box, "show", icon="ZOOM_SELECTED", kind="lane_change", name=str(rank))
        others: Sequence[str] = [
            *(each.message for each in comparison.rules),
            *(each.message for each in comparison.markers),
            *(each.message for each in comparison.routes),
            *(each.message for each in comparison.times),
            *comparison.notes,
        ]
        for message in others[:MOST_CHANGES]:
            paragraph(column, message, "DOT")
        if max(len(comparison.lines), len(others)) > MOST_CHANGES:
            paragraph(column, "Export a report for the rest.", quiet=True)
        if not (comparison.lines or comparison.lanes or comparison.lanes_unchecked or others):
            paragraph(column, "No line, lane, rule, marker, route or time has changed.", "CHECKMARK")


CLASSES = (SIGHTLINE_UL_routes_or_rules, SIGHTLINE_PT_routes, SIGHTLINE_PT_rules, SIGHTLINE_PT_baseline)
