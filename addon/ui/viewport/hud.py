"""Text over the viewport: labels, the legend and the status line."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import blf
import gpu
from bpy_extras.view3d_utils import location_3d_to_region_2d
from gpu_extras.batch import batch_for_shader
from mathutils import Vector

from ..drawing.palette import Colour, Ink, Swatch
from ..live.status import status
from ..units import Units
from . import picking, slicer
from .label_places import Box, place, stem
from .shown_layers import shown_layers

if TYPE_CHECKING:
    from ..live.session import Session

FONT = 0
MOST_LABELS = 80
BACKDROP = (0.09, 0.09, 0.1, 0.93)
TEXT, QUIET_TEXT, NOTICE = (0.95, 0.95, 0.95), (0.68, 0.68, 0.68), (1.0, 0.8, 0.35)

_SENSES = (
    Swatch("cone", "Seen by a cone"),
    Swatch("strip", "Seen by a strip"),
    Swatch("hearing", "Heard"),
    Swatch("undetected", "Undetected"),
)


class _ScreenPen:
    """Draws text and rounded boxes, in pixels. `unit` is the height of one line of text."""

    def __init__(self, context: Any) -> None:
        scale = context.preferences.system.ui_scale
        self.unit: float = 18 * scale
        self.colour_of: Callable[[Ink], Colour] = context.scene.sightline_view.colour_of
        blf.size(FONT, 11 * scale)

    def width(self, text: str) -> float:
        return float(blf.dimensions(FONT, text)[0])

    def text(self, x: float, y: float, text: str, colour: Colour = TEXT) -> None:
        blf.color(FONT, *colour, 1.0)
        blf.position(FONT, round(x), round(y + 0.28 * self.unit), 0)
        blf.draw(FONT, text)

    def box(self, box: Box, colour: Sequence[float], rounding: float = 0.2) -> None:
        left, bottom, right, top = box
        radius = rounding * self.unit
        centres = [(right - radius, top - radius), (left + radius, top - radius)]
        centres += [(left + radius, bottom + radius), (right - radius, bottom + radius)]
        arc, corners = [Vector(step) * radius for step in ((1, 0), (0.87, 0.5), (0.5, 0.87), (0, 1))], []
        for centre in centres:
            corners += [(Vector(centre) + step)[:] for step in arc]
            arc = [Vector((-step.y, step.x)) for step in arc]
        shader = gpu.shader.from_builtin("UNIFORM_COLOR")
        fan = [(0, at, at + 1) for at in range(1, len(corners) - 1)]
        gpu.state.blend_set("ALPHA")
        shader.uniform_float("color", colour)
        batch_for_shader(shader, "TRIS", {"pos": corners}, indices=fan).draw(shader)
        gpu.state.blend_set("NONE")


def draw(context: Any, session: "Session") -> None:
    pen = _ScreenPen(context)
    right, bottom = _free_corner(context)
    _labels(context, session, pen, right)
    if context.region != picking.main_region(context):  # A quad view has one legend.
        return
    x, y = right - 0.7 * pen.unit, bottom + 0.7 * pen.unit
    if context.scene.sightline_view.show_legend:
        result = session.result
        if result and result.senses and result.snapshot.targets and context.scene.sightline_view.show_targets:
            inks = {"undetected", *(found.sense.kind for found in result.senses)}
            y = _legend(pen, x, y, "", [swatch for swatch in _SENSES if swatch.ink in inks])
        picture = session.display.picture_in(context.space_data)
        clipped = slicer.planes_of(context.space_data, context.region_data)
        for legend in (picture.legend, session.display.picture.moves_legend, picture.blocking_legend):
            if legend.swatches:
                stale = legend is picture.legend and session.floor_is_stale
                # The areas count what the view cuts away too.
                whole = ", whole level" * bool(clipped and legend.swatches[0].value)
                y = _legend(pen, x, y, legend.title + whole + " (out of date)" * stale, legend.swatches)
    if why := slicer.obstacle(context.scene, context.space_data, context.region_data):
        y = _note(pen, x, y, why, NOTICE)
    state, display = status(session), session.display
    # The bake in the background leaves Esc to these.
    in_focus = bool(display.looking_through or display.explanation) and (not state or state.of_range)
    if in_focus and display.looking_through:
        y = _note(pen, x, y, f"Looking through {display.looking_through}  (Esc goes back)", TEXT)
    elif in_focus:
        y = _note(pen, x, y, "Showing one answer  (Esc shows all)", TEXT)
    if state:
        progress = "" if state.share is None else f"  {state.share:.0%}" + "  (Esc cancels)" * (not in_focus)
        _note(pen, x, y, state.text + progress, NOTICE)


def _free_corner(context: Any) -> tuple[float, float]:
    """The bottom right of the view, clear of the sidebar and of bars along the bottom. The left has the redo panel."""
    view = context.region
    right, bottom = view.width, 0
    for other in context.area.regions:
        if other.type == "UI" and other.alignment == "RIGHT" and other.width > 1:
            right = min(right, other.x - view.x)
        elif other.alignment == "BOTTOM" and other.height > 1:
            bottom = max(bottom, other.y + other.height - view.y)
    return right, bottom


def _note(pen: _ScreenPen, right: float, y: float, text: str, colour: Colour) -> float:
    """Draws a line of text in a box, and returns the height at which the next box can start."""
    x = right - pen.width(text) - pen.unit
    pen.box((x, y, right, y + 1.4 * pen.unit), BACKDROP)
    pen.text(x + pen.unit / 2, y + 0.2 * pen.unit, text, colour)
    return y + 1.8 * pen.unit


def _labels(context: Any, session: "Session", pen: _ScreenPen, right: float) -> None:
    """Draws the picture's labels, left of `right`. Those of the focus and the selection get their places first."""
    scale, region = Units.of(context.scene).scale, context.region
    selected = session.display.options.selected
    layers = sorted(
        shown_layers(session.display, context.space_data, context.region_data, scale),
        key=lambda item: (
            item[0][0] not in ("why", "witness", "way"),
            not any(name in selected for name in item[0][1:2]),
        ),
    )
    placed: dict[Box, tuple[str, Colour]] = {}
    for layer, label, planes in (
        (each, label, cut) for name, each, cut in layers if not session.display.fades(name) for label in each.labels
    ):
        position = label.place_within(planes)
        at = position and location_3d_to_region_2d(region, context.region_data, Vector(position) / scale)
        if not at or not 0 < at.y < region.height:
            continue
        if box := place((at.x, at.y), pen.width(label.text) + 0.7 * pen.unit, pen.unit, right, list(placed)):
            colour = QUIET_TEXT if session.is_stale(layer.stage) else _lightened(pen.colour_of(label.ink))
            placed[box] = (label.text, colour)
            if upright := stem((at.x, at.y), box):
                pen.box(upright, BACKDROP, rounding=0)
        if len(placed) == MOST_LABELS:
            break
    # After every stem, so that none crosses a text.
    for box, (text, colour) in placed.items():
        pen.box(box, BACKDROP)
        pen.text(box[0] + 0.35 * pen.unit, box[1], text, colour)


