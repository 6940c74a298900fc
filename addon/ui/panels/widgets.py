"""The pieces that the panels are made of."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import bpy
import blf

from ...core.settings.setting import Values
from ...scene.properties import groups
from ...scene.properties.values import newer_format
from .. import keyframes
from ..live import blender_jobs, scheduler
from ..operators.baking import TAB
from ..units import Units

if TYPE_CHECKING:
    from ..live.session import Session

# Pixels of a sidebar that text in a box cannot use, and that an icon takes.
_MARGINS, _ICON = 68, 20
_NARROW = 250
# Of a line of text, as a share of a button's.
LINE_HEIGHT = 0.8
_KEY_ICONS = {"still": "DECORATE", "animated": "DECORATE_ANIMATE", "keyed": "DECORATE_KEYFRAME"}
_CLOSED: Any = {"DEFAULT_CLOSED"}
# A number keeps its unit on its line.
_WORD = re.compile(r"\S*\d (?:m²?|s)\b\S*|\S+")


class Panel(bpy.types.Panel):
    """A panel of the Sightline tab. It is hidden for a file from a newer Sightline, and during Blender's own bakes."""

    bl_space_type, bl_region_type, bl_category = "VIEW_3D", "UI", TAB

    @classmethod
    def poll(cls, context: Any) -> bool:
        return not (blender_jobs.depsgraph_taken() or newer_format(context.scene))


class ClosedPanel(Panel):
    """A panel that starts closed."""

    bl_options = _CLOSED


def baked(context: Any) -> "Session | None":
    """The scene's session, once it has a result."""
    session = scheduler.existing_session(context.scene)
    return session if session and session.result else None


def is_narrow() -> bool:
    """Whether the sidebar is too narrow for two labelled buttons side by side, as it is in old files."""
    context: Any = bpy.context
    return bool(context.region.width < _NARROW * context.preferences.system.ui_scale)


def side_by_side(layout: Any) -> Any:
    """A row for buttons, or a column if the sidebar is narrow."""
    return layout.column(align=True) if is_narrow() else layout.row(align=True)


def form(layout: Any, keyable: bool = False) -> Any:
    """A column with labels on the left, as in the Properties editor, where there is room for them."""
    column = layout.column()
    column.use_property_split, column.use_property_decorate = not is_narrow(), keyable and not is_narrow()
    return column


def button(layout: Any, operator: str, text: str | None = None, icon: str = "NONE", **values: object) -> None:
    """Draws a button for `sightline.<operator>`, with `values` as its properties."""
    label = {} if text is None else {"text": text}
    made = layout.operator(f"sightline.{operator}", icon=icon, **label)
    for name, value in values.items():
        setattr(made, name, value)


def setting(layout: Any, group: Any, name: str, overridden: Values) -> None:
    """Draws one setting, or else the value that the config file puts in its place."""
    described = group.settings[name]
    if name not in overridden:
        # Blender shows the unit of a length or a time. A long label has no room for another, which the tooltip has.
        shows_unit = described.unit not in ("", "m", "s") and " " not in described.label
        label = f"{described.label} ({described.unit})" if shows_unit else described.label
        shown = groups.shown(group, name)
        if shown != name and layout.use_property_decorate and group.bl_rna.properties[name].is_animatable:
            # The property that is shown in its place cannot be keyed, so a button keys the stored one.
            row = layout.row(align=True)
            row.use_property_decorate = False
            row.prop(group, shown, text=label)
            path = group.path_from_id(name)
            icon = _KEY_ICONS[keyframes.state(group.id_data, path, bpy.context.scene)]
            row.operator("sightline.key_setting", text="", icon=icon, emboss=False).path = path
        else:
            layout.prop(group, shown, text=label)
        return
    value = overridden[name]
    if isinstance(value, bool):
        text = "On" if value else "Off"
    elif isinstance(value, str):
        text = value.title() if described.choices else value or "None"
    elif described.unit == "m":
        text = Units.of(bpy.context.scene).exactly(value)
    else:
        text = f"{value:g}°" if described.unit == "°" else f"{value:g} {described.unit}".rstrip()
    row = pair(layout, described.label)
    row.label(text=f"{text}, by config", icon="LOCKED")


def pair(layout: Any, label: str) -> Any:
    """Draws a label as a form would, and returns the place for its value."""
    split = layout.split(factor=0.6 if is_narrow() else 0.4)
    left = split.row()
    left.alignment = "RIGHT"
    left.label(text=label)
    return split.row()


def labelled_value(layout: Any, text: str, value: str, icon: str = "NONE") -> None:
    """Draws a line with words on the left and a value on the right."""
    row = layout.row(align=True)
    row.label(text=text, icon=icon, translate=False)
    right = row.row(align=True)
    right.alignment = "RIGHT"
    right.label(text=value, translate=False)


def paragraph(
    layout: Any, text: str, icon: str = "NONE", quiet: bool = False, alert: bool = False, width: float = 0
) -> None:
    """Draws text wrapped to the sidebar's width, or to `width` pixels, since Blender's labels do not wrap."""
    column = layout.column(align=True)
    column.scale_y, column.active, column.alert = LINE_HEIGHT, not quiet, alert
    for line in lines_of(text, icon != "NONE", width=width):
        column.label(text=line, icon=icon, translate=False)
        icon = icon if icon == "NONE" else "BLANK1"


def lines_of(text: str, has_icon: bool, spare: float = 0, width: float = 0) -> list[str]:
    """The text in lines that fit a box in the sidebar, or one `width` pixels wide, with `spare` pixels left over."""
    context: Any = bpy.context
    scale = context.preferences.system.ui_scale or 1.0
    blf.size(0, context.preferences.ui_styles[0].widget.points * scale)
    room = (width * scale or context.region.width) - (_MARGINS + _ICON * has_icon + spare) * scale
    return [line for part in text.split("\n") for line in _wrapped(part, room)]


def _wrapped(text: str, width: float) -> Iterator[str]:
    """The text in lines of at most `width` pixels. It breaks at spaces, and inside a word too long, such as a path."""
    line = ""
    for word in _WORD.findall(text):
        if line and blf.dimensions(0, f"{line} {word}")[0] > width:
            yield line
            line = ""
        line = f"{line} {word}".lstrip()
        while len(line) > 1 and (used := blf.dimensions(0, line)[0]) > width:
            fitting = max(1, int(len(line) * width / used) - 1)
            yield line[:fitting]
            line = line[fitting:]
    yield line
