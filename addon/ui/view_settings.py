"""`scene.sightline_view`: what is shown, and how. None of it changes an answer."""

import sys
from typing import Any

import bpy
from bpy import props

from ..scene.properties.groups import RELATIVE
from .drawing.options import LAYERS
from .drawing.palette import DEFAULTS, Colour, Ink
from .live import scheduler

# The name under which Blender has the extension.
EXTENSION = str(__package__).removesuffix(".addon.ui")
INKS = {
    "cone": ("Cone", "Cones, and the targets that they see"),
    "strip": ("Strip", "Strips, and the targets that they see"),
    "hearing": ("Hearing", "Hearing, and the targets heard"),
    "undetected": ("Undetected", "Targets that nobody detects"),
    "route": ("Route", "Routes, links and clear rays"),
    "patrol": ("Patrol", "Patrols and sweeps"),
    "alert": ("Exposed", "Exposed floor and stretches of routes, blocked rays and witness lines"),
    "cover": ("Low Cover", "Floor that hides only a crouched target, and the longest sightlines"),
    "hidden": ("Hidden", "Floor that hides a standing target"),
}
# Key, label, tooltip and the number that a .blend stores. Each map is a row of `report.floor_maps.FLOOR_MAPS`.
FLOORS = (
    ("none", "No Map", "Leave the floor as it is", 0),
    ("exposure", "Exposure", "Where a target is seen even crouched, hidden only when crouched, or hidden standing", 1),
    ("count", "Observer Count", "How many observers see a standing target at each place", 2),
    ("heard", "Hearing", "Where a runner is heard", 3),
    ("watched", "Time Watched", "The share of the baked frames in which each place is seen", 4),
    ("openness", "Openness", "How much floor can be seen from each place", 5),
    ("arrival", "First There", "Which team gets to each place first, with contours of the time and where they meet", 8),
    ("reached", "Reached", "The floor that each team can have reached after some time", 9),
    ("overlooks", "What Sees It", "The floor with a line to the selected zones, or to any zone, by range", 20),
    ("cover_distance", "Distance to Cover", "The metres to the nearest thing that hides a crouched player", 21),
    ("change", "Since the Baseline", "The floor that became exposed or hidden, after comparing with a baseline", 7),
    ("navmesh", "Navmesh", "The walkable floor, and which of it a player can get to", 6),
)
DETAILS = (
    ("auto", "Auto", "Footprints, rays and hearing for all observers while they are few, else for the selection", 0),
    ("selected", "Selected", "Footprints, rays and hearing for the selection; quiet outlines for the rest", 1),
    ("all", "All", "Footprints, rays and hearing for every observer", 2),
)
# Blender keeps property callbacks for ever; see the same line in `scene.properties.groups`.
_THIS_MODULE = sys.modules[__name__]


def _changed(settings: Any, _context: Any) -> None:
    scheduler.refresh(settings.id_data)


def _switch(label: str, tooltip: str, default: bool) -> Any:
    return props.BoolProperty(name=label, description=tooltip, default=default, update=_changed, options=set())


def _choice(label: str, tooltip: str, items: Any) -> Any:
    return props.EnumProperty(name=label, description=tooltip, items=items, update=_changed, options=set())


def _height(label: str, tooltip: str, default: float) -> Any:
    return props.FloatProperty(
        name=label, description=tooltip, default=default, subtype="DISTANCE", step=10, precision=2, update=_changed,
        options=set(),
    )  # fmt: skip


def colour_property(ink: str, **options: Any) -> Any:
    label, tooltip = INKS[ink]
    return props.FloatVectorProperty(
        name=label, description=tooltip, subtype="COLOR_GAMMA", min=0, max=1, default=DEFAULTS[ink],
        **{"options": set(), **options},
    )  # fmt: skip


def _shown_colour(ink: str) -> Any:
    """The property for the panel. It stores nothing: it reads the colour in force, and writes the scene's own."""
    return colour_property(
        ink,
        get=lambda settings: settings.colour_of(ink),
        set=lambda settings, colour: setattr(settings, f"colour_{ink}", colour),
        options={"HIDDEN"},
    )


