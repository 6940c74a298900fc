"""Restores a level from the .glb that `sightline export` wrote: its frames, its instances and its keyed settings."""

import json
import math
from collections import defaultdict
from typing import Any, NamedTuple

import bpy
import numpy as np

from ...core.errors import SightlineError
from ...core.settings.table import FORMAT_VERSION
from ...core.snapshot import BakeWarning
from ..fcurves import curves_of
from ..properties.export_extras import CHANGED_IN, LEVEL_NODE, damaged, extra_of, number_in

_STORED_AS = "_sightline_clip"
# A key this near to a whole frame was on it, before its time was stored in 32 bits.
_ROUNDING = 0.02


class ExportedFrames(NamedTuple):
    """The frames that an export holds. The other two fields are those of the level's own snapshot."""

    first: int
    last: int
    settled_at: float
    blockers_settled_at: float

    def refuse_missing(self, frames: range) -> None:
        """Raises for frames in which the level may differ from what the export holds."""
        if (frames[0] < self.first and self.settled_at > -math.inf) or self.last < min(frames[-1], self.settled_at):
            raise SightlineError(
                f"This export holds frames {self.first} to {self.last} of a level that moves in others too. "
                f"Export the level again with the frames {frames[0]} to {frames[-1]}, or bake the level itself."
            )


def clip_of(scene: Any) -> ExportedFrames | None:
    """None for a scene that `restore_export` did not make."""
    return ExportedFrames(*json.loads(scene[_STORED_AS])) if _STORED_AS in scene else None


def has_level_node(scene: Any) -> bool:
    """Whether an export was imported into the scene. It goes by name, since every read asks."""
    node = scene.objects.get(LEVEL_NODE)
    return node is not None and "level" in extra_of(node)


def restore_export(scene: Any) -> list[BakeWarning]:
    """Mends a scene that was just imported, if it is an export. Returns the warnings that the level had."""
    extras = {obj: extra for obj in bpy.data.objects if (extra := extra_of(obj))}
    levels = [obj for obj, extra in extras.items() if "level" in extra]
    if len(levels) > 1:
        raise SightlineError(
            "it holds several of Sightline's exports, each with frames of its own. Bake one at a time."
        )
    if holders := [obj for obj, extra in extras.items() if extra.get("copies")]:
        _collect_copies(holders)
    if not levels:
        return []
    try:
        level = extras[levels[0]]["level"].to_dict()
        _restore_frames(scene, level, levels[0])
        shown = int(number_in(level, "frame", levels[0]))
        for obj in (obj for obj, extra in extras.items() if "changes" in extra):
            _key_changes(obj, sorted(map(int, extras[obj]["changes"].keys())), shown)
        scene.frame_set(shown)
        return [BakeWarning(str(one["code"]), one.get("object"), str(one["message"])) for one in level["warnings"]]
    except (AttributeError, LookupError, TypeError, ValueError, ZeroDivisionError):
        raise damaged(levels[0]) from None


def _collect_copies(holders: list[Any]) -> None:
    """Makes what is below each holder into a collection that it instances, so that all of it has the holder's name."""
    # Blender would search the whole file for each object's children and collections.
    children, homes = defaultdict(list), defaultdict(list)
    for obj in bpy.data.objects:
        children[obj.parent].append(obj)
    for home in (*bpy.data.collections, *(scene.collection for scene in bpy.data.scenes)):
        for obj in home.objects:
            homes[obj].append(home)
    for holder in holders:
        prefab, below = bpy.data.collections.new(holder.name), list(children[holder])
        for obj in below:
            below += children[obj]
            prefab.objects.link(obj)
            for home in homes[obj]:
                home.objects.unlink(obj)
        for obj in children[holder]:
            obj.parent = None
        holder.instance_type, holder.instance_collection = "COLLECTION", prefab


def _restore_frames(scene: Any, level: dict[str, Any], node: Any) -> None:
    """Gives the scene the level's frame rate, and moves each key to the frame that it came from."""
    version, fps, first, last = (number_in(level, name, node) for name in ("version", "fps", "first", "last"))
    if version > FORMAT_VERSION:
        raise SightlineError("a newer Sightline exported it. Update Sightline.")
    stretch = fps / scene.render.fps
    for curve in (curve for obj in bpy.data.objects for curve in curves_of(obj)):
        keys = np.empty((len(curve.keyframe_points), 2))
        curve.keyframe_points.foreach_get("co", keys.ravel())
        frames = keys[:, 0] * stretch
        keys[:, 0] = first + np.where(abs(frames - frames.round()) < _ROUNDING, frames.round(), frames)
        curve.keyframe_points.foreach_set("co", keys.ravel())
        curve.update()
        curve.id_data.update_tag()
    scene.render.fps = max(round(fps), 1)
    scene.render.fps_base = scene.render.fps / fps
    scene.frame_start, scene.frame_end = int(first), int(last)
    ends = (float(level[name]) for name in ("settled_at", "blockers_settled_at"))
    scene[_STORED_AS] = json.dumps(ExportedFrames(int(first), int(last), *ends))


def _key_changes(obj: Any, frames: list[int], shown: int) -> None:
    """Keys which row of an object's changes is in force. A word or a list could not be keyed itself."""
    obj[CHANGED_IN], path = max(frame for frame in frames if frame <= shown), f'["{CHANGED_IN}"]'
    obj.keyframe_insert(path, frame=frames[0])
    curve = curves_of(obj).find(path)
    curve.keyframe_points.add(len(frames) - 1)
    curve.keyframe_points.foreach_set("co", np.repeat(np.array(frames, np.float32), 2))
    for key in curve.keyframe_points:
        key.interpolation = "CONSTANT"
    curve.update()
