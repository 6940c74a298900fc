"""Expands collection instances (prefabs) into the meshes and markers that they hold. Nothing here touches Blender."""

from collections.abc import Iterator, Mapping
from functools import reduce
from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats, frozen
from ...core.settings.senses import merged_values
from ...core.settings.table import MARKER_ROLES
from ..blocking import with_instancer
from ..evaluate.generated_instances import InstanceGroup
from ..evaluate.meshes import ObjectGeometry
from ..evaluate.objects import EvaluatedObjects
from ..index.objects import SURFACE_TYPES, ObjectInfo, Uid
from ..limits import refuse_too_many_copies, refuse_too_many_markers
from ..properties.export_extras import ABSENT_SCALE
from ..resolve.objects import ResolvedGroup, ResolvedObject, ResolvedScene
from .characters import CharacterFinder
from .markers import LocalMarker, own_meshes
from .parts import MeshCopies

IDENTITY = frozen(np.identity(4))


class PrefabContents(NamedTuple):
    """The meshes and markers of a prefab or of generated instances. `sources` are the objects that they come from."""

    pieces: tuple[MeshCopies, ...] = ()
    local_markers: tuple[LocalMarker, ...] = ()
    sources: frozenset[Uid] = frozenset()


_NOTHING = PrefabContents()


