"""The shells of a mesh: its connected pieces, whether each is closed, and which way it faces."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from ..arrays import Floats, Ints, Mask, batches, components, mixed, offsets_of
from ..snapshot import Mesh
from .triangles import normals

OPEN, OUTWARD, INWARD = 0, 1, 2
"""A shell is an open sheet, or is closed and faces out or in."""

# Triangles at a time, so that a dense mesh takes little more memory than it does itself.
AT_ONCE = 200_000


@dataclass(frozen=True, eq=False)
class MeshShells:
    """Per triangle, its `shell`. Per shell, its `facing` and `volume`."""

    shell: Ints
    facing: Ints
    volume: Floats

    @cached_property
    def size(self) -> Ints:
        """The triangles in each shell."""
        return np.bincount(self.shell)

    @cached_property
    def order(self) -> Ints:
        """The triangles, shell by shell."""
        return np.argsort(self.shell, kind="stable").astype(np.int32)


_known: WeakKeyDictionary[Mesh, MeshShells] = WeakKeyDictionary()


def shells_of_meshes(meshes: Sequence[Mesh]) -> list[MeshShells]:
    if unknown := [mesh for mesh in meshes if mesh not in _known]:
        _classify(unknown)
    return [_known[mesh] for mesh in meshes]


def _classify(meshes: list[Mesh]) -> None:
    """Caches the shells of each mesh. One batch, since a level may have thousands of meshes."""
    vertex_counts = [len(mesh.vertices) for mesh in meshes]
    triangle_counts = np.array([len(mesh.triangles) for mesh in meshes])
    vertices = np.concatenate([mesh.vertices for mesh in meshes])
    triangles = np.concatenate([mesh.triangles for mesh in meshes], dtype=np.int32)
    triangles += offsets_of(vertex_counts).astype(np.int32).repeat(triangle_counts)[:, None]
    shell, closed = _shells(triangles, _weld(vertices, np.arange(len(meshes)).repeat(vertex_counts)))
    # Numbered by their first triangles, so that a mesh gets the same numbers whatever it is batched with.
    labels, first = np.unique(shell, return_index=True)
    number = np.zeros(labels[-1] + 1, np.int32)
    number[labels[first.argsort()]] = np.arange(len(labels))
    shell, first = number[shell], np.sort(first)
    facing, volume = _facings(vertices, triangles, shell, first, closed)
    ends = np.cumsum(triangle_counts)
    for mesh, start, end in zip(meshes, ends - triangle_counts, ends, strict=True):
        own = slice(*np.searchsorted(first, (start, end)))
        _known[mesh] = MeshShells(shell[start:end] - shell[start], facing[own], volume[own])


def _weld(vertices: Floats, owner: Ints) -> Ints:
    """Per vertex, a number shared by all of its mesh at that position, since exporters split vertices along seams."""
    digest = owner.astype(np.uint64)
    for word in (vertices.astype(np.float32) + np.float32(0)).view(np.uint32).T:
        digest = (digest ^ word) * np.uint64(0x9E3779B97F4A7C15)
        digest ^= digest >> np.uint64(29)
    return np.unique(digest, return_inverse=True)[1].astype(np.int32)


def _shells(triangles: Ints, welded: Ints) -> tuple[Ints, Mask]:
    """Per triangle, its shell and whether that is closed.

    Shells as modelled come first, so that a solid stays one when an open sheet happens to touch it.
    """
    sides = ((triangles[some, :2].ravel(), triangles[some, 1:].ravel()) for some in batches(len(triangles), AT_ONCE))
    shell, triangles = _joined(len(welded), sides)[triangles[:, 0]], welded[triangles]
    rest = _has_open_edge(triangles, shell)
    triangles = triangles if rest.all() else triangles[rest]
    shell[rest] = len(welded) + _joined(len(triangles), _sharing_edges(triangles))
    rest[rest] = _has_open_edge(triangles, shell[rest])
    return shell, ~rest


def _joined(count: int, pairs: Iterable[tuple[Ints, Ints]]) -> Ints:
    """As `components`, for edges that come in batches."""
    label = np.arange(count, dtype=np.int32)
    for first, second in pairs:
        first, second = label[first], label[second]
        apart = first != second
        nodes, ends = np.unique(np.concatenate([first[apart], second[apart]]), return_inverse=True)
        lowest = np.arange(count, dtype=np.int32)
        lowest[nodes] = nodes[components(len(nodes), *ends.reshape(2, -1))]
        label = lowest[label]
    return label


def _edges(start: Ints, end: Ints) -> Ints:
    """A number for the edge between each two vertices, whichever way it runs."""
    edges: Ints = np.minimum(start, end).astype(np.uint64) << np.uint64(32) | np.maximum(start, end).astype(np.uint64)
    return edges


def _sharing_edges(triangles: Ints) -> Iterator[tuple[Ints, Ints]]:
    """In batches, pairs of triangles that join all those that share an edge."""
    count = min(-(-len(triangles) // AT_ONCE), 256)
    batch = np.empty(triangles.shape, np.uint8)
    for side in range(3):
        batch[:, side] = np.minimum(triangles[:, side], triangles[:, side - 2]) % max(count, 1)
    for number in range(count):
        triangle, corner = np.divmod(np.flatnonzero(batch == number), 3)
        edge = _edges(triangles[triangle, corner], triangles[triangle, corner - 2])
        order = np.argsort(edge)
        shared = np.flatnonzero(edge[order[1:]] == edge[order[:-1]])
        yield triangle[order[shared]], triangle[order[shared + 1]]


def _has_open_edge(triangles: Ints, shell: Ints) -> Mask:
    """Per triangle, whether its shell has an edge that is not run along equally often in both directions."""
    balance = np.zeros(shell.max(initial=0) + 1, np.int64)
    for some in batches(len(triangles), AT_ONCE):
        start, end = triangles[some].ravel(), triangles[some][:, [1, 2, 0]].ravel()
        # Hashes of the edges cancel only if the edges do. With 32 bits each, the sums are exact.
        hashes = (mixed(mixed(_edges(start, end))) >> np.uint64(32)).astype(float) + 1
        balance += np.bincount(shell[some].repeat(3), hashes * np.sign(end - start), len(balance)).astype(np.int64)
    is_open: Mask = (balance != 0)[shell]
    return is_open


def _facings(vertices: Floats, triangles: Ints, shell: Ints, first: Ints, closed: Mask) -> tuple[Ints, Floats]:
    """Per shell, whose `first` triangles are given, its facing and its volume."""
    (volume, area), origins = np.zeros((2, len(first))), vertices[triangles[first, 0]]
    for some in batches(len(triangles), AT_ONCE):
        corners, own = vertices[triangles[some]].astype(float), shell[some]
        normal = normals(corners)
        volume += np.bincount(own, np.einsum("ij,ij->i", corners[:, 0] - origins[own], normal), len(first))
        area += np.bincount(own, abs(normal).sum(axis=1), len(first))
    # A sheet with a back face is closed but has no inside.
    has_inside = closed[first] & (abs(volume) > 1e-6 * area**1.5)
    facing = np.where(has_inside, np.where(volume > 0, OUTWARD, INWARD), OPEN).astype(np.int8)
    return facing, abs(volume) / 6 * has_inside