def _legend(pen: _ScreenPen, right: float, y: float, title: str, swatches: Sequence[Swatch]) -> float:
    """Draws a legend, and returns the height at which the next box can start."""
    unit = pen.unit
    widths = (pen.width(row.text) + (pen.width(row.value) + unit if row.value else 0) for row in swatches)
    x = right - max(pen.width(title), max(widths) + 0.9 * unit) - unit
    top = y + (len(swatches) + bool(title) + 0.6) * unit
    pen.box((x, y, right, top), BACKDROP)
    line = top - 1.3 * unit
    if title:
        pen.text(x + 0.5 * unit, line, title, QUIET_TEXT)
        line -= unit
    for row in swatches:
        if row.ink:
            chip = (x + 0.5 * unit, line + 0.2 * unit, x + 1.1 * unit, line + 0.8 * unit)
            pen.box(chip, (*pen.colour_of(row.ink), 1.0), rounding=0.12)
        pen.text(x + 1.4 * unit, line, row.text)
        pen.text(right - 0.5 * unit - pen.width(row.value), line, row.value, QUIET_TEXT)
        line -= unit
    return top + 0.4 * unit


def _lightened(colour: Colour) -> Colour:
    red, green, blue = (0.45 + 0.55 * value for value in colour)
    return (red, green, blue)
