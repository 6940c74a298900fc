"""A table in which an analysis gives its answer. The page, the panel and the overlay can each draw any such table."""

from typing import Literal, NamedTuple

from ..arrays import Vec3

# A cell of `point` is a `Vec3`, of `text` a string, and of the others a number. Any cell may be None.
Unit = Literal["text", "point", "metres", "square_metres", "seconds"]


class SectionColumn(NamedTuple):
    title: str
    unit: Unit


class SectionRow(NamedTuple):
    """A cell for each column, and what picking the row shows: a caption, and a line or a point in the level."""

    cells: tuple[str | float | Vec3 | None, ...]
    caption: str
    line: tuple[Vec3, Vec3] | None = None
    point: Vec3 | None = None

    @property
    def ends(self) -> tuple[Vec3, Vec3] | None:
        """Its line, or its point as a line of no length."""
        return self.line or (self.point and (self.point, self.point))


class Section(NamedTuple):
    title: str
    columns: tuple[SectionColumn, ...]
    rows: tuple[SectionRow, ...]
