"""Reads a Blender object's mesh as triangles, without those that are broken or have no area."""

from hashlib import blake2b
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

import numpy as np

from ...core.arrays import Floats, Ints, Mask, Vec3, batches, frozen, vec3
from ...core.limits import MAX_TRIANGLES
from ...core.snapshot import Mesh
from ..index.objects import SURFACE_TYPES, Uid, materials_of

# In the mesh's own units, which may be tiny. Whether a vertex is too far in metres is settled once it is placed.
_HUGE = 1e15
# Twice a triangle's area, as a share of its longest edge squared, below which it is a line.
_FLAT = 1e-12


class Wire(NamedTuple):
    """Vertices without faces. A link runs from the `first` to the `last`; a zone takes their bounds."""

    first: Vec3
    last: Vec3
    low: Vec3
    high: Vec3


class ObjectGeometry(NamedTuple):
    """An object's faces. `mesh` is None if it has none that can be used.

    `slots` holds each triangle's index into `materials` as uint16, or is empty if all use the first.
    `too_heavy` means that it was left unread, being past the triangle limit by itself.
    """

    mesh: Mesh | None
    slots: bytes = b""
    materials: tuple[Uid | None, ...] = (None,)
    fault: str | None = None
    wire: Wire | None = None
    too_heavy: bool = False

    @property
    def has_faces(self) -> bool:
        """Whether the object has faces, even if they are faulty or were left unread."""
        return bool(self.mesh or self.fault or self.too_heavy)


class GeometryReader:
    """Reads objects' geometry. Equal meshes get one `Mesh`, and a mesh that many objects share is read only once."""

    def __init__(self) -> None:
        self._by_content: WeakValueDictionary[bytes, Mesh] = WeakValueDictionary()
        # A mesh that changes shape keeps its faces, which are then stored once for all frames.
        self._triangles: WeakValueDictionary[bytes, Ints] = WeakValueDictionary()
        self._by_address: dict[int, ObjectGeometry] = {}

    def forget_addresses(self) -> None:
        """Clears the cache of meshes by memory address. Call it whenever Blender may have freed or changed one."""
        self._by_address.clear()

    def of_object(self, obj: Any) -> ObjectGeometry | None:
        """An object's geometry, in its own space. None for a type that has no faces, such as an empty or a light."""
        kind = obj.type
        if kind == "MESH" and not obj.modifiers and not obj.data.is_editmode:
            return self.of_instance(obj)
        if kind not in SURFACE_TYPES:
            return None
        # Only this sees edit mode, and subdivision that the viewport leaves to the GPU.
        data = obj.to_mesh()
        try:
            geometry = None if data is None else _with_materials(self._read(data), obj)
        finally:
            obj.to_mesh_clear()
        # Blender fills text and curves with some flat faces, and nobody can help that.
        return geometry._replace(fault=None) if geometry and geometry.mesh and kind != "MESH" else geometry

    def of_instance(self, obj: Any) -> ObjectGeometry:
        """The geometry of `obj.data`, which must be a mesh, as it is: no modifiers are applied."""
        data = obj.data
        address = data.as_pointer()
        if address not in self._by_address:
            self._by_address[address] = self._read(data)
        return _with_materials(self._by_address[address], obj)

    def _read(self, data: Any) -> ObjectGeometry:
        if len(data.loops) - 2 * len(data.polygons) > MAX_TRIANGLES:
            return ObjectGeometry(None, too_heavy=True)
        vertices = _attribute(data, "position", "vector", np.float32, 3 * len(data.vertices)).reshape(-1, 3)
        if not len(data.polygons):
            if len(vertices) < 2:
                return ObjectGeometry(None)
            return ObjectGeometry(
                None, wire=Wire(*map(vec3, (*vertices[[0, -1]], vertices.min(axis=0), vertices.max(axis=0))))
            )
        # As uint32, Blender copies the array whole. As int32 it converts item by item, 150 times slower.
        corners = _column(data.loop_triangles, "loops", np.uint32, 3 * len(data.loop_triangles))
        triangles = _attribute(data, ".corner_vert", "value", np.int32, len(data.loops))[corners].reshape(-1, 3)
        valid = (np.abs(vertices) < _HUGE).all(axis=1)
        points, whole = np.where(valid[:, None], vertices, np.float32(0)), valid[triangles].all(axis=1)
        kept = whole & np.concatenate([_have_area(points, triangles[some]) for some in batches(len(triangles), 65_536)])
        fault = None if kept.all() else _fault(_faces(data), whole, kept)
        if not kept.any():
            return ObjectGeometry(None, fault=fault)
        mesh = Mesh(frozen(points), frozen(triangles)) if kept.all() else submesh(Mesh(points, triangles), kept)
        shared = self._triangles.setdefault(blake2b(mesh.triangles.data, digest_size=16).digest(), mesh.triangles)
        mesh, slots = Mesh(mesh.vertices, shared), b""
        if "material_index" in data.attributes:
            by_face = _attribute(data, "material_index", "value", np.int32, len(data.polygons))
            slots = by_face[_faces(data)[kept]].clip(0, 0xFFFF).astype(np.uint16).tobytes() if by_face.any() else b""
        return ObjectGeometry(self._by_content.setdefault(mesh.key, mesh), slots, fault=fault)


