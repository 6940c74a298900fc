"""The Results panel: who detects whom, and why."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ...core.wording import percent
from ..drawing.options import MOST_ROWS
from ..operators.editing import SENSE_ICONS
from ..wording import RAY_WORDS, pair_name, reason_word
from . import headings, lists
from .widgets import Panel, baked, button, is_narrow, labelled_value, paragraph

if TYPE_CHECKING:
    from ..live.focus import Explanation

# More rays than this, as over a mesh, are counted and not listed.
MOST_RAYS = 8
MOST_SELECT_BUTTONS = 8


class SIGHTLINE_UL_results(lists.Rows):
    def rows(self, context: Any) -> Sequence[Any]:
        session = baked(context)
        return session.display.listing.rows if session else ()

    def draw_row(self, context: Any, layout: Any, row: Any) -> None:
        line, session = layout.row(align=True), baked(context)
        line.active = not (session and row.kind == "hearing" and row.observer in session.display.options.unheard)
        sign = line.row()
        sign.ui_units_x, sign.active = 1, row.detected
        if row.detected:
            sign.template_node_socket(color=(*context.scene.sightline_view.colour_of(row.kind), 1))
        else:
            sign.label(icon=SENSE_ICONS[row.kind])
        name, share = pair_name(row.observer, row.sense, row.target), percent(row.visibility) if row.visibility else ""
        if not is_narrow():
            labelled_value(line, name, f"{reason_word(row)} {share}".strip())
        elif share:
            labelled_value(line, name, share)
        else:
            line.label(text=name, translate=False)


class SIGHTLINE_PT_results(Panel):
    bl_label, bl_parent_id = "Results", headings.STEALTH

    @classmethod
    def poll(cls, context: Any) -> bool:
        session = baked(context)
        snapshot = session and session.result and session.result.snapshot
        return super().poll(context) and bool(snapshot and snapshot.observers and snapshot.targets)

    def draw_header_preset(self, context: Any) -> None:
        layout: Any = self.layout
        if (session := baked(context)) and session.result:
            count = f"{session.display.listing.detected_targets} of {len(session.result.snapshot.targets)} "
            layout.active = not any(name[0] == "targets" for name in session.display.picture.behind)
            layout.label(text=count if is_narrow() else f"{count}detected ")

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        if not (session := baked(context)):
            return
        settings, listing = context.scene.sightline_view, session.display.listing
        row = layout.row(align=True)
        row.prop(settings, "search", text="", icon="VIEWZOOM")
        row.prop(settings, "detected_only", text="", icon="HIDE_OFF")
        row.prop(settings, "selected_only", text="", icon="RESTRICT_SELECT_OFF")
        column = layout.column()
        column.active = not session.is_stale("sight")
        lists.draw(column, context, SIGHTLINE_UL_results, "result")
        if listing.more_rows:
            paragraph(layout, f"These are the first {MOST_ROWS}. Search for the rest.", quiet=True)
        if session.display.focus and session.display.focus.kind == "pair" and session.display.explanation:
            box = column.box()
            box.active = ("why",) not in session.display.picture.behind
            _why(box, session.display.focus.names[1], session.display.explanation)
        elif listing.rows:
            paragraph(layout, "Click a result to see why.", quiet=True)
        elif settings.search or settings.detected_only or settings.selected_only:
            paragraph(layout, "Nothing passes the filters.", quiet=True)
        else:
            paragraph(layout, "No target is in range.", quiet=True)


def _why(box: Any, sense: str, explanation: "Explanation") -> None:
    header = box.row()
    header.label(text=f"Why? ({sense})", icon="QUESTION", translate=False)
    header.operator("sightline.show", text="", icon="X", emboss=False).kind = "none"
    for sentence in explanation.sentences:
        paragraph(box, sentence)
    select_buttons(box, explanation.objects)
    rays = box.column(align=True)
    rays.scale_y = 0.8
    if len(explanation.rays) <= MOST_RAYS:
        for ray in explanation.rays:
            icon, word = RAY_WORDS[ray.state]
            labelled_value(rays, ray.name.capitalize(), ray.blocker or word, icon)
    else:
        for state, (icon, word) in RAY_WORDS.items():
            if count := sum(ray.state == state for ray in explanation.rays):
                labelled_value(rays, word, f"{count} of {len(explanation.rays)} points", icon)


def select_buttons(layout: Any, names: Sequence[str]) -> None:
    """Draws a Select button for each of the first few objects named."""
    column = layout.column(align=True)
    for name in names[:MOST_SELECT_BUTTONS]:
        button(column, "select", f"Select {name}", "RESTRICT_SELECT_OFF", name=name)


CLASSES = (SIGHTLINE_UL_results, SIGHTLINE_PT_results)
