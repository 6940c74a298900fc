"""The instances that geometry nodes, particles and vertex or face instancing make.

Blender lists them only for the whole scene at once. Prefabs are expanded without that list, so that one can be moved
without going through it.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from ...core.arrays import Floats, frozen
from ..index.objects import Uid
from ..resolve.objects import ResolvedObject, ResolvedScene
from .meshes import GeometryReader, ObjectGeometry

# What fills a `persistent_id` after the last level of nesting.
_NO_LEVEL = 2**31 - 1


class InstanceGroup(NamedTuple):
    """Copies of one thing, at `matrices` (k, 4, 4) in the scene.

    `path` leads from the object in the scene, through prefabs, to the one that made the copies. `source` is the
    object that they come from, and `whole` says that they are that object itself, not some geometry of it.
    """

    path: tuple[Uid, ...]
    source: Uid
    whole: bool
    geometry: ObjectGeometry | None
    matrices: Floats


def read_instances(
    depsgraph: Any, resolved: ResolvedScene, instancers: Mapping[Uid, ResolvedObject], geometries: GeometryReader
) -> dict[Uid, tuple[InstanceGroup, ...]]:
    """The instances of each of `instancers`, which are objects in the scene."""
    found: dict[tuple[Any, ...], tuple[InstanceGroup, list[int]]] = {}
    paths = _PrefabPaths(resolved)
    last_parent = instancer = None
    path: tuple[Uid, ...] | None = None
    index = -1
    for index, instance in enumerate(depsgraph.object_instances):
        parent = instance.parent
        if parent is None:
            continue
        if parent is not last_parent:
            last_parent, instancer = parent, instancers.get(parent.original.session_uid)
            path = instancer and (instancer.uid,)
        if instancer is None:
            continue
        if not instancer.structure.generates:
            path = paths.through_prefabs(instancer, parent.original, instance.persistent_id)
        if path is None:
            continue
        source, copy = instance.instance_object, instance.object
        key = (path, source, copy.data)
        entry = found.get(key)
        if entry is None:
            entry = found[key] = (_instance_group(path, source, copy, geometries), [])
        entry[1].append(index)
    instances: dict[Uid, list[InstanceGroup]] = {uid: [] for uid in instancers}
    if found:
        matrices = np.empty((index + 1, 4, 4), np.float32)
        depsgraph.object_instances.foreach_get("matrix_world", matrices.ravel())
        for group, indices in found.values():
            placed = frozen(np.ascontiguousarray(matrices[indices].transpose(0, 2, 1), np.float64))
            instances[group.path[0]].append(group._replace(matrices=placed))
    return {uid: tuple(made) for uid, made in instances.items()}


def _instance_group(path: tuple[Uid, ...], source: Any, copy: Any, geometries: GeometryReader) -> InstanceGroup:
    uid = source.original.session_uid
    whole = uid != path[-1] and copy.data == source.data
    # A curve or a text is listed twice: as itself, and as the mesh that it makes.
    geometry = None
    if copy.type == "MESH":
        geometry = geometries.of_object(source) if whole else geometries.of_instance(copy)
    return InstanceGroup(path, uid, whole, geometry, np.empty((0, 4, 4)))


class _PrefabPaths:
    """Finds the prefabs that an instance came through. Its `persistent_id` has its index in each, innermost first."""

    def __init__(self, resolved: ResolvedScene) -> None:
        self._resolved = resolved
        self._objects: dict[Uid, list[Any]] = {}

    def through_prefabs(self, resolved_obj: ResolvedObject, obj: Any, persistent_id: Any) -> tuple[Uid, ...] | None:
        """The uids from `resolved_obj` down to the object that generated an instance.

        None for the prefabs' own objects, which are read without Blender's list of instances.
        """
        path = [resolved_obj.uid]
        for index in reversed([index for index in persistent_id[:] if index != _NO_LEVEL]):
            if resolved_obj.needed and resolved_obj.structure.generates:
                return tuple(path)
            if (prefab := resolved_obj.prefab) is None:
                break
            if prefab not in self._objects:
                self._objects[prefab] = obj.instance_collection.all_objects[:]
            obj = self._objects[prefab][index]
            resolved_obj = self._resolved.prefab(prefab).objects[obj.session_uid]
            path.append(resolved_obj.uid)
        return None
