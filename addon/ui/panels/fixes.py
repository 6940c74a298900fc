"""The part of the Rules panel that suggests a fix."""

from typing import TYPE_CHECKING, Any

from ..operators.fixes import current_fix
from ..units import Units
from .widgets import baked, button, paragraph

if TYPE_CHECKING:
    from ...core.result import RuleResult


def draw_fix(context: Any, layout: Any, rule: "RuleResult") -> None:
    """Draws the button for a rule that a box may fix, and while that is pressed, what was found."""
    from ...core.rules.fixes.search import can_be_fixed
    from ..drawing.fixes import size_words

    if not ((session := baked(context)) and can_be_fixed(rule)):
        return
    if session.result and not session.result.snapshot.options.fixes:
        paragraph(layout, "Suggest Fixes is off, under Agent.", quiet=True)
        return
    shown, fix = session.display.focus == ("fix", (rule.name,)), current_fix(session, rule.name)
    if not (shown and (fix or session.busy)):
        button(layout, "suggest_fix", icon="LIGHT", name=rule.name)
        return
    layout.operator("sightline.show", text="Suggest a Fix", icon="LIGHT", depress=True).kind = "none"
    if not fix:
        paragraph(layout, "Trying boxes, and baking with them…", "SORTTIME", quiet=True)
        return
    paragraph(layout, fix.sentence, "NONE" if fix.boxes else "INFO")
    if fix.boxes:
        column, length = layout.column(align=True), Units.of(context.scene)
        for number, box in enumerate(fix.boxes, 1):
            button(
                column,
                "frame_fix",
                f"{number}.  {size_words(box, length)}",
                "ZOOM_SELECTED",
                name=rule.name,
                number=number,
            )
        button(
            layout, "build_fix", "Build the Boxes" if fix.boxes[1:] else "Build the Box", "MESH_CUBE", name=rule.name
        )
