"""A map in which an analysis colours the floor. The viewport, the page and the PNG files all draw the same one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, Vec3
from ..result import FloorGrid

# Okabe and Ito's colours, and viridis for amounts: both can be told apart with any colour blindness.
BLUE, YELLOW, VERMILION, SKY = "#0072B2", "#F0E442", "#D55E00", "#56B4E9"
AMOUNTS = ("#FDE725", "#5EC962", "#21918C", "#3B528B", "#440154")


class MapClass(NamedTuple):
    """One line of a map's legend. Without a `colour`, it is drawn as bare floor."""

    label: str
    colour: str | None


class MapLines(NamedTuple):
    """`segments` (n, 2, 3) on the floor, `width` pixels wide. The legend calls them by their `label`."""

    label: str
    colour: str
    width: float
    segments: Floats


@dataclass(frozen=True, eq=False)
class FloorMap:
    """The squares of a floor grid, sorted into classes. `classes` has, per square, an index into `legend`.

    `lines` are drawn over the squares, and `labels` are texts at points. A map that changes with time has `since`
    (2, n): for each square, the seconds before which it has the first class, and those from which it has the last.
    """

    title: str
    grid: FloorGrid
    classes: Ints
    legend: Sequence[MapClass]
    lines: Sequence[MapLines] = ()
    labels: Sequence[tuple[Vec3, str]] = ()
    since: Floats | None = None

    def at(self, seconds: float) -> "FloorMap":
        """The map as it is after so many seconds."""
        if self.since is None:
            return self
        classes = np.select([seconds < self.since[0], seconds < self.since[1]], [0, self.classes], len(self.legend) - 1)
        return FloorMap(f"{self.title} after {seconds:.1f} s", self.grid, classes, self.legend)

    @property
    def areas(self) -> list[float]:
        """Square metres of each class."""
        return [float(area) for area in np.bincount(self.classes, self.grid.areas, len(self.legend))]
