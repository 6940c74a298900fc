"""An object's faces, judged once and ready to be set down wherever the object, or one like it, stands."""

from collections.abc import Iterable, Iterator, Mapping
from math import hypot
from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats, Ints, Mask, frozen
from ...core.geometry.triangles import triangle_count
from ...core.limits import MAX_COORDINATE
from ...core.snapshot import Intake, Mesh, Notice, Part
from ..blocking import UNUSABLE, Standing, Verdict
from ..evaluate.meshes import Shape, submesh
from ..limits import too_many_triangles
from ..resolve.objects import Layout

# How many of a prefab's objects the intake names for one rule.
_NAMED = 3


class Piece(NamedTuple):
    """Copies of one object's faces. `shape` is None if not worth reading. `label` is empty for the placer's own."""

    label: str
    shape: Shape | None
    matrices: Floats
    standing: Standing


class Stamp(NamedTuple):
    parts: tuple[Part, ...]
    navmesh_parts: tuple[Part, ...]
    notices: tuple[Notice, ...]


class _Faces(NamedTuple):
    mesh: Mesh
    copies: slice
    sight: bool | Mask
    movement: bool | Mask


class Blueprint:
    """`verdicts` has the labels of the pieces that each verdict fell on."""

    def __init__(self, name: str, pieces: Iterable[Piece], layout: Layout) -> None:
        self.verdicts: dict[Verdict, list[str]] = {}
        self._solid: list[_Faces] = []
        self._walkable: list[_Faces] = []
        self._notices: dict[tuple[str, str], None] = {}
        self._matrices: list[Floats] = []
        self.copies = 0
        self._reach = 1.0
        for piece in pieces:
            self._judge(name, piece, layout)
        self._stack = np.concatenate(self._matrices) if self._matrices else np.empty((0, 4, 4))

    def stamp(self, name: str, matrix: Floats) -> Stamp:
        """`matrix` takes the pieces' space to world metres."""
        notices = [Notice(code, name, message.replace("{}", name, 1)) for code, message in self._notices]
        if not self.copies:
            return Stamp((), (), tuple(notices))
        matrices = frozen(matrix @ self._stack)
        solid, walkable = (
            [Part(name, mesh, matrices[copies], sight, movement) for mesh, copies, sight, movement in faces]
            for faces in (self._solid, self._walkable)
        )
        (a, b, c, x), (d, e, f, y), (g, h, i, z), _ = matrix.tolist()
        scale = hypot(a, b, c, d, e, f, g, h, i)
        if scale == 0:
            return Stamp((), (), (Notice("bad_geometry", name, f'"{name}" is scaled to nothing, and is skipped.'),))
        if not scale * self._reach + hypot(x, y, z) < MAX_COORDINATE:
            before = triangle_count(solid + walkable)
            solid, walkable = ([kept for part in parts for kept in _within_reach(part)] for parts in (solid, walkable))
            if triangle_count(solid + walkable) < before:
                message = f'"{name}" has faces that are over {MAX_COORDINATE / 1000:.0f} km away, or at no real place.'
                notices.append(Notice("bad_geometry", name, f"{message} They are skipped."))
        return Stamp(tuple(solid), tuple(walkable), tuple(notices))

    def _judge(self, name: str, piece: Piece, layout: Layout) -> None:
        shape = piece.shape or Shape(None)
        slots = np.frombuffer(shape.slots, np.uint16).clip(max=len(shape.materials) - 1) if shape.slots else None
        used = [0] if slots is None else np.flatnonzero(np.bincount(slots)).tolist()
        verdicts = {slot: layout.verdict(piece.standing, shape.materials[slot]) for slot in used}
        if piece.shape and any(verdict.counts for verdict in verdicts.values()):
            if shape.too_heavy:
                raise too_many_triangles(name)
            self._warn_of_faults(piece.label, shape)
            if shape.mesh is None:
                verdicts = {0: UNUSABLE}
        for slot, verdict in verdicts.items():
            self.verdicts.setdefault(verdict, []).append(piece.label)
            material = layout.materials.get(shape.materials[slot] or 0)
            if material and material.see_through and verdict.sight and not verdict.sight_is_set:
                self._notices["see_through", _see_through(material.name)] = None
        if shape.mesh and any(verdict.counts for verdict in verdicts.values()):
            sight, movement, navmesh = (
                _flags({slot: verdict[field] for slot, verdict in verdicts.items()}, slots) for field in range(3)
            )
            self._add(shape.mesh, piece.matrices, sight, movement, navmesh)

    def _add(
        self, mesh: Mesh, matrices: Floats, sight: bool | Mask, movement: bool | Mask, navmesh: bool | Mask
    ) -> None:
        copies = slice(self.copies, self.copies + len(matrices))
        self.copies = copies.stop
        self._matrices.append(matrices)
        if sight is not False or movement is not False:
            self._solid.append(_Faces(mesh, copies, sight, movement))
        if navmesh is not False:
            self._walkable.append(
                _Faces(mesh if isinstance(navmesh, bool) else submesh(mesh, navmesh), copies, False, False)
            )
        # The sum, not the larger: it carries a NaN along.
        self._reach += 2 * float(_reach_of(mesh, matrices).max())

    def _warn_of_faults(self, label: str, shape: Shape) -> None:
        subject = f'"{{}}/{label}"' if label else '"{}"'
        if shape.fault:
            self._notices["bad_geometry", f"{subject} has {shape.fault}. Those are skipped."] = None
        elif shape.mesh is None:
            self._notices["bad_geometry", f"{subject} has no faces, so it blocks nothing."] = None


