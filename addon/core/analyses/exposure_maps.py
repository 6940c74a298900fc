"""The floor maps that are drawn from the exposure. Each function gives its map, or the reason why there is none."""

from itertools import pairwise

import numpy as np

from ..result import Exposure
from .floor_map import AMOUNTS, BLUE, SKY, VERMILION, YELLOW, FloorMap, MapClass

NO_FRAME_RANGE = "It needs a bake of the Frame Range, under Time."
# Percent of the time.
WATCHED_STEPS = (0, 10, 25, 50, 75, 100)
_NO_OBSERVER = "Add an observer first."


def cover_map(exposure: Exposure, observers: frozenset[str] | None) -> FloorMap | str:
    """The map of where a target is hidden standing, hidden only when crouched, or seen even crouched."""
    if not exposure.by_observer:
        return _NO_OBSERVER
    legend = (
        MapClass("Hidden standing", BLUE),
        MapClass("Hidden only when crouched", YELLOW),
        MapClass("Seen even crouched", VERMILION),
    )
    return FloorMap("Exposure", exposure.grid, exposure.cover_states(observers), legend)


def count_map(exposure: Exposure, observers: frozenset[str] | None) -> FloorMap | str:
    """The map of how many observers see a standing target."""
    if not exposure.by_observer:
        return _NO_OBSERVER
    counts = exposure.count("stand", observers).clip(max=len(AMOUNTS))
    labels = ["1 observer", *(f"{count} observers" for count in range(2, len(AMOUNTS))), f"{len(AMOUNTS)} or more"]
    legend = [MapClass("Nobody", None), *map(MapClass, labels, AMOUNTS)][: counts.max() + 1]
    return FloorMap("How many see it", exposure.grid, counts, legend)


def heard_map(exposure: Exposure, observers: frozenset[str] | None) -> FloorMap | str:
    """The map of where a runner is heard."""
    if not any(len(coverage.heard) for coverage in exposure.by_observer.values()):
        return "No observer hears anything." if exposure.by_observer else _NO_OBSERVER
    heard = (exposure.count("heard", observers) > 0).astype(int)
    legend = (MapClass("Not heard", None), MapClass("A runner is heard", SKY))
    return FloorMap("Hearing", exposure.grid, heard, legend)


def watched_map(exposure: Exposure, observers: frozenset[str] | None) -> FloorMap | str:
    """The map of the share of time for which a standing target is seen."""
    if not exposure.by_observer:
        return _NO_OBSERVER
    if exposure.frames == 1:
        return NO_FRAME_RANGE
    labels = [f"{low}–{high}% of the time" for low, high in pairwise(WATCHED_STEPS)]
    legend = [MapClass("Never", None), *map(MapClass, labels, AMOUNTS)]
    shares = exposure.watched if observers is None else exposure.watched_by(observers)
    classes = np.searchsorted(WATCHED_STEPS[:-1], shares * 100)
    return FloorMap("Time watched", exposure.grid, classes, legend)
