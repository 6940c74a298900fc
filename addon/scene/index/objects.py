"""What is known of an object without evaluating it, as plain values that can be kept and compared.

Data-blocks are known by `session_uid`, which survives renaming and undo. A reference to one would not.
"""

from functools import lru_cache
from typing import Any, NamedTuple

import bpy

from ...core.errors import SightlineError
from ...core.settings.setting import Values
from ..blocking import NO_OVERRIDE, BlockingOverride, override_from, without_role
from ..naming import IMPORTED_AS
from ..properties.export_extras import NOT_EXPORTED, exported
from ..properties.values import stored_values

Uid = int

SURFACE_TYPES = frozenset({"MESH", "CURVE", "SURFACE", "FONT", "META"})
_GENERATING_MODIFIERS = ("NODES", "PARTICLE_SYSTEM")


class ObjectStructure(NamedTuple):
    """The properties of an object that decide how it and other objects count.

    `fault` is the message about a bad setting on it. `prefab` is its instance collection, and `cutters` are its
    Boolean operands. `generates` means that it may make other instances, by geometry nodes, particles or vertex or
    face instancing. `copies_children` means the last of these. `facts` are those of its own that the table of
    conventions asks about. `armature` is the one that deforms it. `exported_name` is what it was called in the level
    that it was exported from.
    """

    name: str
    library: str | None
    type: str
    role: str | None
    override: BlockingOverride
    fault: str | None
    parent: Uid | None
    prefab: Uid | None
    cutters: tuple[Uid, ...]
    materials: tuple[Uid | None, ...]
    disabled: bool
    facts: frozenset[str]
    generates: bool
    copies_children: bool
    armature: Uid | None
    exported_name: str | None = None


class ObjectInfo(NamedTuple):
    """An object's structure, settings and size as an empty. `failed_driver` is the data path of a failed driver."""

    structure: ObjectStructure
    values: Values
    display_size: float
    failed_driver: str | None


def object_info(obj: Any) -> ObjectInfo:
    (values, fault), data, instancing = values_or_fault(obj), obj.data, obj.instance_type
    generates = copies_children = instancing in ("VERTS", "FACES")
    cutters: list[Uid] = []
    armature = obj.parent if obj.parent_type == "ARMATURE" else None
    for modifier in obj.modifiers:
        generates = generates or modifier.type in _GENERATING_MODIFIERS
        if modifier.type == "BOOLEAN":
            cutters += [uid for uid in _operands(modifier) if uid != obj.session_uid]
        elif modifier.type == "ARMATURE":
            armature = armature or modifier.object
    try:
        given = exported(obj)
    except SightlineError as error:
        given, fault = NOT_EXPORTED, str(error)
    structure = ObjectStructure(
        obj.name,
        obj.library.name if obj.library else None,
        obj.type,
        values.get("role"),
        override_from(without_role(values), "on the object") if values else NO_OVERRIDE,
        fault,
        uid_of(obj.parent),
        uid_of(obj.instance_collection) if instancing == "COLLECTION" and not generates else None,
        tuple(cutters),
        materials_of(obj) if data else (),
        obj.hide_viewport,
        _facts(obj.display_type, obj.hide_render, str(obj.get(IMPORTED_AS, ""))),
        generates,
        copies_children,
        uid_of(armature),
        given.name,
    )
    if given.feet or given.points:
        values = {**values, "feet": given.feet, "points": given.points}
    driver = _failed_driver(obj) or (
        data and (_failed_driver(data) or _failed_driver(getattr(data, "shape_keys", None)))
    )
    return ObjectInfo(structure, values, obj.empty_display_size, driver)


def values_or_fault(owner: Any) -> tuple[Values, str | None]:
    """A data-block's settings and None, or no settings and the message about a bad one.

    The message is raised only once the data-block proves to be in the level.
    """
    try:
        return stored_values(owner), None
    except SightlineError as error:
        return {}, str(error)


def uid_of(block: Any) -> Uid | None:
    return None if block is None else block.session_uid


def materials_of(obj: Any) -> tuple[Uid | None, ...]:
    """The uid of the material in each of an object's slots, or None for an empty slot."""
    return tuple([uid_of(slot.material and slot.material.original) for slot in obj.material_slots])


class BlockLookup:
    """Finds live data-blocks by uid. Make a new one after each yield, since the user may have deleted any of them."""

    # A search by name walks a list in C. Past this many, one walk in Python for a whole index is cheaper.
    _SEARCHES = 16

    def __init__(self, kind: str, expected: int = 0) -> None:
        """`kind` names a collection of `bpy.data`, and `expected` is about how many will be asked for."""
        self._blocks: Any = getattr(bpy.data, kind)
        self._found: dict[Uid, Any] = {}
        self._searches = 0 if expected > self._SEARCHES else self._SEARCHES
        self._indexed = False

    def get(self, uid: Uid, name: str | None = None) -> Any:
        """The data-block, or None if it is gone. Its last known `name` makes the search faster."""
        if uid not in self._found and not self._indexed:
            block = self._blocks.get(name) if name and len(self._found) < self._searches else None
            if uid_of(block) == uid:
                self._found[uid] = block
            else:
                self._found, self._indexed = {block.session_uid: block for block in self._blocks}, True
        return self._found.get(uid)


@lru_cache(maxsize=64)
def _facts(display_type: str, unrendered: bool, imported_as: str) -> frozenset[str]:
    holds = {"outline": display_type in ("WIRE", "BOUNDS"), "unrendered": unrendered, imported_as: bool(imported_as)}
    return frozenset(fact for fact in holds if holds[fact])


def _operands(boolean: Any) -> list[Uid]:
    if boolean.operand_type == "COLLECTION":
        return [cutter.session_uid for cutter in boolean.collection.all_objects] if boolean.collection else []
    return [boolean.object.session_uid] if boolean.object else []


def _failed_driver(block: Any) -> str | None:
    """The path of a property whose driver failed, or was refused because it needs Python."""
    if not getattr(block, "animation_data", None):
        return None
    curves = block.animation_data.drivers
    return next((curve.data_path for curve in curves if not curve.mute and not curve.driver.is_valid), None)
