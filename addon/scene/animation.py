"""Finds what is animated, and until which frame, from keys, drivers and modifiers. It evaluates no frame."""

import math
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

import bpy
import numpy as np

from .fcurves import action_curves, keyed_paths
from .index.objects import BlockLookup, Uid
from .properties.values import GROUP, role_of

NEVER, ALWAYS = -math.inf, math.inf
# Modifiers, constraints and geometry nodes that change with the frame, though nothing is keyed.
_FOLLOW_TIME = frozenset({
    "BUILD", "CLOTH", "EXPLODE", "FLUID", "MESH_CACHE", "MESH_SEQUENCE_CACHE", "SOFT_BODY", "WAVE", "TRANSFORM_CACHE",
    "GeometryNodeInputSceneTime", "GeometryNodeSimulationOutput",
})  # fmt: skip
# Of these, only Sightline's own settings bear on a bake.
_LOOKS_ONLY = ("MATERIAL", "CAMERA", "LIGHT")
_LOOKS = re.compile(r"color$|hide_render$|hide_select$|visible_|pass_index$|show_|display")
_TRANSPARENCY = ("Alpha", "Transmission Weight")
# Exporters key what stands still too, with rounding errors.
_STILL = 1e-5


class AnimationEnds:
    """The last frame in which each object may change: `NEVER`, a number or `ALWAYS`. In doubt it is the later."""

    def __init__(self) -> None:
        self._ends: dict[Uid, float] = {}
        self._animated: dict[Uid, float] = {}
        self._curve_ends: dict[Uid, dict[str, float]] = {}

    def of(self, objects: Iterable[Uid]) -> dict[Uid, float]:
        """The end of each of `objects` that changes at all."""
        uids = set(objects)
        unknown = uids - self._ends.keys()
        lookup = BlockLookup("objects", len(unknown))
        for uid in unknown:
            self._end(lookup.get(uid))
        return {uid: end for uid, end in self._animated.items() if uid in uids}

    def note_changes(self, blocks: list[Any]) -> None:
        """Reads edited data-blocks again. If the end of one has changed, so may have that of any other."""
        before = {block: self._ends.pop(block.session_uid) for block in blocks if block.session_uid in self._ends}
        for block in blocks:
            self._curve_ends.pop(block.session_uid, None)
        has_action = any(block.id_type == "ACTION" for block in blocks)
        if has_action or any(self._end(block) != end for block, end in before.items()):
            self._ends, self._animated = {}, {}

    def _end(self, block: Any) -> float:
        if block is None:
            return NEVER
        if (uid := block.session_uid) not in self._ends:
            self._ends[uid] = NEVER  # Two objects may follow each other.
            end = self._ends[uid] = max([*self._own_ends(block), *map(self._end, _followed(block))], default=NEVER)
            if end != NEVER:
                self._animated[uid] = end
        return self._ends[uid]

    def _own_ends(self, block: Any) -> Iterator[float]:
        if _follows_time(block):
            yield ALWAYS
        if not (animation := getattr(block, "animation_data", None)):
            return
        yield self._action_end(animation.action, block)
        for strip in (strip for track in animation.nla_tracks if not track.mute for strip in track.strips):
            if not strip.mute and (not strip.action or self._action_end(strip.action, block) != NEVER):
                yield strip.frame_end
        for curve in animation.drivers:
            if not curve.mute and _matters(curve.data_path, block):
                sources = [target.id for variable in curve.driver.variables for target in variable.targets]
                timed = "frame" in curve.driver.expression or any(s and s.id_type == "SCENE" for s in sources)
                yield ALWAYS if timed else max(map(self._end, sources), default=NEVER)

    def _action_end(self, action: Any, owner: Any) -> float:
        if action is None:
            return NEVER
        if action.session_uid not in self._curve_ends:
            ends = self._curve_ends[action.session_uid] = {}
            for curve in action_curves(action):
                ends[curve.data_path] = max(ends.get(curve.data_path, NEVER), _curve_end(curve))
        ends = self._curve_ends[action.session_uid]
        return max((end for path, end in ends.items() if _matters(path, owner)), default=NEVER)


