"""Reads a scene and its config file into a snapshot."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, count, takewhile
from pathlib import Path
from time import perf_counter
from typing import Any

import bpy

from ..core.errors import SightlineError
from ..core.progress import Progress, Work, finish
from ..core.settings.config import Config
from ..core.settings.setting import Values, located
from ..core.snapshot import HAND_IMPORT_WARNING, BakeWarning, Frame, Observer, Part, Snapshot
from .animation import NEVER, AnimationEnds, may_start_blocking
from .cache import ReadSettings, SceneCache
from .extract.frame_markers import FrameMarkers, merge_markers
from .extract.scale_warning import Size, implausible_size, size_of
from .files.exported_level import clip_of, has_level_node
from .files.loading import config_path, import_warnings, level_path
from .frames import FrameRecorder, go_to_frame, held_still_warnings, not_baked_warning, restoring_frame
from .index.objects import BlockLookup, Uid
from .limits import refuse_bad_frames, refuse_too_many_triangles
from .patrols.finder import PatrolFinder
from .properties.groups import frame_range
from .properties.scene import ConfigReader, scene_settings
from .properties.values import metres_per_unit, newer_format

# A slice of frames lasts this many seconds, but holds at least this many frames, since each must restore the frame.
_SLICE_SECONDS, _SLICE_FRAMES = 0.05, 4
_NO_CONFIG = BakeWarning(
    "export_without_config",
    None,
    "The config file that was exported with this level is not beside it, so its rules, routes, agent and frames "
    "were not used.",
)
_NOT_RESTORED = BakeWarning(
    HAND_IMPORT_WARNING,
    None,
    "This scene holds an export that Blender's own importer read, so its frames, instances and keyed settings may "
    "differ from the level's. Bake the level itself, or give the .glb to sightline bake.",
)


@dataclass(frozen=True)
class ReadOptions:
    """Which config file, frames and unit scale to read with. None means the scene's own, or its current frame.

    `frames_wanted` is `Baker.frames_wanted`. Without it, a stealth route that outlasts the frames is out of time.
    """

    config: Path | None = None
    frames: range | None = None
    unit_scale: float | None = None
    frames_wanted: Callable[[Snapshot, bool], Work[range]] | None = None


class SceneReader:
    """Reads a scene into snapshots. If it is told of every update, each read costs only what has changed.

    The panel's properties must be registered.
    """

    def __init__(self) -> None:
        self.cache, self._animation = SceneCache(), AnimationEnds()
        self.patrols = PatrolFinder(self._animation)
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
        return self.cache.resolved.configured(owner.session_uid) if self.cache.resolved else {}

    def observer_settings(self) -> dict[str, Values]:
        """By name, the settings of the observers as last read. A snapshot lacks those of a sense that is off."""
        replaced = {marker.name for marker in self.config.markers}
        found = (one for one in self.cache.markers.all if isinstance(one.marker, Observer))
        return {one.name: one.values for one in found if one.name not in replaced}

    def note_updates(self, depsgraph: Any) -> bool:
        """Records the edits that a depsgraph reports. False if the reader itself caused the update.

        Call it from `depsgraph_update_post` and `frame_change_post`.
        """
        if reported := self.cache.note_updates(depsgraph):
            blocks = [update.id.original for update in depsgraph.updates]
            self._animation.note_changes(blocks)
            self.patrols.note_updates(blocks)
        return reported

    def note_change(self, owner: Any) -> None:
        """Records a change that Blender does not report, such as a script's writing a setting."""
        self.cache.note_change(owner)
        self.patrols.note_change(owner)
        self._animation.note_changes([owner])

    def read(self, scene: Any, options: ReadOptions) -> Work[Snapshot]:
        """Reads the scene into a snapshot. At every yield, and however it ends, the scene is as it was."""
        if message := newer_format(scene):
            raise SightlineError(message)
        if self._scene != (identity := (scene.session_uid, _view_layer(scene).name)):
            self._scene, self.cache = identity, SceneCache()
        config = self._config.read(options.config or config_path(scene))
        unit_scale = options.unit_scale or metres_per_unit(scene)
        settings = scene_settings(scene, config, unit_scale)
        path = level_path(scene)
        which = f", scene {scene.name}" if bpy.data.filepath and len(bpy.data.scenes) > 1 else ""
        snapshot = Snapshot(
            frames=(Frame(scene.frame_current),),
            routes=settings.routes,
            rules=settings.rules,
            agent=settings.agent,
            options=settings.options,
            fps=scene.render.fps / scene.render.fps_base,
            timed=options.frames is not None,
            name=path.stem if path else scene.name,
            file="/".join(path.parts[1:][-3:]) + which if path else "",
            warnings=import_warnings(scene),
            patrols=self.patrols.read(scene, unit_scale),
        )
        read_settings = ReadSettings(config.changes, settings.collision_sight, unit_scale)
        if clip := clip_of(scene):
            clip.refuse_missing(options.frames or range(scene.frame_current, scene.frame_current + 1))
            if not (options.config or config_path(scene)):
                snapshot = replace(snapshot, warnings=(*snapshot.warnings, _NO_CONFIG))
        elif has_level_node(scene):
            snapshot = replace(snapshot, warnings=(*snapshot.warnings, _NOT_RESTORED))
        if options.frames is None:
            yield from self.cache.update(partial(_evaluated_scene, scene.session_uid), read_settings)
            return self._warned_of_animation(self._filled(snapshot, self._frame_markers()))
        refuse_bad_frames(options.frames)
        return (yield from self._read_range(scene.session_uid, options, read_settings, snapshot))

    def _read_range(self, uid: Uid, options: ReadOptions, settings: ReadSettings, blank: Snapshot) -> Work[Snapshot]:
        """Reads the frames to bake, and then any others that the stealth routes need."""
        assert options.frames
        frames, recorder, first = options.frames, FrameRecorder(), blank
        warnings: dict[tuple[str, str | None], BakeWarning] = {}
        animated: dict[Uid, float] = {}

        def note_frame(markers: FrameMarkers) -> None:
            nonlocal first
            if first is blank:
                first = self._filled(replace(blank, frames=(Frame(frames[0]),)), markers)
                animated.update(self._animated())
            for warning in (*self.cache.warnings.all, *held_still_warnings(first, markers)):
                warnings.setdefault((warning.code, warning.object), warning)

        yield from self._record(uid, frames, settings, recorder, note_frame)
        first = replace(first, warnings=tuple(dict.fromkeys((*first.warnings, *warnings.values()))))
        if len(frames) == 1:
            return self._warned_of_animation(first)
        scene, marked = _evaluated_scene(uid)[0], self.cache.markers.by_object
        stretch, clip = scene.render.frame_map_new / scene.render.frame_map_old, clip_of(scene)
        blockers = [end for uid, end in animated.items() if uid in self.cache.parts.by_object or uid not in marked]
        settled, blockers_settled = (max(ends, default=NEVER) * stretch for ends in (animated.values(), blockers))
        if clip:  # Its keys end with the export, though the level went on.
            settled, blockers_settled = clip.settled_at, clip.blockers_settled_at
        first, optional = replace(first, settled_at=settled, blockers_settled_at=blockers_settled), True
        while True:
            parts, recorded = recorder.split()
            unbroken = tuple(recorded[number] for number in takewhile(recorded.__contains__, count(frames[0])))
            snapshot = replace(
                first,
                parts=parts,
                frames=tuple(recorded[number] for number in frames),
                route_frames=unbroken if any(route.stealth for route in first.routes) else (),
            )
            if not (options.frames_wanted and (wanted := (yield from options.frames_wanted(snapshot, optional)))):
                return snapshot
            try:
                with located(f"Reading on to frame {wanted[-1]} for a stealth route, whose time_limit can be lowered"):
                    refuse_bad_frames(wanted)
                    if clip:
                        clip.refuse_missing(wanted)
                    yield from self._record(uid, [n for n in wanted if n not in recorded], settings, recorder)
            except SightlineError:
                # Frames that only tell how hard a route is must not stop the bake.
                if not optional:
                    raise
                optional = False

    def _record(
        self,
        uid: Uid,
        frames: Sequence[int],
        settings: ReadSettings,
        recorder: FrameRecorder,
        on_frame: Callable[[FrameMarkers], None] = lambda _: None,
    ) -> Work[None]:
        """Reads `frames` into the recorder, a slice at a time."""
        evaluate, done = partial(_evaluated_scene, uid), 0
        while done < len(frames):
            yield Progress(done / len(frames), "read")
            scene, _ = evaluate()
            with restoring_frame(scene, self.cache.note_updates):
                first, deadline = done, perf_counter() + _SLICE_SECONDS
                while done < len(frames) and (done < first + _SLICE_FRAMES or perf_counter() < deadline):
                    go_to_frame(scene, frames[done], recorder.numbers)
                    finish(self.cache.update(evaluate, settings, playing=done > first))
                    markers = self._frame_markers()
                    on_frame(markers)
                    recorder.add(frames[done], markers, self.cache.parts.all, self.cache.parts.by_object)
                    done += 1

    def _animated(self) -> dict[Uid, float]:
        """The last frame in which each animated marker or blocker may change, with what may become a blocker."""
        cache, objects = self.cache, BlockLookup("objects")
        assert cache.resolved
        known = cache.resolved.scene.objects
        return {
            uid: end
            for uid, end in self._animation.of(chain(cache.markers.by_object, cache.intake.by_object)).items()
            if uid in cache.markers.by_object
            or uid in cache.parts.by_object
            or (
                not (known[uid].role or known[uid].parent_marker or known[uid].membership.excluded)
                and may_start_blocking(objects.get(uid, known[uid].structure.name))
            )
        }

    def _warned_of_animation(self, snapshot: Snapshot) -> Snapshot:
        """A snapshot of one frame, with a warning if others would differ."""
        assert self.cache.resolved
        names = [self.cache.resolved.scene.objects[uid].name for uid in self._animated()]
        return replace(snapshot, warnings=snapshot.warnings + not_baked_warning(names, snapshot.frames[0].number))

    def _frame_markers(self) -> FrameMarkers:
        return merge_markers((found.marker for found in self.cache.markers.all), self.config.markers)

    def _filled(self, snapshot: Snapshot, frame_markers: FrameMarkers) -> Snapshot:
        """The snapshot with the cache's parts, intake and warnings, and with these markers."""
        cache = self.cache
        cache.check_config_matches()
        parts = cache.parts.all
        if parts is not self._sized[0]:
            refuse_too_many_triangles(parts, cache.navmesh_parts.all)
            self._sized = (parts, size_of(parts))
        size = implausible_size(self._sized[1], [marker.position for marker in frame_markers.markers])
        return replace(
            snapshot,
            frames=(Frame(snapshot.frames[0].number, frame_markers.observers, frame_markers.targets),),
            parts=parts,
            animated_parts=self.patrols.animated_parts(cache.parts.by_object) if snapshot.patrols else frozenset(),
            navmesh_parts=cache.navmesh_parts.all,
            passable_parts=cache.passable_parts.all,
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
