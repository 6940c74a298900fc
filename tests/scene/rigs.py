"""Characters, as people and importers leave them. Each is 1.8 m tall, stands at the world's origin and faces -Y."""

import bpy
import bmesh
import numpy as np
from mathutils import Matrix, Vector
from scene.building import mesh

CORNERS = np.array([(x, y, z) for x in (0, 1) for y in (0, 1) for z in (0, 1)], float)
QUADS = np.array([(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)])
# By bone, the box that it moves.
LIMBS = {
    "Hips": ((-0.2, -0.12, 0.9), (0.2, 0.12, 1.5)),
    "Head": ((-0.1, -0.12, 1.5), (0.1, 0.12, 1.8)),
    "LeftLeg": ((0.04, -0.08, 0), (0.2, 0.08, 0.9)),
    "RightLeg": ((-0.2, -0.08, 0), (-0.04, 0.08, 0.9)),
    "LeftArm": ((0.2, -0.05, 1.35), (0.9, 0.05, 1.45)),
    "RightArm": ((-0.9, -0.05, 1.35), (-0.2, 0.05, 1.45)),
}
# As an FBX from Mixamo comes in: Y up, in centimetres.
MIXAMO = Matrix.Rotation(np.pi / 2, 4, "X") @ Matrix.Scale(0.01, 4)


def boxes(stage, name, extents, matrix=None, **settings):
    """One mesh of several boxes, given in world space. `matrix` is its own, and so says where its origin is."""
    points = np.concatenate([np.add(low, CORNERS * np.subtract(high, low)) for low, high in extents])
    faces = np.concatenate([QUADS + 8 * index for index in range(len(extents))])
    made = mesh(stage, name, points.tolist(), faces.tolist(), **settings)
    made.data.transform((matrix or Matrix()).inverted())
    made.matrix_world = matrix or Matrix()
    return made


def densify(obj, cuts=8):
    shape = bmesh.new()
    shape.from_mesh(obj.data)
    bmesh.ops.subdivide_edges(shape, edges=shape.edges[:], cuts=cuts, use_grid_fill=True)
    shape.to_mesh(obj.data)
    shape.free()


def attach(child, parent, bone=None):
    bpy.context.view_layer.update()
    place, child.parent = child.matrix_world.copy(), parent
    if bone:
        child.parent_type, child.parent_bone = "BONE", bone
    bpy.context.view_layer.update()
    child.matrix_world = place
    return child


def rig(stage, matrix=None, parented=True, **settings):
    """The armature "Rig", which deforms the mesh "Skin"."""
    matrix = matrix or Matrix()
    armature = bpy.context.view_layer.objects.active = stage.place("Rig", bpy.data.armatures.new("Rig"), **settings)
    armature.matrix_world = matrix
    skin = boxes(stage, "Skin", LIMBS.values(), matrix)
    bpy.ops.object.mode_set(mode="EDIT")
    for index, (name, (low, high)) in enumerate(LIMBS.items()):
        bone, middle = armature.data.edit_bones.new(name), (Vector(low) + Vector(high)) / 2
        bone.head, bone.tail = matrix.inverted() @ middle, matrix.inverted() @ (middle + Vector((0, 0, 0.1)))
        bone.parent = armature.data.edit_bones["Hips"] if index else None
        skin.vertex_groups.new(name=name).add(range(8 * index, 8 * index + 8), 1, "REPLACE")
    bpy.ops.object.mode_set(mode="OBJECT")
    skin.modifiers.new("Armature", "ARMATURE").object = armature
    if parented:
        attach(skin, armature)
    return armature
