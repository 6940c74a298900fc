"""Each object's evaluated matrix, geometry and instances, cached until the object changes."""

from collections.abc import Collection
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from ...core.arrays import Floats, frozen
from ..index.objects import BlockLookup, ObjectInfo, Uid, object_info
from ..resolve.objects import PendingObject, ResolvedObject, ResolvedScene
from .disabled import DisabledDependencies, matrix_without_evaluating
from .enabling import temporarily_enabled
from .generated_instances import InstanceGroup, read_instances
from .meshes import GeometryReader, ObjectGeometry
from .reposing import reposed


class EvaluatedObjects:
    """The matrix, geometry and instances of each object. An entry is there only while it is current.

    The exception is the geometry of the objects in `reposed`, whose vertices are still to be read again.
    """

    def __init__(self) -> None:
        self.matrices: dict[Uid, Floats] = {}
        self.geometries: dict[Uid, ObjectGeometry | None] = {}
        self.instances: dict[Uid, tuple[InstanceGroup, ...]] = {}
        self.dependencies: dict[Uid, DisabledDependencies] = {}
        self.reposed: set[Uid] = set()
        self._reader = GeometryReader()

    def forget(self, uid: Uid, *, geometry: bool = True) -> None:
        """Drops an object's matrix and dependencies, and its geometry too unless `geometry` is False."""
        self.matrices.pop(uid, None)
        self.dependencies.pop(uid, None)
        if geometry:
            self.geometries.pop(uid, None)

    def read(
        self,
        view_layer: Any,
        resolved: ResolvedScene,
        due: Collection[PendingObject],
        instancers: Collection[ResolvedObject],
    ) -> dict[Uid, ObjectInfo]:
        """Evaluates what is `due`, and lists the instances of `instancers`.

        Returns the info of the objects that had to be enabled, as read with their keys and drivers evaluated.
        """
        objects = BlockLookup("objects", len(due))
        self._reader.forget_addresses()
        live, disabled = [], []
        for pending in due:
            resolved_obj = pending.object
            obj = objects.get(resolved_obj.uid, resolved_obj.structure.name)
            if obj is None:  # Deleted since the read began; the next one will not ask for it.
                self.matrices[resolved_obj.uid], self.geometries[resolved_obj.uid] = np.identity(4), None
            elif not pending.disabled_by:
                live.append(pending)
            else:
                self.dependencies[resolved_obj.uid] = DisabledDependencies.over(obj)
                if (matrix := matrix_without_evaluating(obj)) is None:
                    disabled.append(pending)
                else:
                    self._keep(resolved_obj, obj, matrix)
        # In rounds, since enabling an object also brings it into any geometry nodes that use its collection.
        disabled_by = {instancer.uid: list(resolved.disabled_instancers(instancer)) for instancer in instancers}
        read_round = partial(self._read_round, view_layer, resolved, objects)
        read_round(live, [instancer for instancer in instancers if not disabled_by[instancer.uid]], [])
        instancers = [instancer for instancer in instancers if disabled_by[instancer.uid]]
        played = read_round(
            disabled, instancers, list(chain(*disabled_by.values(), *(pending.disabled_by for pending in disabled)))
        )
        for instancer in instancers:
            if any(group.source != group.path[-1] for group in self.instances[instancer.uid]):
                read_round([], [instancer], disabled_by[instancer.uid])
        return played

    def _read_round(
        self,
        view_layer: Any,
        resolved: ResolvedScene,
        objects: BlockLookup,
        due: list[PendingObject],
        instancers: list[ResolvedObject],
        disabled_by: list[ResolvedObject],
    ) -> dict[Uid, ObjectInfo]:
        played = [resolved_obj for resolved_obj, its_disabled in due if its_disabled]
        with temporarily_enabled(view_layer, objects, disabled_by, instancers, played):
            depsgraph = view_layer.depsgraph
            self._reader.forget_addresses()
            for resolved_obj, _ in due:
                evaluated = objects.get(resolved_obj.uid).evaluated_get(depsgraph)
                self._keep(resolved_obj, evaluated, evaluated.matrix_world)
            if instancers:
                self.instances |= read_instances(
                    depsgraph, resolved, {instancer.uid: instancer for instancer in instancers}, self._reader
                )
            return {
                resolved_obj.uid: _as_disabled(resolved_obj, object_info(objects.get(resolved_obj.uid)))
                for resolved_obj in played
            }

    def _keep(self, resolved_obj: ResolvedObject, obj: Any, matrix: Any) -> None:
        if resolved_obj.uid in self.reposed:
            self.reposed.remove(resolved_obj.uid)
            if geometry := reposed(obj, self.geometries.pop(resolved_obj.uid, None)):
                self.geometries[resolved_obj.uid] = geometry
        if resolved_obj.uid not in self.geometries:
            self.geometries[resolved_obj.uid] = (
                self._reader.of_object(obj) if _shows_itself(resolved_obj, obj) else None
            )
        self.matrices[resolved_obj.uid] = frozen(np.array([row[:] for row in matrix]))


def _as_disabled(resolved_obj: ResolvedObject, info: ObjectInfo) -> ObjectInfo:
    return info._replace(structure=info.structure._replace(disabled=resolved_obj.structure.disabled))


def _shows_itself(resolved_obj: ResolvedObject, obj: Any) -> bool:
    """Whether an object's own faces count, besides any instances that it makes."""
    if not resolved_obj.structure.generates:
        return True
    # What geometry nodes make of a curve is listed among its instances.
    return resolved_obj.structure.type == "MESH" and (obj.show_instancer_for_viewport or not obj.is_instancer)
