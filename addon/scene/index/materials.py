"""What is known of a material, as plain values that can be kept and compared: its settings, and how it looks."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import bpy
import numpy as np

from ...core.arrays import Floats
from ..blocking import BlockingOverride, override_from
from ..properties.export_extras import extra_of
from .objects import Uid, values_or_fault
from .shader_links import Socket
from .shader_values import ShaderValues

# Shares of the light that is let through. The first allows for a value that was typed and then stored in 32 bits.
_CLEAR, _NOTICEABLE = 2 / 3 - 1e-6, 0.05
# The share of a texture that must be holes, and the share that must be solid, for it to be a cut-out.
_CUT = 0.005


class MaterialInfo(NamedTuple):
    """A material as plain values. `fault` is the message about a bad setting.

    `facts` say how it looks, for the table of conventions. If it is "unmeasured", `unknown` has words for the cause.
    The measure itself is left out, so that dragging a slider does not resolve the level at every step.
    """

    name: str
    library: str | None
    override: BlockingOverride
    fault: str | None
    facts: frozenset[str]
    unknown: str


class MaterialSources(NamedTuple):
    """The node `groups` that a material's look depends on, and the stamps of the `images`."""

    groups: frozenset[Uid]
    images: Mapping[Uid, object]


def material_info(material: Any) -> tuple[MaterialInfo, MaterialSources]:
    settings, fault = values_or_fault(material)
    values = ShaderValues()
    try:
        facts = _look(material, values)
    except RecursionError:
        facts, values.unknown = {"unmeasured"}, ["a very long chain of nodes"]
    override = override_from(settings, f'on material "{material.name}"')
    if extra_of(material).get("of_navmesh"):
        override = override.over(BlockingOverride.of("", of_navmesh=True))
    info = MaterialInfo(
        material.name,
        material.library.name if material.library else None,
        override,
        fault,
        frozenset(facts),
        next(iter(values.unknown), "the angle of view") if "unmeasured" in facts else "",
    )
    return info, MaterialSources(frozenset(values.links.groups), values.images)


def _look(material: Any, values: ShaderValues) -> set[str]:
    """The facts about how a material looks."""
    in_viewport = np.full((2, 1), 1 - material.diffuse_color[3])
    # From 5.0 every material has nodes.
    tree = material.node_tree if bpy.app.version >= (5, 0, 0) or material.use_nodes else None
    output = tree and (tree.get_output_node("EEVEE") or tree.get_output_node("CYCLES"))
    if not output:
        return _facts(in_viewport)
    surface = Socket(output.inputs["Surface"])
    through = values.through(surface)[:, 0]
    has_volume = values.links.source(Socket(output.inputs["Volume"])).socket.is_output
    if has_volume and (not values.shaders or (values.shaders == {"BSDF_TRANSPARENT"} and through.min() >= _CLEAR)):
        return {"volume"}
    # A blockout is coloured in Viewport Display, and its nodes are left as Blender made them.
    shader = values.links.source(surface).socket.node
    if shader.type == "BSDF_PRINCIPLED" and len(output.id_data.links) == 1:
        return _facts(np.maximum(through, in_viewport))
    return _facts(through) or ({"partly_clear"} if _facts(in_viewport) else set())


def _facts(through: Floats) -> set[str]:
    """The facts that follow from the least and the most (2, places) that is let through."""
    least, most = through.mean(axis=1)
    is_cut_out = (through[0] >= _CLEAR).mean() > _CUT and (through[0] < 0.5).mean() > _CUT
    facts = {"cut_out"} if is_cut_out else set()
    if least >= _CLEAR:
        return facts | {"clear"}
    if most >= _CLEAR:
        return facts | {"unmeasured"}
    return facts | {"partly_clear"} if is_cut_out or most > _NOTICEABLE else facts
