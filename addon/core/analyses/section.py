"""A table in which an analysis gives its answer. The page, the panel and the overlay can each draw any such table."""

from typing import Literal, NamedTuple

from ..arrays import Vec3

# A cell of `point` is a `Vec3`, of `text` a string, and of the others a number. Any cell may be None.
Unit = Literal["text", "point", "metres", "square_metres", "seconds"]


class SectionColumn(NamedTuple):
    """A column of a section. `unit` says what its cells hold."""

    title: str
    unit: Unit


class Stroke(NamedTuple):
    """A polyline that is drawn with a row, such as a walk. Without a `colour` (#rrggbb), it is thin and faint."""

    points: tuple[Vec3, ...]
    colour: str | None = None


class SectionRow(NamedTuple):
    """A row of a section: its cells, and the caption and the line or point that picking it shows in the level.

    `strokes` are drawn with it, and `label` beside it, in place of its cells. `objects` are those that it is about.
    If its line runs `between_eyes`, the view can be put at either end. The strokes of a `brief` row show only
    while it is picked.
    """

    cells: tuple[str | float | Vec3 | None, ...]
    caption: str
    line: tuple[Vec3, Vec3] | None = None
    point: Vec3 | None = None
    strokes: tuple[Stroke, ...] = ()
    label: str = ""
    objects: tuple[str, ...] = ()
    between_eyes: bool = False
    brief: bool = False

    @property
    def ends(self) -> tuple[Vec3, Vec3] | None:
        """Its line, or its point as a line of no length."""
        return self.line or (self.point and (self.point, self.point))


class Section(NamedTuple):
    """A titled table of an analysis's answer. The `note` explains it, or says why it has no rows."""

    title: str
    columns: tuple[SectionColumn, ...]
    rows: tuple[SectionRow, ...]
    note: str = ""
