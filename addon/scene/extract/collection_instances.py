"""The faces and markers that an object brings into a level, with prefabs opened. Nothing here touches Blender."""

from collections.abc import Iterator, Mapping
from functools import reduce
from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats, frozen
from ...core.settings.senses import overlay
from ...core.settings.table import MARKER_ROLES
from ..blocking import placed_by
from ..evaluate.generated_instances import Spawn
from ..evaluate.meshes import Shape
from ..evaluate.objects import Evaluation
from ..index.objects import SURFACE_TYPES, Facts, Uid
from ..limits import refuse_too_many_copies, refuse_too_many_markers
from ..resolve.objects import Group, Layout, Member
from .markers import Post
from .parts import Piece

IDENTITY = frozen(np.identity(4))


class Contents(NamedTuple):
    """`sources` are the other objects that it was made from."""

    pieces: tuple[Piece, ...] = ()
    posts: tuple[Post, ...] = ()
    sources: frozenset[Uid] = frozenset()


_NOTHING = Contents()


class Unpacker:
    """Good for as long as no object changes."""

    def __init__(self, layout: Layout, facts: Mapping[Uid, Facts], evaluation: Evaluation) -> None:
        self._layout, self._facts, self._evaluation = layout, facts, evaluation
        self._prefabs: dict[Uid, Contents] = {}

    def matrix(self, member: Member) -> Floats:
        return self._evaluation.matrices[member.uid] if member.wanted else IDENTITY

    def pieces(self, member: Member) -> tuple[Piece, ...]:
        """Its own faces and its prefab's, in its own space."""
        own: tuple[Piece, ...] = ()
        if not member.wanted:
            if member.ties.type in SURFACE_TYPES or member.ties.prefab is not None:
                own = (Piece("", None, IDENTITY[None], member.standing),)
        elif (shape := self._evaluation.shapes[member.uid]) and (shape.mesh or shape.fault or _needs_faces(member)):
            own = (Piece("", shape, IDENTITY[None], member.standing),)
        inner = self.prefab(member).pieces
        return own + tuple(piece._replace(standing=placed_by(piece.standing, member.standing)) for piece in inner)

    def prefab(self, placer: Member) -> Contents:
        """What its prefab holds, in the placer's space but as yet without the placer's settings."""
        uid = placer.prefab
        if uid is None:
            return _NOTHING
        if uid not in self._prefabs:
            self._prefabs[uid] = _NOTHING  # A prefab may hold its own placer.
            self._prefabs[uid] = self._open(uid)
        return self._prefabs[uid]

    def posts(self, member: Member, group: Group, spawned: Contents = _NOTHING) -> Contents:
        """The marker that it is, and those in its prefab, in the space of `group`."""
        inner = self.prefab(member)
        if member.role not in MARKER_ROLES and not inner.posts:
            return Contents(sources=inner.sources) if inner.sources else _NOTHING
        matrix = self.matrix(member)
        posts = [self._under(member, post.moved(matrix)) for post in inner.posts]
        if member.role not in MARKER_ROLES:
            return Contents((), tuple(posts), inner.sources)
        attached = [group.members[uid] for uid in group.attached.get(member.uid, ())]
        ends, body = None, spawned.pieces
        if member.role == "link":
            ends = self._ends(member, attached)
        elif member.role != "observer":
            body += tuple(piece for part in (member, *attached) for piece in self._placed_pieces(part, IDENTITY))
        facts = self._facts[member.uid]
        posts.append(Post(member.name, member, facts.values, matrix, facts.display_size, body, ends))
        sources = inner.sources.union(*({other.uid} | self.prefab(other).sources for other in attached))
        return Contents((), tuple(posts), sources)

    def spawned(self, maker: Member) -> Contents:
        """The instances that Blender listed for an object in the scene, in the scene's space."""
        spawns = self._evaluation.spawns.get(maker.uid) if self._layout.generates(maker) else None
        if not spawns:
            return _NOTHING
        copied = self._layout.copied({spawn.source for spawn in spawns if spawn.source != spawn.route[-1]})
        pieces = []
        posts: list[Post] = []
        for spawn in spawns:
            route = self._members_along(maker, spawn.route)
            if spawn.source != spawn.route[-1]:
                route.append(copied.members[spawn.source])
            if spawn.shape and (spawn.shape.mesh or spawn.shape.fault or spawn.shape.too_heavy):
                standing = reduce(placed_by, (member.standing for member in reversed(route)))
                pieces.append(
                    Piece("/".join(member.name for member in route[1:]), spawn.shape, spawn.matrices, standing)
                )
            if spawn.whole and route[-1].role in MARKER_ROLES and not any(member.standing.dormant for member in route):
                posts += self._spawned_posts(spawn, route)
        return Contents(tuple(pieces), tuple(posts), frozenset(copied.members))

    def _open(self, uid: Uid) -> Contents:
        group = self._layout.prefab(uid)
        shift = np.identity(4)
        shift[:3, 3] = np.negative(self._layout.census.folders[uid].offset)
        pieces: list[Piece] = []
        posts: list[Post] = []
        sources, copies = set(group.members), 0
        for member in group.members.values():
            brought = list(self._placed_pieces(member, shift))
            pieces += brought
            copies += sum(len(piece.matrices) for piece in brought)
            refuse_too_many_copies(copies, member.name)
            marked = self.posts(member, group)
            posts += (post.moved(shift) for post in marked.posts)
            sources |= marked.sources
            refuse_too_many_markers(len(posts))
        return Contents(_gathered(pieces), tuple(posts), frozenset(sources))

    def _placed_pieces(self, member: Member, shift: Floats) -> Iterator[Piece]:
        matrix = shift @ self.matrix(member)
        for piece in self.pieces(member):
            yield piece._replace(label=piece.label or member.name, matrices=matrix @ piece.matrices)

    def _under(self, placer: Member, post: Post) -> Post:
        """A marker takes the settings of its placer, unless those are for the placer's own role."""
        values = post.values if placer.role else overlay(post.values, self._facts[placer.uid].values)
        return post._replace(path=f"{placer.name}/{post.path}", values=values)

    def _ends(self, link: Member, children: list[Member]) -> Floats | None:
        matrix, shape = self.matrix(link), self._evaluation.shapes[link.uid]
        if (ends := _ends_of(shape)) is not None:
            return ends @ matrix.T
        return np.array([matrix[:, 3], self.matrix(children[0])[:, 3]]) if children else None

    def _members_along(self, maker: Member, route: tuple[Uid, ...]) -> list[Member]:
        members = [maker]
        for uid in route[1:]:
            members.append(self._layout.prefab(members[-1].prefab or 0).members[uid])
        return members

    def _spawned_posts(self, spawn: Spawn, route: list[Member]) -> Iterator[Post]:
        refuse_too_many_markers(len(spawn.matrices))
        *placers, member = route
        facts = self._facts[member.uid]
        body = (Piece("", spawn.shape, IDENTITY[None], member.standing),)
        post = Post(member.name, member, facts.values, IDENTITY, facts.display_size, body, _ends_of(spawn.shape))
        for placer in reversed(placers):
            post = self._under(placer, post)
        for number, matrix in enumerate(spawn.matrices, start=1):
            yield post.moved(matrix)._replace(path=f"{post.path} {number}")


def _ends_of(shape: Shape | None) -> Floats | None:
    return np.array([(*shape.wire.first, 1.0), (*shape.wire.last, 1.0)]) if shape and shape.wire else None


def _needs_faces(member: Member) -> bool:
    """A bare curve is a path, and a generator's own mesh is often empty; a plain mesh without faces is a mistake."""
    return member.ties.type == "MESH" and not member.ties.generates


def _gathered(pieces: list[Piece]) -> tuple[Piece, ...]:
    """Joins the copies of one thing, so that nested prefabs do not multiply the number of pieces."""
    alike: dict[object, list[Piece]] = {}
    for piece in pieces:
        alike.setdefault((piece.shape, piece.standing), []).append(piece)
    return tuple(
        same[0]._replace(matrices=np.concatenate([piece.matrices for piece in same])) for same in alike.values()
    )
