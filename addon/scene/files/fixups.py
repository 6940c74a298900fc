"""Repairs what exporting and importing a level has changed: the size of empties, animations, and USD objects."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bpy

from ...core.snapshot import BakeWarning
from ..naming import unnumbered
from .checks import usd_module

OBJECT_NAME, _DATA_NAME = "userProperties:blender:object_name", "userProperties:blender:data_name"


def resize_empties() -> None:
    """Sets every empty's size, and so a zone's, to 1. No format keeps it, and each importer invents its own."""
    for obj in bpy.data.objects:
        obj.empty_display_size = 1


def play_gltf_animations() -> None:
    """Gives each object its own action. Blender exports an animation for each, but plays only the first on import."""
    for animation in (obj.animation_data for obj in bpy.data.objects):
        if animation and not animation.action and animation.nla_tracks and animation.nla_tracks[-1].strips:
            strip = animation.nla_tracks[-1].strips[0]
            _play(animation, strip.action, getattr(strip, "action_slot", None))


def play_fbx_animations() -> Iterator[BakeWarning]:
    """Gives each object the action that is named after it, and warns where that is ambiguous.

    Blender's exporter writes every action on every animated object, and its importer plays the first.
    """
    takes: dict[str, dict[str, Any]] = defaultdict(dict)
    for action in bpy.data.actions:
        owner, _, take = action.name.partition("|")
        takes[owner][take.removeprefix(f"{owner}|")] = action
    for obj in (obj for obj in bpy.data.objects if obj.animation_data and len(takes[obj.name]) > 1):
        own = takes[obj.name]
        mention = re.compile(rf"(?<![^\W_]){re.escape(obj.name)}(?![^\W_]|\.\d)")
        named = [f"{obj.name}Action"] if f"{obj.name}Action" in own else list(filter(mention.search, own))
        if len(named) == 1:
            _play(obj.animation_data, own[named[0]], next(iter(getattr(own[named[0]], "slots", ())), None))
        else:
            message = (
                f'The file holds {len(own)} animations for "{obj.name}" and does not say which is its own, so it may '
                "be in the wrong place. Put its name in that of its action, or export with All Actions off."
            )
            yield BakeWarning("ambiguous_animation", obj.name, message)


def restore_usd_objects(path: Path) -> None:
    """Restores objects' names in a USD file that Blender wrote, and rejoins those split into an empty and a child."""
    if not (usd := usd_module("Usd")):
        return
    stage = usd.Stage.Open(str(path))
    children: dict[tuple[Any, str], Any] = {(obj.parent, unnumbered(obj.name)): obj for obj in bpy.data.objects}
    objects: dict[Any, Any] = {}
    names: dict[Any, str | None] = {}
    for prim in stage.Traverse(usd.TraverseInstanceProxies()):
        parent = objects.get(prim.GetParent().GetPath())
        if obj := children.get((parent, prim.GetName())):
            objects[prim.GetPath()] = obj
            if prim.HasAttribute(OBJECT_NAME):
                names[obj] = prim.GetAttribute(OBJECT_NAME).Get()
            elif prim.HasAttribute(_DATA_NAME) and parent and parent in names and parent.type == "EMPTY":
                names[obj] = None
    by_parent = defaultdict(list)
    for obj in bpy.data.objects:
        by_parent[obj.parent].append(obj)
    for obj in [obj for obj, name in names.items() if name is None]:
        names[obj] = names.pop(obj.parent)
        _take_place_of_parent(obj, by_parent[obj.parent])
    renamed = {obj: name for obj, name in names.items() if obj.name != name}
    # In two passes, since the name that one needs may be the one that another has now.
    for number, obj in enumerate(renamed):
        obj.name = f"\N{PILCROW SIGN}{number}"
    for obj, name in renamed.items():
        obj.name = name


def _take_place_of_parent(obj: Any, siblings: list[Any]) -> None:
    empty = obj.parent
    obj.parent, obj.matrix_basis = empty.parent, empty.matrix_basis
    for name, value in empty.items():
        obj[name] = value
    for constraint in empty.constraints:  # They carry its animation.
        obj.constraints.copy(constraint)
    for child in siblings:
        if child != obj:
            child.parent = obj
    bpy.data.objects.remove(empty)


def _play(animation: Any, action: Any, slot: Any) -> None:
    animation.action = action
    if slot:  # From Blender 4.4.
        animation.action_slot = slot
