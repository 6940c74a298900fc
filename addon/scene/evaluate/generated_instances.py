"""The instances that geometry nodes, particles and vertex or face instancing make.

Blender lists them only for the whole scene at once. Prefabs are expanded without that list, so that one can be moved
without going through it.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from ...core.arrays import Floats, frozen
from ..index.objects import Uid
from ..resolve.objects import Layout, Member
from .meshes import Shape, ShapeReader

# What fills a `persistent_id` after the last level of nesting.
_NO_LEVEL = 2**31 - 1


class Spawn(NamedTuple):
    """Copies of one thing, at `matrices` (k, 4, 4) in the scene.

    `route` leads from the object in the scene, through prefabs, to the one that made the copies. `source` is the
    object that they come from, and `whole` says that they are that object itself, not some geometry of it.
    """

    route: tuple[Uid, ...]
    source: Uid
    whole: bool
    shape: Shape | None
    matrices: Floats


def read_spawns(
    depsgraph: Any, layout: Layout, makers: Mapping[Uid, Member], shapes: ShapeReader
) -> dict[Uid, tuple[Spawn, ...]]:
    """The instances of each of `makers`, which are objects in the scene."""
    found: dict[tuple[Any, ...], tuple[Spawn, list[int]]] = {}
    routes = _Routes(layout)
    last_parent = maker = None
    route: tuple[Uid, ...] | None = None
    index = -1
    for index, instance in enumerate(depsgraph.object_instances):
        parent = instance.parent
        if parent is None:
            continue
        if parent is not last_parent:
            last_parent, maker = parent, makers.get(parent.original.session_uid)
            route = maker and (maker.uid,)
        if maker is None:
            continue
        if not maker.ties.generates:
            route = routes.through_prefabs(maker, parent.original, instance.persistent_id)
        if route is None:
            continue
        source, copy = instance.instance_object, instance.object
        key = (route, source, copy.data)
        entry = found.get(key)
        if entry is None:
            entry = found[key] = (_spawn(route, source, copy, shapes), [])
        entry[1].append(index)
    spawns: dict[Uid, list[Spawn]] = {uid: [] for uid in makers}
    if found:
        matrices = np.empty((index + 1, 4, 4), np.float32)
        depsgraph.object_instances.foreach_get("matrix_world", matrices.ravel())
        for spawn, indices in found.values():
            placed = frozen(np.ascontiguousarray(matrices[indices].transpose(0, 2, 1), np.float64))
            spawns[spawn.route[0]].append(spawn._replace(matrices=placed))
    return {uid: tuple(made) for uid, made in spawns.items()}


def _spawn(route: tuple[Uid, ...], source: Any, copy: Any, shapes: ShapeReader) -> Spawn:
    uid = source.original.session_uid
    whole = uid != route[-1] and copy.data == source.data
    # A curve or a text is listed twice: as itself, and as the mesh that it makes.
    shape = None
    if copy.type == "MESH":
        shape = shapes.of_object(source) if whole else shapes.of_instance(copy)
    return Spawn(route, uid, whole, shape, np.empty((0, 4, 4)))


class _Routes:
    """An instance's `persistent_id` holds, innermost first, its index in each collection that it came through."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._objects: dict[Uid, list[Any]] = {}

    def through_prefabs(self, member: Member, obj: Any, persistent_id: Any) -> tuple[Uid, ...] | None:
        """None for the prefabs' own objects, which are read without this list."""
        route = [member.uid]
        for index in reversed([index for index in persistent_id[:] if index != _NO_LEVEL]):
            if member.wanted and member.ties.generates:
                return tuple(route)
            if (prefab := member.prefab) is None:
                break
            if prefab not in self._objects:
                self._objects[prefab] = obj.instance_collection.all_objects[:]
            obj = self._objects[prefab][index]
            member = self._layout.prefab(prefab).members[obj.session_uid]
            route.append(member.uid)
        return None
