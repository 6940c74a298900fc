"""Settings as they are stored on an object, material, collection or scene: in the panel, or as custom properties."""

from typing import Any

import bpy

from ...core.errors import SightlineError
from ...core.settings import table
from ...core.settings.senses import parse_with_senses
from ...core.settings.setting import SettingTable, located

GROUP = "sightline"
PREFIX = f"{GROUP}_"
# Before 5.0, the panel's group is itself the custom property `sightline`.
GROUP_IS_SEPARATE = bpy.app.version >= (5, 0, 0)
_WITH_PANEL = ("OBJECT", "MATERIAL", "COLLECTION", "SCENE")
# What a row of the panel's list of senses can hold, whichever its kind.
SENSE_ROW: SettingTable = {"kind": table.SENSE_KIND, **table.HEARING, **table.STRIP, **table.CONE}


def stored_values(owner: Any, settings: SettingTable) -> dict[str, Any]:
    """The checked settings that `owner` sets. The panel wins over custom properties."""
    keys = owner.keys()
    # Merely reading `owner.sightline` would create the group.
    has_group = GROUP_IS_SEPARATE and owner.id_type in _WITH_PANEL and owner.is_property_set(GROUP)
    if not keys and not has_group:
        return {}
    with located(f'{owner.id_type.capitalize()} "{owner.name}"'):
        flat = {key[len(PREFIX) :]: _plain(owner[key]) for key in keys if key.lower().startswith(PREFIX)}
        values = parse_with_senses(flat, settings)
        for group in (owner.get(GROUP), owner.sightline if has_group else None):
            if hasattr(group, "items"):
                panel = parse_with_senses(group_contents(group, settings), settings)
                if "senses" in values and "senses" in panel:
                    panel["senses"] = values["senses"] + panel["senses"]
                values |= panel
    return values


def group_contents(group: Any, settings: SettingTable) -> dict[str, object]:
    """What is set in a panel group, or in the dictionary that an export made of one, in the config file's terms."""
    contents: dict[str, object] = {}
    for name, raw in group.items():
        if name in settings:
            contents[name] = _as_typed(_plain(raw), settings[name].choices)
        elif name == "senses" and settings is table.OBJECT and isinstance(raw, list):
            contents[name] = [_sense_row(row) for row in raw]
    return contents


def single_precision(number: float) -> float:
    """The decimal that was typed, from the 32 bits that Blender kept of it."""
    return float(f"{number:.7g}")


def metres_per_unit(scene: Any) -> float:
    units = scene.unit_settings
    # With no unit system, Blender greys the scale out and ignores it.
    return 1.0 if units.system == "NONE" else single_precision(units.scale_length)


def newer_format(scene: Any) -> str | None:
    """A message, if the scene's settings were saved by a later Sightline and must be left alone."""
    if not scene.is_property_set(GROUP) or scene.sightline.version <= table.FORMAT_VERSION:
        return None
    return (
        f'Scene "{scene.name}" was saved by a newer Sightline: its settings have format {scene.sightline.version}, '
        f"and this one reads up to {table.FORMAT_VERSION}. Update Sightline."
    )


def _sense_row(row: Any) -> dict[str, object]:
    if not hasattr(row, "items"):
        raise SightlineError("senses must be a list of tables.")
    contents = group_contents(row, SENSE_ROW)
    kind = table.SENSE_KIND.parse(contents.get("kind", table.SENSE_KIND.default))
    # A row keeps the values of the kinds that it had before.
    own = {name: value for name, value in contents.items() if name in table.SENSES[kind]}
    return {"kind": kind, "name": row.get("name") or kind, **own}


def _as_typed(raw: object, choices: tuple[str, ...]) -> object:
    if isinstance(raw, float):
        return single_precision(raw)
    return choices[raw] if isinstance(raw, int) and 0 <= raw < len(choices) else raw


def _plain(raw: Any) -> object:
    if isinstance(raw, list):
        return [_plain(item) for item in raw]
    if hasattr(raw, "to_dict"):
        return raw.to_dict()
    return raw.to_list() if hasattr(raw, "to_list") else raw
