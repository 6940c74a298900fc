"""What is known of an object or a material without evaluating it, as plain values that can be kept and compared.

Data-blocks are known by `session_uid`, which survives renaming and undo. A reference to one would not.
"""

from typing import Any, NamedTuple

import bpy

from ...core.errors import SightlineError
from ...core.settings.setting import Values
from ..blocking import NO_OVERRIDE, BlockingOverride, override_from, without_role
from ..properties.values import stored_values

Uid = int

SURFACE_TYPES = frozenset({"MESH", "CURVE", "SURFACE", "FONT", "META"})
_GENERATING_MODIFIERS = ("NODES", "PARTICLE_SYSTEM")
_SEE_THROUGH_SHADERS = ("BSDF_GLASS", "BSDF_TRANSPARENT", "BSDF_REFRACTION")
_OPAQUE_ALPHA = 0.95


class ObjectStructure(NamedTuple):
    """The properties of an object that decide how it and other objects count.

    `fault` is the message about a bad setting on it. `prefab` is its instance collection, and `cutters` are its
    Boolean operands. `generates` means that it may make other instances, by geometry nodes, particles or vertex or
    face instancing. `copies_children` means the last of these.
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
    shown_as_outline: bool
    generates: bool
    copies_children: bool


class ObjectInfo(NamedTuple):
    """An object's structure, settings and size as an empty. `failed_driver` is the data path of a failed driver."""

    structure: ObjectStructure
    values: Values
    display_size: float
    failed_driver: str | None


class MaterialInfo(NamedTuple):
    """A material as plain values. `fault` is the message about a bad setting; `see_through` is only how it looks."""

    name: str
    override: BlockingOverride
    fault: str | None
    see_through: bool


def object_info(obj: Any) -> ObjectInfo:
    (values, fault), data, instancing = values_or_fault(obj), obj.data, obj.instance_type
    generates = copies_children = instancing in ("VERTS", "FACES")
    cutters: list[Uid] = []
    for modifier in obj.modifiers:
        generates = generates or modifier.type in _GENERATING_MODIFIERS
        if modifier.type == "BOOLEAN":
            cutters += [uid for uid in _operands(modifier) if uid != obj.session_uid]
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
        obj.display_type in ("WIRE", "BOUNDS"),
        generates,
        copies_children,
    )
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


def material_info(material: Any) -> MaterialInfo:
    values, fault = values_or_fault(material)
    override = override_from(values, f'on material "{material.name}"')
    return MaterialInfo(material.name, override, fault, _looks_see_through(material))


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


def _looks_see_through(material: Any) -> bool:
    if material.diffuse_color[3] < _OPAQUE_ALPHA:
        return True
    nodes = material.node_tree.nodes if material.node_tree else ()
    return any(_lets_light_through(node) and any(output.is_linked for output in node.outputs) for node in nodes)


def _lets_light_through(node: Any) -> bool:
    if node.type != "BSDF_PRINCIPLED":
        return node.type in _SEE_THROUGH_SHADERS
    alpha, transmission = node.inputs["Alpha"], node.inputs["Transmission Weight"]
    return bool(alpha.is_linked or alpha.default_value < _OPAQUE_ALPHA or transmission.default_value > 0.5)
