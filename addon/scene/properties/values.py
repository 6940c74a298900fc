"""Which value a setting has on an object, material or collection. The bake and the panel both ask here.

The panel wins over custom properties, and an object over its data, which is the other tab in which people add them.
"""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import bpy

from ...core.errors import SightlineError
from ...core.settings import table
from ...core.settings.senses import parse_with_senses
from ...core.settings.setting import SettingTable, Values, located
from .export_extras import change_in_force
from .overrides import reference_of

GROUP = "sightline"
PREFIX = f"{GROUP}_"
# Before 5.0, the panel's group is itself the custom property `sightline`.
GROUP_IS_SEPARATE = bpy.app.version >= (5, 0, 0)
_WITH_PANEL = ("OBJECT", "MATERIAL", "COLLECTION", "SCENE")
# What a row of the panel's list of senses can hold, whichever its kind.
SENSE_ROW: SettingTable = {"kind": table.SENSE_KIND, **table.HEARING, **table.STRIP, **table.CONE}
# What a row of the panel's list of rules stores under the table's own names.
RULE_ROW: SettingTable = {name: setting for name, setting in table.RULE.items() if name not in ("name", "from", "to")}


class _Source(NamedTuple):
    """One place in which settings are stored, and its unchecked `contents`."""

    contents: dict[str, object]
    is_panel: bool = False


def stored_values(owner: Any) -> dict[str, Any]:
    """The checked settings of an object, material or collection. Raises `SightlineError` for a bad one."""
    settings = _settings_of(owner)
    values: dict[str, Any] = {}
    for holder in _holders(owner):
        own: dict[str, Any] = {}
        with located(f'{holder.id_type.capitalize()} "{holder.name}"'):
            for source in _sources(holder, settings):
                parsed = parse_with_senses(source.contents, settings)
                if "senses" in own and "senses" in parsed:
                    parsed["senses"] = own["senses"] + parsed["senses"]
                own |= parsed
        values |= own
    return values


def stored_value(owner: Any, name: str, *, without_panel: bool = False) -> Any:
    """One of `stored_values`, or None if it is unset or bad. With `without_panel`, the panel's own is ignored.

    It never raises, and no other bad setting hides it: the bake reports those, and the panel must still draw.
    """
    settings, found = _settings_of(owner), None
    with suppress(SightlineError):
        for source in (source for holder in _holders(owner) for source in _sources(holder, settings)):
            if not (without_panel and source.is_panel):
                found = next((raw for key, raw in source.contents.items() if _name_of(key) == name), found)
        return None if found is None else settings[name].parse(found)
    return None


def role_of(obj: Any) -> str | None:
    """The role that is stored on an object, if any."""
    role = stored_value(obj, "role")
    return None if role == table.NO_ROLE else role


def value_in_force(group: Any, name: str) -> Any:
    """The value that the bake reads for a setting in one of the panel's groups, leaving the config file aside."""
    if not has_fallback(group, name):
        return getattr(group, name)
    stored = stored_value(group.id_data, name)
    return default_of(group.id_data, name) if stored is None else stored


def has_fallback(group: Any, name: str) -> bool:
    """Whether a setting falls back on a custom property, or a default that varies, when the panel leaves it unset."""
    if group.settings is not table.OBJECT and group.settings is not table.FACES:
        return False
    owner = group.id_data
    return (
        name in (*_type_defaults(owner), "crouch_visibility")
        or stored_value(owner, name, without_panel=True) is not None
    )


def default_of(owner: Any, name: str) -> Any:
    """A setting's value where nothing sets it. A camera, a light and a mesh have a few defaults of their own."""
    if name == "crouch_visibility":
        return value_in_force(owner.sightline, "visibility")
    return _type_defaults(owner).get(name, _settings_of(owner)[name].default)


def custom_property_senses(obj: Any) -> tuple[Values, ...]:
    """The extra senses that custom properties give an object, as opposed to the rows of the panel's list."""
    with suppress(SightlineError):
        senses = stored_values(obj).get("senses", ())
        return tuple(senses[: len(senses) - len(obj.sightline.senses)])
    return ()


def senses_from_data(obj: Any) -> tuple[Values, ...]:
    """The extra senses that an object takes from its data. Any list of its own replaces them."""
    return () if _stores(obj, "senses", table.OBJECT) else custom_property_senses(obj)


def can_remove(owner: Any, name: str) -> bool:
    """Whether `remove` would take the setting away."""
    with suppress(SightlineError):
        if (reference := reference_of(owner)) and _stores(reference, name, _settings_of(owner)):
            return False
        return any(_stores(holder, name, _settings_of(owner)) for holder in own_holders(owner))
    return False


