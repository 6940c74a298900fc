"""Reads a scene and its config file into a snapshot."""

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
from ..core.snapshot import BakeWarning, Frame, Part, Snapshot
from .cache import ReadSettings, SceneCache
from .extract.frame_markers import FrameMarkers, merge_markers
from .extract.scale_warning import Size, implausible_size, size_of
from .files.loading import config_path, import_warnings, level_path
from .frames import FrameRecorder, held_still_warnings, restoring_frame
from .index.objects import BlockLookup, Uid
from .limits import refuse_bad_frames, refuse_too_many_triangles
from .properties.groups import frame_range
from .properties.scene import ConfigReader, scene_settings
from .properties.values import metres_per_unit, newer_format

# A slice of frames lasts this many seconds, but holds at least this many frames, since each must restore the frame.
_SLICE_SECONDS, _SLICE_FRAMES = 0.05, 4


@dataclass(frozen=True)
class ReadOptions:
    """Which config file, frames and unit scale to read with. None means the scene's own, or its current frame."""

    config: Path | None = None
    frames: range | None = None
    unit_scale: float | None = None


class SceneReader:
    """Reads a scene into snapshots. If it is told of every update, each read costs only what has changed.

    The panel's properties must be registered.
    """

    def __init__(self) -> None:
        self._cache = SceneCache()
        self._scene: tuple[Uid, str] | None = None
        self._config = ConfigReader()
        self._sized: tuple[tuple[Part, ...], Size | None] = ((), None)

    @property
    def config(self) -> Config:
        """The config file as last read."""
        return self._config.config

    def frame_range(self, scene: Any, config: Path | None = None) -> range | None:
        """The level's frames: those of its config file, or else the panel's. None for the current frame alone."""
        return self._config.read(config or config_path(scene)).frames or frame_range(scene)

    def configured(self, owner: Any) -> Values:
        """The settings of an object or material that the config file overrides, with its values."""
        return self._cache.resolved.configured(owner.session_uid) if self._cache.resolved else {}

    def note_updates(self, depsgraph: Any) -> bool:
        """Records the edits that a depsgraph reports. False if the reader itself caused the update.

        Call it from `depsgraph_update_post` and `frame_change_post`.
        """
        return self._cache.note_updates(depsgraph)

    def note_change(self, owner: Any) -> None:
        """Records a change that Blender does not report, such as a script's writing a setting."""
        self._cache.note_change(owner)

    def read(self, scene: Any, options: ReadOptions) -> Work[Snapshot]:
        """Reads the scene into a snapshot. At every yield, and however it ends, the scene is as it was."""
        if message := newer_format(scene):
            raise SightlineError(message)
        if self._scene != (identity := (scene.session_uid, _view_layer(scene).name)):
            self._scene, self._cache = identity, SceneCache()
        config = self._config.read(options.config or config_path(scene))
        unit_scale = options.unit_scale or metres_per_unit(scene)
        settings = scene_settings(scene, config, unit_scale)
        path = level_path(scene)
        snapshot = Snapshot(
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
        read_settings = ReadSettings(config.changes, settings.collision_sight, unit_scale)
        if options.frames is not None:
            return (yield from self._read_frames(scene.session_uid, options.frames, read_settings, snapshot))
        yield from self._cache.update(partial(_evaluated_scene, scene.session_uid), read_settings)
        return self._filled(snapshot, self._frame_markers())

    def _read_frames(self, uid: Uid, frames: range, read_settings: ReadSettings, snapshot: Snapshot) -> Work[Snapshot]:
        refuse_bad_frames(frames)
        recorder, evaluate = FrameRecorder(), partial(_evaluated_scene, uid)
        warnings: dict[tuple[str, str | None], BakeWarning] = {}
        done = 0
        while done < len(frames):
            yield Progress(done / len(frames), "read")
            scene, _ = evaluate()
            with restoring_frame(scene, self.note_updates):
                if done and scene.rigidbody_world:  # It simulates a frame only straight after the one before.
                    scene.frame_set(frames[done - 1])
                first, deadline = done, perf_counter() + _SLICE_SECONDS
                while done < len(frames) and (done < first + _SLICE_FRAMES or perf_counter() < deadline):
                    scene.frame_set(frames[done])
                    finish(self._cache.update(evaluate, read_settings, playing=done > first))
                    frame_markers = self._frame_markers()
                    if not done:
                        snapshot = self._filled(replace(snapshot, frames=(Frame(frames[0]),)), frame_markers)
                    recorder.add(frames[done], frame_markers, self._cache.parts.all, self._cache.parts.by_object)
                    for warning in (*self._cache.warnings.all, *held_still_warnings(snapshot, frame_markers)):
                        warnings.setdefault((warning.code, warning.object), warning)
                    done += 1
        parts, recorded = recorder.split()
        return replace(
            snapshot,
            parts=parts,
            frames=recorded,
            warnings=tuple(dict.fromkeys((*snapshot.warnings, *warnings.values()))),
        )

    def _frame_markers(self) -> FrameMarkers:
        return merge_markers((found.marker for found in self._cache.markers.all), self.config.markers)

    def _filled(self, snapshot: Snapshot, frame_markers: FrameMarkers) -> Snapshot:
        """The snapshot with the cache's parts, intake and warnings, and with these markers."""
        cache = self._cache
        cache.check_config_matches()
        parts = cache.parts.all
        if parts is not self._sized[0]:
            refuse_too_many_triangles((*parts, *cache.navmesh_parts.all))
            self._sized = (parts, size_of(parts))
        size = implausible_size(self._sized[1], [marker.position for marker in frame_markers.markers])
        return replace(
            snapshot,
            frames=(Frame(snapshot.frames[0].number, frame_markers.observers, frame_markers.targets),),
            parts=parts,
            navmesh_parts=cache.navmesh_parts.all,
            zones=frame_markers.zones,
            links=frame_markers.links,
            intake=cache.intake.all,
            owners={found.name: found.owner for found in cache.markers.all},
            bodies={found.name: found.body for found in cache.markers.all if found.body},
            warnings=tuple(dict.fromkeys((*snapshot.warnings, *size, *frame_markers.warnings, *cache.warnings.all))),
        )


def _view_layer(scene: Any) -> Any:
    return bpy.context.view_layer if bpy.context.scene == scene else scene.view_layers[0]


def _evaluated_scene(uid: Uid) -> tuple[Any, Any]:
    """The scene, and its view layer with all edits evaluated."""
    scene = BlockLookup("scenes").get(uid)
    if scene is None:
        raise SightlineError("The scene was deleted while it was being read.")
    view_layer = _view_layer(scene)
    # Only a depsgraph that is got through the context writes keyed settings back to the objects.
    with bpy.context.temp_override(scene=scene, view_layer=view_layer):
        bpy.context.evaluated_depsgraph_get()
    return scene, view_layer
