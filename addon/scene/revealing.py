"""Blender does not evaluate what is disabled, nor list the instances of what is hidden. This shows both for a moment."""

from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy

from .facts import Lookup, Uid
from .layout import Member


@contextmanager
def revealed(
    view_layer: Any, objects: Lookup, disabled: Collection[Member], instancers: Collection[Member]
) -> Iterator[None]:
    """Inside, the `disabled` are evaluated, and the `instancers` are visible too. Afterwards all is as it was."""
    hidden = [member for member in instancers if not _is_visible(objects.get(member.uid, member.ties.name), view_layer)]
    if not disabled and not hidden:
        yield
        return
    with ExitStack() as undo:
        undo.callback(view_layer.update)
        collections = {uid for member in (*disabled, *hidden) for uid in member.seat.trail}
        for collection in bpy.data.collections:
            if collection.session_uid in collections:
                _enable(collection, undo)
        for member in (*disabled, *hidden):
            if obj := objects.get(member.uid, member.ties.name):
                _enable(obj, undo)
        _open_layers(view_layer.layer_collection, {uid for member in hidden for uid in member.seat.trail}, undo)
        for member in hidden:
            obj = objects.get(member.uid, member.ties.name)
            if obj.hide_get(view_layer=view_layer):
                obj.hide_set(False, view_layer=view_layer)
                undo.callback(obj.hide_set, True, view_layer=view_layer)
        view_layer.update()
        yield


def _is_visible(obj: Any, view_layer: Any) -> bool:
    return obj is None or bool(obj.visible_get(view_layer=view_layer))


def _enable(owner: Any, undo: ExitStack) -> None:
    if owner.hide_viewport:
        owner.hide_viewport = False
        undo.callback(setattr, owner, "hide_viewport", True)


def _open_layers(layer: Any, collections: Collection[Uid], undo: ExitStack) -> None:
    for child in layer.children:
        if child.collection.session_uid in collections:
            _enable(child, undo)
            _open_layers(child, collections, undo)
