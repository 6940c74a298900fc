"""The shells of a level: its connected pieces of mesh, whether each is closed, and which way it faces."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ..arrays import Floats, Ints, Mask, components, group_starts, lengths
from ..snapshot import Mesh, Part
from .triangles import TriangleSoup, by_mesh, normals

OPEN, OUTWARD, INWARD = 0, 1, 2
"""A shell is an open sheet, or is closed and faces out or in."""


class _MeshShells(NamedTuple):
    """A mesh's triangles in the `order` of their shells, and per shell its `size` in them, `facing` and `volume`."""

    order: Ints
    size: Ints
    facing: Ints
    volume: Floats


_known: WeakKeyDictionary[Mesh, _MeshShells] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Shells:
    """The shells of a triangle soup. Shell i has the triangles `order[first[i] : first[i] + count[i]]`.

    Per triangle: `of_triangle` is its shell, `areas` its area, and `upness` the Z of its unit normal.

    Per shell: `low` and `high` are its bounds. `width` is how thick a closed one is, seen from above. `share` is its
    share of its mesh's triangles, and `number` its place among the shells of its `part`.
    """

    order: Ints
    of_triangle: Ints
    areas: Floats
    upness: Floats
    first: Ints
    count: Ints
    facing: Ints
    part: Ints
    number: Ints
    low: Floats
    high: Floats
    volume: Floats
    width: Floats
    share: Floats

    def triangles(self, shell: int) -> Ints:
        return self.order[self.first[shell] : self.first[shell] + self.count[shell]]

    def reduced(self, how: np.ufunc, values: Floats | Mask) -> Floats:
        """Per shell, the sum, least or most of its triangles' values."""
        reduced: Floats = how.reduceat(values.take(self.order, 0), self.first)
        return reduced


def find_shells(parts: Sequence[Part], soup: TriangleSoup, low: Floats, high: Floats) -> Shells:
    """The shells of `soup`, which is `flatten(parts)`. `low` and `high` are its triangles' bounds."""
    users = by_mesh(parts)
    _classify([mesh for mesh in users if mesh not in _known])
    columns: list[tuple[Ints, Ints, Ints, Floats, Floats]] = [
        (np.zeros(0, np.intp), np.zeros(0, np.intp), np.zeros(0, np.int8), np.zeros(0), np.zeros(0))
    ]
    at = 0
    for mesh, indices in users.items():
        own, size = _known[mesh], len(mesh.triangles)
        scales = abs(np.linalg.det(np.concatenate([parts[index].matrices for index in indices])[:, :3, :3]))
        order = (own.order + (at + size * np.arange(len(scales)))[:, None]).ravel()
        count, facing = np.tile(own.size, len(scales)), np.tile(own.facing, len(scales))
        columns.append((order, count, facing, np.outer(scales, own.volume).ravel(), count / size))
        at += len(order)
    order, count, facing, volume, share = map(np.concatenate, zip(*columns, strict=True))
    first = np.cumsum(count) - count
    of_triangle = np.empty(len(order), np.int32)
    of_triangle[order] = np.arange(len(count)).repeat(count)
    part = soup.part[order[first]]
    starts = group_starts(part)
    number = np.arange(len(part)) - starts.repeat(np.diff(starts, append=len(part)))
    normal = normals(soup.corners)
    doubled = lengths(normal)
    sides = np.bincount(of_triangle, lengths(normal[:, :2]), len(count)) / 2
    return Shells(
        order,
        of_triangle,
        (doubled / 2).astype(np.float32),
        (normal[:, 2] / np.maximum(doubled, 1e-30)).astype(np.float32),
        first,
        count,
        facing,
        part,
        number,
        np.minimum.reduceat(low.take(order, 0), first),
        np.maximum.reduceat(high.take(order, 0), first),
        volume,
        2 * volume / np.maximum(sides, 1e-30),
        share,
    )


