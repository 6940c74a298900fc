"""The Map Review panel: spawns and sites, and the sections of the analyses that are about a whole map."""

from itertools import chain
from string import ascii_uppercase
from typing import Any

from ..drawing.options import LAYERS
from . import section
from .widgets import ClosedPanel, baked, button, side_by_side


class SIGHTLINE_PT_review(ClosedPanel):
    bl_label = "Map Review"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        settings, session = context.scene.sightline_view, baked(context)
        buttons = side_by_side(layout)
        for team in ("Red", "Blue"):
            button(buttons, "add_zone", f"{team} Spawn", team=team, pick=True)
        sites = (f"Site {letter}" for letter in ascii_uppercase)
        free = next(chain((name for name in sites if name not in context.scene.objects), ["Site"]))
        button(buttons, "add_zone", "Site", name=free, pick=True)
        for name, layer in LAYERS.items():
            if layer.stage:
                layout.prop(settings, f"show_{name}")
            if session and (found := session.display.sections.get(layer.stage)):
                column = layout.column()
                column.active = not session.is_stale(layer.stage)
                section.draw(column, context, layer.stage, found, session.display.focus)


CLASSES = (SIGHTLINE_PT_review,)