class PrefabExpander:
    """Expands collection instances into meshes and markers. It caches, so make a new one after any edit."""

    def __init__(
        self, resolved: ResolvedScene, infos: Mapping[Uid, ObjectInfo], evaluation: EvaluatedObjects, to_metres: Floats
    ) -> None:
        self._resolved, self._infos, self._evaluation = resolved, infos, evaluation
        self._prefabs: dict[Uid, PrefabContents] = {}
        self.characters = CharacterFinder(self.pieces, lambda obj: to_metres @ self.matrix(obj))

    def matrix(self, obj: ResolvedObject) -> Floats:
        """An object's evaluated matrix, or the identity if it is not evaluated."""
        return self._evaluation.matrices[obj.uid] if obj.needed else IDENTITY

    def pieces(self, obj: ResolvedObject) -> tuple[MeshCopies, ...]:
        """An object's own mesh and those of its prefab, in the object's space."""
        own: tuple[MeshCopies, ...] = ()
        if not obj.needed:
            if obj.structure.type in SURFACE_TYPES or obj.structure.prefab is not None:
                own = (MeshCopies("", None, IDENTITY[None], obj.rules),)
        elif (geometry := self._evaluation.geometries[obj.uid]) and (geometry.has_faces or _needs_faces(obj)):
            own = (MeshCopies("", geometry, IDENTITY[None], obj.rules),)
        inner = self.prefab(obj).pieces
        return own + tuple(piece._replace(rules=with_instancer(piece.rules, obj.rules)) for piece in inner)

    def prefab(self, instancer: ResolvedObject) -> PrefabContents:
        """The contents of an instancer's prefab, in the instancer's space but as yet without its settings."""
        uid = instancer.prefab
        if uid is None:
            return _NOTHING
        if uid not in self._prefabs:
            self._prefabs[uid] = _NOTHING  # A prefab may hold its own instancer.
            self._prefabs[uid] = self._expand(uid)
        return self._prefabs[uid]

    def local_markers(
        self, obj: ResolvedObject, group: ResolvedGroup, generated: PrefabContents = _NOTHING
    ) -> PrefabContents:
        """An object's own marker, if it is one, and the markers in its prefab, in the space of `group`."""
        inner = self.prefab(obj)
        if obj.role not in MARKER_ROLES and not inner.local_markers:
            return PrefabContents(sources=inner.sources) if inner.sources else _NOTHING
        matrix = self.matrix(obj)
        local_markers = [self._under_instancer(obj, local.moved(matrix)) for local in inner.local_markers]
        if obj.role not in MARKER_ROLES:
            return PrefabContents((), tuple(local_markers), inner.sources)
        attached = [group.objects[uid] for uid in group.attached.get(obj.uid, ())]
        ends, body, own = None, generated.pieces, 0
        if obj.role == "link":
            ends = self._ends(obj, attached)
        else:
            standing = own_meshes(obj, attached)
            body += tuple(piece for other in standing for piece in self._placed_pieces(other, IDENTITY))
            own, taken = len(body), {other.uid for other in standing}
            others = (other for other in attached if other.uid not in taken and (own or obj.role != "observer"))
            body += tuple(piece for other in others for piece in self._placed_pieces(other, IDENTITY))
        info = self._infos[obj.uid]
        values, carried = info.values, frozenset[Uid]()
        if obj.role == "observer" and not own and "eye_height" not in values:
            at_head, carried = self.characters.is_at_a_head(obj, group)
            values = {**values, "eye_height": 0.0} if at_head else values
        local_markers.append(LocalMarker(obj.name, obj, values, matrix, info.display_size, body, ends, own))
        sources = inner.sources.union(carried, *({other.uid} | self.prefab(other).sources for other in attached))
        return PrefabContents((), tuple(local_markers), sources)

    def generated(self, instancer: ResolvedObject) -> PrefabContents:
        """The instances that Blender listed for an object in the scene, in the scene's space."""
        instances = self._evaluation.instances.get(instancer.uid) if self._resolved.generates(instancer) else None
        if not instances:
            return _NOTHING
        copied = self._resolved.copied({group.source for group in instances if group.source != group.path[-1]})
        pieces = []
        local_markers: list[LocalMarker] = []
        for group in instances:
            path = self._objects_along(instancer, group.path)
            if group.source != group.path[-1]:
                path.append(copied.objects[group.source])
            if group.geometry and group.geometry.has_faces:
                rules = reduce(with_instancer, (obj.rules for obj in reversed(path)))
                pieces.append(MeshCopies("/".join(obj.name for obj in path[1:]), group.geometry, group.matrices, rules))
            if group.whole and path[-1].role in MARKER_ROLES and not any(obj.rules.skipped_as_disabled for obj in path):
                local_markers += self._generated_markers(group, path)
        return PrefabContents(tuple(pieces), tuple(local_markers), frozenset(copied.objects))

    def _expand(self, uid: Uid) -> PrefabContents:
        group = self._resolved.prefab(uid)
        shift = np.identity(4)
        shift[:3, 3] = np.negative(self._resolved.collections.by_uid[uid].offset)
        pieces: list[MeshCopies] = []
        local_markers: list[LocalMarker] = []
        sources, copies = set(group.objects), 0
        for obj in group.objects.values():
            brought = list(self._placed_pieces(self.characters.judged(obj, group)[0], shift))
            pieces += brought
            copies += sum(len(piece.matrices) for piece in brought)
            refuse_too_many_copies(copies, obj.name)
            contents = self.local_markers(obj, group)
            local_markers += (local.moved(shift) for local in contents.local_markers)
            sources |= contents.sources
            refuse_too_many_markers(len(local_markers))
        by_label = any(obj.structure.exported_name is not None for obj in group.objects.values())
        return PrefabContents(_joined_copies(pieces, by_label=by_label), tuple(local_markers), frozenset(sources))

    def _placed_pieces(self, obj: ResolvedObject, shift: Floats) -> Iterator[MeshCopies]:
        matrix = shift @ self.matrix(obj)
        is_absent = obj.structure.exported_name is not None and abs(matrix[:3, :3]).max() < 2 * ABSENT_SCALE
        for piece in () if is_absent else self.pieces(obj):
            yield piece._replace(label=piece.label or obj.name, matrices=matrix @ piece.matrices)

    def _under_instancer(self, instancer: ResolvedObject, local: LocalMarker) -> LocalMarker:
        """Puts the instancer's name before a marker's path. Its settings apply too, unless it has a role of its own."""
        values = local.values if instancer.role else merged_values(local.values, self._infos[instancer.uid].values)
        return local._replace(path=f"{instancer.name}/{local.path}", values=values)

    def _ends(self, link: ResolvedObject, children: list[ResolvedObject]) -> Floats | None:
        """A link's ends (2, 4): those of its line or curve, or else its origin and its first child's."""
        matrix, geometry = self.matrix(link), self._evaluation.geometries[link.uid]
        if (ends := _ends_of(geometry)) is not None:
            return ends @ matrix.T
        return np.array([matrix[:, 3], self.matrix(children[0])[:, 3]]) if children else None

    def _objects_along(self, instancer: ResolvedObject, path: tuple[Uid, ...]) -> list[ResolvedObject]:
        objects = [instancer]
        for uid in path[1:]:
            objects.append(self._resolved.prefab(objects[-1].prefab or 0).objects[uid])
        return objects

    def _generated_markers(self, group: InstanceGroup, path: list[ResolvedObject]) -> Iterator[LocalMarker]:
        refuse_too_many_markers(len(group.matrices))
        *instancers, obj = path
        info = self._infos[obj.uid]
        body = (MeshCopies("", group.geometry, IDENTITY[None], obj.rules),)
        local = LocalMarker(obj.name, obj, info.values, IDENTITY, info.display_size, body, _ends_of(group.geometry), 1)
        for instancer in reversed(instancers):
            local = self._under_instancer(instancer, local)
        for number, matrix in enumerate(group.matrices, start=1):
            yield local.moved(matrix)._replace(path=f"{local.path} {number}")


def _ends_of(geometry: ObjectGeometry | None) -> Floats | None:
    return np.array([(*geometry.wire.first, 1.0), (*geometry.wire.last, 1.0)]) if geometry and geometry.wire else None


def _needs_faces(obj: ResolvedObject) -> bool:
    """Whether an object without faces is a mistake. A bare curve is a path, and a generator's mesh is often empty."""
    return obj.structure.type == "MESH" and not obj.structure.generates


def _joined_copies(pieces: list[MeshCopies], *, by_label: bool) -> tuple[MeshCopies, ...]:
    """Joins the copies of one thing, so that nested prefabs do not multiply the number of pieces.

    In an export, the labels already say which copies belong together.
    """
    alike: dict[object, list[MeshCopies]] = {}
    for piece in pieces:
        alike.setdefault((piece.geometry, piece.rules, by_label and piece.label), []).append(piece)
    return tuple(
        same[0]._replace(matrices=np.concatenate([piece.matrices for piece in same])) for same in alike.values()
    )
