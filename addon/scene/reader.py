"""From a scene and its config file to a snapshot."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import Any

import bpy

from ..core.errors import SightlineError
from ..core.progress import Progress, Work, finish
from ..core.settings.config import Config
from ..core.settings.setting import Values
from ..core.snapshot import Frame, Notice, Part, Snapshot
from .cache import Mirror, Terms
from .extract.frame_markers import Roster, roster_of
from .extract.scale_warning import Size, implausible_size, size_of
from .files.loading import config_path, import_warnings, level_path
from .frames import Recording, borrowed, moved_fixtures
from .index.objects import Lookup, Uid
from .limits import refuse_bad_frames, refuse_too_many_triangles
from .properties import groups
from .properties.scene import ConfigReader, scene_settings
from .properties.values import metres_per_unit, newer_format

# A slice of frames lasts this many seconds, but holds at least this many frames, since each ends by going back.
_SLICE_SECONDS, _SLICE_FRAMES = 0.05, 4


@dataclass(frozen=True)
class ReadOptions:
    """None means the scene's own config file, its current frame and its unit scale."""

    config: Path | None = None
    frames: range | None = None
    unit_scale: float | None = None


class SceneReader:
    """Reads one scene again and again. Tell it of every update, and each read costs only what has changed.

    After a read, `owners` has the name of the object that places each marker, and `bodies` the targets' meshes.
    """

    def __init__(self) -> None:
        self.owners: Mapping[str, str] = {}
        self.bodies: Mapping[str, tuple[Part, ...]] = {}
        self._mirror = Mirror()
        self._scene: tuple[Uid, str] | None = None
        self._config = ConfigReader()
        self._sized: tuple[tuple[Part, ...], Size | None] = ((), None)

    @property
    def config(self) -> Config:
        """The config file as last read."""
        return self._config.config

    def configured(self, owner: Any) -> Values:
        """The settings of an object or material that the config file overrides, with its values."""
        return self._mirror.layout.configured(owner.session_uid) if self._mirror.layout else {}

    def note_updates(self, depsgraph: Any) -> bool:
        """For `depsgraph_update_post` and `frame_change_post`. False if the update is only the reader's own doing."""
        return self._mirror.note_updates(depsgraph)

    def note_change(self, owner: Any) -> None:
        """For a change that Blender does not report, such as a script's writing a setting."""
        self._mirror.note_change(owner)

    def read(self, scene: Any, options: ReadOptions) -> Work[Snapshot]:
        """Between two steps, and however it ends, the scene is as it was."""
        groups.register()
        if message := newer_format(scene):
            raise SightlineError(message)
        if self._scene != (identity := (scene.session_uid, _view_layer(scene).name)):
            self._scene, self._mirror = identity, Mirror()
        config = self._config.read(options.config or config_path(scene))
        unit_scale = options.unit_scale or metres_per_unit(scene)
        settings = scene_settings(scene, config, unit_scale)
        path = level_path(scene)
        outline = Snapshot(
            frames=(Frame(scene.frame_current),),
            routes=settings.routes,
            rules=settings.rules,
            agent=settings.agent,
            options=settings.options,
            fps=scene.render.fps / scene.render.fps_base,
            timed=options.frames is not None,
            name=path.stem if path else scene.name,
            warnings=import_warnings(scene),
        )
        terms = Terms(config.changes, settings.collision_sight, unit_scale)
        if options.frames is not None:
            return (yield from self._read_frames(scene.session_uid, options.frames, terms, outline))
        yield from self._mirror.update(partial(_stage, scene.session_uid), terms)
        return self._filled(outline, self._roster())

    def _read_frames(self, uid: Uid, frames: range, terms: Terms, outline: Snapshot) -> Work[Snapshot]:
        refuse_bad_frames(frames)
        recording, stage = Recording(), partial(_stage, uid)
        warnings: dict[tuple[str, str | None], Notice] = {}
        done = 0
        while done < len(frames):
            yield Progress("read", done / len(frames))
            scene, _ = stage()
            with borrowed(scene, self.note_updates):
                if done and scene.rigidbody_world:  # It simulates a frame only straight after the one before.
                    scene.frame_set(frames[done - 1])
                first, deadline = done, perf_counter() + _SLICE_SECONDS
                while done < len(frames) and (done < first + _SLICE_FRAMES or perf_counter() < deadline):
                    scene.frame_set(frames[done])
                    finish(self._mirror.update(stage, terms, playing=done > first))
                    roster = self._roster()
                    if not done:
                        outline = self._filled(replace(outline, frames=(Frame(frames[0]),)), roster)
                    recording.add(frames[done], roster, self._mirror.parts.all, self._mirror.parts.by_object)
                    for notice in (*self._mirror.warnings.all, *moved_fixtures(outline, roster)):
                        warnings.setdefault((notice.code, notice.object), notice)
                    done += 1
        parts, recorded = recording.split()
        return replace(
            outline,
            parts=parts,
            frames=recorded,
            warnings=tuple(dict.fromkeys((*outline.warnings, *warnings.values()))),
        )

    def _roster(self) -> Roster:
        return roster_of((marked.marker for marked in self._mirror.markers.all), self.config.markers)

    def _filled(self, outline: Snapshot, roster: Roster) -> Snapshot:
        mirror = self._mirror
        mirror.check_config_matches()
        parts = mirror.parts.all
        if parts is not self._sized[0]:
            refuse_too_many_triangles((*parts, *mirror.navmesh_parts.all))
            self._sized = (parts, size_of(parts))
        size = implausible_size(self._sized[1], [marker.position for marker in roster.markers])
        self.owners = {marked.name: marked.owner for marked in mirror.markers.all}
        self.bodies = {marked.name: marked.body for marked in mirror.markers.all if marked.body}
        return replace(
            outline,
            frames=(Frame(outline.frames[0].number, roster.observers, roster.targets),),
            parts=parts,
            navmesh_parts=mirror.navmesh_parts.all,
            zones=roster.zones,
            links=roster.links,
            intake=mirror.intake.all,
            warnings=tuple(dict.fromkeys((*outline.warnings, *size, *roster.warnings, *mirror.warnings.all))),
        )


def _view_layer(scene: Any) -> Any:
    return bpy.context.view_layer if bpy.context.scene == scene else scene.view_layers[0]


def _stage(uid: Uid) -> tuple[Any, Any]:
    """The scene, and its view layer with all edits evaluated."""
    scene = Lookup("scenes").get(uid)
    if scene is None:
        raise SightlineError("The scene was deleted while it was being read.")
    view_layer = _view_layer(scene)
    # Only a depsgraph that is got through the context writes keyed settings back to the objects.
    with bpy.context.temp_override(scene=scene, view_layer=view_layer):
        bpy.context.evaluated_depsgraph_get()
    return scene, view_layer
