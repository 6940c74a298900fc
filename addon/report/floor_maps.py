"""The table of floor maps. The viewport, the page and the PNG files all get their maps from here."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from ..core.analyses import arrival_maps, cover_distance, exposure_maps, openness, overlooks
from ..core.analyses.floor_map import BLUE, VERMILION, YELLOW, FloorMap, MapClass
from ..core.analyses.teams import NO_TEAMS
from ..core.arrays import Vec3
from ..core.result import Result
from .baseline.compare import Comparison
from .document.exposure_grid import FloorChange

# The key of the floor change in `Result.answers`. No stage has this name: `with_floor_change` adds it.
BASELINE = "baseline"
_EXPOSURE_OFF = "Exposure Map is off, under Agent."
_CHANGE = (MapClass("As before", None), MapClass("More exposed", VERMILION), MapClass("More hidden", BLUE))
CHANGE_BY_SOME = (*_CHANGE[:2], MapClass("More hidden from all", BLUE), MapClass("More exposed to others", YELLOW))


@dataclass(frozen=True)
class FloorMapKind:
    """How one floor map is made from the answer of a stage. That answer's `grid` is the map's floor grid."""

    stage: str
    # Takes the answer, and returns the map or a sentence on why there is none.
    build: Callable[..., FloorMap | str]
    # That sentence for an answer of None.
    without_answer: str
    # `build` also takes the names of the observers to count, or None for all.
    by_observer: bool = False
    # With a frame range, the viewport shows the range's map and not the current frame's.
    over_time: bool = False
    # `build` also takes the names of the selected zones, and the spot in focus. The page has a map for each zone.
    by_zone: bool = False
    # An earlier stage, whose answer is shown until `stage` has one with the same `source`.
    rough: str = ""

    def stage_shown(self, result: Result) -> str:
        """The stage whose answer the map is made from."""
        rough, fine = result.answers.get(self.rough), result.answers.get(self.stage)
        return self.rough if rough and not (fine and fine.source is rough.source) else self.stage


def change_map(change: FloorChange, observers: frozenset[str] | None) -> FloorMap | str:
    """The map of floor that is more exposed or more hidden than in the baseline, or why there is none.

    A baseline holds the cover from all observers together. So `observers` only pick out the floor that they expose.
    """
    if not (change.exposed | change.hidden).any():
        return "The floor has not changed."
    if observers is None:
        return FloorMap("Since the baseline", change.grid, change.exposed + 2 * change.hidden, _CHANGE)
    by_others = change.exposed & (change.exposure.cover_states(observers) <= change.before)
    return FloorMap("Since the baseline", change.grid, change.exposed + 2 * (change.hidden | by_others), CHANGE_BY_SOME)


# In the page's order. `ui.view_settings.FLOORS` has the menu entry of each, since the panel needs it without the bake.
FLOOR_MAPS = {
    "exposure": FloorMapKind("exposure", exposure_maps.cover_map, _EXPOSURE_OFF, by_observer=True),
    "count": FloorMapKind("exposure", exposure_maps.count_map, _EXPOSURE_OFF, by_observer=True),
    "heard": FloorMapKind("exposure", exposure_maps.heard_map, _EXPOSURE_OFF, by_observer=True),
    "watched": FloorMapKind("exposure", exposure_maps.watched_map, _EXPOSURE_OFF, by_observer=True, over_time=True),
    "arrival": FloorMapKind("arrival_map", arrival_maps.first_there, NO_TEAMS),
    "reached": FloorMapKind("arrival_map", arrival_maps.reached, NO_TEAMS),
    "change": FloorMapKind(
        BASELINE, change_map, "It needs an exposure map of the same frames in both bakes.", by_observer=True
    ),
    "openness": FloorMapKind(
        "openness", openness.floor_map, "Openness needs Sightlines above 0, under Agent.", rough="rough_openness"
    ),
    "cover_distance": FloorMapKind("cover_distance", cover_distance.floor_map, _EXPOSURE_OFF),
    "overlooks": FloorMapKind("overlooks", overlooks.floor_map, "", by_zone=True),
}
NO_FLOOR = "No floor is walkable. Check the agent's size and the scene's unit scale."


def floor_map_of(
    result: Result,
    key: str,
    observers: frozenset[str] | None = None,
    spot: Vec3 | None = None,
    seconds: float | None = None,
) -> FloorMap | str:
    """The floor map `key`, or a sentence on why there is none. Some maps count only `observers` (default: all).

    A map by zone takes those names as its zones, or else is of a `spot`. One that changes with time is as after so many
    `seconds`, if they are given.
    """
    kind = FLOOR_MAPS[key]
    if (stage := kind.stage_shown(result)) not in result.answers:
        if kind.stage == BASELINE:
            return "Compare with a baseline first."
        return exposure_maps.NO_FRAME_RANGE if kind.over_time else "Bake to see it."
    if (answer := result.answers[stage]) is None:
        return kind.without_answer
    if not len(answer.grid.points):
        return NO_FLOOR
    if kind.by_zone:
        return kind.build(answer, observers, spot)
    found = kind.build(answer, observers) if kind.by_observer else kind.build(answer)
    return found if seconds is None or isinstance(found, str) else found.at(seconds)


def floor_maps_of(result: Result) -> dict[str, FloorMap]:
    """Every floor map that this bake has, by key."""
    zones = sorted(zone.name for zone in result.snapshot.zones)
    maps = {key: floor_map_of(result, key) for key, kind in FLOOR_MAPS.items() if zones[1:] or not kind.by_zone}
    for key in (key for key, kind in FLOOR_MAPS.items() if kind.by_zone):
        maps |= {f"{key} {zone}": floor_map_of(result, key, frozenset([zone])) for zone in zones}
    return {key: found for key, found in maps.items() if isinstance(found, FloorMap)}


def with_floor_change(result: Result, comparison: Comparison) -> Result:
    """A copy of the result with the comparison's floor change among its answers, for the `change` map."""
    return replace(result, answers={**result.answers, BASELINE: comparison.floor})
