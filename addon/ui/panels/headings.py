"""The tab's headings: one for each of the three jobs, and one for setting a level up. Their parts are subpanels."""

from typing import Any

from ..live import scheduler
from .verdicts import draw_summary
from .widgets import ClosedPanel, Panel


class _Heading:
    def draw(self, _context: Any) -> None:
        pass


class SIGHTLINE_PT_stealth(_Heading, Panel):
    bl_label = "Guards and Stealth"


class SIGHTLINE_PT_review(_Heading, Panel):
    bl_label = "Map Review"


class SIGHTLINE_PT_gating(ClosedPanel):
    bl_label = "Gating"

    def draw_header_preset(self, context: Any) -> None:
        draw_summary(self.layout, context, "rules")

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        session, row = scheduler.existing_session(context.scene), layout.row(align=True)
        page = session and session.report_page
        row.enabled = bool(page)
        row.operator("wm.url_open", text="Open Report", icon="URL").url = page.as_uri() if page else ""


class SIGHTLINE_PT_setup(_Heading, ClosedPanel):
    bl_label = "Level Setup"


CLASSES = (SIGHTLINE_PT_stealth, SIGHTLINE_PT_review, SIGHTLINE_PT_gating, SIGHTLINE_PT_setup)
STEALTH, REVIEW, GATING, SETUP = (kind.__name__ for kind in CLASSES)
