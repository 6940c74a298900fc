"""Builds materials. An input is a plain value, or a function that adds nodes to a tree and returns their output."""

import bpy
import numpy as np
from scene.building import material


def node(kind, inputs=None, output=0, **properties):
    def build(tree):
        made = tree.nodes.new(kind if kind.startswith("Node") else f"ShaderNode{kind}")
        for name, value in properties.items():
            setattr(made, name, value)
        for key, value in (inputs or {}).items():
            feed(made.inputs[key], value)
        return made.outputs[output]

    return build


def feed(socket, value):
    if callable(value):
        socket.id_data.links.new(value(socket.id_data), socket)
    else:
        socket.default_value = value


def math(operation, *arguments, **properties):
    return node("Math", dict(enumerate(arguments)), operation=operation, **properties)


def mix(share, first, second, **properties):
    return node("MixShader", {0: share, 1: first, 2: second}, **properties)


def texture(image, output="Alpha"):
    return node("TexImage", output=output, image=image)


def group(inside, *arguments, name="Group"):
    """A group with number inputs and a shader output. `inside` gets the inputs."""

    def build(tree):
        made = bpy.data.node_groups.new(name, "ShaderNodeTree")
        made.interface.new_socket("Shader", in_out="OUTPUT", socket_type="NodeSocketShader")
        for _ in arguments:
            made.interface.new_socket("Value", socket_type="NodeSocketFloat")
        inputs = [node("NodeGroupInput", output=index) for index in range(len(arguments))]
        feed(made.nodes.new("NodeGroupOutput").inputs[0], inside(*inputs))
        return node("Group", dict(enumerate(arguments)), node_tree=made)(tree)

    return build


def with_nodes(name, *objects, **outputs):
    """A material with these inputs to its output node, and no other nodes."""
    made = material(name, *objects)
    if bpy.app.version < (5, 0, 0):
        made.use_nodes = True
    made.node_tree.nodes.clear()
    output = made.node_tree.nodes.new("ShaderNodeOutputMaterial")
    for key, value in outputs.items():
        feed(output.inputs[key], value)
    return made


def shaded(name, *objects, **inputs):
    return with_nodes(name, *objects, Surface=node("BsdfPrincipled", inputs))


def wires(width, size=64):
    """RGBA pixels of a net whose wires are `width` pixels in every 8: 23% opaque for 1, 86% for 5."""
    lines = np.arange(size) % 8 < width
    return np.repeat((lines[:, None] | lines).astype(np.float32)[..., None], 4, axis=2)


def net(width, path=None, *, alpha=True, size=64):
    """An image of `wires`, in its colour and in any alpha. It is packed, or else loaded from `path`."""
    image = bpy.data.images.new("Net", size, size, alpha=alpha)
    pixels = wires(width, size)
    if not alpha:
        pixels[..., 3] = 1
    image.pixels.foreach_set(pixels.ravel())
    if path is None:
        image.pack()
        return image
    image.filepath_raw, image.file_format = str(path), "PNG"
    image.save()
    bpy.data.images.remove(image)
    return bpy.data.images.load(str(path))
