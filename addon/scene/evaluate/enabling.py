"""Briefly enables and unhides objects. Blender neither evaluates disabled ones nor lists hidden ones' instances."""

from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy

from ..index.objects import BlockLookup, Uid
from ..resolve.objects import ResolvedObject
from .disabled import animated_among, with_dependencies
from .unkeyed import keeping_unkeyed_values


@contextmanager
def temporarily_enabled(
    view_layer: Any,
    objects: BlockLookup,
    disabled: Collection[ResolvedObject],
    instancers: Collection[ResolvedObject],
    played: Collection[ResolvedObject],
) -> Iterator[None]:
    """Enables the `disabled` and unhides the `instancers`, with their collections. On exit all is as it was.

    The animation of these, and of the `played`, is evaluated for the current frame: enabling alone does not do that.
    """

    def found(*resolved_objs: ResolvedObject) -> list[tuple[ResolvedObject, Any]]:
        return [
            (resolved_obj, obj)
            for resolved_obj in resolved_objs
            if (obj := objects.get(resolved_obj.uid, resolved_obj.structure.name))
        ]

    hidden = [
        (resolved_obj, obj) for resolved_obj, obj in found(*instancers) if not obj.visible_get(view_layer=view_layer)
    ]
    shown = found(*disabled) + hidden
    if not shown:
        yield
        return
    involved = animated_among({other for _, obj in shown + found(*played) for other in with_dependencies(obj)})
    unplayed = [block for block in involved if not block.evaluated_get(view_layer.depsgraph).is_evaluated]
    with ExitStack() as undo:
        undo.callback(view_layer.update)
        undo.enter_context(keeping_unkeyed_values(unplayed))
        collections = {uid for resolved_obj, _ in shown for uid in resolved_obj.membership.path}
        for collection in bpy.data.collections:
            if collection.session_uid in collections:
                _enable(collection, undo)
        for _, obj in shown:
            _enable(obj, undo)
        _unhide_layer_collections(
            view_layer.layer_collection,
            {uid for resolved_obj, _ in hidden for uid in resolved_obj.membership.path},
            undo,
        )
        for _, obj in hidden:
            if obj.hide_get(view_layer=view_layer):
                obj.hide_set(False, view_layer=view_layer)
                undo.callback(obj.hide_set, True, view_layer=view_layer)
        for block in unplayed:
            block.update_tag(refresh={"TIME"} if block.id_type == "OBJECT" else set())
        view_layer.update()
        yield


def _enable(owner: Any, undo: ExitStack) -> None:
    if owner.hide_viewport:
        owner.hide_viewport = False
        undo.callback(setattr, owner, "hide_viewport", True)


def _unhide_layer_collections(layer: Any, collections: Collection[Uid], undo: ExitStack) -> None:
    for child in layer.children:
        if child.collection.session_uid in collections:
            _enable(child, undo)
            _unhide_layer_collections(child, collections, undo)
