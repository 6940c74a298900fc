"""Repairs imported materials whose transparency is not what the file means."""

from pathlib import Path
from statistics import fmean
from typing import Any

import bpy

from .checks import mtl_statements


def make_viewport_colours_opaque() -> None:
    """Leaves transparency to the nodes. The glTF importer copies to the viewport an alpha that OPAQUE rules out."""
    for material in bpy.data.materials:
        if material.node_tree:
            material.diffuse_color[3] = 1


def link_greyscale_masks() -> None:
    """Takes alpha from the colour of a mask with no alpha channel. The OBJ and FBX importers link the empty channel."""
    for material in bpy.data.materials:
        if shader := _principled(material):
            mask, colour = (_image_node(shader.inputs[name]) for name in ("Alpha", "Base Color"))
            is_own = mask and not (colour and colour.image.filepath == mask.image.filepath)
            if is_own and mask.image.depth in (8, 24, 96):
                mask.image.colorspace_settings.is_data = True
                shader.id_data.links.new(mask.outputs["Color"], shader.inputs["Alpha"])


def read_mtl_transparency(path: Path) -> None:
    """Gives the materials of an .obj file the transparency that its exporter meant.

    Blender ignores `Tr`, and takes `Tf` for transmission, though 3ds Max and Maya write `Tf 1 1 1` on what is opaque.
    """
    for name, stated in mtl_statements(path).items():
        if shader := _principled(bpy.data.materials.get(name)):
            illumination = stated.get("illum", [0])[0]
            if "Tr" in stated and "d" not in stated:
                shader.inputs["Alpha"].default_value = 1 - stated["Tr"][0]
            # Only the models that refract, and the extension for PBR, mean transmission by it.
            if "Tf" in stated and illumination not in (6, 7) and "Pr" not in stated:
                shader.inputs["Transmission Weight"].default_value = 0
                if illumination == 4 and not stated.keys() & {"d", "Tr"}:  # Maya's, where it is the opacity.
                    shader.inputs["Alpha"].default_value = fmean(stated["Tf"])


def _principled(material: Any) -> Any:
    nodes = material.node_tree.nodes if material and material.node_tree else ()
    return next((node for node in nodes if node.type == "BSDF_PRINCIPLED"), None)


def _image_node(socket: Any) -> Any:
    return next((link.from_node for link in socket.links if getattr(link.from_node, "image", None)), None)


def mend_inverted_opacity() -> None:
    """Makes the materials opaque if no mesh would show at all. Some FBX exporters invert transparency."""
    data: Any = bpy.data
    used = {material for mesh in data.meshes for material in mesh.materials[:] or [None]}
    if None not in used:
        alphas = [shader.inputs["Alpha"] for shader in map(_principled, used) if shader]
        for alpha in alphas if not any(alpha.default_value for alpha in alphas) else ():
            alpha.default_value = 1.0
