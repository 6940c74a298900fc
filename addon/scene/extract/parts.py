"""Turns an object's meshes into parts. Blocking is decided once, in a template that like objects share."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from math import hypot
from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats, Ints, frozen
from ...core.geometry.triangles import triangle_count
from ...core.limits import MAX_COORDINATE
from ...core.snapshot import BLOCKS_NOTHING, BakeWarning, Intake, Mesh, Part, Surface
from ..blocking import UNUSABLE, Blocking, BlockingRules
from ..evaluate.meshes import ObjectGeometry, submesh
from ..limits import too_many_triangles
from ..resolve.objects import ResolvedScene
from .guesses import see_through_messages

# How many of a prefab's objects the intake names for one rule.
_NAMED = 3
# The conventions that may take a floor away from under a marker.
_STOOD_ON = ("water", "trigger", "tool")


class MeshCopies(NamedTuple):
    """A piece of an object: copies of one mesh at `matrices` (k, 4, 4), with their blocking rules.

    `geometry` is None if the object was not evaluated. `label` names the object in a prefab that the mesh comes from,
    and is empty for the instancer's own.
    """

    label: str
    geometry: ObjectGeometry | None
    matrices: Floats
    rules: BlockingRules


class PlacedParts(NamedTuple):
    """The parts that a template gives at one matrix, in world metres, and the warnings about them."""

    parts: tuple[Part, ...]
    navmesh_parts: tuple[Part, ...]
    warnings: tuple[BakeWarning, ...]
    passable_parts: tuple[Part, ...] = ()


class _PartInTemplate(NamedTuple):
    """A part that has no name or world matrix yet. `copies` are its rows of the template's matrices."""

    mesh: Mesh
    copies: slice
    surfaces: tuple[Surface, ...]
    surface_ids: Ints | None
    source: str


class PartTemplate:
    """An object's parts with their blocking decided, ready to be placed at any matrix.

    `blockings` maps each `Blocking` that occurs to the labels of the pieces that have it.
    """

    def __init__(self, name: str, pieces: Iterable[MeshCopies], resolved: ResolvedScene) -> None:
        self.blockings: dict[Blocking, list[str]] = {}
        self._solid: list[_PartInTemplate] = []
        self._walkable: list[_PartInTemplate] = []
        self._passable: list[tuple[Mesh, Floats]] = []
        self._warnings: dict[tuple[str, str], None] = {}
        self._matrices: list[Floats] = []
        self.copies = 0
        self._reach = 1.0
        for piece in pieces:
            self._add_piece(name, piece, resolved)
        self._stack = np.concatenate(self._matrices) if self._matrices else np.empty((0, 4, 4))

    def instantiate(self, name: str, matrix: Floats) -> PlacedParts:
        """The parts, named `name` and placed by `matrix`, which takes the pieces' space to world metres."""
        warnings = [BakeWarning(code, name, message.replace("{}", name, 1)) for code, message in self._warnings]
        passable = tuple(
            kept
            for mesh, own in self._passable
            for kept in _within_reach(Part(name, mesh, matrix @ own, (BLOCKS_NOTHING,)))
        )
        if not self.copies:
            return PlacedParts((), (), tuple(warnings), passable)
        matrices = frozen(matrix @ self._stack)
        solid, walkable = (
            [Part(name, mesh, matrices[copies], surfaces, ids, source) for mesh, copies, surfaces, ids, source in faces]
            for faces in (self._solid, self._walkable)
        )
        (a, b, c, x), (d, e, f, y), (g, h, i, z), _ = matrix.tolist()
        scale = hypot(a, b, c, d, e, f, g, h, i)
        if scale == 0:
            return PlacedParts(
                (), (), (BakeWarning("bad_geometry", name, f'"{name}" is scaled to nothing, and is skipped.'),)
            )
        if not scale * self._reach + hypot(x, y, z) < MAX_COORDINATE:
            before = triangle_count(solid + walkable)
            solid, walkable = ([kept for part in parts for kept in _within_reach(part)] for parts in (solid, walkable))
            if triangle_count(solid + walkable) < before:
                message = f'"{name}" has faces that are over {MAX_COORDINATE / 1000:.0f} km away, or at no real place.'
                warnings.append(BakeWarning("bad_geometry", name, f"{message} They are skipped."))
        return PlacedParts(tuple(solid), tuple(walkable), tuple(warnings), passable)

    def _add_piece(self, name: str, piece: MeshCopies, resolved: ResolvedScene) -> None:
        geometry = piece.geometry or ObjectGeometry(None)
        slots = (
            np.frombuffer(geometry.slots, np.uint16).clip(max=len(geometry.materials) - 1) if geometry.slots else None
        )
        used = [0] if slots is None else np.flatnonzero(np.bincount(slots)).tolist()
        blockings = {slot: resolved.blocking_of(piece.rules, geometry.materials[slot]) for slot in used}
        if piece.geometry and any(blocking.counts for blocking in blockings.values()):
            if geometry.too_heavy:
                raise too_many_triangles(name, piece.label)
            self._warn_of_faults(piece.label, geometry)
            if geometry.mesh is None:
                blockings = {0: UNUSABLE}
        for slot, blocking in blockings.items():
            self.blockings.setdefault(blocking, []).append(piece.label)
            if blocking.guesses and (material := resolved.materials.get(geometry.materials[slot] or 0)):
                self._warnings |= {
                    ("see_through", message): None for message in see_through_messages(blocking, material)
                }
        if geometry.mesh and any(blocking.counts for blocking in blockings.values()):
            self._add(geometry.mesh, piece, blockings, slots)
        elif geometry.mesh and any(g.convention in _STOOD_ON for own in blockings.values() for g in own.guesses):
            self._passable.append((geometry.mesh, piece.matrices))

    def _add(self, mesh: Mesh, piece: MeshCopies, by_slot: Mapping[int, Blocking], slots: Ints | None) -> None:
        matrices = piece.matrices
        copies = slice(self.copies, self.copies + len(matrices))
        self.copies = copies.stop
        self._matrices.append(matrices)
        if any(blocking.blocks or blocking.has_noise for blocking in by_slot.values()):
            self._solid.append(_PartInTemplate(mesh, copies, *_surfaces(by_slot, slots), piece.label))
        if walkable := [slot for slot, blocking in by_slot.items() if blocking.navmesh]:
            own = mesh if slots is None or len(walkable) == len(by_slot) else submesh(mesh, np.isin(slots, walkable))
            self._walkable.append(_PartInTemplate(own, copies, (BLOCKS_NOTHING,), None, piece.label))
        # The sum, not the larger: it carries a NaN along.
        self._reach += 2 * float(_reach_of(mesh, matrices).max())

    def _warn_of_faults(self, label: str, geometry: ObjectGeometry) -> None:
        subject = f'"{{}}/{label}"' if label else '"{}"'
        if geometry.fault:
            self._warnings["bad_geometry", f"{subject} has {geometry.fault}. Those are skipped."] = None
        elif geometry.mesh is None:
            self._warnings["bad_geometry", f"{subject} has no faces, so it blocks nothing."] = None