def preferences() -> Any:
    """The add-on's preferences. None for the wheel, which Blender does not know as an add-on."""
    context: Any = bpy.context
    addon = context.preferences.addons.get(EXTENSION)
    return addon and addon.preferences


class SightlineView(bpy.types.PropertyGroup):
    live: _switch("Live", "Update the answer as the scene changes. Off: only when you bake", True)
    show_overlay: _switch("Overlay", "Draw Sightline's results in the viewport", True)
    detail: _choice("Detail", "Which observers are drawn in detail", DETAILS)
    floor: _choice("Floor", "The map to draw on the floor", FLOORS)
    floor_selected_only: _switch("Selected Observers Only", "Count only the selected observers in the map", False)
    floor_by_island: _switch("Islands", "Colour the navmesh by island: the floor that walking alone joins", False)
    seconds: props.FloatProperty(
        name="After", description="The seconds since the teams set out", default=5, min=0, soft_max=40, step=10,
        precision=1, unit="TIME_ABSOLUTE", update=_changed, options=set(),
    )  # fmt: skip
    use_slice: _switch(
        "Slice", "Show only the band from Bottom to Top: of the level, the overlay and for clicks", False
    )
    slice_bottom: _height("Bottom", "The height under which the slicer shows nothing", -0.3)
    slice_top: _height("Top", "The height at which the slicer cuts the level, and outlines its walls", 1.9)
    detected_only: _switch("Detected Only", "List only what is detected", False)
    selected_only: _switch("Selected Only", "List only the results of selected observers and targets", False)
    search: props.StringProperty(
        name="Search", description="List only results with these words in a name or reason",
        options={"TEXTEDIT_UPDATE"}, update=_changed,
    )  # fmt: skip
    intake_search: props.StringProperty(
        name="Search", description="List only objects with these words in their name or rule",
        options={"TEXTEDIT_UPDATE"}, update=_changed,
    )  # fmt: skip
    guess_search: props.StringProperty(
        name="Search", description="List only guesses with these words in their name or convention",
        options={"TEXTEDIT_UPDATE"}, update=_changed,
    )  # fmt: skip
    baseline: props.StringProperty(
        name="Baseline", description="An earlier report.json. Empty: <level>.baseline.json beside the level",
        subtype="FILE_PATH", options=RELATIVE,
    )  # fmt: skip
    export_folder: props.StringProperty(
        name="Export Folder", description="Where an export for an engine goes. Empty: <level>-export beside the level",
        subtype="DIR_PATH", options=RELATIVE,
    )  # fmt: skip
    report_folder: props.StringProperty(
        name="Report Folder", description="Where reports and maps go. Empty: <level>-report beside the level",
        subtype="DIR_PATH", options=RELATIVE,
    )  # fmt: skip

    def colour_of(self, ink: Ink) -> Colour:
        """The sRGB colour that an ink stands for: this scene's own, or else that of the preferences."""
        if not isinstance(ink, str):
            return ink
        if ink not in INKS:
            return DEFAULTS[ink]
        name = f"colour_{ink}"
        red, green, blue = getattr(self if self.is_property_set(name) else preferences() or self, name)
        return (red, green, blue)


SightlineView.__annotations__ |= {
    f"show_{name}": _switch(layer.label, layer.tooltip, layer.default) for name, layer in LAYERS.items()
}
SightlineView.__annotations__ |= {f"colour_{ink}": colour_property(ink, update=_changed) for ink in INKS}
SightlineView.__annotations__ |= {f"shown_colour_{ink}": _shown_colour(ink) for ink in INKS}


def register() -> None:
    bpy.utils.register_class(SightlineView)
    bpy.types.Scene.sightline_view = props.PointerProperty(type=SightlineView)  # type: ignore[attr-defined, func-returns-value]


def unregister() -> None:
    del bpy.types.Scene.sightline_view  # type: ignore[attr-defined]
    bpy.utils.unregister_class(SightlineView)