def remove(owner: Any, name: str) -> None:
    """Takes a setting off its owner. An object's data keeps it if that is linked, or if other objects share it."""
    owner.sightline.property_unset(name)
    for holder in own_holders(owner):
        linked = reference_of(holder) or ()  # What an override has from there would come back on opening.
        for key in [key for key in _custom_keys(holder) if _name_of(key[len(PREFIX) :]) == name and key not in linked]:
            del holder[key]
        if (GROUP_IS_SEPARATE or holder != owner) and hasattr(holder.get(GROUP), "items") and GROUP not in linked:
            holder[GROUP].pop(name, None)


def group_contents(group: Any, settings: SettingTable) -> dict[str, object]:
    """What is set in a panel group, or in the dictionary that an export made of one, as a config file would have it."""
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
    return newer_format_message(scene, scene.sightline.version)


def newer_format_message(scene: Any, version: int) -> str:
    return (
        f'Scene "{scene.name}" was saved by a newer Sightline: its settings have format {version}, '
        f"and this one reads up to {table.FORMAT_VERSION}. Update Sightline."
    )


def _holders(owner: Any) -> list[Any]:
    """The owner's data, if it is an object, and then the owner itself; but only those that store any properties."""
    both = (owner.data, owner) if owner.id_type == "OBJECT" else (owner,)
    return [holder for holder in both if holder and (holder.keys() or _has_separate_group(holder))]


def own_holders(owner: Any) -> list[Any]:
    """Where the owner's settings are stored, without object data that is linked or shared."""

    def is_own(data: Any) -> bool:
        return not (data.library or data.override_library) and data.users - data.use_fake_user == 1

    return [holder for holder in _holders(owner) if holder == owner or is_own(holder)]


def _sources(holder: Any, settings: SettingTable) -> Iterator[_Source]:
    """Where one data-block stores settings, the lowest priority first."""
    flat = (holder, change_in_force(holder))
    yield _Source({key[len(PREFIX) :]: _plain(own[key]) for own in flat for key in _custom_keys(own)})
    if hasattr(group := holder.get(GROUP), "items"):
        yield _Source(group_contents(group, settings), not GROUP_IS_SEPARATE and holder.id_type in _WITH_PANEL)
    if _has_separate_group(holder):
        yield _Source(group_contents(holder.sightline, settings), is_panel=True)


def _stores(holder: Any, name: str, settings: SettingTable) -> bool:
    """Whether one data-block sets a setting, in the panel or as a custom property."""
    return any(_name_of(key) == name for source in _sources(holder, settings) for key in source.contents)


def _has_separate_group(holder: Any) -> bool:
    # Merely reading `holder.sightline` would create the group.
    return GROUP_IS_SEPARATE and holder.id_type in _WITH_PANEL and holder.is_property_set(GROUP)


def _custom_keys(holder: Any) -> list[str]:
    return [key for key in holder.keys() if key.lower().startswith(PREFIX)]  # noqa: SIM118 (it is not a dictionary)


def _name_of(key: str) -> str:
    return key.strip().lower()


def _settings_of(owner: Any) -> SettingTable:
    return table.OBJECT if owner.id_type == "OBJECT" else table.FACES


def _type_defaults(owner: Any) -> Values:
    return table.DEFAULTS_BY_TYPE.get(getattr(owner, "type", ""), {})


def _sense_row(row: Any) -> dict[str, object]:
    if not hasattr(row, "items"):
        raise SightlineError("senses must be a list of tables.")
    contents = group_contents(row, SENSE_ROW)
    kind = table.SENSE_KIND.parse(contents.get("kind", table.SENSE_KIND.default))
    # A row keeps the values of the kinds that it had before.
    own = {name: value for name, value in contents.items() if name in table.SENSES[kind]}
    return {"kind": kind, "name": row.get("name") or kind, **own}


def _as_typed(raw: object, choices: tuple[str, ...]) -> object:
    # Godot writes every whole number back as a float.
    if choices and isinstance(raw, int | float) and raw in range(len(choices)):
        return choices[int(raw)]
    return single_precision(raw) if isinstance(raw, float) else raw


def _plain(raw: Any) -> object:
    if isinstance(raw, list):
        return [_plain(item) for item in raw]
    if hasattr(raw, "to_dict"):
        return raw.to_dict()
    return raw.to_list() if hasattr(raw, "to_list") else raw
