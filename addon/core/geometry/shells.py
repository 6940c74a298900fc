"""The shells of a batch's copies, measured in world space."""

from collections.abc import Iterator
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ..arrays import (
    Floats,
    Ints,
    Mask,
    batches,
    group_starts,
    groups,
    lengths,
    mixed,
    offsets_of,
    row_numbers,
    spread,
    unit,
)
from ..snapshot import Mesh, Surface
from .batch import AT_ONCE, PartBatch
from .mesh_shells import INWARD, OPEN, MeshShells, shells_of_meshes
from .triangles import normals

# Square metres that one triangle counts for at most, so that a ground plane does not outweigh the level on it.
LARGEST_TRIANGLE = 1000.0
# An instanced mesh with more shells than this has its leaves and bolts counted together: those that are open, and those
# that are closed and under this share of its size. Only those that block alike are.
MOST_SHELLS, SMALL_SHARE = 16, 0.25
# Metres. A shell that faces inward and is this large in any copy may be a room, and always counts by itself.
SMALLEST_ROOM = 1.0


class Shells:
    """The shells of a batch, by copy. An array has one entry for each.

    `count` is its triangles, and `share` their share of its mesh's. `width` is how thick a closed one is, seen from
    above, and `area` that of its faces that block movement. `blocks_movement` and `blocks_sight` say that all of its
    faces do, and `blocks_some` that any blocks movement.
    """

    def __init__(self, batch: PartBatch) -> None:
        self._copies = copies = batch.copies
        of_meshes = shells_of_meshes(batch.meshes)
        repeated = np.flatnonzero(copies.instanced)
        instanced = {
            copies.mesh[repeated[own[0]]]: _instanced(batch, repeated[own]) for own in groups(copies.mesh[repeated])
        }
        of_meshes = [instanced[at].shells if at in instanced else own for at, own in enumerate(of_meshes)]
        self._order, self._shell, size, facing, volume = (
            np.concatenate([np.zeros(0, np.int8), *(getattr(own, column) for own in of_meshes)])
            for column in ("order", "shell", "size", "facing", "volume")
        )
        per_mesh = np.array([len(own.facing) for own in of_meshes], np.intp)
        self.copy, own = spread(offsets_of(per_mesh)[copies.mesh], per_mesh[copies.mesh])
        self._first_of_copy, self._first = offsets_of(per_mesh[copies.mesh]), offsets_of(size)[own]
        self.part, self.count, self.facing = copies.part[self.copy], size[own].astype(np.intp), facing[own]
        self.volume = volume[own] * abs(np.linalg.det(copies.matrices[:, :, :3]))[self.copy]
        self.share = self.count / copies.size[self.copy]
        number = np.arange(len(own)) - np.searchsorted(self.part, self.part)
        self.hashes = mixed(batch.hashes[self.part] + number.astype(np.uint64))

        self.low, self.high = np.full((3, len(own)), np.inf).T, np.full((3, len(own)), -np.inf).T
        self.area, self._sides, self._solid, self._opaque = np.zeros((4, len(own)))
        self._measure_flattened(batch)
        for alike in batch.alike(repeated):
            self._measure_instanced(batch, alike, instanced[copies.mesh[alike[0]]])
        self.width = 2 * self.volume / np.maximum(self._sides, 1e-30)
        self.blocks_some, self.blocks_movement = self._solid > 0, self._solid == self.count
        self.blocks_sight = self._opaque == self.count

    def of(self, triangles: Ints) -> Ints:
        """The shell of each triangle."""
        copy, own = self._copies.locate(triangles)
        shells: Ints = self._first_of_copy[copy] + self._shell[self._copies.in_meshes[copy] + own]
        return shells

    def nth(self, shells: Ints, numbers: Ints) -> Ints:
        """The triangle of each of these `numbers` in its shell."""
        triangles: Ints = self._copies.first[self.copy[shells]] + self._order[self._first[shells] + numbers]
        return triangles

    def triangles(self, shell: int) -> Iterator[Ints]:
        """A shell's triangles, in batches."""
        for some in batches(self.count[shell], AT_ONCE):
            yield self.nth(np.array([shell]), np.arange(some.start, some.stop))

    def _measure_flattened(self, batch: PartBatch) -> None:
        for triangles in batch.triangles_of(np.flatnonzero(~self._copies.instanced)):
            shell = self.of(triangles)
            order = np.argsort(shell, kind="stable")
            found, starts = batch.found(triangles[order]), group_starts(shell[order])
            own, normal = shell[order[starts]], normals(found.corners)
            self.low[own] = np.minimum(self.low[own], np.minimum.reduceat(found.low, starts))
            self.high[own] = np.maximum(self.high[own], np.maximum.reduceat(found.high, starts))
            solid, opaque = (batch.where(test, found.triangles) for test in (_is_solid, _is_opaque))
            area, sides = np.minimum(lengths(normal) / 2, LARGEST_TRIANGLE) * solid, lengths(normal[:, :2]) / 2
            for total, values in (
                (self.area, area),
                (self._sides, sides),
                (self._solid, solid),
                (self._opaque, opaque),
            ):
                total[own] += np.add.reduceat(values.astype(float), starts)

    def _measure_instanced(self, batch: PartBatch, copies: Ints, mesh: "_InstancedMesh") -> None:
        """Measures copies that have one mesh and the same surfaces, without placing their triangles."""
        shells, triangles = mesh.shells, self._copies.first[copies[0]] + np.arange(len(mesh.shells.shell))
        solid, opaque = (np.bincount(shells.shell, batch.where(test, triangles)) for test in (_is_solid, _is_opaque))
        for some in batches(len(copies), 16 * AT_ONCE // mesh.points.shape[1]):
            own = self._first_of_copy[copies[some], None] + np.arange(len(solid))
            turns, shifts = np.split(self._copies.matrices[copies[some]], [3], axis=2)
            points = (turns.reshape(-1, 3) @ mesh.points).reshape(len(own), 3, -1)
            for bounds, how in ((self.low, np.minimum), (self.high, np.maximum)):
                bounds[own] = (how.reduceat(points, mesh.point_starts, axis=2) + shifts).swapaxes(1, 2)
            cofactors = np.cross(turns[:, [1, 2, 0]], turns[:, [2, 0, 1]])
            normal = (cofactors @ mesh.normals).swapaxes(1, 2)
            area, sides = (
                np.add.reduceat(lengths(of) / 2, mesh.normal_starts, axis=1) for of in (normal, normal[..., :2])
            )
            self.area[own] = np.minimum(area / shells.size, LARGEST_TRIANGLE) * solid
            # Small shells that are counted together are no room, however wide they come to.
            self._sides[own] = np.where(mesh.joined, np.inf, sides)
            self._solid[own], self._opaque[own] = solid, opaque


_shells: WeakKeyDictionary[PartBatch, Shells] = WeakKeyDictionary()


def shells_of(batch: PartBatch) -> Shells:
    if batch not in _shells:
        _shells[batch] = Shells(batch)
    return _shells[batch]


class _InstancedMesh(NamedTuple):
    """What measures the shells of a mesh under any matrix. A shell that is `joined` stands for many small ones.

    `points` (3, n) are the vertices, and `normals` (3, m) the sums of those of like faces, both shell by shell.
    """

    shells: MeshShells
    joined: Mask
    points: Floats
    point_starts: Ints
    normals: Floats
    normal_starts: Ints


_known: WeakKeyDictionary[Mesh, dict[bytes, _InstancedMesh]] = WeakKeyDictionary()
_sizes: WeakKeyDictionary[Mesh, Floats] = WeakKeyDictionary()


def _instanced(batch: PartBatch, copies: Ints) -> _InstancedMesh:
    """What measures some copies of one mesh."""
    mesh = batch.meshes[batch.copies.mesh[copies[0]]]
    (shells,), known = shells_of_meshes([mesh]), _known.setdefault(mesh, {})
    number: Ints = np.arange(len(shells.facing))
    if len(number) > MOST_SHELLS:
        number = _counted_together(batch, copies, mesh, shells)
    if (key := number.tobytes()) not in known:
        shells = MeshShells(
            number[shells.shell].astype(np.int32),
            shells.facing[np.unique(number, return_index=True)[1]],
            np.bincount(number, shells.volume).astype(float),
        )
        normal = np.concatenate(
            [
                normals(mesh.vertices[mesh.triangles[some]].astype(float))
                for some in batches(len(mesh.triangles), AT_ONCE)
            ]
        )
        ways, like = np.unique(np.rint(unit(normal) * 3 + 3) @ (1, 7, 49) + 343.0 * shells.shell, return_inverse=True)
        sums = np.array([np.bincount(like, column) for column in normal.T], float)
        known[key] = _InstancedMesh(
            shells, np.bincount(number) > 1, *_points(mesh, shells), sums, group_starts((ways // 343).astype(int))
        )
    return known[key]


def _counted_together(batch: PartBatch, copies: Ints, mesh: Mesh, shells: MeshShells) -> Ints:
    """A number for each shell of the copies' mesh. The small ones that face and block alike share one."""
    if mesh not in _sizes:
        points, starts = _points(mesh, shells)
        extents = np.maximum.reduceat(points, starts, axis=1) - np.minimum.reduceat(points, starts, axis=1)
        _sizes[mesh] = extents.max(axis=0)
    sizes, scale = _sizes[mesh], lengths(batch.copies.matrices[copies, :, :3].swapaxes(1, 2)).max()
    small = (shells.facing == OPEN) | (sizes < SMALL_SHARE * np.ptp(mesh.bounds, axis=0).max())
    small &= (shells.facing != INWARD) | (sizes * scale < SMALLEST_ROOM)
    number = row_numbers([np.where(small, -1 - shells.facing.astype(int), np.arange(len(small)))])
    for alike in batch.alike(copies):
        triangles = batch.copies.first[alike[0]] + np.arange(len(mesh.triangles))
        counts = (np.bincount(shells.shell, batch.where(test, triangles)) for test in (_is_solid, _is_opaque))
        number = row_numbers([number, *((own == shells.size).astype(int) for own in counts)])
    return number


def _points(mesh: Mesh, shells: MeshShells) -> tuple[Floats, Ints]:
    """The vertices (3, n) of each shell in turn, and where each shell's begin."""
    pairs = np.unique(shells.shell[:, None].astype(np.int64) * len(mesh.vertices) + mesh.triangles)
    shell, vertex = np.divmod(pairs, len(mesh.vertices))
    return mesh.vertices[vertex].T.astype(float, order="C"), group_starts(shell)


def _is_solid(surface: Surface) -> bool:
    return surface.blocks_movement


def _is_opaque(surface: Surface) -> bool:
    return surface.blocks_sight and not surface.one_sided