def intake_of(name: str, blockings: Mapping[Blocking, list[str]]) -> Intake:
    """An object's entry in the intake. It blocks if any of its faces does."""
    found = [guess._replace(name=guess.name or name) for blocking in blockings for guess in blocking.guesses]
    guesses = tuple(dict.fromkeys(found)) if found else ()
    if len(blockings) == 1:
        (blocking,) = blockings
        return Intake(name, blocking.surface.blocks_sight, blocking.surface.blocks_movement, blocking.why, guesses)
    by_why: dict[str, list[str]] = {}
    for blocking, labels in blockings.items():
        by_why.setdefault(blocking.why, []).extend(labels)
    whys = [why + _listed(labels) for why, labels in by_why.items()]
    sight = any(blocking.surface.blocks_sight for blocking in blockings)
    movement = any(blocking.surface.blocks_movement for blocking in blockings)
    why = "in part " + "; in part ".join(whys) if len(whys) > 1 else next(iter(by_why))
    return Intake(name, sight, movement, why, guesses)


def _reach_of(mesh: Mesh, matrices: Floats) -> Floats:
    """Per copy, a bound on its largest coordinate."""
    reach: Floats = (np.abs(matrices[:, :3]) @ np.append(np.abs(mesh.bounds).max(axis=0), 1)).max(axis=1)
    return reach


def _listed(labels: list[str]) -> str:
    names = sorted(set(filter(None, labels)))
    return f" ({', '.join(names[:_NAMED])}{', …' * (len(names) > _NAMED)})" if names else ""


def _surfaces(by_slot: Mapping[int, Blocking], slots: Ints | None) -> tuple[tuple[Surface, ...], Ints | None]:
    """A mesh's distinct surfaces, and each triangle's index into them; None if it has only one."""
    surfaces = tuple(dict.fromkeys(blocking.surface for blocking in by_slot.values()))
    if slots is None or len(surfaces) == 1:
        return surfaces, None
    ids = np.zeros(max(by_slot) + 1, np.min_scalar_type(len(surfaces)))
    ids[list(by_slot)] = [surfaces.index(blocking.surface) for blocking in by_slot.values()]
    return surfaces, frozen(ids[slots])


def _within_reach(part: Part) -> Iterator[Part]:
    """The part without the faces that lie too far out."""
    mesh, matrices = part.mesh, part.matrices[np.isfinite(part.matrices).all(axis=(1, 2))]
    whole = _reach_of(mesh, matrices) <= MAX_COORDINATE
    if whole.any():
        yield replace(part, matrices=frozen(matrices[whole]))
    for matrix in matrices[~whole]:
        near = np.abs(mesh.vertices @ matrix[:3, :3].T + matrix[:3, 3]).max(axis=1) <= MAX_COORDINATE
        if (kept := near[mesh.triangles].all(axis=1)).any():
            ids = None if part.surface_ids is None else part.surface_ids[kept]
            yield Part(part.name, submesh(mesh, kept), frozen(matrix[None]), part.surfaces, ids, part.source)
