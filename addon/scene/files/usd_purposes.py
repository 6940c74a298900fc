"""Imports all of a USD file, and marks the objects that it does not render for the table of conventions."""

from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import bpy

from ..naming import COLLISION, IMPORTED_AS, stem, unnumbered
from .checks import usd_module
from .fixups import OBJECT_NAME

_SHAPES = ("MESH", "POINTCLOUD")  # The second places the copies of a point instancer.
_EVERYTHING = {"import_guide": True, "import_proxy": True, "import_visible_only": False}


def import_with_purposes(path: Path, run_import: Callable[..., None]) -> None:
    """Calls `run_import` with the options that leave nothing out. Blender keeps neither purposes nor visibility."""
    if bpy.app.version < (4, 4, 0) or not usd_module("UsdGeom"):
        _import_twice(run_import)
        return
    blocks_by_prim: dict[Any, list[Any]] = {}

    class SightlinePrims(bpy.types.USDHook):
        bl_idname = bl_label = "sightline_prims"

        @staticmethod
        def on_import(context: Any) -> bool:
            blocks_by_prim.update(context.get_prim_map())
            return True

    hook: Any = SightlinePrims
    bpy.utils.register_class(hook)
    try:
        run_import(**_EVERYTHING)
    finally:
        bpy.utils.unregister_class(hook)
    stage = usd_module("Usd").Stage.Open(str(path))
    prims = {block: stage.GetPrimAtPath(at) for at, blocks in blocks_by_prim.items() for block in blocks}
    for obj in [obj for obj in bpy.data.objects if obj.type in _SHAPES and prims.get(obj)]:
        # Blender joins a transform and its only mesh under the mesh's name, though the other is the object's.
        own, shape = prims[obj], prims.get(obj.data) or prims[obj]
        if own != shape and (own.HasAttribute(OBJECT_NAME) or COLLISION.search(stem(own.GetName()))):
            obj.name = own.GetName()
        if fact := _fact(shape):
            obj[IMPORTED_AS] = fact


def _fact(prim: Any) -> str | None:
    """The fact for the table of conventions about a prim that is not rendered. None for one that counts as usual."""
    imageable = usd_module("UsdGeom").Imageable
    line = [prim]
    while not (parent := line[-1].GetParent()).IsPseudoRoot():
        line.append(parent)
    # What a point instancer copies is often hidden where it stands, but its copies are not.
    if any(one.GetTypeName() == "PointInstancer" for one in line[1:]):
        return None
    visibilities = (imageable(one).GetVisibilityAttr() for one in line if one.IsA(imageable))
    invisible = any(not shown.ValueMightBeTimeVarying() and shown.Get() == "invisible" for shown in visibilities)
    purpose = imageable(prim).ComputePurpose()
    if not invisible and purpose not in ("guide", "proxy"):
        return None
    if any(map(_is_collider, line)):
        return "usd_collider"
    if invisible or purpose == "guide":
        return "usd_unrendered"
    # A proxy with nothing to stand for is all that there is of the thing.
    holder = [one for one in line if imageable(one).ComputePurpose() == "proxy"][-1].GetParent()
    drawn = holder.GetFilteredChildren(usd_module("Usd").TraverseInstanceProxies())
    return "usd_proxy" if any(imageable(other).ComputePurpose() == "render" for other in drawn) else None


def _is_collider(prim: Any) -> bool:
    schemas = prim.GetPrimTypeInfo().GetAppliedAPISchemas()
    return "PhysicsCollisionAPI" in schemas or bool(COLLISION.search(stem(prim.GetName())))


def _import_twice(run_import: Callable[..., None]) -> None:
    """For a Blender that does not say which prim an object is: what only the second import has is not rendered."""
    run_import(import_proxy=False)
    rendered = Counter(likeness for _, likeness in _likenesses())
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True, load_ui=False)
    run_import(**_EVERYTHING)
    for obj, likeness in _likenesses():
        rendered[likeness] -= 1
        if rendered[likeness] < 0:
            obj[IMPORTED_AS] = "usd_unrendered"


def _likenesses() -> list[tuple[Any, object]]:
    """Each mesh object, with its name, place and size."""
    bpy.context.evaluated_depsgraph_get()
    meshes: list[Any] = [obj for obj in bpy.data.objects if obj.type == "MESH"]
    return [
        (obj, (unnumbered(obj.name), len(obj.data.vertices), obj.matrix_world.copy().freeze(), obj.dimensions[:]))
        for obj in meshes
    ]
