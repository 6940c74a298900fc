"""Draws any analysis's section in the panel, as buttons that frame each row in the viewport."""

from collections.abc import Iterator, Sequence
from typing import Any

from ...core.analyses.section import Section, SectionRow
from ..drawing.options import Focus
from ..units import Units
from ..viewport import camera
from ..wording import cell_texts
from .results import select_buttons
from .widgets import paragraph, side_by_side

MOST_ROWS = 30
# The share of a row's width that a column of text gets, for each share that one of numbers does.
TEXT_WIDTH = 2.3


def draw(layout: Any, context: Any, stage: str, section: Section, focus: Focus | None) -> None:
    if not section.rows:
        paragraph(layout, section.note or "None was found.", quiet=True)
        return
    columns = [column for column in section.columns if column.unit != "point"]
    widths = [TEXT_WIDTH if column.unit == "text" else 1 for column in columns]
    table, picked = layout.column(align=True), None
    for cell, column in zip(_cells(table, widths), columns, strict=True):
        cell.label(text=column.title, translate=False)
    for rank, row in enumerate(section.rows[:MOST_ROWS], 1):
        if shown := focus == ("row", (stage, str(rank))):
            picked = row
        for cell, text in zip(_cells(table, widths), cell_texts(section, row, Units.of(context.scene)), strict=True):
            if row.ends:
                show = cell.operator("sightline.show_row", text=text or "none", translate=False, depress=shown)
                show.stage, show.rank = stage, 0 if shown else rank
            else:
                cell.label(text=text or "none", translate=False)
    if section.rows[MOST_ROWS:]:
        paragraph(layout, "Export a report for the rest.", quiet=True)
    if picked:
        _picked(layout.box(), picked)


def _cells(layout: Any, widths: Sequence[float]) -> Iterator[Any]:
    """The place for each cell of one row. Each must be filled before the next is asked for."""
    for index, width in enumerate(widths):
        last = index == len(widths) - 1
        layout = layout.row(align=True) if last else layout.split(factor=width / sum(widths[index:]), align=True)
        yield layout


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
