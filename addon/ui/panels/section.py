"""Draws any analysis's section in the panel, as buttons that frame each row in the viewport."""

from typing import Any

from ...core.analyses.section import Section
from ..units import Units
from ..wording import cell_texts
from .widgets import paragraph

MOST_ROWS = 30
# The rows of a section with only one column to show stand side by side, this many to a line.
SIDE_BY_SIDE = 3


def draw(layout: Any, context: Any, stage: str, section: Section) -> None:
    titles = [column.title for column in section.columns if column.unit != "point"]
    columns = len(titles) if titles[1:] else SIDE_BY_SIDE
    grid = layout.grid_flow(row_major=True, columns=columns, even_columns=True, align=True)
    for title in titles if titles[1:] else ():
        grid.label(text=title)
    for rank, row in enumerate(section.rows[:MOST_ROWS], 1):
        for text in cell_texts(section, row, Units.of(context.scene)):
            if row.ends:
                show = grid.operator("sightline.show_row", text=text or " ", translate=False)
                show.stage, show.rank = stage, rank
            else:
                grid.label(text=text, translate=False)
    if section.rows[MOST_ROWS:]:
        paragraph(layout, "Export a report for the rest.", quiet=True)
