"""Blender neither evaluates what is disabled nor lists the instances of what is hidden. This shows both briefly."""

from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy

from ..index.objects import BlockLookup, Uid
from ..resolve.objects import ResolvedObject
from .disabled import animated_among, followed_by
from .unkeyed import keeping_unkeyed_values


@contextmanager
def temporarily_enabled(
    view_layer: Any,
    objects: BlockLookup,
    disabled: Collection[ResolvedObject],
    instancers: Collection[ResolvedObject],
    played: Collection[ResolvedObject],
) -> Iterator[None]:
    """Inside, the `disabled` are enabled and the `instancers` visible. Afterwards all is as it was.

    The keys of these, and of the `played`, are run for the current frame: enabling an object does not do that.
    """

    def found(*members: ResolvedObject) -> list[tuple[ResolvedObject, Any]]:
        return [(member, obj) for member in members if (obj := objects.get(member.uid, member.structure.name))]

    hidden = [(member, obj) for member, obj in found(*instancers) if not obj.visible_get(view_layer=view_layer)]
    shown = found(*disabled) + hidden
    if not shown:
        yield
        return
    involved = animated_among({other for _, obj in shown + found(*played) for other in followed_by(obj)})
    unplayed = [block for block in involved if not block.evaluated_get(view_layer.depsgraph).is_evaluated]
    with ExitStack() as undo:
        undo.callback(view_layer.update)
        undo.enter_context(keeping_unkeyed_values(unplayed))
        collections = {uid for member, _ in shown for uid in member.membership.path}
        for collection in bpy.data.collections:
            if collection.session_uid in collections:
                _enable(collection, undo)
        for _, obj in shown:
            _enable(obj, undo)
        _open_layers(view_layer.layer_collection, {uid for member, _ in hidden for uid in member.membership.path}, undo)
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


def _open_layers(layer: Any, collections: Collection[Uid], undo: ExitStack) -> None:
    for child in layer.children:
        if child.collection.session_uid in collections:
            _enable(child, undo)
            _open_layers(child, collections, undo)