def submesh(mesh: Mesh, kept: Mask) -> Mesh:
    """Some of a mesh's triangles, with only the vertices that they use."""
    triangles = mesh.triangles[kept]
    used = np.zeros(len(mesh.vertices), bool)
    used[triangles] = True
    renumbered = (np.cumsum(used) - 1).astype(np.int32)
    return Mesh(frozen(mesh.vertices[used]), frozen(renumbered[triangles]))


def _with_materials(geometry: ObjectGeometry, obj: Any) -> ObjectGeometry:
    materials = materials_of(obj)
    return geometry._replace(materials=materials if geometry.slots else materials[:1]) if materials else geometry


def _have_area(points: Floats, triangles: Ints) -> Mask:
    x, y, z = points.take(triangles, 0).T.astype(np.float64, order="C")
    (ax, bx), (ay, by), (az, bz) = x[1:] - x[0], y[1:] - y[0], z[1:] - z[0]
    area = (ay * bz - az * by) ** 2 + (az * bx - ax * bz) ** 2 + (ax * by - ay * bx) ** 2
    longest = np.maximum(ax * ax + ay * ay + az * az, bx * bx + by * by + bz * bz)
    solid: Mask = area > (_FLAT * longest) ** 2
    return solid


def _fault(faces: Ints, whole: Mask, kept: Mask) -> str | None:
    """Words for the faces that were dropped, or None. It counts faces, since a good one may triangulate to a sliver."""
    broken = len(np.unique(faces[~whole]))
    flat = len(np.setdiff1d(faces[~kept], faces[kept | ~whole]))
    causes = ((broken, "a vertex that is not a number or is huge"), (flat, "no area"))
    return " and ".join(f"{count} face{'s' * (count > 1)} with {cause}" for count, cause in causes if count) or None


def _faces(data: Any) -> Ints:
    """For each triangle, its face."""
    starts = _column(data.polygons, "loop_start", np.int32, len(data.polygons))
    return np.repeat(np.arange(len(starts)), np.maximum(np.diff(starts, append=len(data.loops)) - 2, 0))


def _attribute(data: Any, name: str, field: str, dtype: Any, count: int) -> Any:
    # An empty mesh has no attributes at all.
    return _column(data.attributes[name].data, field, dtype, count) if count else np.zeros(0, dtype)


def _column(items: Any, field: str, dtype: Any, count: int) -> Any:
    column = np.empty(count, dtype)
    items.foreach_get(field, column)
    return column
