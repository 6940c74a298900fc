"""The floor maps as classes with a legend, so that the page and the PNG files show the very same thing."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..core.arrays import Ints
from ..core.result import Exposure, FloorGrid, Openness, Result
from .document.exposure_grid import FloorChange, cover_states

# Okabe and Ito's colours, and viridis for amounts: both can be told apart with any colour blindness.
_BLUE, _YELLOW, _VERMILION, _SKY = "#0072B2", "#F0E442", "#D55E00", "#56B4E9"
_AMOUNTS = ("#FDE725", "#5EC962", "#21918C", "#3B528B", "#440154")


class MapClass(NamedTuple):
    """One class of a view. Without a `colour`, the floor shows through."""

    label: str
    colour: str | None


@dataclass(frozen=True, eq=False)
class FloorMap:
    """`classes` has, per place, an index into `legend`."""

    key: str
    title: str
    places: FloorGrid
    classes: Ints
    legend: Sequence[MapClass]

    @property
    def areas(self) -> list[float]:
        """Square metres of each class."""
        return [float(area) for area in np.bincount(self.classes, self.places.areas, len(self.legend))]


def floor_maps_of(
    result: Result, change: FloorChange | None = None, observers: frozenset[str] | None = None
) -> Iterator[FloorMap]:
    """The views that this bake has something to show in, limited to `observers` (default: all) where that applies."""
    exposure = result.exposure
    if exposure and exposure.by_observer and len(exposure.places.points):
        yield _exposure(exposure, observers)
        yield _count(exposure, observers)
        if any(len(coverage.heard) for coverage in exposure.by_observer.values()):
            heard = (exposure.count("heard", observers) > 0).astype(int)
            legend = (MapClass("Not heard", None), MapClass("A runner is heard", _SKY))
            yield FloorMap("heard", "Hearing", exposure.places, heard, legend)
        if len(result.snapshot.frames) > 1:
            yield _watched(exposure)
    if exposure and change and (change.exposed | change.hidden).any():
        legend_of_change = (
            MapClass("As before", None),
            MapClass("More exposed", _VERMILION),
            MapClass("More hidden", _BLUE),
        )
        yield FloorMap(
            "change", "Since the baseline", exposure.places, change.exposed + 2 * change.hidden, legend_of_change
        )
    if result.openness and len(result.openness.places.points):
        yield _openness(result.openness)


def _exposure(exposure: Exposure, observers: frozenset[str] | None) -> FloorMap:
    legend = (
        MapClass("Hidden standing", _BLUE),
        MapClass("Hidden only when crouched", _YELLOW),
        MapClass("Seen even crouched", _VERMILION),
    )
    return FloorMap("exposure", "Exposure", exposure.places, cover_states(exposure, observers), legend)


def _count(exposure: Exposure, observers: frozenset[str] | None) -> FloorMap:
    counts = exposure.count("stand", observers).clip(max=len(_AMOUNTS))
    labels = ["1 observer", *(f"{count} observers" for count in range(2, len(_AMOUNTS))), f"{len(_AMOUNTS)} or more"]
    legend = [MapClass("Nobody", None), *map(MapClass, labels, _AMOUNTS)][: counts.max() + 1]
    return FloorMap("count", "How many see it", exposure.places, counts, legend)


def _watched(exposure: Exposure) -> FloorMap:
    steps = (0, 10, 25, 50, 75, 100)
    labels = [f"{low}–{high}% of the time" for low, high in pairwise(steps)]
    classes = np.searchsorted(steps[:-1], exposure.watched * 100)
    return FloorMap(
        "watched", "Time watched", exposure.places, classes, [MapClass("Never", None), *map(MapClass, labels, _AMOUNTS)]
    )


def _openness(openness: Openness) -> FloorMap:
    """Steps at round figures that part the places about evenly, so that one vast roof does not flatten the rest."""
    quantiles = np.quantile(openness.visible_area, np.linspace(0, 1, len(_AMOUNTS) + 1)[1:-1])
    steps = sorted({float(f"{step:.2g}") for step in quantiles})
    labels = [
        f"Sees under {steps[0]:,.10g} m²",
        *(f"Sees {start:,.10g}–{end:,.10g} m²" for start, end in pairwise(steps)),
        f"Sees {steps[-1]:,.10g} m² or more",
    ]
    classes = np.searchsorted(steps, openness.visible_area, side="right")
    return FloorMap("openness", "Openness", openness.places, classes, list(map(MapClass, labels, _AMOUNTS)))
