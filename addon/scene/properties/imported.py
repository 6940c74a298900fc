"""Moves the scene settings that a glTF file holds into the panel.

The importer leaves them in the scene's custom property `sightline`. Before Blender 5.0 that is the panel's own group,
which silently drops a value of the wrong type. From 5.0 the panel does not see it at all.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import bpy

from ...core.errors import SightlineError
from ...core.settings import table
from ...core.settings.setting import Setting, SettingTable, located
from .values import GROUP, GROUP_IS_SEPARATE, RULE_ROW, group_contents, newer_format_message

_LARGEST_INT, _MOST_CHOICES = 2**31 - 1, 32
_VERSION = Setting("version", "count", "", "", high=_LARGEST_INT)


def _settings(**kinds: Any) -> dict[str, Setting]:
    return {name: Setting(name, kind, "", "") for name, kind in kinds.items()}


_ROW = _settings(name="text", auto_name="switch", enabled="switch", start="text", end="text")
_FRAME = Setting("", "count", "", "", low=-_LARGEST_INT, high=_LARGEST_INT)
_SCENE = {
    **_settings(config="text", use_frames="switch"),
    "frame_start": replace(_FRAME, name="frame_start"),
    "frame_end": replace(_FRAME, name="frame_end"),
    "frame_step": replace(_FRAME, name="frame_step", low=1),
}
_SECTIONS = {"agent": table.AGENT, "bake": table.BAKE}
_LISTS = {
    "routes": {**_ROW, **_settings(start_point="point", end_point="point"), **table.ROUTE},
    "rules": {**_ROW, **RULE_ROW},
}


def has_imported(scene: Any) -> bool:
    """Whether the scene has imported settings that the panel does not hold."""
    return GROUP_IS_SEPARATE and hasattr(scene.get(GROUP), "items")


def adopt_imported(scene: Any) -> None:
    """Moves the settings of a file that was imported by hand into the panel, unless that has some of its own."""
    if has_imported(scene) and not scene.library:
        own = _checked(scene, scene.sightline) if scene.is_property_set(GROUP) else {}
        if not own:
            move_to_panel(scene)
        elif own == _checked(scene, scene[GROUP]):
            del scene[GROUP]


def move_to_panel(scene: Any) -> None:
    """Writes the custom property's settings over the panel's, and adds its routes and rules. Refuses bad ones first."""
    if not hasattr(scene.get(GROUP), "items"):
        return
    checked = _checked(scene, scene[GROUP])
    del scene[GROUP]
    panel = scene.sightline
    for name, value in checked.items():
        if name in _LISTS:
            present = [_values(row, _LISTS[name]) for row in getattr(panel, name)]
            for row in (row for row in value if row not in present):
                _write(getattr(panel, name).add(), row)
        elif name in _SECTIONS:
            _write(getattr(panel, name), value)
        else:
            setattr(panel, name, value)


def restore_whole_numbers(owner: Any) -> None:
    """Turns back the floats that Godot made of a data-block's choices and switches, before the panel drops them."""
    if not GROUP_IS_SEPARATE and (declared := owner.bl_rna.properties.get(GROUP)) and not owner.library:
        _restore_whole_numbers(owner.get(GROUP), declared.fixed_type)


def _restore_whole_numbers(stored: Any, struct: Any) -> None:
    for name, value in list(stored.items()) if hasattr(stored, "items") else ():
        kind = getattr(declared := struct.properties.get(name), "type", None)
        if kind in ("POINTER", "COLLECTION"):
            for row in value if isinstance(value, list) else [value]:
                if not isinstance(row, bpy.types.ID):
                    _restore_whole_numbers(row, declared.fixed_type)
        elif kind in ("ENUM", "BOOLEAN") and isinstance(value, float) and value in range(_MOST_CHOICES):
            del stored[name]
            stored[name] = int(value)


def _checked(scene: Any, group: Any) -> dict[str, Any]:
    """All that a scene's group, or an export of one, sets. Raises `SightlineError` for a bad or newer value."""
    stored, place = dict(group.items()), f'Scene "{scene.name}"'
    with located(place):
        version = _VERSION.parse(stored.get("version", table.FORMAT_VERSION))
    if version > table.FORMAT_VERSION:
        raise SightlineError(newer_format_message(scene, version))
    with located(place):
        checked = _values(group, _SCENE)
        for name, settings in _SECTIONS.items():
            if not hasattr(section := stored.get(name, {}), "items"):
                raise SightlineError(f"{name} must be a table.")
            if values := _values(section, settings):
                checked[name] = values
        for name in _LISTS:
            if rows := _rows(name, stored.get(name, [])):
                checked[name] = rows
    return checked


def _rows(name: str, stored: Any) -> list[dict[str, Any]]:
    rows = stored.to_list() if hasattr(stored, "to_list") else stored  # An empty list comes back as an array.
    if not isinstance(rows, list) or not all(hasattr(row, "items") for row in rows):
        raise SightlineError(f"{name} must be a list of tables.")
    checked = []
    for number, row in enumerate(rows, 1):
        with located(f'{name.removesuffix("s")} "{row.get("name") or number}"'):
            checked.append(_values(row, _LISTS[name]))
    return checked


def _values(group: Any, settings: SettingTable) -> dict[str, Any]:
    """A group's checked values. The panel stores an empty text field as it does any other."""
    return {
        name: raw if settings[name].kind == "text" and isinstance(raw, str) else settings[name].parse(raw)
        for name, raw in group_contents(group, settings).items()
    }


def _write(group: Any, values: Mapping[str, Any]) -> None:
    for name, value in values.items():
        if name != "auto_name":
            setattr(group, name, value)
    if values.get("auto_name"):
        group["auto_name"] = True  # Past the update callback, so that the row keeps the name that it has in the file.
        group.made_name = group.name
    # Writing a rule fills in a limit or a route that it lacks, which would hide that fault of the file.
    for name in group.settings.keys() - values.keys() if hasattr(group, "expect") else ():
        group.property_unset(name)
