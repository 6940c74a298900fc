"""The file's collections as plain values, and the settings and visibility that objects inherit from them."""

from collections.abc import Iterator, Mapping
from functools import reduce
from itertools import zip_longest
from typing import Any, NamedTuple

import bpy
import numpy as np

from ...core.arrays import Vec3, vec3
from ...core.errors import SightlineError
from ..blocking import NO_OVERRIDE, BlockingOverride, override_from
from .objects import Uid, values_or_fault

# The collections from a scene's or a prefab's root down to one inside it.
CollectionPath = tuple[Uid, ...]


class CollectionInfo(NamedTuple):
    """A collection as plain values. `fault` is the message about a bad setting on it."""

    name: str
    override: BlockingOverride
    fault: str | None
    disabled: bool
    offset: Vec3
    objects: tuple[Uid, ...]
    children: tuple[Uid, ...]


class Membership(NamedTuple):
    """What an object inherits from its collections. `path` is the collection path that hides it least."""

    override: BlockingOverride = NO_OVERRIDE
    excluded: bool = False
    disabled: bool = False
    path: CollectionPath = ()


class CollectionTree(NamedTuple):
    """All the file's collections, and the paths that the view layer excludes.

    `roots` are the scene and its background scenes. A scene's own collection is stored under the scene's uid.
    """

    by_uid: Mapping[Uid, CollectionInfo]
    roots: tuple[Uid, ...]
    excluded: frozenset[CollectionPath]

    def memberships(self, roots: tuple[Uid, ...]) -> dict[Uid, Membership]:
        """The membership of every object under `roots`."""
        memberships: dict[Uid, Membership] = {}
        shared: dict[Uid, list[CollectionPath]] = {}
        for path in (path for root in roots for path in self._paths((root,))):
            objects = self.by_uid[path[-1]].objects
            for uid in memberships.keys() & objects:
                shared.setdefault(uid, [memberships[uid].path]).append(path)
            if objects:
                memberships |= dict.fromkeys(objects, self._membership([path]))
        return memberships | {uid: self._membership(paths) for uid, paths in shared.items()}

    def direct_membership(self, uid: Uid) -> Membership:
        """The membership of an object that geometry nodes copy: only its direct collections' settings apply."""
        return Membership(
            self._override(
                [(key,) for key, held in self.by_uid.items() if held.override != NO_OVERRIDE and uid in held.objects]
            )
        )

    def _paths(self, path: CollectionPath) -> Iterator[CollectionPath]:
        yield path
        for child in self.by_uid[path[-1]].children:
            yield from self._paths((*path, child))

    def _membership(self, paths: list[CollectionPath]) -> Membership:
        excluded, disabled, path = min(
            (path in self.excluded, any(self.by_uid[uid].disabled for uid in path), path) for path in paths
        )
        return Membership(NO_OVERRIDE if excluded else self._override(paths), excluded, disabled, path)

    def _override(self, paths: list[CollectionPath]) -> BlockingOverride:
        """The combined override of the collections on `paths`. The nearest wins, then the first by name."""
        ranks = zip_longest(*(reversed(path) for path in paths))
        nearest_first = [
            collection
            for rank in ranks
            for collection in sorted((self.by_uid[uid] for uid in rank if uid is not None), key=lambda held: held.name)
        ]
        if fault := next((collection.fault for collection in nearest_first if collection.fault), None):
            raise SightlineError(fault)
        return reduce(BlockingOverride.over, (collection.override for collection in nearest_first), NO_OVERRIDE)


def read_collections(scene: Any, view_layer: Any) -> CollectionTree:
    by_uid = {collection.session_uid: _collection_info(collection) for collection in bpy.data.collections}
    roots: list[Uid] = []
    excluded: set[CollectionPath] = set()
    while scene and scene.session_uid not in roots:
        roots.append(scene.session_uid)
        by_uid[scene.session_uid] = _collection_info(scene.collection)
        excluded.update(_excluded((view_layer or scene.view_layers[0]).layer_collection, (scene.session_uid,)))
        scene, view_layer = scene.background_set, None
    return CollectionTree(by_uid, tuple(roots), frozenset(excluded))


def uids_of(blocks: Any) -> tuple[Uid, ...]:
    uids = np.empty(len(blocks), np.int32)
    blocks.foreach_get("session_uid", uids)
    return tuple(uids.tolist())


def _collection_info(collection: Any) -> CollectionInfo:
    values, fault = values_or_fault(collection)
    return CollectionInfo(
        collection.name,
        override_from(values, f'on collection "{collection.name}"'),
        fault,
        collection.hide_viewport,
        vec3(collection.instance_offset),
        uids_of(collection.objects),
        uids_of(collection.children),
    )


def _excluded(layer: Any, path: CollectionPath) -> Iterator[CollectionPath]:
    if layer.exclude:
        yield path
    for child in layer.children:
        yield from _excluded(child, (*path, child.collection.session_uid))
