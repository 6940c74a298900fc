"""Where Blender puts each object and what shape it gives it, kept until the object changes."""

from collections.abc import Collection
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from ...core.arrays import Floats, frozen
from ..index.objects import Facts, Lookup, Uid, object_facts
from ..resolve.objects import Layout, Member, Wanted
from .disabled import Watch, plain_matrix
from .enabling import revealed
from .generated_instances import Spawn, read_spawns
from .meshes import Shape, ShapeReader


class Evaluation:
    """An object is in `matrices` and `shapes`, and a maker of instances in `spawns`, only while those are current."""

    def __init__(self) -> None:
        self.matrices: dict[Uid, Floats] = {}
        self.shapes: dict[Uid, Shape | None] = {}
        self.spawns: dict[Uid, tuple[Spawn, ...]] = {}
        self.watches: dict[Uid, Watch] = {}
        self._reader = ShapeReader()

    def forget(self, uid: Uid, *, shape: bool = True) -> None:
        self.matrices.pop(uid, None)
        self.watches.pop(uid, None)
        if shape:
            self.shapes.pop(uid, None)

    def read(
        self, view_layer: Any, layout: Layout, due: Collection[Wanted], makers: Collection[Member]
    ) -> dict[Uid, Facts]:
        """Evaluates what is `due`, and lists the instances of `makers`.

        Returns the facts about the objects that had to be enabled, as they were with their keys and drivers run.
        """
        objects = Lookup("objects", len(due))
        self._reader.forget_addresses()
        live, veiled = [], []
        for wanted in due:
            member = wanted.member
            obj = objects.get(member.uid, member.ties.name)
            if obj is None:  # Deleted since the read began; the next one will not ask for it.
                self.matrices[member.uid], self.shapes[member.uid] = np.identity(4), None
            elif not wanted.veils:
                live.append(wanted)
            else:
                self.watches[member.uid] = Watch.over(obj)
                if (matrix := plain_matrix(obj)) is None:
                    veiled.append(wanted)
                else:
                    self._keep(member, obj, matrix)
        # In rounds, since enabling an object also brings it into any geometry nodes that use its collection.
        veils = {maker.uid: list(layout.veils_on_instances(maker)) for maker in makers}
        read_round = partial(self._read_round, view_layer, layout, objects)
        read_round(live, [maker for maker in makers if not veils[maker.uid]], [])
        makers = [maker for maker in makers if veils[maker.uid]]
        played = read_round(veiled, makers, list(chain(*veils.values(), *(wanted.veils for wanted in veiled))))
        for maker in makers:
            if any(spawn.source != spawn.route[-1] for spawn in self.spawns[maker.uid]):
                read_round([], [maker], veils[maker.uid])
        return played

    def _read_round(
        self,
        view_layer: Any,
        layout: Layout,
        objects: Lookup,
        due: list[Wanted],
        makers: list[Member],
        veils: list[Member],
    ) -> dict[Uid, Facts]:
        played = [member for member, its_veils in due if its_veils]
        with revealed(view_layer, objects, veils, makers, played):
            depsgraph = view_layer.depsgraph
            self._reader.forget_addresses()
            for member, _ in due:
                evaluated = objects.get(member.uid).evaluated_get(depsgraph)
                self._keep(member, evaluated, evaluated.matrix_world)
            if makers:
                self.spawns |= read_spawns(depsgraph, layout, {maker.uid: maker for maker in makers}, self._reader)
            return {member.uid: _as_disabled(member, object_facts(objects.get(member.uid))) for member in played}

    def _keep(self, member: Member, obj: Any, matrix: Any) -> None:
        if member.uid not in self.shapes:
            self.shapes[member.uid] = self._reader.of_object(obj) if _shows_itself(member, obj) else None
        self.matrices[member.uid] = frozen(np.array([row[:] for row in matrix]))


def _as_disabled(member: Member, facts: Facts) -> Facts:
    return facts._replace(ties=facts.ties._replace(disabled=member.ties.disabled))


def _shows_itself(member: Member, obj: Any) -> bool:
    if not member.ties.generates:
        return True
    # What geometry nodes make of a curve is listed among its instances.
    return member.ties.type == "MESH" and (obj.show_instancer_for_viewport or not obj.is_instancer)
