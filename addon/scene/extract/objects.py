"""What one object in the scene adds to the snapshot. Nothing here touches Blender."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ...core.settings.markers import Marker
from ...core.settings.senses import overlay
from ...core.snapshot import Intake, Notice, Part
from ..blocking import EXCLUDED, UNUSABLE, verdict
from ..evaluate.objects import Evaluation
from ..index.objects import SURFACE_TYPES, Facts, Uid
from ..limits import refuse_too_many_copies
from ..resolve.objects import Layout, Member
from .collection_instances import Unpacker
from .markers import Post, body_of, marker_of
from .parts import Blueprint, intake_of


class Marked(NamedTuple):
    """`owner` is the name of the object in the scene that places it. `body` is a target's mesh, for drawing."""

    name: str
    marker: Marker
    uid: Uid
    owner: str
    body: tuple[Part, ...]


class Placed(NamedTuple):
    """`sources` are the other objects that it was made from."""

    parts: tuple[Part, ...] = ()
    navmesh_parts: tuple[Part, ...] = ()
    markers: tuple[Marked, ...] = ()
    intake: tuple[Intake, ...] = ()
    warnings: tuple[Notice, ...] = ()
    sources: frozenset[Uid] = frozenset()


class Placer:
    """Good for as long as no object changes."""

    def __init__(self, layout: Layout, facts: Mapping[Uid, Facts], evaluation: Evaluation, unit_scale: float) -> None:
        self._layout, self._facts, self._evaluation = layout, facts, evaluation
        self._unpacker = Unpacker(layout, facts, evaluation)
        self._to_metres = np.diag([unit_scale, unit_scale, unit_scale, 1.0])
        self._blueprints: dict[object, Blueprint] = {}
        self._copies = 0
        self._drivers: dict[frozenset[Uid], tuple[Notice, ...]] = {}

    def place(self, member: Member) -> Placed:
        name, ties = member.name, member.ties
        if member.seat.excluded:
            matters = member.role or ties.type in SURFACE_TYPES or ties.prefab is not None
            return Placed(intake=(intake_of(name, {EXCLUDED: []}),) if matters else ())
        blueprint = self._blueprint(member)
        parts, navmesh_parts, warnings = blueprint.stamp(name, self._to_metres @ self._unpacker.matrix(member))
        self._copies += blueprint.copies
        refuse_too_many_copies(self._copies, name)
        verdicts = blueprint.verdicts
        spawned = self._unpacker.spawned(member)
        _, posts, sources = self._unpacker.posts(member, self._layout.scene, spawned)
        if spawned.pieces or spawned.sources:
            instances = Blueprint(name, spawned.pieces, self._layout)
            more = instances.stamp(name, self._to_metres)
            parts, navmesh_parts, warnings = (
                parts + more.parts,
                navmesh_parts + more.navmesh_parts,
                warnings + more.notices,
            )
            verdicts = {
                ruling: verdicts.get(ruling, []) + instances.verdicts.get(ruling, [])
                for ruling in verdicts | instances.verdicts
            }
            posts, sources = posts + spawned.posts, sources | spawned.sources
        if warnings and not parts and not navmesh_parts and any(ruling.counts for ruling in verdicts):
            verdicts = {UNUSABLE: []}
        if member.role and not verdicts:
            verdicts = {verdict(member.standing): []}
        markers: tuple[Marked, ...] = ()
        if posts:
            markers, endless = self._markers(member, posts)
            warnings += endless
        if path := self._facts[member.uid].dead_driver:
            warnings += (_dead_driver(ties.name, path),)
        if sources:
            warnings += self._dead_drivers(sources)
        intake = (intake_of(name, verdicts),) if verdicts else ()
        return Placed(parts, navmesh_parts, markers, intake, warnings, sources)

    def _blueprint(self, member: Member) -> Blueprint:
        shape = self._evaluation.shapes[member.uid] if member.wanted else None
        ties = member.ties
        key = (shape, member.standing, member.wanted, ties.prefab, ties.type, ties.generates)
        blueprint = self._blueprints.get(key)
        if blueprint is None:
            blueprint = self._blueprints[key] = Blueprint(member.name, self._unpacker.pieces(member), self._layout)
        return blueprint

    def _markers(self, owner: Member, posts: tuple[Post, ...]) -> tuple[tuple[Marked, ...], tuple[Notice, ...]]:
        markers, warnings = [], []
        for post in (post.moved(self._to_metres) for post in posts):
            ties, body = post.member.ties, body_of(post)
            names, materials = (ties.name, post.path), self._layout.material_names(ties)
            values = overlay(post.values, self._layout.overrides.for_object(names, materials, post.member.role))
            if marker := marker_of(post, values, body):
                markers.append(
                    Marked(
                        post.path,
                        marker,
                        post.member.uid,
                        owner.ties.name,
                        body if post.member.role == "target" else (),
                    )
                )
            else:
                message = f'The link "{post.path}" has no far end. Parent an empty to it, or make it a line or curve.'
                warnings.append(Notice("link_without_end", post.path, message))
        return tuple(markers), tuple(warnings)

    def _dead_drivers(self, uids: frozenset[Uid]) -> tuple[Notice, ...]:
        if uids not in self._drivers:
            driven = ((self._facts[uid].ties.name, self._facts[uid].dead_driver or "") for uid in uids)
            self._drivers[uids] = tuple(_dead_driver(name, path) for name, path in sorted(driven) if path)
        return self._drivers[uids]


def _dead_driver(name: str, path: str) -> Notice:
    message = (
        f'The driver of {path} on "{name}" could not run, so the object may be out of place or shape. '
        "It is broken, or it needs Python, which a level may not run. Bake it to keyframes."
    )
    return Notice("driver_failed", name, message)
