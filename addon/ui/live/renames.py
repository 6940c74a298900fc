"""Keeps the panel's routes and rules pointing at a marker that is renamed."""

from typing import Any

import bpy

from ...scene.index.objects import BlockLookup


class Renames:
    """Follows renamed markers, by remembering the `session_uid` of the object that each route or rule names."""

    def __init__(self) -> None:
        self._named: dict[str, int] = {}

    def follow(self, scene: Any) -> None:
        """Writes the new name into each end of a route or rule whose object was renamed since the last call."""
        if scene.library or not scene.is_property_set("sightline"):
            return
        data: Any = bpy.data
        named, objects = {}, BlockLookup("objects")
        for row in (*scene.sightline.routes, *scene.sightline.rules):
            for end in ("start", "end"):
                name = getattr(row, end)
                owner = objects.get(self._named[name], name) if name in self._named else None
                if owner and owner.name != name:
                    setattr(row, end, owner.name)
                if owner := owner or data.objects.get(name):
                    named[owner.name] = owner.session_uid
        self._named = named
