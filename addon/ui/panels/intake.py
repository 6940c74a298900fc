"""The Intake and Warnings panels: which objects were counted or skipped and why, and what looks wrong."""

from collections.abc import Sequence
from typing import Any

from ...core.snapshot import ONE_FRAME_WARNING
from ..wording import blocking_words
from . import headings, lists
from .guesses import guess_buttons
from .results import select_buttons
from .widgets import ClosedPanel, baked, button, labelled_value, paragraph

MOST_WARNINGS = 20


def _warnings(context: Any) -> Sequence[Any]:
    session = baked(context)
    return session.display.warnings if session else ()


class SIGHTLINE_PT_warnings(ClosedPanel):
    bl_label = "Warnings"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return super().poll(context) and bool(_warnings(context))

    def draw_header_preset(self, context: Any) -> None:
        layout: Any = self.layout
        layout.label(text=f"{len(_warnings(context))} ", icon="ERROR")

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        session, warnings = baked(context), _warnings(context)
        for warning, from_range in warnings[:MOST_WARNINGS]:
            box = layout.box()
            paragraph(box, warning.message, quiet=bool(from_range and session and session.range_outdated))
            if warning.code == ONE_FRAME_WARNING:
                button(box, "use_frame_range", icon="TIME")
            if warning.code == "floor_guessed":
                button(box, "add_player_start", icon="PLAY")
            if session and warning.code == "see_through":
                for row in session.display.listing.guesses.by_object.get(warning.object, ()):
                    if "blocks_sight" in dict(row.guess.confirm) and f'material "{row.guess.name}"' in warning.message:
                        guess_buttons(box, row)
            select_buttons(box, [warning.object] if warning.object else [])
        if warnings[MOST_WARNINGS:]:
            paragraph(layout, "Export a report for the rest.", quiet=True)


class SIGHTLINE_UL_intake(lists.Rows):
    def rows(self, context: Any) -> Sequence[Any]:
        session = baked(context)
        return session.display.listing.intake if session else ()

    def draw_row(self, context: Any, layout: Any, row: Any) -> None:
        layout.active = row.blocks_sight or row.blocks_movement
        labelled_value(layout, row.object, blocking_words(row))


class SIGHTLINE_PT_intake(ClosedPanel):
    bl_label, bl_parent_id = "Intake", headings.SETUP

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        if not (session := baked(context)):
            paragraph(layout, "Bake to see which objects block sight and movement.", quiet=True)
            return
        listing = session.display.listing
        paragraph(layout, f"{len(listing.intake_of) - listing.skipped:,} counted, {listing.skipped:,} skipped.")
        layout.prop(context.scene.sightline_view, "show_blocking", text="Show What Blocks", toggle=True, icon="OVERLAY")
        layout.prop(context.scene.sightline_view, "intake_search", text="", icon="VIEWZOOM")
        lists.draw(layout, context, SIGHTLINE_UL_intake, "intake")
        for entry in listing.intake[context.window_manager.sightline_lists.intake :][:1]:
            box = layout.box()
            paragraph(box, f"{blocking_words(entry)}: {entry.why}.")
            select_buttons(box, [entry.object])


CLASSES = (SIGHTLINE_PT_warnings, SIGHTLINE_UL_intake, SIGHTLINE_PT_intake)
