"""Blender meshes made from the navmesh."""

from collections.abc import Iterator, Sequence
from typing import Any

import bpy
import numpy as np
from mathutils.kdtree import KDTree

from ...core.analyses.floor_map import FloorMap
from ...core.arrays import Floats, Ints, cross_2d, distinct_rows, spread
from ...core.result import FloorGrid, NavMeshData
from ..drawing.palette import Colour

# Corners closer than a tenth of a millimetre are one.
_WELD_DECIMALS = 4
# Square metres.
_SLIVER = 1e-8


def navmesh(data: NavMeshData, unit_scale: float) -> Any:
    """The navmesh as a Blender mesh. Its face attribute `island` numbers the islands, the largest being 0."""
    mesh = _mesh("Navmesh", data.vertices / unit_scale, data.triangles.tolist())
    mesh.attributes.new("island", "INT", "FACE").data.foreach_set("value", data.islands.astype(np.int32))
    return mesh


def coloured_navmesh(
    data: NavMeshData, key: str, floor_map: FloorMap, colours: Sequence[Colour], unit_scale: float
) -> Any:
    """The navmesh as a Blender mesh, with a floor map as the colour attribute `key`.

    A navmesh's triangles are too large to carry a map, so they are cut along the map's grid.
    """
    vertices, faces, face_squares = [], [], []
    count = 0
    for pieces, squares in _pieces(data.vertices[data.triangles], floor_map.grid):
        vertices.append(pieces.reshape(-1, 3))
        faces += np.arange(count, count + len(vertices[-1])).reshape(pieces.shape[:2]).tolist()
        face_squares += squares.tolist()
        count += len(vertices[-1])
    welded, numbers = distinct_rows(np.concatenate(vertices).round(_WELD_DECIMALS))
    renumbered = numbers.tolist()
    loops = [list(dict.fromkeys(renumbered[corner] for corner in face)) for face in faces]
    sides = np.array([len(loop) for loop in loops])
    mesh = _mesh(f"Navmesh {floor_map.title}", welded / unit_scale, [loop for loop in loops if len(loop) > 2])
    classes = np.repeat(floor_map.classes[face_squares], np.where(sides > 2, sides, 0))
    palette = np.array([(*colour, 1.0) for colour in colours], dtype=np.float32)
    attribute = mesh.color_attributes.new(key, "BYTE_COLOR", "CORNER")
    attribute.data.foreach_set("color_srgb", palette[classes].ravel())
    mesh.color_attributes.active_color_name = mesh.color_attributes.default_color_name = key
    return mesh


def _mesh(name: str, vertices: Floats, faces: list[list[int]]) -> Any:
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(vertices.tolist(), [], faces)
    return mesh


def _pieces(polygons: Floats, grid: FloorGrid) -> Iterator[tuple[Floats, Ints]]:
    """Cuts polygons along the grid. Yields, per size of square, the pieces (n, k, 3) and each one's square's index."""
    tree: Any = KDTree(len(grid.points))
    for number, point in enumerate(grid.points.tolist()):
        tree.insert(point, number)
    tree.balance()
    for size in np.unique(grid.sizes)[::-1]:
        if not len(polygons):
            return
        polygons = _cut(_cut(polygons, 0, size), 1, size)
        centres = polygons.mean(axis=1)
        centres[:, :2] = (np.floor(centres[:, :2] / size) + 0.5) * size
        found = [tree.find(centre)[1:] for centre in centres.tolist()]
        nearest, distance = np.array(found).T
        nearest = nearest.astype(int)
        # Floor that the map leaves out, such as an island with no marker, has no square near it.
        mapped, fine_enough = distance < 2 * size, grid.sizes[nearest] >= size
        yield polygons[mapped & fine_enough], nearest[mapped & fine_enough]
        polygons = polygons[mapped & ~fine_enough]


def _cut(polygons: Floats, axis: int, size: float) -> Floats:
    """Cuts convex polygons (n, k, 3) into bands `size` wide along an axis. One with fewer corners repeats its last."""
    first = np.floor(polygons[..., axis].min(axis=1) / size).astype(int)
    owner, band = spread(first, np.ceil(polygons[..., axis].max(axis=1) / size).astype(int) - first)
    pieces = polygons[owner]
    pieces = _clip(pieces, pieces[..., axis] - band[:, None] * size)
    pieces = _clip(pieces, (band[:, None] + 1) * size - pieces[..., axis])
    flat = pieces[..., :2] - pieces[:, :1, :2]
    large: Floats = pieces[abs(cross_2d(flat, np.roll(flat, -1, axis=1)).sum(axis=1)) > 2 * _SLIVER]
    return large


def _clip(polygons: Floats, depths: Floats) -> Floats:
    """The part of each polygon where `depths` (n, k) is not negative."""
    following, next_depths = np.roll(polygons, -1, axis=1), np.roll(depths, -1, axis=1)
    crosses = depths * next_depths < 0
    share = np.divide(depths, depths - next_depths, out=np.zeros_like(depths), where=crosses)
    corners = np.stack([polygons, polygons + share[..., None] * (following - polygons)], axis=2)
    kept = np.stack([(depths >= 0) & (polygons != following).any(axis=-1), crosses], axis=2).reshape(len(polygons), -1)
    counts = kept.sum(axis=1, keepdims=True)
    slots = np.minimum(np.arange(counts.max()), np.maximum(counts - 1, 0))
    order = np.take_along_axis(np.argsort(~kept, axis=1, kind="stable"), slots, axis=1)
    return np.take_along_axis(corners.reshape(len(polygons), -1, 3), order[..., None], axis=1)
