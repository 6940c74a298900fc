"""The status box under the tab's first buttons. It is always two lines high, so that no message moves the tab."""

from typing import TYPE_CHECKING, Any, NamedTuple

import bpy

from ...core.wording import plural
from ..live import scheduler
from ..live.status import status
from .widgets import LINE_HEIGHT, button, lines_of, paragraph

if TYPE_CHECKING:
    from ..live.session import Session

LINES = 2
# Pixels that the button at the end of a line takes, and the width of the popover in Blender's interface units.
_BUTTON, _POPOVER_UNITS = 22, 20


class Message(NamedTuple):
    """What the box says. One with a `share` is a progress bar, and one with no `icon` is only for the record."""

    text: str
    icon: str = "NONE"
    alert: bool = False
    share: float | None = None


def message_of(session: "Session | None") -> Message:
    """The most urgent thing to say."""
    if not session:
        return Message(_FIRST_STEP, "INFO")
    state = status(session)
    if state and state.share is not None:
        return Message(state.text, share=state.share)
    if error := session.error or session.current_frame.rule_error or session.frame_range.error:
        return Message(error, "ERROR", alert=True)
    if state:
        return Message(state.text, "FILE_REFRESH" if state.of_range else "ERROR")
    if session.notice:
        return Message(session.notice, "INFO")
    if session.floor_guessed:
        return Message("The playable floor is a guess. Say where players start.", "QUESTION")
    if advice := _next_step(session):
        return Message(advice, "INFO")
    if (slow := session.caster_fallback) and slow.is_installed:
        return Message(slow.message, "ERROR")
    return Message(_summary(session))


def draw(layout: Any, session: "Session | None") -> None:
    message = message_of(session)
    column = layout.box().column(align=True)
    column.scale_y = LINE_HEIGHT
    rows = [column.row(align=True) for _ in range(LINES)]
    if message.share is not None:
        rows[0].label(text=message.text)
        rows[1].progress(factor=message.share, text=f"{message.share:.0%}")
        button(rows[1], "cancel", "", "X")
        return
    if session and session.report_page and message.text.endswith(str(session.report_page.parent)):
        rows.pop().operator("wm.url_open", text="Open Report", icon="URL").url = session.report_page.as_uri()
    has_icon = message.icon != "NONE"
    lines = lines_of(message.text, has_icon)
    if cut := len(lines) > len(rows):
        lines = lines_of(message.text, has_icon, spare=_BUTTON)
    for number, (row, line) in enumerate(zip(rows, [*lines, ""], strict=False)):
        text = row.row()
        text.active, text.alert = has_icon, message.alert
        more = "…" if cut and number == len(rows) - 1 else ""
        text.label(text=line + more, icon="BLANK1" if number and has_icon else message.icon, translate=False)
    if cut:
        end = rows[-1].row()
        end.ui_units_x = 1.1
        end.popover(SIGHTLINE_PT_message.__name__, text="")


class SIGHTLINE_PT_message(bpy.types.Panel):
    """Read the whole message"""

    bl_space_type, bl_region_type, bl_label, bl_ui_units_x = "VIEW_3D", "HEADER", "Message", _POPOVER_UNITS

    def draw(self, context: Any) -> None:
        message = message_of(scheduler.existing_session(context.scene))
        paragraph(self.layout, message.text, message.icon, width=_POPOVER_UNITS * 20)


_FIRST_STEP = "Click Add Observer, then the floor where a guard stands."


def _next_step(session: "Session") -> str | None:
    if session.unmarked:
        return _FIRST_STEP
    snapshot = session.result and session.result.snapshot
    if not snapshot or snapshot.zones or snapshot.routes or snapshot.rules:
        return None
    if snapshot.observers and not snapshot.targets:
        return f"Now add a target.\n{_worth_a_look(session) or 'It takes a colour once found.'}"
    return f"Now add an observer.\n{_worth_a_look(session)}" if snapshot.targets and not snapshot.observers else None


def _summary(session: "Session") -> str:
    """What was baked, and on a second line what is worth a look."""
    if not (result := session.overall_result):
        return ""
    read = result.snapshot
    if session.range_result:
        baked = f"Frames {read.frames[0].number}–{read.frames[-1].number} are up to date"
    else:
        counts = ((len(read.observers), "observer"), (len(read.targets), "target"), (len(read.zones), "zone"))
        baked = ", ".join(plural(count, noun) for count, noun in counts if count)
    return f"{baked}\n{_worth_a_look(session)}"


def _worth_a_look(session: "Session") -> str:
    """Counts the warnings and guesses, whose panels may be out of view."""
    warnings, guesses = len(session.display.warnings), len(session.display.listing.guesses.rows)
    notes = (warnings and plural(warnings, "warning"), guesses and f"{guesses:,} guess{'es' * (guesses > 1)}")
    return ", ".join(note for note in notes if note)


CLASSES = (SIGHTLINE_PT_message,)
