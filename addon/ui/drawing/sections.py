"""Draws the rows of an analysis's section."""

from collections.abc import Callable, Sequence

import numpy as np

from ...core.analyses.section import Section, SectionRow, Stroke
from ...core.arrays import raised
from ...core.snapshot import EYE_HEIGHT
from ..wording import row_label
from .figures import ghost
from .marks import ROUTE_LIFT, Drawing, lines, polyline
from .options import MOST_ROWS
from .palette import from_hex
from .routes import witness


def all_rows(section: Section, length: Callable[[float], str]) -> Drawing:
    """Draws the line or point of each row, with its label and its strokes."""
    drawing = _strokes([stroke for row in section.rows if not row.brief for stroke in row.strokes], 2.5, 0.3)
    placed = ((row.ends, row_label(section, row, length)) for row in section.rows[:MOST_ROWS] if row.ends)
    return drawing + [mark for ends, label in placed for mark in witness(*ends, "cover", label, 2.0)]


def row_in_focus(row: SectionRow, *, with_strokes: bool) -> Drawing:
    """Draws what goes with the line of the row in focus: its strokes, and a figure under each eye."""
    eyes = row.line if row.line and row.between_eyes else ()
    figures = [mark for eye in eyes for mark in ghost(raised(np.array([eye]), -EYE_HEIGHT)[0], "stand")]
    return figures + _strokes(row.strokes if with_strokes else (), 4.5, 0.6)


def _strokes(strokes: Sequence[Stroke], width: float, through: float) -> Drawing:
    drawing: Drawing = []
    for colour in dict.fromkeys(stroke.colour for stroke in strokes):
        segments = np.concatenate([polyline(stroke.points) for stroke in strokes if stroke.colour == colour])
        if colour:
            drawing.append(lines(segments + ROUTE_LIFT, from_hex(colour), width=width, through=through))
        else:
            drawing.append(lines(segments, "cover", 0.4, width=1.0, through=through))
    return drawing
