"""What the designer has chosen to look at."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

# With more observers than this, automatic detail leaves footprints and rays to the selection.
FEW_OBSERVERS = 12
# Of a list in the panel. The report has them all.
MOST_ROWS = 300


class Detail(IntEnum):
    OUTLINE = 0
    FOOTPRINT = 1
    FULL = 2


class Focus(NamedTuple):
    """The answer being explained: a `pair` (observer, sense, target), `rule`, `route`, `lane` or `change`."""

    kind: str
    names: tuple[str, ...]

    def is_pair_of(self, observer: str, sense: str) -> bool:
        return self.kind == "pair" and self.names[:2] == (observer, sense)

    def fades(self, layer: tuple[str, ...]) -> bool:
        """Whether a layer of the picture would draw the eye away from this answer."""
        if self.kind == "route":
            return layer[0] in ("route", "ghost") and layer[1:] != self.names
        about_something_else = (
            "shape",
            "footprint",
            "rays",
            "hearing_outline",
            "paths",
            "route",
            "ghost",
            "lanes",
            "failures",
        )
        return layer[0] in about_something_else and layer[1:] != self.names[:2]


def in_metres(length: float) -> str:
    return f"{length:.1f} m"


@dataclass(frozen=True)
class DisplayOptions:
    """`layers` are the overlay's toggles that are on. `floor` is `none`, `navmesh` or the key of a floor map."""

    selected: frozenset[str] = frozenset()
    hidden: frozenset[str] = frozenset()
    detail: str = "auto"
    layers: frozenset[str] = frozenset()
    floor: str = "none"
    floor_observers: frozenset[str] | None = None
    focus: Focus | None = None
    looking_through: str | None = None
    frame: float = 0.0
    length: Callable[[float], str] = in_metres

    def detail_of(self, observer: str, observer_count: int) -> Detail:
        if observer in self.selected:
            return Detail.FULL
        if self.detail == "all" or (self.detail == "auto" and observer_count <= FEW_OBSERVERS):
            return Detail.FOOTPRINT
        return Detail.OUTLINE
