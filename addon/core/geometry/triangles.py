"""Parts flattened into world-space triangles."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints, Mask
from ..snapshot import Mesh, Part, Surface


@dataclass(frozen=True, eq=False)
class TriangleSoup:
    """The triangles of some parts, in world space.

    `corners` (n, 3, 3) are wound as modelled, even where mirrored. For each triangle, `part` indexes the parts that
    the soup was made from, and `surface_ids` indexes `surfaces`.
    """

    corners: Floats
    part: Ints
    surfaces: tuple[Surface, ...]
    surface_ids: Ints

    def where(self, test: Callable[[Surface], bool], triangles: Ints | slice = slice(None)) -> Mask:
        """Whether the surface of each of `triangles` (default: all) passes `test`."""
        passes: Mask = np.array([test(surface) for surface in self.surfaces], bool)[self.surface_ids[triangles]]
        return passes


def by_mesh(parts: Sequence[Part]) -> dict[Mesh, list[int]]:
    """Which parts use each mesh. A soup lists its triangles in this order: by mesh, then by copy."""
    users: dict[Mesh, list[int]] = defaultdict(list)
    for index, part in enumerate(parts):
        users[part.mesh].append(index)
    return users


def triangle_count(parts: Sequence[Part]) -> int:
    return sum(len(part.matrices) * len(part.mesh.triangles) for part in parts)


def section(corners: Floats, height: float) -> Floats:
    """The segments (m, 2, 3) along which triangles (n, 3, 3) cross a height."""
    above = corners[..., 2] > height
    # A triangle has no crossed edge or two, so these come in pairs.
    triangle, corner = np.nonzero(above != np.roll(above, -1, axis=1))
    start, end = corners[triangle, corner], corners[triangle, (corner + 1) % 3]
    points: Floats = start + (end - start) * ((height - start[:, 2]) / (end[:, 2] - start[:, 2]))[:, None]
    return points.reshape(-1, 2, 3)


def flatten(parts: Sequence[Part]) -> TriangleSoup:
    """Every copy of every part, as one soup."""
    total = triangle_count(parts)
    tables = dict.fromkeys(part.surfaces for part in parts)
    surfaces = tuple(dict.fromkeys(surface for table in tables for surface in table))
    ids_in_soup = {table: np.array([surfaces.index(surface) for surface in table]) for table in tables}
    id_type = np.min_scalar_type(len(surfaces))
    soup = TriangleSoup(np.empty((total, 3, 3)), np.empty(total, np.int32), surfaces, np.empty(total, id_type))
    at = 0
    for mesh, users in by_mesh(parts).items():
        corners = _transformed(mesh, np.concatenate([parts[user].matrices for user in users]))
        soup.corners[at : at + len(corners)] = corners
        for user in users:
            part = parts[user]
            shape = (len(part.matrices), len(mesh.triangles))
            own = slice(at, at + shape[0] * shape[1])
            soup.part[own] = user
            own_ids = 0 if part.surface_ids is None else part.surface_ids
            soup.surface_ids[own].reshape(shape)[:] = ids_in_soup[part.surfaces][own_ids]
            at = own.stop
    return soup


def _transformed(mesh: Mesh, matrices: Floats) -> Floats:
    """The world-space corners (n, 3, 3) of one copy of the mesh for each matrix."""
    # Spelt out, not a matrix product, so that a copy lands on the same bits whatever it is batched with.
    x, y, z = (mesh.vertices[None, :, axis, None] for axis in range(3))
    columns = matrices[:, None, :3, :]
    vertices = x * columns[..., 0] + y * columns[..., 1] + z * columns[..., 2] + columns[..., 3]
    corners: Floats = vertices.take(mesh.triangles, axis=1)
    mirrored = np.linalg.det(matrices[:, :3, :3]) < 0
    if mirrored.any():
        corners[mirrored] = corners[mirrored][:, :, ::-1]
    return corners.reshape(-1, 3, 3)


def normals(corners: Floats) -> Floats:
    """Per triangle, its normal with twice its area as length."""
    (ax, ay, az), (bx, by, bz) = (np.subtract(corners[:, end].T, corners[:, 0].T, order="C") for end in (1, 2))
    return np.array([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx]).T


def bounds(corners: Floats) -> tuple[Floats, Floats]:
    """Per triangle, its lowest and highest coordinates."""
    a, b, c = corners[:, 0], corners[:, 1], corners[:, 2]
    return np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)


def clipped(corners: Floats, outward: Floats, offset: float) -> tuple[Floats, Ints]:
    """The parts of the triangles where `point @ outward <= offset`, as triangles, and which one each came from."""
    beyond = corners @ outward - offset
    outside = (beyond > 0).sum(axis=1)
    whole, cut = np.flatnonzero(outside == 0), np.flatnonzero((outside == 1) | (outside == 2))
    tip_is_out = outside[cut] == 1
    # Turned so that the corner that is alone on its side comes first.
    order = (((beyond[cut] > 0) == tip_is_out[:, None]).argmax(axis=1)[:, None] + np.arange(3)) % 3
    (tip, b, c), (to_tip, to_b, to_c) = corners[cut[:, None], order].swapaxes(0, 1), beyond[cut[:, None], order].T
    on_b, on_c = (tip + (end - tip) * (to_tip / (to_tip - to_end))[:, None] for end, to_end in ((b, to_b), (c, to_c)))
    pieces = ((tip, on_b, on_c), ~tip_is_out), ((on_b, b, c), tip_is_out), ((on_b, c, on_c), tip_is_out)
    return (
        np.concatenate([corners[whole], *(np.stack(piece, axis=1)[kept] for piece, kept in pieces)]),
        np.concatenate([whole, *(cut[kept] for _, kept in pieces)]),
    )
