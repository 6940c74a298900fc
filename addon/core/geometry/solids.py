"""Which triangles bound a closed solid, inside which nothing is walkable."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np

from ..arrays import Floats, Ints, components, group_starts
from ..snapshot import Mesh, Part
from .triangles import bounds, by_mesh, normals

OPEN, SOLID, ROOM = 0, 1, 2
"""A triangle is in an open sheet, on a closed solid (or a cavity in one), or on a closed shell that faces inward."""

_known: WeakKeyDictionary[Mesh, tuple[Ints, Ints]] = WeakKeyDictionary()


def shell_kinds(parts: Sequence[Part]) -> Ints:
    """`OPEN`, `SOLID` or `ROOM` for each triangle of `flatten(parts)`."""
    users = by_mesh(parts)
    _classify([mesh for mesh in users if mesh not in _known])
    kinds = [np.zeros(0, np.int8)]
    for mesh, indices in users.items():
        shell, kind = _known[mesh]
        if all(surface.blocks_movement for index in indices for surface in parts[index].surfaces):
            kinds.append(np.tile(kind, sum(len(parts[index].matrices) for index in indices)))
            continue
        for part in (parts[index] for index in indices):
            solid = np.array([surface.blocks_movement for surface in part.surfaces])
            opened = shell[~solid[np.zeros_like(shell) if part.surface_ids is None else part.surface_ids]]
            kinds.append(np.tile(np.where(np.isin(shell, opened), np.int8(OPEN), kind), len(part.matrices)))
    return np.concatenate(kinds)


def _classify(meshes: list[Mesh]) -> None:
    """Caches the shell and kind of each mesh's triangles. One batch, since a level may have thousands of meshes."""
    if not meshes:
        return
    vertex_counts = [len(mesh.vertices) for mesh in meshes]
    triangle_counts = [len(mesh.triangles) for mesh in meshes]
    vertices = np.concatenate([mesh.vertices for mesh in meshes])
    first_vertex = np.cumsum(vertex_counts) - vertex_counts
    triangles = np.concatenate([mesh.triangles for mesh in meshes]) + first_vertex.repeat(triangle_counts)[:, None]
    owner = np.arange(len(meshes))
    welded = _weld(vertices, owner.repeat(vertex_counts))
    shell, closed = _shells(triangles, welded)
    kind = _kinds(vertices[triangles], shell, closed, owner.repeat(triangle_counts))
    ends = np.cumsum(triangle_counts)[:-1]
    _known.update(zip(meshes, zip(np.split(shell, ends), np.split(kind, ends), strict=True), strict=True))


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


def _kinds(corners: Floats, shell: Ints, closed: Ints, owner: Ints) -> Ints:
    """Per triangle, `OPEN`, `SOLID` or `ROOM`. A room within the bounds of a solid of its mesh is a cavity: `SOLID`."""
    if not len(corners):
        return np.zeros(0, np.int8)
    _, first, shell = np.unique(shell, return_index=True, return_inverse=True)
    normal = normals(corners)
    volume = np.bincount(shell, np.einsum("ij,ij->i", corners[:, 0] - corners[first[shell], 0], normal))
    # A sheet with a back face is closed but has no inside.
    hollow = abs(volume) > 1e-6 * np.bincount(shell, abs(normal).sum(axis=1)) ** 1.5
    kind = np.where(closed[first] & hollow, np.where(volume > 0, SOLID, ROOM), OPEN).astype(np.int8)
    if (kind == ROOM).any():
        order = np.argsort(shell, kind="stable")
        starts = group_starts(shell[order])
        low, high = bounds(corners[order])
        low, high, mesh = np.minimum.reduceat(low, starts), np.maximum.reduceat(high, starts), owner[first]
        solids = np.flatnonzero(kind == SOLID)
        solid_mesh = mesh[solids]
        for room in np.flatnonzero(kind == ROOM):
            own = solids[solid_mesh == mesh[room]]
            if ((low[own] <= low[room]) & (high[own] >= high[room])).all(axis=1).any():
                kind[room] = SOLID
    return kind[shell]
