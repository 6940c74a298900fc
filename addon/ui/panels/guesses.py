"""The Guesses panel: what was counted by its name or look, with a click to confirm or overrule each."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ..wording import guess_sentence
from .widgets import ClosedPanel, baked, button, is_narrow, paragraph

if TYPE_CHECKING:
    from ..live.guesses import GuessRow

# For each convention.
MOST_GUESSES = 5


class SIGHTLINE_PT_guesses(ClosedPanel):
    bl_label = "Guesses"

    @classmethod
    def poll(cls, context: Any) -> bool:
        session = baked(context)
        return super().poll(context) and bool(session and session.display.listing.guesses.rows)

    def draw_header_preset(self, context: Any) -> None:
        layout: Any = self.layout
        if session := baked(context):
            guesses = session.display.listing.guesses
            doubts = f", {guesses.doubts:,} in doubt" if guesses.doubts and not is_narrow() else ""
            layout.label(text=f"{len(guesses.rows):,}{doubts} ", icon="ERROR" if guesses.doubts else "QUESTION")

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        if not (session := baked(context)):
            return
        settings, listing = context.scene.sightline_view, session.display.listing
        layout.prop(settings, "show_blocking", text="Show What Blocks", toggle=True, icon="OVERLAY")
        if settings.guess_search or len(listing.guesses.rows) > MOST_GUESSES:
            layout.prop(settings, "guess_search", text="", icon="VIEWZOOM")
        column = layout.column()
        column.active = not session.is_stale("sight")
        for rows in listing.guesses_found:
            box = column.box()
            draw_guesses(box, rows)
            if rows[1:] and not settings.guess_search:
                button(box, "confirm_guesses", f"Confirm All {len(rows):,}", convention=rows[0].guess.convention)
        if not listing.guesses_found:
            paragraph(layout, "Nothing has these words.", quiet=True)


def draw_guesses(layout: Any, rows: "Sequence[GuessRow]") -> None:
    """Draws the words of one convention, and under them its first few rows."""
    paragraph(layout, guess_sentence(rows[0].guess), "ERROR" if rows[0].guess.doubt else "NONE")
    column = layout.column(align=True)
    for row in rows[:MOST_GUESSES]:
        guess_buttons(column, row)
    if rows[MOST_GUESSES:]:
        paragraph(layout, f"Search for the other {len(rows) - MOST_GUESSES:,}.", quiet=True)


def guess_buttons(layout: Any, row: "GuessRow") -> None:
    """Draws one line: the name, which selects, and the buttons that confirm and overrule."""
    guess, line = row.guess, layout.row(align=True)
    about = {"kind": guess.kind, "name": guess.name, "convention": guess.convention}
    icon = "LINKED" if guess.library else "MATERIAL" if guess.kind == "material" else "OBJECT_DATA"
    text = f"{guess.name} ({len(row.objects):,})" if row.objects[1:] else guess.name
    select = line.operator("sightline.select_guess", text=text, icon=icon, translate=False)
    select.kind, select.name, select.convention = about.values()
    button(line, "settle_guess", "", "CHECKMARK", overrule=False, **about)
    button(line, "settle_guess", "", "X", overrule=True, **about)


CLASSES = (SIGHTLINE_PT_guesses,)
