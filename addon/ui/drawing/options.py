"""The display options: which layers are on, in what detail, and which answer is in focus."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, NamedTuple

from ...core.arrays import Vec3, vec3
from ...scene.properties.values import metres_per_unit

# With more observers than this, automatic detail leaves footprints and rays to the selection.
FEW_OBSERVERS = 12
# The most rows that a list in the panel shows. The report has them all.
MOST_ROWS = 300
# Metres.
THINNEST_SLICE = 0.1


class LayerSwitch(NamedTuple):
    """A switch of the overlay. One with a `stage` has that stage baked, and its section listed and drawn."""

    label: str
    tooltip: str
    default: bool
    stage: str = ""


# Each is the property `show_<name>` of `scene.sightline_view`.
LAYERS = {
    "shapes": LayerSwitch("Shapes", "Draw cones and strips, cut off by what blocks them", True),
    "footprints": LayerSwitch("Footprints", "Colour the floor that cones and strips see", True),
    "hearing": LayerSwitch("Hearing", "Outline where a runner is heard, and draw the walk to each one heard", True),
    "rays": LayerSwitch("Sight Rays", "Draw a line to each target seen", True),
    "targets": LayerSwitch("Targets", "Colour each target by the sense that detects it", True),
    "routes": LayerSwitch("Routes", "Draw routes, their ghosts, and links", True),
    "patrols": LayerSwitch("Patrols", "Draw patrols and sweeps, with their times", True),
    "zones": LayerSwitch("Zones", "Draw zones and their names, and the floors that have a noise", True),
    "witnesses": LayerSwitch("Failed Rules", "Draw the line that breaks each rule that fails", True),
    "names": LayerSwitch("Names", "Label every observer and target", False),
    "blocking": LayerSwitch(
        "What Blocks", "Tint each face by whether it blocks sight, movement, both or neither", False
    ),
    "moves": LayerSwitch("Moves", "Draw every jump, drop and leap that the agent can make", False),
    "arrivals": LayerSwitch("Arrivals", "Time each team to each zone and target, and draw its way", False, "arrivals"),
    "contacts": LayerSwitch(
        "First Contact", "Find where teams can first see each other, lane by lane", False, "contacts"
    ),
    "lanes": LayerSwitch(
        "Longest Sightlines",
        "Find and draw the longest clear lines between two standing eyes",
        False,
        stage="sightlines",
    ),
    "overlooks": LayerSwitch(
        "Overlooks", "List how much floor sees each zone, and draw the longest line", False, stage="overlooks"
    ),
    "angles": LayerSwitch(
        "Head-Only Angles", "Find where a player shows only the head, and sees half of another", False, stage="angles"
    ),
    "handles": LayerSwitch("Handles", "Show handles for range, angle and width on the active observer", True),
    "legend": LayerSwitch("Legend", "Show what the colours mean, in a corner of the viewport", True),
}


def layers_shown(settings: Any) -> frozenset[str]:
    """The names of the switches that are on in a scene's `sightline_view`."""
    return frozenset(name for name in LAYERS if getattr(settings, f"show_{name}"))


def sections_shown(settings: Any) -> list[str]:
    """The stages whose sections are switched on in a scene's `sightline_view`."""
    return [layer.stage for name, layer in LAYERS.items() if layer.stage and getattr(settings, f"show_{name}")]


def slice_band(scene: Any) -> tuple[float, float] | None:
    """The bottom and top of the slicer's band in metres, or None while it is off. The bottom yields to the top."""
    if not (scene.is_property_set("sightline_view") and scene.sightline_view.use_slice):
        return None
    settings, scale = scene.sightline_view, metres_per_unit(scene)
    top = settings.slice_top * scale
    return min(settings.slice_bottom * scale, top - THINNEST_SLICE), top


class Detail(IntEnum):
    """How much is drawn of an observer's senses."""

    OUTLINE = 0
    FOOTPRINT = 1
    FULL = 2


class Focus(NamedTuple):
    """The answer being explained.

    `kind` is `pair` or `change` (of observer, sense and target), `rule`, `route`, `row` (of a stage's section, by its
    rank from 1), `fix` (of a rule), `way` (to a spot, by its coordinates in metres), or `spot` (whose overlooks are
    mapped, likewise).
    """

    kind: str
    names: tuple[str, ...]

    @classmethod
    def on_way_to(cls, spot: Vec3) -> "Focus":
        return cls("way", tuple(map(str, spot)))

    @property
    def spot(self) -> Vec3:
        return vec3([float(number) for number in self.names])

    def is_pair_of(self, observer: str, sense: str) -> bool:
        return self.kind == "pair" and self.names[:2] == (observer, sense)

    def fades(self, layer: tuple[str, ...]) -> bool:
        """Whether a layer of the picture is faded while this answer is shown, since it is about something else."""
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
            "section",
            "failures",
            "moves",
        )
        return layer[0] in about_something_else and layer[1:] != self.names[:2]


def in_metres(length: float) -> str:
    return f"{length:.1f} m"


@dataclass(frozen=True)
class DisplayOptions:
    """All that decides how a result is drawn.

    `selected` and `hidden` hold markers' names, and `unheard` those of observers whose hearing is yet to be checked
    again. `layers` holds the overlay's switches that are on. `floor` is `none`, `navmesh` or the key of a floor map.
    `length` formats metres. `seconds` is the time that a map of the teams shows. `out_of_view` names the meshes that
    are hidden, or outside the Local View that the picture `is_local` to. `band` is the slicer's.
    """

    selected: frozenset[str] = frozenset()
    hidden: frozenset[str] = frozenset()
    unheard: frozenset[str] = frozenset()
    detail: str = "auto"
    layers: frozenset[str] = frozenset()
    floor: str = "none"
    floor_by_island: bool = False
    floor_observers: frozenset[str] | None = None
    focus: Focus | None = None
    looking_through: str | None = None
    frame: float = 0.0
    seconds: float = 0.0
    length: Callable[[float], str] = in_metres
    out_of_view: frozenset[str] = frozenset()
    is_local: bool = False
    band: tuple[float, float] | None = None

    @property
    def floor_choice(self) -> tuple[frozenset[str] | None, Vec3 | None, float | None]:
        """The markers that the floor map is limited to, the spot that it is of, and the seconds that it is after."""
        if self.floor != "overlooks":
            return self.floor_observers, None, self.seconds if self.floor == "reached" else None
        return self.selected, self.focus.spot if self.focus and self.focus.kind == "spot" else None, None

    def detail_of(self, observer: str, observer_count: int) -> Detail:
        if observer in self.selected:
            return Detail.FULL
        if self.detail == "all" or (self.detail == "auto" and observer_count <= FEW_OBSERVERS):
            return Detail.FOOTPRINT
        return Detail.OUTLINE
