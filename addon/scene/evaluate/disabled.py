"""Tracks objects that count though disabled in viewports. Blender neither evaluates them nor reports their changes."""

from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

import bpy

from ..index.objects import BlockLookup, Uid


class DisabledDependencies(NamedTuple):
    """What a disabled object depends on, kept to detect the changes that Blender does not report.

    `followed` has the names of the object and its dependencies, `data` their data-blocks, and `poses` their
    `matrix_basis`.
    """

    followed: dict[Uid, str]
    data: set[Uid]
    poses: list[object]
    animated: bool

    @classmethod
    def over(cls, obj: Any) -> "DisabledDependencies":
        """Records an object's dependencies as they are now."""
        objects = with_dependencies(obj)
        names = {other.session_uid: other.name for other in objects}
        data = {other.data.session_uid for other in objects if other.data}
        return cls(names, data, [_pose(other) for other in objects], bool(animated_among(objects)))

    def follows(self, objects: Collection[Uid], data: set[Uid]) -> bool:
        """Whether it depends on any of these objects or data-blocks."""
        return any(uid in objects for uid in self.followed) or not data.isdisjoint(self.data)

    def was_moved(self, objects: BlockLookup) -> bool:
        """Whether the object or a dependency has been moved or deleted since it was recorded."""
        return self.poses != [_pose(objects.get(*other)) for other in self.followed.items()]


def matrix_without_evaluating(obj: Any) -> Any:
    """An object's world matrix, if that and its shape are known without evaluating it, as for most hulls. Else None."""
    data = obj.data
    if obj.type not in ("MESH", "EMPTY") or obj.modifiers:
        return None
    if obj.type == "MESH" and (data.shape_keys or data.is_editmode):
        return None
    return _unevaluated_matrix(obj)


def with_dependencies(obj: Any) -> list[Any]:
    """The object, and every other that its transform or shape depends on."""
    followed = [obj]
    for follower in followed:
        followed += [other for other in dict.fromkeys(_directly_followed(follower)) if other not in followed]
    return followed


def animated_among(objects: Collection[Any]) -> list[Any]:
    """Those of the objects, their data and their shape keys that have keys or drivers."""
    blocks = (block for obj in objects for block in (obj, obj.data, getattr(obj.data, "shape_keys", None)))
    return [block for block in blocks if getattr(block, "animation_data", None)]


def _unevaluated_matrix(obj: Any) -> Any:
    parent = obj.parent
    if obj.animation_data or obj.constraints or obj.rigid_body:
        return None
    if parent is None:
        return obj.matrix_basis
    if obj.parent_type != "OBJECT" or parent.type == "CURVE":  # A child may ride along a curve.
        return None
    above = _unevaluated_matrix(parent)
    return None if above is None else above @ obj.matrix_parent_inverse @ obj.matrix_basis


def _directly_followed(obj: Any) -> Iterator[Any]:
    if obj.parent:
        yield obj.parent
    for user in (*obj.modifiers, *obj.constraints):
        for pointed in (getattr(user, field.identifier) for field in user.bl_rna.properties if field.type == "POINTER"):
            if isinstance(pointed, bpy.types.Object):
                yield pointed
            elif isinstance(pointed, bpy.types.Collection):
                yield from pointed.all_objects


def _pose(obj: Any) -> object:
    return obj and obj.matrix_basis.copy()