def may_start_blocking(obj: Any) -> bool:
    """Whether an object that blocks nothing now has its visibility or a setting keyed or driven, or its material."""
    paths = (
        {*keyed_paths(obj), *(curve.data_path for curve in obj.animation_data.drivers)} if obj.animation_data else ()
    )
    materials = (slot.material for slot in obj.material_slots if slot.material)
    return any(path == "hide_viewport" or GROUP in path.lower() for path in paths) or any(
        material.animation_data or getattr(material.node_tree, "animation_data", None) for material in materials
    )


def _matters(path: str, owner: Any) -> bool:
    """Whether keying this property can change a bake."""
    if owner.id_type == "NODETREE" and owner.type == "SHADER":
        with suppress(ValueError):  # A curve may outlive its socket.
            return getattr(owner.path_resolve(path.rpartition(".")[0]), "name", "") in _TRANSPARENCY
        return False
    return GROUP in path.lower() if owner.id_type in _LOOKS_ONLY else not _LOOKS.match(path)


def _curve_end(curve: Any) -> float:
    modifiers = {modifier.type for modifier in curve.modifiers if not modifier.mute}
    keys = curve.keyframe_points
    if curve.mute or not (modifiers or keys):
        return ALWAYS if len(curve.sampled_points) else NEVER
    if modifiers - {"CYCLES", "LIMITS", "STEPPED"}:
        return ALWAYS
    points = np.empty((3, len(keys) * 2), np.float32)
    for row, name in zip(points, ("co", "handle_left", "handle_right"), strict=True):
        keys.foreach_get(name, row)
    if not len(keys) or np.ptp(points[:, 1::2]) <= _STILL:
        return NEVER
    return ALWAYS if modifiers or curve.extrapolation == "LINEAR" else float(points[0, -2])


def _follows_time(block: Any) -> bool:
    if block.id_type == "NODETREE":
        return any(node.bl_idname in _FOLLOW_TIME for node in block.nodes)
    if block.id_type != "OBJECT":
        return False
    body = block.rigid_body
    return (
        bool(body and body.type == "ACTIVE")
        or any(user.type in _FOLLOW_TIME for user in _modifiers_and_constraints(block))
        or any(system.settings.type == "EMITTER" for system in block.particle_systems)
    )


def _followed(block: Any) -> Iterator[Any]:
    """The data-blocks whose changes can move or reshape this one. Some may be None."""
    if block.id_type == "COLLECTION":
        # A prefab may hold a swinging lamp.
        yield from (obj for obj in block.all_objects if obj.type not in _LOOKS_ONLY or role_of(obj))
    elif block.id_type == "NODETREE":
        for node in block.nodes:
            yield getattr(node, "node_tree", None)
            yield from (socket.default_value for socket in node.inputs if socket.type in ("OBJECT", "COLLECTION"))
    elif block.id_type == "MATERIAL":
        yield block.node_tree
    elif block.id_type == "OBJECT":
        yield from (block.parent, block.data, block.instance_collection, getattr(block.data, "shape_keys", None))
        yield from (slot.material for slot in block.material_slots)
        for user in _modifiers_and_constraints(block):
            yield from _pointed_at(user)
            yield from (target.target for target in getattr(user, "targets", ()))
            # The inputs of geometry nodes are custom properties, until Blender gives them a struct of their own.
            if user.type == "NODES" and not hasattr(user, "properties"):
                yield from (value for value in user.values() if isinstance(value, bpy.types.ID))


def _modifiers_and_constraints(obj: Any) -> list[Any]:
    bones = obj.pose.bones if obj.pose else ()
    return [*obj.modifiers, *obj.constraints, *(constraint for bone in bones for constraint in bone.constraints)]


def _pointed_at(struct: Any, depth: int = 3) -> Iterator[Any]:
    """The data-blocks that a struct's properties point to, down through `depth` levels of nested structs."""
    for field in struct.bl_rna.properties:
        if field.type == "POINTER" and field.identifier != "rna_type":
            pointed = getattr(struct, field.identifier)
            if isinstance(pointed, bpy.types.ID):
                yield pointed
            elif pointed is not None and depth:
                yield from _pointed_at(pointed, depth - 1)
