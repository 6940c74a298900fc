"""The file's collections as plain values, and what being in them means for an object."""

from collections.abc import Iterator, Mapping
from functools import reduce
from itertools import zip_longest
from typing import Any, NamedTuple

import bpy
import numpy as np

from ...core.arrays import Vec3, vec3
from ...core.errors import SightlineError
from ...core.settings import table
from ..blocking import SILENT, Say, says
from ..properties.values import stored_values
from .objects import Uid, checked

# The collections from a scene's or a prefab's root down to one inside it.
Trail = tuple[Uid, ...]


class Folder(NamedTuple):
    """A collection. `fault` is the message about a bad setting on it."""

    name: str
    say: Say
    fault: str | None
    disabled: bool
    offset: Vec3
    objects: tuple[Uid, ...]
    children: tuple[Uid, ...]


class Seat(NamedTuple):
    """How an object is held. `trail` is the way to it that hides it least."""

    say: Say = SILENT
    excluded: bool = False
    disabled: bool = False
    trail: Trail = ()


class Census(NamedTuple):
    """`roots` are the scene and its background scenes, whose own collections go by their uids."""

    folders: Mapping[Uid, Folder]
    roots: tuple[Uid, ...]
    excluded: frozenset[Trail]

    def seats(self, roots: tuple[Uid, ...]) -> dict[Uid, Seat]:
        """Every object under `roots`."""
        seats: dict[Uid, Seat] = {}
        shared: dict[Uid, list[Trail]] = {}
        for trail in (trail for root in roots for trail in self._trails((root,))):
            objects = self.folders[trail[-1]].objects
            for uid in seats.keys() & objects:
                shared.setdefault(uid, [seats[uid].trail]).append(trail)
            if objects:
                seats |= dict.fromkeys(objects, self._seat([trail]))
        return seats | {uid: self._seat(trails) for uid, trails in shared.items()}

    def loose_seat(self, uid: Uid) -> Seat:
        """For an object that geometry nodes copy: only the collections that hold it directly have a say."""
        return Seat(
            self._say([(key,) for key, held in self.folders.items() if held.say != SILENT and uid in held.objects])
        )

    def _trails(self, trail: Trail) -> Iterator[Trail]:
        yield trail
        for child in self.folders[trail[-1]].children:
            yield from self._trails((*trail, child))

    def _seat(self, trails: list[Trail]) -> Seat:
        excluded, disabled, trail = min(
            (trail in self.excluded, any(self.folders[uid].disabled for uid in trail), trail) for trail in trails
        )
        return Seat(SILENT if excluded else self._say(trails), excluded, disabled, trail)

    def _say(self, trails: list[Trail]) -> Say:
        """Nearest first, and by name among the equally near."""
        ranks = zip_longest(*(reversed(trail) for trail in trails))
        folders = [
            folder
            for rank in ranks
            for folder in sorted((self.folders[uid] for uid in rank if uid is not None), key=lambda held: held.name)
        ]
        if fault := next((folder.fault for folder in folders if folder.fault), None):
            raise SightlineError(fault)
        return reduce(Say.over, (folder.say for folder in folders), SILENT)


def take_census(scene: Any, view_layer: Any) -> Census:
    folders = {collection.session_uid: _folder(collection) for collection in bpy.data.collections}
    roots: list[Uid] = []
    excluded: set[Trail] = set()
    while scene and scene.session_uid not in roots:
        roots.append(scene.session_uid)
        folders[scene.session_uid] = _folder(scene.collection)
        excluded.update(_excluded((view_layer or scene.view_layers[0]).layer_collection, (scene.session_uid,)))
        scene, view_layer = scene.background_set, None
    return Census(folders, tuple(roots), frozenset(excluded))


def uids_of(blocks: Any) -> tuple[Uid, ...]:
    uids = np.empty(len(blocks), np.int32)
    blocks.foreach_get("session_uid", uids)
    return tuple(uids.tolist())


def _folder(collection: Any) -> Folder:
    values, fault = checked(stored_values, collection, table.FACES)
    return Folder(
        collection.name,
        says(values, f'on collection "{collection.name}"'),
        fault,
        collection.hide_viewport,
        vec3(collection.instance_offset),
        uids_of(collection.objects),
        uids_of(collection.children),
    )


def _excluded(layer: Any, trail: Trail) -> Iterator[Trail]:
    if layer.exclude:
        yield trail
    for child in layer.children:
        yield from _excluded(child, (*trail, child.collection.session_uid))
