"""Which of its own axes a character faces along."""

import re
from collections.abc import Iterator
from typing import Any

from mathutils import Vector

from ...core.settings import table
from ...scene.properties.values import stored_value

# As in "hand.L", "mixamorig:LeftHand", "hand_l" and "Bip01 L Hand".
_LEFT = re.compile(r"Left|LEFT|(?<![a-z])left|(?<![A-Za-z])[Ll](?![A-Za-z])")
_RIGHT = {"Left": "Right", "LEFT": "RIGHT", "left": "right", "L": "R", "l": "r"}
_UP = Vector((0, 0, 1))
# The cosine of the angle from upright within which an axis counts as vertical.
_VERTICAL = 0.9


def store_forward(obj: Any) -> None:
    """Sets `forward` on a character that has none and does not face +Y. Other objects are left as they are."""
    forward = None if stored_value(obj, "forward") else _forward_of(obj)
    if forward not in (None, table.OBSERVER["forward"].default):
        obj.sightline.forward = forward


def _forward_of(obj: Any) -> str | None:
    if obj.type not in ("ARMATURE", "MESH", "EMPTY"):
        return None
    rig = max(_rigs(obj), key=lambda found: len(found[0].data.bones), default=None)
    if rig is None:
        # A mesh that an importer has stood up by a quarter turn. Any other is taken to be as its designer aimed it.
        stood_up = obj.type == "MESH" and obj.dimensions.y >= max(obj.dimensions) and _is_y_up(obj.matrix_world)
        return "+Z" if stood_up else None
    ahead = _ahead(*rig)
    axes = dict(zip("XYZ", (column.normalized() for column in obj.matrix_world.to_3x3().col), strict=True))
    return max(table.AXES, key=lambda name: axes[name[1]].dot(ahead) * (-1 if name[0] == "-" else 1))


def _rigs(obj: Any) -> Iterator[tuple[Any, Any]]:
    """The armatures that an object is, is deformed by, is the parent of or instances, each with its world matrix."""
    skinned_by = (modifier.object for modifier in obj.modifiers if modifier.type == "ARMATURE")
    for other in (obj, *skinned_by, *obj.children_recursive):
        if other and other.type == "ARMATURE":
            yield other, other.matrix_world
    if obj.instance_type == "COLLECTION" and obj.instance_collection:
        for other in obj.instance_collection.all_objects:
            if other.type == "ARMATURE":
                # Blender does not keep the world matrix of a prefab's object up to date.
                yield other, obj.matrix_world @ _matrix_in_prefab(other)


def _matrix_in_prefab(obj: Any) -> Any:
    return (
        _matrix_in_prefab(obj.parent) @ obj.matrix_parent_inverse @ obj.matrix_basis if obj.parent else obj.matrix_basis
    )


def _ahead(armature: Any, matrix: Any) -> Any:
    """The way that a rig faces in the world: across its left and right bones, or else as rigs usually do."""
    bones, turn, left = armature.data.bones, matrix.to_3x3(), Vector()
    for bone in bones:
        other = bones.get(_LEFT.sub(lambda found: _RIGHT[found.group()], bone.name), bone)
        left += bone.head_local - other.head_local
    ahead = (turn @ left).cross(_UP) * (-1 if turn.is_negative else 1)
    return ahead if ahead.length > 1e-4 else turn @ Vector((0, 0, 1) if _is_y_up(matrix) else (0, -1, 0))


def _is_y_up(matrix: Any) -> bool:
    return bool(matrix.to_3x3().col[1].normalized().z > _VERTICAL)
