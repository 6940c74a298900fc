"""Scenes of production size. Each function fills the open file, and returns the text of its config file."""

import math
from typing import Any

import bpy
import bmesh
import numpy as np

from addon.core.arrays import Floats

BLOCK = 12.0
_context: Any = bpy.context


def hills(size: int, trees: int = 0) -> str:
    """Rolling ground with a vertex every 2 m and four guards. Geometry nodes scatter trees of 2,000 triangles on it."""
    ground = _object("Terrain", bmesh.ops.create_grid, x_segments=size // 2, y_segments=size // 2, size=size / 2)
    points = _points(ground)
    points[:, 2] = _height(points[:, 0], points[:, 1])
    ground.data.vertices.foreach_set("co", points.ravel())
    if trees:
        _scatter(ground, _tree(), trees / size**2)
    places = [(x, y, _height(x, y)) for x in np.linspace(-size / 8, size / 8, 4) for y in (x / 2, x / 2 + 8)]
    return "".join(_guard(number, *places[2 * number : 2 * number + 2]) for number in range(4))


def village(side: int = 3) -> str:
    """A square of houses, with a guard and a runner in one street."""
    _box("Ground", (0, 0, -0.3), (side * BLOCK, side * BLOCK, 0))
    for x, y in np.ndindex(side, side):
        _box("House", (x * BLOCK + 3.5, y * BLOCK + 3.5, 0), (x * BLOCK + 9.5, y * BLOCK + 9.5, 3))
    return _guard(0, (BLOCK, 4, 0), (BLOCK - 1, 10, 0))


def statue() -> str:
    """The village, with one prop of 4 million triangles."""
    prop = _object("Statue", bmesh.ops.create_monkey)
    prop.location = BLOCK + 1, BLOCK + 1, 1
    prop.modifiers.new("Subdivision", "SUBSURF").levels = 6
    return village()


def backdrop() -> str:
    """The village, inside a cube of 1 km."""
    _box("Backdrop", (-500, -500, -500), (500, 500, 500)).data.flip_normals()
    return village()


def zones(count: int) -> str:
    """A village of 64 houses, in which each zone must be reachable from every other."""
    config = village(8) + '[[rule]]\nname = "Joined"\nexpect = "reachable"\nfrom = "Z*"\nto = "Z*"\nlimit = 500\n'
    for number in range(count):
        x, y = number % 8 * BLOCK, number // 8 * BLOCK
        config += f'[[zone]]\nname = "Z{number}"\nmin = {[x + 0.5, y + 0.5, -1]}\nmax = {[x + 3, y + 3, 2]}\n'
    return config


def extras(count: int) -> str:
    """The village, with unmarked figures of 20,000 triangles that a rig bends in every frame."""
    for number in range(count):
        rig: Any = bpy.data.objects.new("Rig", bpy.data.armatures.new("Rig"))
        _context.collection.objects.link(rig)
        _context.view_layer.objects.active = rig
        bpy.ops.object.mode_set(mode="EDIT")
        rig.data.edit_bones.new("Spine").tail = 0, 0, 1
        bpy.ops.object.mode_set(mode="OBJECT")
        rig.location = BLOCK + number % 2, 6 + 2.5 * number, 0
        for frame in 1, 240:
            rig.pose.bones[0].location.x = frame / 400 + number / 100
            rig.pose.bones[0].keyframe_insert("location", frame=frame)
        skin = _object("Extra", bmesh.ops.create_uvsphere, u_segments=100, v_segments=101, radius=1)
        points = _points(skin) * (0.25, 0.2, 0.9) + (0, 0, 0.9)
        skin.data.vertices.foreach_set("co", points.ravel())
        skin.vertex_groups.new(name="Spine").add(np.flatnonzero(points[:, 2] > 0.9).tolist(), 1, "REPLACE")
        skin.parent = skin.modifiers.new("Armature", "ARMATURE").object = rig
    return village()


def _height(x: Any, y: Any) -> Any:
    return 8 * np.sin(x / 65) * np.sin(y / 95) + 1.5 * np.cos(x / 15 - y / 15) + np.cos(x / 3) * np.cos(y / 2.8) / 4


def _guard(number: int, at: tuple[float, ...], runner: tuple[float, ...]) -> str:
    return (
        f'[[observer]]\nname = "Guard {number}"\nposition = {[float(x) for x in at]}\n'
        "cone_range = 25\nhearing_range = 15\n"
        f'[[target]]\nname = "Runner {number}"\nposition = {[float(x) for x in runner]}\nrunning = true\n'
    )


def _object(name: str, create: Any, **options: float) -> Any:
    shape, mesh = bmesh.new(), bpy.data.meshes.new(name)
    create(shape, **options)
    shape.to_mesh(mesh)
    shape.free()
    made = bpy.data.objects.new(name, mesh)
    _context.collection.objects.link(made)
    return made


def _points(made: Any) -> Floats:
    points = np.empty((len(made.data.vertices), 3))
    made.data.vertices.foreach_get("co", points.ravel())
    return points


def _box(name: str, low: tuple[float, ...], high: tuple[float, ...]) -> Any:
    box = _object(name, bmesh.ops.create_cube, size=1)
    box.data.vertices.foreach_set("co", np.where(_points(box) < 0, low, high).ravel())
    return box


def _tree() -> Any:
    """A ball from 3 to 7 m up, whose lowest rings are drawn down into a trunk."""
    tree = _object("Tree", bmesh.ops.create_uvsphere, u_segments=32, v_segments=32, radius=2)
    points = _points(tree)
    trunk = points[:, 2] < -2 * math.cos(math.radians(31))
    points[:, 2] += 5
    points[trunk] = points[trunk] * (0.3, 0.3, 0) - (0, 0, 0.5)
    tree.data.vertices.foreach_set("co", points.ravel())
    _context.collection.objects.unlink(tree)
    return tree


def _scatter(ground: Any, tree: Any, density: float) -> None:
    group: Any = bpy.data.node_groups.new("Scatter", "GeometryNodeTree")
    group.interface.new_socket("Geometry", in_out="INPUT", socket_type="NodeSocketGeometry")
    group.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    given, link = group.nodes.new("NodeGroupInput").outputs[0], group.links.new
    source, points = group.nodes.new("GeometryNodeObjectInfo"), group.nodes.new("GeometryNodeDistributePointsOnFaces")
    source.inputs["Object"].default_value, source.inputs["As Instance"].default_value = tree, True
    points.inputs["Density"].default_value = density
    trees, both = group.nodes.new("GeometryNodeInstanceOnPoints"), group.nodes.new("GeometryNodeJoinGeometry")
    link(given, points.inputs["Mesh"])
    link(points.outputs["Points"], trees.inputs["Points"])
    link(source.outputs["Geometry"], trees.inputs["Instance"])
    link(trees.outputs[0], both.inputs[0])
    link(given, both.inputs[0])
    link(both.outputs[0], group.nodes.new("NodeGroupOutput").inputs[0])
    ground.modifiers.new("Scatter", "NODES").node_group = group
