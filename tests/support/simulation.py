"""A level's part that Simulation Nodes move."""

from itertools import pairwise

import bpy


def simulated_wall(stage):
    """A selected wall across y = 2 that slides aside by 1 m a frame."""
    wall, tree = stage.box("Wall", (-2, 2, 0), (2, 2.2, 3)), bpy.data.node_groups.new("Slide", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    kinds = ("SimulationInput", "SetPosition", "SimulationOutput")
    nodes = [*map(tree.nodes.new, ("NodeGroupInput", *(f"GeometryNode{kind}" for kind in kinds), "NodeGroupOutput"))]
    nodes[1].pair_with_output(nodes[3])
    nodes[2].inputs["Offset"].default_value = (1, 0, 0)
    for before, after in pairwise(nodes):
        tree.links.new(before.outputs["Geometry"], after.inputs["Geometry"])
    wall.modifiers.new("Slide", "NODES").node_group = tree
    wall.select_set(True)
    bpy.context.view_layer.objects.active = wall
    return wall
