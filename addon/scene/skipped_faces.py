"""Reads the meshes that block nothing. A snapshot leaves them out, but the overlay shows them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import compress
from operator import attrgetter, is_not

import numpy as np

from ..core.arrays import Floats, batches, frozen
from ..core.progress import Progress, Work
from ..core.snapshot import BLOCKS_NOTHING, Part
from .extract.collection_instances import PrefabExpander
from .extract.parts import MeshCopies
from .index.objects import Uid
from .per_object_list import PerObjectList
from .reader import SceneReader
from .resolve.objects import ResolvedScene

# Objects between two reports of progress.
_BATCH = 2000


class SkippedFaces:
    """The meshes that a reader has evaluated and left out, less markers and navmeshes. It redoes only what changed."""

    def __init__(self) -> None:
        self._parts: PerObjectList[Part] = PerObjectList(attrgetter("name"))
        self._resolved: ResolvedScene | None = None
        self._seen: list[Mapping[Uid, object]] = [{}, {}, {}]
        self._users: dict[frozenset[Uid], set[Uid]] = defaultdict(set)

    def read(self, reader: SceneReader, unit_scale: float) -> Work[tuple[Part, ...]]:
        """The parts, in world metres, as of the read that `reader` has just finished. Touches nothing of Blender's."""
        cache = reader.cache
        resolved, evaluation, intake = cache.resolved, cache.evaluation, cache.intake.by_object
        assert resolved
        objects = resolved.scene.objects
        # An object that is evaluated again gets a new matrix, even if only its mesh has changed.
        now: list[Mapping[Uid, object]] = [dict(evaluation.matrices), dict(evaluation.instances), dict(intake)]
        if resolved is self._resolved:
            changed = {uid for new, old in zip(now, self._seen, strict=True) for uid in _replaced(new, old)}
            due = changed.union(*(users for sources, users in self._users.items() if not sources.isdisjoint(changed)))
        else:
            due = {*objects, *self._parts.by_object}
        to_metres = np.diag([unit_scale, unit_scale, unit_scale, 1.0])
        expander = PrefabExpander(resolved, cache.index.objects, evaluation, to_metres)
        in_order = list(due)
        for batch in batches(len(in_order), _BATCH):
            if batch.start:
                yield Progress(batch.start / len(in_order), "read")
            for uid in in_order[batch]:
                obj, parts = objects.get(uid), list[Part]()
                blocks = any(row.blocks_sight or row.blocks_movement for row in intake.get(uid, ()))
                # If an object's only mesh blocks anything, the snapshot has all its faces.
                if obj and obj.needed and not obj.role and (not blocks or obj.prefab or resolved.generates(obj)):
                    obj, generated = expander.characters.judged(obj, resolved.scene)[0], expander.generated(obj)
                    parts += _skipped(obj.name, expander.pieces(obj), to_metres @ expander.matrix(obj), resolved)
                    parts += _skipped(obj.name, generated.pieces, to_metres, resolved)
                    if sources := expander.prefab(obj).sources:
                        self._users[sources].add(uid)
                self._parts.put(uid, tuple(parts))
        self._resolved, self._seen = resolved, now
        return self._parts.all


def _replaced(new: Mapping[Uid, object], old: Mapping[Uid, object]) -> Iterator[Uid]:
    return compress(new, map(is_not, new.values(), map(old.get, new)))


def _skipped(name: str, pieces: tuple[MeshCopies, ...], matrix: Floats, resolved: ResolvedScene) -> Iterator[Part]:
    for _, geometry, matrices, rules in pieces:
        if not (geometry and geometry.mesh) or rules.role.decides or rules.skipped_as_disabled:
            continue
        slots = np.frombuffer(geometry.slots, np.uint16).clip(max=len(geometry.materials) - 1)
        used = np.flatnonzero(np.bincount(slots)).tolist() if geometry.slots else [0]
        if not any(resolved.blocking_of(rules, geometry.materials[slot]).counts for slot in used):
            placed = matrix @ matrices
            if np.isfinite(placed).all():
                yield Part(name, geometry.mesh, frozen(placed), (BLOCKS_NOTHING,))
