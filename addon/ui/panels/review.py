"""The Teams and the Sightlines and Angles panels: the sections of the analyses that are about a whole map."""

from collections.abc import Iterable
from typing import Any

from ..drawing.options import LAYERS
from ..operators.adding import next_site
from . import headings, section
from .widgets import ClosedPanel, baked, button, side_by_side

_OF_TEAMS = ("arrivals", "contacts")


class SIGHTLINE_PT_teams(ClosedPanel):
    bl_label, bl_parent_id = "Teams", headings.REVIEW

    def draw(self, context: Any) -> None:
        buttons = side_by_side(self.layout)
        for team in ("Red", "Blue"):
            button(buttons, "add_zone", f"{team} Spawn", team=team, pick=True)
        button(buttons, "add_zone", "Site", name=next_site(context), pick=True)
        _sections(self.layout, context, _OF_TEAMS)


class SIGHTLINE_PT_sightlines(ClosedPanel):
    bl_label, bl_parent_id = "Sightlines and Angles", headings.REVIEW

    def draw(self, context: Any) -> None:
        _sections(self.layout, context, [name for name in LAYERS if LAYERS[name].stage and name not in _OF_TEAMS])


def _sections(layout: Any, context: Any, layers: Iterable[str]) -> None:
    """Draws each layer's switch, and under it the section that it turns on."""
    session = baked(context)
    for name in layers:
        stage = LAYERS[name].stage
        layout.prop(context.scene.sightline_view, f"show_{name}")
        if session and (found := session.display.sections.get(stage)):
            column = layout.column()
            column.active = not session.is_stale(stage)
            section.draw(column, context, stage, found, session.display.focus)


CLASSES = (SIGHTLINE_PT_teams, SIGHTLINE_PT_sightlines)
