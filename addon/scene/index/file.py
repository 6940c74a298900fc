"""The index of a file's collections, objects and materials, updated by reading again only what has changed."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeVar

import bpy
import numpy as np

from ...core.errors import SightlineError
from .collections import CollectionTree, read_collections, uids_of
from .images import stamp_of
from .materials import MaterialInfo, MaterialSources, material_info
from .objects import BlockLookup, ObjectInfo, Uid, object_info

_Known = TypeVar("_Known", ObjectInfo, MaterialInfo)

# The kinds of data that can bear on a bake. A missing brush or world does not.
_LINKED_KINDS = (
    "objects", "collections", "meshes", "curves", "metaballs", "node_groups", "materials", "armatures", "actions",
    "scenes",
)  # fmt: skip


class FileIndex:
    """The file's collections, objects and materials. `revision` rises whenever the scene must be resolved again."""

    def __init__(self) -> None:
        self.collections = CollectionTree({}, (), frozenset())
        self.objects: dict[Uid, ObjectInfo] = {}
        self.materials: dict[Uid, MaterialInfo] = {}
        self.revision = 0
        # Only for the materials that have any.
        self._sources: dict[Uid, MaterialSources] = {}
        self._read_since_rescan: set[Uid] = set()

    def rescan(self, scene: Any, view_layer: Any) -> set[Uid]:
        """Takes in what was added, removed or regrouped. Returns the objects whose info is missing or out of date."""
        collections = read_collections(scene, view_layer)
        lost_prefabs = self.collections.by_uid.keys() - collections.by_uid.keys()
        if collections != self.collections:
            _refuse_missing_links()
            self.collections = collections
            self.revision += 1
        data: Any = bpy.data
        materials = dict(zip(uids_of(data.materials), data.materials.keys(), strict=True))
        for uid in self._keep_only(self.materials, materials):
            self._sources.pop(uid, None)
        self._read_since_rescan.clear()
        new = {uid for uid, name in materials.items() if uid not in self.materials or self.materials[uid].name != name}
        self._read_materials(new | self._with_changed_images())
        # Blender says nothing about an object that it does not evaluate, so check names and visibility every time.
        uids, disabled = uids_of(data.objects), np.empty(len(data.objects), bool)
        data.objects.foreach_get("hide_viewport", disabled)
        deleted = self._keep_only(self.objects, uids)
        orphans = (
            {uid for uid, known in self.objects.items() if known.structure.parent in deleted} if deleted else set()
        )
        orphans |= (
            {uid for uid, known in self.objects.items() if known.structure.prefab in lost_prefabs}
            if lost_prefabs
            else set()
        )
        return orphans | {
            uid
            for uid, name, off in zip(uids, data.objects.keys(), disabled.tolist(), strict=True)
            if (known := self.objects.get(uid)) is None
            or known.structure.name != name
            or known.structure.disabled != off
        }

    def read_object(self, uid: Uid, objects: BlockLookup) -> bool:
        """Reads one object again. True if its structure changed, such as its parent, role, materials or visibility."""
        known = self.objects.get(uid)
        obj = objects.get(uid, known and known.structure.name)
        if not obj:
            return False
        changed = self.keep(uid, object_info(obj))
        if not self._read_since_rescan.issuperset(self.objects[uid].structure.materials):
            self.check_materials_of((uid,))
        return changed

    def keep(self, uid: Uid, info: ObjectInfo) -> bool:
        """Stores an object's info. True if the object is new or its structure changed."""
        changed = uid not in self.objects or self.objects[uid].structure != info.structure
        self.objects[uid] = info
        self.revision += changed
        return changed

    def read_materials_using(self, edited: set[Uid]) -> None:
        """Reads again the materials among the `edited` data-blocks, and those that use a node group among them."""
        users = {uid for uid, sources in self._sources.items() if not sources.groups.isdisjoint(edited)}
        self._read_materials((edited & self.materials.keys()) | users)

    def check_materials_of(self, objects: Iterable[Uid]) -> None:
        """Reads these objects' materials, once after each rescan. Blender reports no edit to one that is not shown."""
        for uid in objects:
            materials = self.objects[uid].structure.materials if uid in self.objects else ()
            if unread := set(filter(None, materials)) - self._read_since_rescan:
                self._read_materials(unread)

    def _read_materials(self, uids: set[Uid]) -> None:
        materials = BlockLookup("materials", len(uids))
        for uid in uids:
            known = self.materials.get(uid)
            if material := materials.get(uid, known and known.name):
                self.materials[uid], self._sources[uid] = material_info(material)
                self.revision += known != self.materials[uid]
                if not any(self._sources[uid]):
                    del self._sources[uid]
        self._read_since_rescan |= uids

    def _with_changed_images(self) -> set[Uid]:
        """The materials with an image that was painted, packed or written to disk. Blender reports none of those."""
        images = BlockLookup("images")
        return {
            uid
            for uid, sources in self._sources.items()
            if any(not (image := images.get(key)) or stamp_of(image) != stamp for key, stamp in sources.images.items())
        }

    def _keep_only(self, known: dict[Uid, _Known], present: Iterable[Uid]) -> set[Uid]:
        """Drops the entries that are not `present`, and returns their uids."""
        gone = known.keys() - present
        for uid in gone:
            del known[uid]
            self.revision += 1
        return gone


def _refuse_missing_links() -> None:
    """Raises for missing linked data. Blender puts in an empty placeholder, so a level would bake without its walls."""
    if not bpy.data.libraries:
        return
    for block in (block for kind in _LINKED_KINDS for block in getattr(bpy.data, kind)):
        if block.is_missing and block.library:
            path = Path(bpy.path.abspath(block.library.filepath))
            cause = "no longer holds it, or cannot be read" if path.is_file() else "is missing"
            raise SightlineError(f'{block.id_type.capitalize()} "{block.name}" is linked from {path}, which {cause}.')
