"""Low-polygon models, put together from boxes and cylinders."""

import math
from collections.abc import Iterable
from enum import Enum
from typing import Self

import bpy
import bmesh
from mathutils import Matrix, Vector

Point = tuple[float, float, float]
Span = tuple[float, float]

NORTH, EAST = 0, 90


class Paint(Enum):
    """Muted colours (sRGB) and dark floors, so that the overlay stands out against them."""

    EARTH = 0x77766E
    PAVING = 0x8A8F96
    ROAD = 0x5C5F64
    PLASTER = 0xF2EBDC
    STONE = 0xB3AA9B
    CONCRETE = 0xC4C6C6
    TILES = 0xA8735F
    WOOD = 0xB39B7D
    DARK_WOOD = 0x80654B
    METAL = 0x5B636B
    BLUE_PAINT = 0x6F8FA3
    RED_PAINT = 0xAD6A5E
    GLASS = 0xA9C8D6
    LEAVES = 0x77906A
    UNIFORM = 0x2F3D5C
    PLAIN_CLOTHES = 0xE6E6E6
    SKIN = 0xD9B08F

    def material(self) -> bpy.types.Material:
        name = self.name.replace("_", " ").title()
        if name not in bpy.data.materials:
            material = bpy.data.materials.new(name)
            red, green, blue = ((channel / 255) ** 2.2 for channel in self.value.to_bytes(3))
            material.diffuse_color = (red, green, blue, 1)
            material.roughness = 0.9
        return bpy.data.materials[name]


class Model:
    """A mesh in the making. Each method adds one closed piece."""

    def __init__(self) -> None:
        self._shape = bmesh.new()
        self._paints: list[Paint] = []

    def box(self, paint: Paint, xs: Span, ys: Span, zs: Span) -> Self:
        low, high = (Vector(corner) for corner in zip(*map(sorted, (xs, ys, zs)), strict=True))
        return self._cube(paint, Matrix.LocRotScale((low + high) / 2, None, high - low))

    def block(self, paint: Paint, width: float, depth: float, zs: Span, at: Span = (0, 0)) -> Self:
        """A box centred on a point of the plan."""
        x, y = at
        return self.box(paint, (x - width / 2, x + width / 2), (y - depth / 2, y + depth / 2), zs)

    def beam(self, paint: Paint, start: Point, end: Point, thickness: float) -> Self:
        along = Vector(end) - Vector(start)
        turn, size = along.to_track_quat("Z", "Y"), (thickness, thickness, along.length)
        return self._cube(paint, Matrix.LocRotScale(Vector(start) + along / 2, turn, size))

    def cylinder(self, paint: Paint, radii: Span, zs: Span, at: Span = (0, 0), sides: int = 12) -> Self:
        """Upright, with one radius at the bottom and one at the top. Four sides make a square."""
        return self._round(paint, radii, zs[1] - zs[0], sides, Matrix.Translation((*at, sum(zs) / 2)))

    def wheel(self, paint: Paint, radius: float, width: float, hub: Point) -> Self:
        matrix = Matrix.Translation(hub) @ Matrix.Rotation(math.pi / 2, 4, "Y")
        return self._round(paint, (radius, radius), width, 12, matrix)

    def mesh(self, name: str) -> bpy.types.Mesh:
        mesh = bpy.data.meshes.new(name)
        self._shape.to_mesh(mesh)
        for paint in self._paints:
            mesh.materials.append(paint.material())
        return mesh

    def place(self, name: str, at: Point = (0, 0, 0), heading: float = 0) -> bpy.types.Object:
        return place(name, self.mesh(name), at, heading)

    def _cube(self, paint: Paint, matrix: Matrix) -> Self:
        return self._coat(paint, bmesh.ops.create_cube(self._shape, size=1, matrix=matrix)["verts"])

    def _round(self, paint: Paint, radii: Span, depth: float, sides: int, matrix: Matrix) -> Self:
        matrix = matrix @ Matrix.Rotation(math.pi / sides, 4, "Z")
        made = bmesh.ops.create_cone(
            self._shape, cap_ends=True, segments=sides, radius1=radii[0], radius2=radii[1], depth=depth, matrix=matrix
        )
        return self._coat(paint, made["verts"])

    def _coat(self, paint: Paint, vertices: Iterable[bmesh.types.BMVert]) -> Self:
        if paint not in self._paints:
            self._paints.append(paint)
        for vertex in vertices:
            for face in vertex.link_faces:
                face.material_index = self._paints.index(paint)
        return self


def begin_collection(name: str) -> None:
    """Whatever is placed from now on goes into a new collection."""
    bpy.context.scene.collection.children.link(bpy.data.collections.new(name))
    view_layer = bpy.context.view_layer
    view_layer.active_layer_collection = view_layer.layer_collection.children[name]


def place(name: str, data: bpy.types.ID | None, at: Point = (0, 0, 0), heading: float = 0) -> bpy.types.Object:
    """`heading` is a compass bearing in degrees: 0 faces +Y and 90 faces +X."""
    placed = bpy.data.objects.new(name, data)
    placed.location = at
    placed.rotation_euler.z = math.radians(-heading)
    bpy.context.collection.objects.link(placed)
    return placed
