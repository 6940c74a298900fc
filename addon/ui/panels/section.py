"""Draws any analysis's section in the panel, as buttons that frame each row in the viewport."""

from typing import Any

from ...core.analyses.section import Section, SectionRow
from ..drawing.options import Focus
from ..units import Units
from ..viewport import camera
from ..wording import cell_texts
from .results import select_buttons
from .widgets import paragraph, side_by_side

MOST_ROWS = 30
# The rows of a section with only one column to show stand side by side, this many to a line.
SIDE_BY_SIDE = 3


def draw(layout: Any, context: Any, stage: str, section: Section, focus: Focus | None) -> None:
    if not section.rows:
        paragraph(layout, section.note or "None was found.", quiet=True)
        return
    titles = [column.title for column in section.columns if column.unit != "point"]
    columns = len(titles) if titles[1:] else SIDE_BY_SIDE
    grid = layout.grid_flow(row_major=True, columns=columns, even_columns=not titles[1:], align=True)
    for title in titles if titles[1:] else ():
        grid.label(text=title, translate=False)
    picked = None
    for rank, row in enumerate(section.rows[:MOST_ROWS], 1):
        if shown := focus == ("row", (stage, str(rank))):
            picked = row
        for text in cell_texts(section, row, Units.of(context.scene)):
            if row.ends:
                show = grid.operator("sightline.show_row", text=text or "–", translate=False, depress=shown)
                show.stage, show.rank = stage, 0 if shown else rank
            else:
                grid.label(text=text or "–", translate=False)
    if section.rows[MOST_ROWS:]:
        paragraph(layout, "Export a report for the rest.", quiet=True)
    if picked:
        _picked(layout.box(), picked)


def _picked(box: Any, row: SectionRow) -> None:
    paragraph(box, row.caption)
    if row.between_eyes:
        box.label(text="Look Through")
        buttons = side_by_side(box)
        for end, name in enumerate(camera.ENDS):
            buttons.operator(
                "sightline.look_along", text=name.title(), depress=camera.looking_through() == name
            ).end = end
    select_buttons(box, row.objects)