def _classify(meshes: list[Mesh]) -> None:
    """Caches the shells of each mesh. One batch, since a level may have thousands of meshes."""
    if not meshes:
        return
    vertex_counts = [len(mesh.vertices) for mesh in meshes]
    triangle_counts = np.array([len(mesh.triangles) for mesh in meshes])
    vertices = np.concatenate([mesh.vertices for mesh in meshes])
    first_vertex = np.cumsum(vertex_counts) - vertex_counts
    triangles = np.concatenate([mesh.triangles for mesh in meshes]) + first_vertex.repeat(triangle_counts)[:, None]
    shell, closed = _shells(triangles, _weld(vertices, np.arange(len(meshes)).repeat(vertex_counts)))
    # Numbered by their first triangles, so that a mesh gets the same numbers whatever it is batched with.
    _, first, shell = np.unique(shell, return_index=True, return_inverse=True)
    first, shell = np.unique(first[shell], return_inverse=True)
    facing, volume = _facings(vertices[triangles], shell, first, closed)
    order, count = np.argsort(shell, kind="stable"), np.bincount(shell)
    ends = np.cumsum(triangle_counts)
    for mesh, start, end in zip(meshes, ends - triangle_counts, ends, strict=True):
        own = slice(*np.searchsorted(first, (start, end)))
        _known[mesh] = _MeshShells(order[start:end] - start, count[own], facing[own], volume[own])


def _weld(vertices: Floats, owner: Ints) -> Ints:
    """Per vertex, a number shared by all of its mesh at that position, since exporters split vertices along seams."""
    words = (vertices.astype(np.float32) + np.float32(0)).view(np.uint32).astype(np.uint64)
    digest = owner.astype(np.uint64)
    for word in words.T:
        digest = (digest ^ word) * np.uint64(0x9E3779B97F4A7C15)
        digest ^= digest >> np.uint64(29)
    return np.unique(digest, return_inverse=True)[1]


def _shells(triangles: Ints, welded: Ints) -> tuple[Ints, Ints]:
    """Per triangle, its shell and whether that is closed.

    Shells as modelled come first, so that a solid stays one when an open sheet happens to touch it.
    """
    count = len(welded)
    shell = components(count, triangles[:, :2].ravel(), triangles[:, 1:].ravel())[triangles[:, 0]]
    rest = _has_open_edge(welded[triangles], shell, count)
    loose = welded[triangles[rest]]
    shell[rest] = count + _joined_by_edges(loose, count)
    rest[rest] = _has_open_edge(loose, shell[rest], count)
    return shell, ~rest


def _edges(triangles: Ints, vertex_count: int) -> tuple[Ints, Ints]:
    """Per side of each triangle, a number for its edge and the direction (1, -1 or 0) in which it runs along it."""
    start, end = triangles.ravel().astype(np.int64), triangles[:, [1, 2, 0]].ravel()
    return np.minimum(start, end) * vertex_count + np.maximum(start, end), np.sign(end - start)


def _joined_by_edges(triangles: Ints, vertex_count: int) -> Ints:
    edge, _ = _edges(triangles, vertex_count)
    order = np.argsort(edge)
    shared = np.flatnonzero(edge[order[1:]] == edge[order[:-1]])
    return components(len(triangles), order[shared] // 3, order[shared + 1] // 3)


def _has_open_edge(triangles: Ints, shell: Ints, vertex_count: int) -> Ints:
    """Per triangle, whether its shell has an edge that is not run along equally often in both directions."""
    if not len(triangles):
        return np.zeros(0, bool)
    edge, direction = _edges(triangles, vertex_count)
    # Wrapping arithmetic makes this a hash of edge and shell.
    key = edge + shell.repeat(3) * np.int64(0x2545F4914F6CDD1D)
    order = np.argsort(key)
    starts = group_starts(key[order])
    unbalanced = np.add.reduceat(direction[order], starts) != 0
    is_open = np.zeros(shell.max() + 1, bool)
    is_open[shell[order[starts[unbalanced]] // 3]] = True
    return is_open[shell]


def _facings(corners: Floats, shell: Ints, first: Ints, closed: Ints) -> tuple[Ints, Floats]:
    """Per shell, whose `first` triangles are given, its facing and its volume."""
    normal = normals(corners.astype(float, copy=False))
    volume = np.bincount(shell, np.einsum("ij,ij->i", corners[:, 0] - corners[first[shell], 0], normal))
    # A sheet with a back face is closed but has no inside.
    has_inside = closed[first] & (abs(volume) > 1e-6 * np.bincount(shell, abs(normal).sum(axis=1)) ** 1.5)
    facing = np.where(has_inside, np.where(volume > 0, OUTWARD, INWARD), OPEN).astype(np.int8)
    return facing, abs(volume) / 6 * has_inside
