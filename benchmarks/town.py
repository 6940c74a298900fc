"""A generated town. Each lot is 20 m square, with about 10,000 triangles and 600 instances."""

import math
import random
from typing import Any

import bpy
import bmesh
from mathutils import Matrix

from addon.core.progress import finish
from addon.core.snapshot import Snapshot
from addon.scene.properties import groups
from addon.scene.reader import ReadOptions, SceneReader

LOT = 20.0
Corner = tuple[float, float, float]


class Town:
    """Replaces the open file. Walls, floors and stairs are objects; each lot's props are one collection instance."""

    def __init__(self, columns: int, rows: int, detail: int = 1) -> None:
        bpy.ops.wm.read_homefile(use_empty=True)
        self.scene: Any = bpy.context.scene
        self._size, self._random = (columns * LOT, rows * LOT), random.Random(1)
        self._cube = _mesh("Cube", lambda shape: bmesh.ops.create_cube(shape, size=1))
        props = self._props(detail)
        self._box("Ground", (0, 0, -0.5), (*self._size, 0), Matrix())
        for column in range(columns):
            for row in range(rows):
                turn = math.radians(self._random.choice([0, 90, 180, 270]) + self._random.uniform(-8, 8))
                pose = Matrix.Translation(((column + 0.5) * LOT, (row + 0.5) * LOT, 0)) @ Matrix.Rotation(turn, 4, "Z")
                self._house(pose)
                lot = self._place("Lot", None, pose)
                lot.instance_type, lot.instance_collection = "COLLECTION", props

    def observers(self, count: int, **settings: float) -> list[Any]:
        return [self._marker(f"Guard {number:03}", role="observer", **settings) for number in range(count)]

    def targets(self, count: int) -> list[Any]:
        return [self._marker(f"Target {number:04}", role="target", running=number % 4 == 0) for number in range(count)]

    def patrol(self, guards: list[Any], frames: int) -> None:
        """Each guard walks a circle at 1.4 m/s."""
        for guard in guards:
            centre, phase = guard.location.copy(), self._random.uniform(0, math.tau)
            for frame in range(1, frames + 13, 12):
                angle = phase + frame / 24 * 1.4 / 9
                guard.location = centre.x + 9 * math.cos(angle), centre.y + 9 * math.sin(angle), 0
                guard.rotation_euler.z = angle
                guard.keyframe_insert("location", frame=frame)
                guard.keyframe_insert("rotation_euler", frame=frame)

    def snapshot(self, frames: range | None = None) -> Snapshot:
        groups.register()
        return finish(SceneReader().read(self.scene, ReadOptions(frames=frames)))

    def _marker(self, name: str, **settings: object) -> Any:
        """In a street, where a marker is on the navmesh."""
        point = [self._random.uniform(1, side - 1) for side in self._size]
        axis = self._random.randrange(2)
        street = round(point[axis] / LOT) * LOT + self._random.uniform(-1.5, 1.5)
        point[axis] = min(max(street, 0.5), self._size[axis] - 0.5)
        turn = Matrix.Rotation(self._random.uniform(0, math.tau), 4, "Z")
        marker = self._place(name, None, Matrix.Translation((*point, 0)) @ turn)
        for setting, value in settings.items():
            marker[f"sightline_{setting}"] = value
        return marker

    def _house(self, pose: Matrix) -> None:
        """Two storeys, with two doors, windows and a stair."""
        for y in (-4.0, 3.8):
            self._box("Wall", (-5, y, 0), (-0.7, y + 0.2, 6), pose)
            self._box("Wall", (0.7, y, 0), (5, y + 0.2, 6), pose)
            self._box("Lintel", (-0.7, y, 2.2), (0.7, y + 0.2, 4), pose)
        for x in (-5.0, 4.8):
            self._box("Wall", (x, -4, 0), (x + 0.2, 4, 1.1), pose)
            self._box("Wall", (x, -4, 2.2), (x + 0.2, 4, 6), pose)
        self._box("Upstairs", (-5, -4, 2.8), (3.2, 4, 3), pose)
        self._box("Landing", (3.2, 2.2, 2.8), (5, 4, 3), pose)
        for step in range(10):
            self._box("Step", (3.3, -1.8 + 0.4 * step, 0), (4.8, 2.2, 0.3 * step + 0.3), pose)

    def _props(self, detail: int) -> Any:
        """Roof tiles, crates and round trees. `detail` multiplies the lot's triangles, all of them in the trees."""
        props = bpy.data.collections.new("Props")
        for row in range(24):
            for column in range(24):
                y = -4.3 + (row + 0.5) * 8.6 / 24
                at = Matrix.Translation((-5.3 + (column + 0.5) * 10.6 / 24, y, 10.8 - abs(y) * 1.15))
                pitch = Matrix.Rotation(math.copysign(math.atan(1.15), -y), 4, "X")
                self._place("Tile", self._cube, at @ pitch @ Matrix.Diagonal((0.45, 0.58, 0.04, 1)), props)
        rings = round(math.sqrt((10_000 * detail - 7300) / 4 / 4))
        crown = _mesh(
            "Crown",
            lambda shape: bmesh.ops.create_uvsphere(shape, u_segments=2 * rings, v_segments=rings + 1, radius=1.2),
        )
        for x, y in ((-6.5, -6), (6.5, -6), (-6.5, 6), (6.5, 6)):
            self._place("Crown", crown, Matrix.Translation((x, y, 2.6)), props)
            self._box("Trunk", (x - 0.15, y - 0.15, 0), (x + 0.15, y + 0.15, 2), Matrix(), props)
            self._box("Crate", (x / 2 - 0.5, y - 0.5, 0), (x / 2 + 0.5, y + 0.5, 1.1), Matrix(), props)
        return props

    def _box(self, name: str, low: Corner, high: Corner, pose: Matrix, collection: Any = None) -> None:
        middle = [(a + b) / 2 for a, b in zip(low, high, strict=True)]
        size = [b - a for a, b in zip(low, high, strict=True)]
        self._place(name, self._cube, pose @ Matrix.Translation(middle) @ Matrix.Diagonal((*size, 1)), collection)

    def _place(self, name: str, data: Any, pose: Matrix, collection: Any = None) -> Any:
        placed = bpy.data.objects.new(name, data)
        placed.matrix_basis = pose
        (collection or self.scene.collection).objects.link(placed)
        return placed


def _mesh(name: str, build: Any) -> Any:
    mesh, shape = bpy.data.meshes.new(name), bmesh.new()
    build(shape)
    shape.to_mesh(mesh)
    shape.free()
    return mesh
