"""What one object in the scene adds to the snapshot. Nothing here touches Blender."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...core.settings.markers import Marker
from ...core.settings.senses import merged_values
from ...core.settings.setting import Values
from ...core.snapshot import BakeWarning, Intake, Part, Target
from ..blocking import EXCLUDED, UNUSABLE, blocking_of
from ..evaluate.objects import EvaluatedObjects
from ..index.objects import SURFACE_TYPES, ObjectInfo, Uid
from ..limits import refuse_too_many_copies
from ..resolve.objects import ResolvedObject, ResolvedScene
from .collection_instances import PrefabExpander
from .cover import cover_intake, cover_parts
from .markers import LocalMarker, body_of, facing_warnings, marker_of
from .parts import PartTemplate, intake_of


class SceneMarker(NamedTuple):
    """A marker in world metres, with the objects that it comes from.

    `uid` is the marker's own object, and `owner` names the object in the scene that is it or instances it. `body` is a
    target's mesh, for drawing. `has_feet` means that where it stands depends on the shape of its meshes. `values` are
    the settings that it was made from.
    """

    name: str
    marker: Marker
    uid: Uid
    owner: str
    body: tuple[Part, ...]
    has_feet: bool
    values: Values


class ExtractedObject(NamedTuple):
    """What one object adds to the snapshot. `sources` are the other objects that it was made from."""

    parts: tuple[Part, ...] = ()
    navmesh_parts: tuple[Part, ...] = ()
    markers: tuple[SceneMarker, ...] = ()
    intake: tuple[Intake, ...] = ()
    warnings: tuple[BakeWarning, ...] = ()
    sources: frozenset[Uid] = frozenset()
    passable_parts: tuple[Part, ...] = ()


_NOTHING = ExtractedObject()


class ObjectExtractor:
    """Extracts objects' parts, markers, intake and warnings. It caches, so make a new one after any edit."""

    def __init__(
        self, resolved: ResolvedScene, infos: Mapping[Uid, ObjectInfo], evaluation: EvaluatedObjects, unit_scale: float
    ) -> None:
        self._resolved, self._infos, self._evaluation = resolved, infos, evaluation
        self._to_metres = np.diag([unit_scale, unit_scale, unit_scale, 1.0])
        self._expander = PrefabExpander(resolved, infos, evaluation, self._to_metres)
        self._templates: dict[object, PartTemplate] = {}
        self._copies = 0
        self._drivers: dict[frozenset[Uid], tuple[BakeWarning, ...]] = {}

    def extract(self, obj: ResolvedObject) -> ExtractedObject:
        name, structure = obj.name, obj.structure
        if obj.membership.excluded:
            matters = obj.role or structure.type in SURFACE_TYPES or structure.prefab is not None
            return ExtractedObject(intake=(intake_of(name, {EXCLUDED: []}),) if matters else ())
        obj, carriers = self._expander.characters.judged(obj, self._resolved.scene)
        template = self._template(obj)
        matrix = self._to_metres @ self._expander.matrix(obj)
        parts, navmesh_parts, warnings, passable = template.instantiate(name, matrix)
        self._copies += template.copies
        refuse_too_many_copies(self._copies, name)
        blockings = template.blockings
        generated = self._expander.generated(obj)
        _, local_markers, sources = self._expander.local_markers(obj, self._resolved.scene, generated)
        if generated.pieces or generated.sources:
            instances = PartTemplate(name, generated.pieces, self._resolved)
            more = instances.instantiate(name, self._to_metres)
            parts, navmesh_parts, warnings = (
                parts + more.parts,
                navmesh_parts + more.navmesh_parts,
                warnings + more.warnings,
            )
            blockings = {
                blocking: blockings.get(blocking, []) + instances.blockings.get(blocking, [])
                for blocking in blockings | instances.blockings
            }
            local_markers, sources = local_markers + generated.local_markers, sources | generated.sources
        if warnings and not parts and not navmesh_parts and any(blocking.counts for blocking in blockings):
            blockings = {UNUSABLE: []}
        if obj.role and not blockings:
            blockings = {blocking_of(obj.rules): []}
        placed = self._markers(obj, local_markers) if local_markers else _NOTHING
        warnings += placed.warnings
        if path := self._infos[obj.uid].failed_driver:
            warnings += (_failed_driver(structure.name, path),)
        if sources:
            warnings += self._failed_drivers(sources)
        intake: tuple[Intake, ...] = (intake_of(name, blockings),) if blockings else ()
        if placed.parts:
            parts, intake = parts + placed.parts, tuple(map(cover_intake, intake))
        sources = sources | carriers if carriers else sources
        return ExtractedObject(parts, navmesh_parts, placed.markers, intake, warnings, sources, passable)

    def _template(self, obj: ResolvedObject) -> PartTemplate:
        geometry = self._evaluation.geometries[obj.uid] if obj.needed else None
        structure = obj.structure
        key = (geometry, obj.rules, obj.needed, structure.prefab, structure.type, structure.generates)
        template = self._templates.get(key)
        if template is None:
            template = self._templates[key] = PartTemplate(obj.name, self._expander.pieces(obj), self._resolved)
        return template

    def _markers(self, owner: ResolvedObject, local_markers: tuple[LocalMarker, ...]) -> ExtractedObject:
        """The markers that an object is or places, the warnings about them, and the parts of targets that are cover."""
        markers: list[SceneMarker] = []
        parts: list[Part] = []
        warnings: list[BakeWarning] = []
        for local in (local.moved(self._to_metres) for local in local_markers):
            structure, role, body = local.object.structure, local.object.role, body_of(local)
            names, materials = (structure.name, local.path), self._resolved.material_names(structure)
            values = merged_values(local.values, self._resolved.overrides.for_object(names, materials, role))
            if not (marker := marker_of(local, values, body)):
                message = f'The link "{local.path}" has no far end. Parent an empty to it, or make it a line or curve.'
                warnings.append(BakeWarning("link_without_end", local.path, message))
                continue
            warnings += facing_warnings(local, values, marker)
            if isinstance(marker, Target) and marker.surface and values.get("blocks_sight"):
                cover, faults = cover_parts(local, self._resolved)
                marker = replace(marker, cover=local.path)
                parts += cover
                warnings += faults
            drawn = body if role == "target" else ()
            markers.append(
                SceneMarker(local.path, marker, local.object.uid, owner.structure.name, drawn, local.own > 0, values)
            )
        return ExtractedObject(tuple(parts), markers=tuple(markers), warnings=tuple(warnings))

    def _failed_drivers(self, uids: frozenset[Uid]) -> tuple[BakeWarning, ...]:
        if uids not in self._drivers:
            driven = ((self._infos[uid].structure.name, self._infos[uid].failed_driver or "") for uid in uids)
            self._drivers[uids] = tuple(_failed_driver(name, path) for name, path in sorted(driven) if path)
        return self._drivers[uids]


def _failed_driver(name: str, path: str) -> BakeWarning:
    message = (
        f'The driver of {path} on "{name}" could not run, so the object may be out of place or shape. '
        "It is broken, or it needs Python, which a level may not run. Bake it to keyframes."
    )
    return BakeWarning("driver_failed", name, message)