def intake_of(name: str, verdicts: Mapping[Verdict, list[str]]) -> Intake:
    """One entry for an object: it blocks if any of its faces does."""
    if len(verdicts) == 1:
        (verdict,) = verdicts
        return Intake(name, verdict.sight, verdict.movement, verdict.why)
    whys = dict.fromkeys(verdict.why + _listed(labels) for verdict, labels in verdicts.items())
    sight, movement = any(verdict.sight for verdict in verdicts), any(verdict.movement for verdict in verdicts)
    return Intake(name, sight, movement, "in part " + "; in part ".join(whys))


def _reach_of(mesh: Mesh, matrices: Floats) -> Floats:
    """Per copy, a bound on its largest coordinate."""
    reach: Floats = (np.abs(matrices[:, :3]) @ np.append(np.abs(mesh.bounds).max(axis=0), 1)).max(axis=1)
    return reach


def _see_through(material: str) -> str:
    return (
        f'"{{}}" blocks sight, though its material "{material}" looks see-through. '
        "Set blocks_sight on the material, either way, to settle it."
    )


def _listed(labels: list[str]) -> str:
    names = sorted(set(filter(None, labels)))
    return f" ({', '.join(names[:_NAMED])}{', …' * (len(names) > _NAMED)})" if names else ""


def _flags(by_slot: Mapping[int, object], slots: Ints | None) -> bool | Mask:
    """One flag for the whole mesh if all its faces agree."""
    raised = [slot for slot, flag in by_slot.items() if flag]
    if slots is None or len(raised) in (0, len(by_slot)):
        return bool(raised)
    return frozen(np.isin(slots, raised))


def _within_reach(part: Part) -> Iterator[Part]:
    """The part without the faces that lie too far out."""
    mesh, matrices = part.mesh, part.matrices[np.isfinite(part.matrices).all(axis=(1, 2))]
    whole = _reach_of(mesh, matrices) <= MAX_COORDINATE
    if whole.any():
        yield Part(part.name, mesh, frozen(matrices[whole]), part.blocks_sight, part.blocks_movement)
    for matrix in matrices[~whole]:
        near = np.abs(mesh.vertices @ matrix[:3, :3].T + matrix[:3, 3]).max(axis=1) <= MAX_COORDINATE
        if (kept := near[mesh.triangles].all(axis=1)).any():
            flags = (
                flag if isinstance(flag, bool) else flag[kept] for flag in (part.blocks_sight, part.blocks_movement)
            )
            yield Part(part.name, submesh(mesh, kept), frozen(matrix[None]), *flags)
