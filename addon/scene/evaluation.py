"""Where Blender puts each object and what shape it gives it, kept until the object changes."""

from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

import bpy
import numpy as np

from ..core.arrays import Floats, frozen
from .facts import Lookup, Uid
from .instances import Spawn, read_spawns
from .layout import Layout, Member
from .meshes import Shape, ShapeReader
from .revealing import revealed


class _Watch(NamedTuple):
    """What stands in for Blender's updates on a disabled object: itself and all that it follows, and how they lay."""

    followed: dict[Uid, str]
    poses: list[Any]
    animated: bool


class Evaluation:
    """An object has an entry in `matrices` and `shapes`, and a maker of instances one in `spawns`, while it is current."""

    def __init__(self) -> None:
        self.matrices: dict[Uid, Floats] = {}
        self.shapes: dict[Uid, Shape | None] = {}
        self.spawns: dict[Uid, tuple[Spawn, ...]] = {}
        self._watches: dict[Uid, _Watch] = {}
        self._reader = ShapeReader()

    def forget(self, uid: Uid, *, shape: bool = True) -> None:
        self.matrices.pop(uid, None)
        if shape:
            self.shapes.pop(uid, None)
            self._watches.pop(uid, None)

    def changed_unseen(self, changed: Collection[Uid], *, frame: bool, anything: bool) -> set[Uid]:
        """The disabled objects that may have changed with the `changed` ones, with the `frame`, or by hand."""
        objects = Lookup("objects")
        return {
            uid
            for uid, watch in self._watches.items()
            if (frame and watch.animated)
            or not watch.followed.keys().isdisjoint(changed)
            or (anything and watch.poses != [_pose(objects.get(*other)) for other in watch.followed.items()])
        }

    def read(self, view_layer: Any, layout: Layout, members: Collection[Member], makers: Collection[Member]) -> None:
        """Evaluates `members`, and lists the instances of `makers`."""
        objects = Lookup("objects")
        disabled = [member for member in members if member.disabled]
        with revealed(view_layer, objects, [*disabled, *_disabled_within(layout, makers)], makers):
            depsgraph = view_layer.depsgraph
            self._reader.forget_addresses()
            for member in members:
                self._read_member(member, objects.get(member.uid, member.ties.name), depsgraph)
            if makers:
                self.spawns |= read_spawns(depsgraph, layout, {maker.uid: maker for maker in makers}, self._reader)
        for member in disabled:
            if obj := objects.get(member.uid, member.ties.name):
                self._watches[member.uid] = _watch(obj)

    def _read_member(self, member: Member, obj: Any, depsgraph: Any) -> None:
        if obj is None:  # Deleted since the read began; the next one will not ask for it.
            self.matrices[member.uid], self.shapes[member.uid] = np.identity(4), None
            return
        evaluated = obj.evaluated_get(depsgraph)
        if member.uid not in self.shapes:
            self.shapes[member.uid] = self._reader.of_object(evaluated) if _shows_itself(member, obj) else None
        self.matrices[member.uid] = frozen(np.array(evaluated.matrix_world, np.float64))


def _shows_itself(member: Member, obj: Any) -> bool:
    if not member.ties.generates:
        return True
    # What geometry nodes make of a curve is listed among its instances.
    return member.ties.type == "MESH" and (obj.show_instancer_for_viewport or not obj.is_instancer)


def _disabled_within(layout: Layout, makers: Collection[Member]) -> Iterator[Member]:
    """The disabled objects in the makers' prefabs that lead to instances."""
    members, seen = list(makers), set()
    for member in members:
        if member.disabled:
            yield member
        if (prefab := member.prefab) is not None and prefab not in seen:
            seen.add(prefab)
            members += filter(layout.generates, layout.prefab(prefab).members.values())


def _watch(obj: Any) -> _Watch:
    followed = [obj]
    for follower in followed:
        followed += [other for other in dict.fromkeys(_followed_by(follower)) if other not in followed]
    blocks = [block for other in followed for block in (other, other.data, getattr(other.data, "shape_keys", None))]
    return _Watch(
        {other.session_uid: other.name for other in followed},
        [_pose(other) for other in followed],
        any(getattr(block, "animation_data", None) for block in blocks),
    )


def _followed_by(obj: Any) -> Iterator[Any]:
    if obj.parent:
        yield obj.parent
    for user in (*obj.modifiers, *obj.constraints):
        pointed = (getattr(user, field.identifier) for field in user.bl_rna.properties if field.type == "POINTER")
        yield from (other for other in pointed if isinstance(other, bpy.types.Object))


def _pose(obj: Any) -> object:
    return obj and (obj.matrix_basis.copy(), len(obj.modifiers), len(obj.constraints))
