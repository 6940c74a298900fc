"""The faces and markers that an object brings into a level, with prefabs opened. Nothing here touches Blender."""

from collections.abc import Iterator, Mapping
from functools import reduce
from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats, frozen
from ...core.settings.senses import overlay
from ...core.settings.table import MARKER_ROLES
from ..blocking import with_instancer
from ..evaluate.generated_instances import InstanceGroup
from ..evaluate.meshes import ObjectGeometry
from ..evaluate.objects import EvaluatedObjects
from ..index.objects import SURFACE_TYPES, ObjectInfo, Uid
from ..limits import refuse_too_many_copies, refuse_too_many_markers
from ..resolve.objects import ResolvedGroup, ResolvedObject, ResolvedScene
from .markers import LocalMarker
from .parts import MeshCopies

IDENTITY = frozen(np.identity(4))


class PrefabContents(NamedTuple):
    """`sources` are the other objects that it was made from."""

    pieces: tuple[MeshCopies, ...] = ()
    local_markers: tuple[LocalMarker, ...] = ()
    sources: frozenset[Uid] = frozenset()


_NOTHING = PrefabContents()


class PrefabExpander:
    """Good for as long as no object changes."""

    def __init__(self, resolved: ResolvedScene, infos: Mapping[Uid, ObjectInfo], evaluation: EvaluatedObjects) -> None:
        self._resolved, self._infos, self._evaluation = resolved, infos, evaluation
        self._prefabs: dict[Uid, PrefabContents] = {}

    def matrix(self, member: ResolvedObject) -> Floats:
        return self._evaluation.matrices[member.uid] if member.wanted else IDENTITY

    def pieces(self, member: ResolvedObject) -> tuple[MeshCopies, ...]:
        """Its own faces and its prefab's, in its own space."""
        own: tuple[MeshCopies, ...] = ()
        if not member.wanted:
            if member.structure.type in SURFACE_TYPES or member.structure.prefab is not None:
                own = (MeshCopies("", None, IDENTITY[None], member.rules),)
        elif (geometry := self._evaluation.geometries[member.uid]) and (
            geometry.mesh or geometry.fault or _needs_faces(member)
        ):
            own = (MeshCopies("", geometry, IDENTITY[None], member.rules),)
        inner = self.prefab(member).pieces
        return own + tuple(piece._replace(rules=with_instancer(piece.rules, member.rules)) for piece in inner)

    def prefab(self, instancer: ResolvedObject) -> PrefabContents:
        """What its prefab holds, in the placer's space but as yet without the placer's settings."""
        uid = instancer.prefab
        if uid is None:
            return _NOTHING
        if uid not in self._prefabs:
            self._prefabs[uid] = _NOTHING  # A prefab may hold its own placer.
            self._prefabs[uid] = self._open(uid)
        return self._prefabs[uid]

    def local_markers(
        self, member: ResolvedObject, group: ResolvedGroup, generated: PrefabContents = _NOTHING
    ) -> PrefabContents:
        """The marker that it is, and those in its prefab, in the space of `group`."""
        inner = self.prefab(member)
        if member.role not in MARKER_ROLES and not inner.local_markers:
            return PrefabContents(sources=inner.sources) if inner.sources else _NOTHING
        matrix = self.matrix(member)
        local_markers = [self._under(member, local.moved(matrix)) for local in inner.local_markers]
        if member.role not in MARKER_ROLES:
            return PrefabContents((), tuple(local_markers), inner.sources)
        attached = [group.members[uid] for uid in group.attached.get(member.uid, ())]
        ends, body = None, generated.pieces
        if member.role == "link":
            ends = self._ends(member, attached)
        elif member.role != "observer":
            body += tuple(piece for part in (member, *attached) for piece in self._placed_pieces(part, IDENTITY))
        infos = self._infos[member.uid]
        local_markers.append(LocalMarker(member.name, member, infos.values, matrix, infos.display_size, body, ends))
        sources = inner.sources.union(*({other.uid} | self.prefab(other).sources for other in attached))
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
            path = self._members_along(instancer, group.path)
            if group.source != group.path[-1]:
                path.append(copied.members[group.source])
            if group.geometry and (group.geometry.mesh or group.geometry.fault or group.geometry.too_heavy):
                rules = reduce(with_instancer, (member.rules for member in reversed(path)))
                pieces.append(
                    MeshCopies("/".join(member.name for member in path[1:]), group.geometry, group.matrices, rules)
                )
            if (
                group.whole
                and path[-1].role in MARKER_ROLES
                and not any(member.rules.skipped_as_disabled for member in path)
            ):
                local_markers += self._generated_markers(group, path)
        return PrefabContents(tuple(pieces), tuple(local_markers), frozenset(copied.members))

    def _open(self, uid: Uid) -> PrefabContents:
        group = self._resolved.prefab(uid)
        shift = np.identity(4)
        shift[:3, 3] = np.negative(self._resolved.collections.by_uid[uid].offset)
        pieces: list[MeshCopies] = []
        local_markers: list[LocalMarker] = []
        sources, copies = set(group.members), 0
        for member in group.members.values():
            brought = list(self._placed_pieces(member, shift))
            pieces += brought
            copies += sum(len(piece.matrices) for piece in brought)
            refuse_too_many_copies(copies, member.name)
            marked = self.local_markers(member, group)
            local_markers += (local.moved(shift) for local in marked.local_markers)
            sources |= marked.sources
            refuse_too_many_markers(len(local_markers))
        return PrefabContents(_gathered(pieces), tuple(local_markers), frozenset(sources))

    def _placed_pieces(self, member: ResolvedObject, shift: Floats) -> Iterator[MeshCopies]:
        matrix = shift @ self.matrix(member)
        for piece in self.pieces(member):
            yield piece._replace(label=piece.label or member.name, matrices=matrix @ piece.matrices)

    def _under(self, instancer: ResolvedObject, local: LocalMarker) -> LocalMarker:
        """A marker takes the settings of its placer, unless those are for the placer's own role."""
        values = local.values if instancer.role else overlay(local.values, self._infos[instancer.uid].values)
        return local._replace(path=f"{instancer.name}/{local.path}", values=values)

    def _ends(self, link: ResolvedObject, children: list[ResolvedObject]) -> Floats | None:
        matrix, geometry = self.matrix(link), self._evaluation.geometries[link.uid]
        if (ends := _ends_of(geometry)) is not None:
            return ends @ matrix.T
        return np.array([matrix[:, 3], self.matrix(children[0])[:, 3]]) if children else None

    def _members_along(self, instancer: ResolvedObject, path: tuple[Uid, ...]) -> list[ResolvedObject]:
        members = [instancer]
        for uid in path[1:]:
            members.append(self._resolved.prefab(members[-1].prefab or 0).members[uid])
        return members

    def _generated_markers(self, group: InstanceGroup, path: list[ResolvedObject]) -> Iterator[LocalMarker]:
        refuse_too_many_markers(len(group.matrices))
        *instancers, member = path
        infos = self._infos[member.uid]
        body = (MeshCopies("", group.geometry, IDENTITY[None], member.rules),)
        local = LocalMarker(
            member.name, member, infos.values, IDENTITY, infos.display_size, body, _ends_of(group.geometry)
        )
        for instancer in reversed(instancers):
            local = self._under(instancer, local)
        for number, matrix in enumerate(group.matrices, start=1):
            yield local.moved(matrix)._replace(path=f"{local.path} {number}")


def _ends_of(geometry: ObjectGeometry | None) -> Floats | None:
    return np.array([(*geometry.wire.first, 1.0), (*geometry.wire.last, 1.0)]) if geometry and geometry.wire else None


def _needs_faces(member: ResolvedObject) -> bool:
    """A bare curve is a path, and a generator's own mesh is often empty; a plain mesh without faces is a mistake."""
    return member.structure.type == "MESH" and not member.structure.generates


def _gathered(pieces: list[MeshCopies]) -> tuple[MeshCopies, ...]:
    """Joins the copies of one thing, so that nested prefabs do not multiply the number of pieces."""
    alike: dict[object, list[MeshCopies]] = {}
    for piece in pieces:
        alike.setdefault((piece.geometry, piece.rules), []).append(piece)
    return tuple(
        same[0]._replace(matrices=np.concatenate([piece.matrices for piece in same])) for same in alike.values()
    )
