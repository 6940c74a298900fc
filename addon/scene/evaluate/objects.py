"""Where Blender puts each object and what shape it gives it, kept until the object changes."""

from collections.abc import Collection
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from ...core.arrays import Floats, frozen
from ..index.objects import BlockLookup, ObjectInfo, Uid, object_info
from ..resolve.objects import PendingObject, ResolvedObject, ResolvedScene
from .disabled import DisabledDependencies, plain_matrix
from .enabling import temporarily_enabled
from .generated_instances import InstanceGroup, read_instances
from .meshes import GeometryReader, ObjectGeometry


class EvaluatedObjects:
    """The matrix, geometry and instances of each object. An entry is there only while it is current."""

    def __init__(self) -> None:
        self.matrices: dict[Uid, Floats] = {}
        self.geometries: dict[Uid, ObjectGeometry | None] = {}
        self.instances: dict[Uid, tuple[InstanceGroup, ...]] = {}
        self.dependencies: dict[Uid, DisabledDependencies] = {}
        self._reader = GeometryReader()

    def forget(self, uid: Uid, *, geometry: bool = True) -> None:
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

        Returns the facts about the objects that had to be enabled, as they were with their keys and drivers run.
        """
        objects = BlockLookup("objects", len(due))
        self._reader.forget_addresses()
        live, disabled = [], []
        for wanted in due:
            member = wanted.member
            obj = objects.get(member.uid, member.structure.name)
            if obj is None:  # Deleted since the read began; the next one will not ask for it.
                self.matrices[member.uid], self.geometries[member.uid] = np.identity(4), None
            elif not wanted.disabled_by:
                live.append(wanted)
            else:
                self.dependencies[member.uid] = DisabledDependencies.over(obj)
                if (matrix := plain_matrix(obj)) is None:
                    disabled.append(wanted)
                else:
                    self._keep(member, obj, matrix)
        # In rounds, since enabling an object also brings it into any geometry nodes that use its collection.
        disabled_by = {instancer.uid: list(resolved.disabled_instancers(instancer)) for instancer in instancers}
        read_round = partial(self._read_round, view_layer, resolved, objects)
        read_round(live, [instancer for instancer in instancers if not disabled_by[instancer.uid]], [])
        instancers = [instancer for instancer in instancers if disabled_by[instancer.uid]]
        played = read_round(
            disabled, instancers, list(chain(*disabled_by.values(), *(wanted.disabled_by for wanted in disabled)))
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
        played = [member for member, its_disabled in due if its_disabled]
        with temporarily_enabled(view_layer, objects, disabled_by, instancers, played):
            depsgraph = view_layer.depsgraph
            self._reader.forget_addresses()
            for member, _ in due:
                evaluated = objects.get(member.uid).evaluated_get(depsgraph)
                self._keep(member, evaluated, evaluated.matrix_world)
            if instancers:
                self.instances |= read_instances(
                    depsgraph, resolved, {instancer.uid: instancer for instancer in instancers}, self._reader
                )
            return {member.uid: _as_disabled(member, object_info(objects.get(member.uid))) for member in played}

    def _keep(self, member: ResolvedObject, obj: Any, matrix: Any) -> None:
        if member.uid not in self.geometries:
            self.geometries[member.uid] = self._reader.of_object(obj) if _shows_itself(member, obj) else None
        self.matrices[member.uid] = frozen(np.array([row[:] for row in matrix]))


def _as_disabled(member: ResolvedObject, info: ObjectInfo) -> ObjectInfo:
    return info._replace(structure=info.structure._replace(disabled=member.structure.disabled))


def _shows_itself(member: ResolvedObject, obj: Any) -> bool:
    if not member.structure.generates:
        return True
    # What geometry nodes make of a curve is listed among its instances.
    return member.structure.type == "MESH" and (obj.show_instancer_for_viewport or not obj.is_instancer)
