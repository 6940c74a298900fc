"""The export, from the scene to its two files."""

import math
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..core.bake import Baker
from ..core.errors import SightlineError
from ..core.progress import Progress, Work
from ..core.result import NavMeshData, Result
from ..core.settings import table
from ..core.settings.setting import Values
from ..core.snapshot import ONE_FRAME_WARNING, PATROL_WARNING, BakeWarning, Snapshot
from ..core.stages import STAGES
from ..core.wording import plural
from ..rays.backend import blender_backend
from ..report.atomic import replace_files
from ..scene.properties.export_extras import LEVEL_NODE
from ..scene.properties.values import PREFIX
from ..scene.reader import ReadOptions, SceneReader
from .clip import LevelClip, baked_span, read_clip, span_to_play
from .config import config_text, sections_of
from .files import ExportPaths, export_paths
from .game_navmesh import navmesh_with_doors_open
from .geometry import GeometryWriter
from .glb import Glb, extras, private, y_up
from .markers import MarkerWriter, is_cover
from .poses import Timing
from .short_edges import without_short_edges


class Export(NamedTuple):
    """What was written, a sentence on what it holds, and the level's warnings."""

    paths: ExportPaths
    contents: str
    warnings: tuple[BakeWarning, ...]


def export_scene(scene: Any, folder: Path, options: ReadOptions) -> Work[Export]:
    """Writes the level as a bake with these options reads it. Raises `SightlineError` for what cannot be carried."""
    paths, baker = export_paths(scene, folder, options.config), Baker(blender_backend())
    reader = SceneReader()
    baked = yield from reader.read(scene, replace(options, frames_wanted=baker.frames_wanted))
    for stage in STAGES.values():
        if stage.check:
            stage.check(baked)
    sections = sections_of(baked, options.frames)
    config = config_text(sections)
    result = yield from baker.bake(baked, skip=STAGES)

    def encode(span: range) -> Work[tuple[list[bytes], LevelClip]]:
        clip = yield from read_clip(scene, baked, span, options, baker)
        navmesh = yield from navmesh_with_doors_open(clip.snapshot, result, baker)
        glb = yield from _glb(paths.glb.stem, clip, navmesh, result, sections, reader.observer_settings())
        return glb.content(), clip

    whole, needed = span_to_play(scene, baked), baked_span(baked)
    warnings = list(dict.fromkeys(result.warnings))
    try:
        content, clip = yield from encode(whole)
    except SightlineError as error:
        if whole == needed:
            raise
        # Frames that no bake reads must not stop the export.
        content, clip = yield from encode(needed)
        message = f"Only the baked frames were exported, and not all of {whole[0]} to {whole[-1]}. {error}"
        warnings.append(BakeWarning("export_cut_short", None, message))
    replace_files(folder, {paths.glb.name: content, paths.config.name: config})
    return Export(paths, _contents(clip.snapshot), tuple(one for one in warnings if _applies(one, clip)))


def _applies(warning: BakeWarning, clip: LevelClip) -> bool:
    """Whether a warning of the level's bake is true of its export."""
    return warning.code != ONE_FRAME_WARNING or len(clip.snapshot.frames) == 1


def _glb(
    name: str,
    clip: LevelClip,
    navmesh: NavMeshData,
    result: Result,
    sections: dict[str, Any],
    settings: dict[str, Values],
) -> Work[Glb]:
    snapshot, glb = clip.snapshot, Glb(name)
    timing = Timing(len(snapshot.frames), snapshot.fps, result.snapshot.frames[0].number - snapshot.frames[0].number)
    markers, geometry = MarkerWriter(glb, snapshot, timing), GeometryWriter(glb, timing)
    # First, so that they keep their names.
    markers.add_markers(settings)
    yield Progress(0.3, "export")
    still, *moving = (
        [part for part in parts if not is_cover(part)]
        for parts in (snapshot.parts, *(frame.moving_parts for frame in snapshot.frames))
    )
    geometry.add_objects(still, moving)
    geometry.add_objects(snapshot.navmesh_parts, role="navmesh")
    markers.add_bodies(geometry)
    yield Progress(0.7, "export")
    # Ignored by a bake, which needs the level's own geometry for jumps, crouches and doors.
    extras(node := glb.node(name, suffix="-navmesh"))[f"{PREFIX}role"] = "ignore"
    if len(navmesh.triangles):
        vertices, triangles = yield from without_short_edges(navmesh.vertices, navmesh.triangles)
        node["mesh"] = glb.mesh(vertices, [(triangles, None)])
    # On a node, since Godot drops a scene's extras.
    private(glb.node(LEVEL_NODE))["level"] = _level_record(clip, result, sections)
    return glb


def _level_record(clip: LevelClip, result: Result, sections: dict[str, Any]) -> dict[str, Any]:
    snapshot = clip.snapshot
    # A bake of the export finds the others again.
    warnings = [one for one in result.warnings if one in snapshot.warnings or one.code == PATROL_WARNING]
    return {
        "version": table.FORMAT_VERSION,
        "fps": snapshot.fps,
        "first": snapshot.frames[0].number,
        "played": clip.played,
        "last": snapshot.frames[-1].number,
        "frame": result.snapshot.frames[0].number,
        # JSON has no infinity.
        **{
            name: end if math.isfinite(end := getattr(snapshot, name)) else str(end)
            for name in ("settled_at", "blockers_settled_at")
        },
        "agent": sections["agent"],
        "routes": [{key: _in_gltf_axes(value) for key, value in route.items()} for route in sections["route"]],
        "rules": sections["rule"],
        "warnings": [
            {key: value for key, value in asdict(warning).items() if value is not None}
            for warning in warnings
            if _applies(warning, clip)
        ],
    }


def _in_gltf_axes(value: object) -> object:
    return y_up(np.array(value)).tolist() if isinstance(value, tuple) else value


def _contents(snapshot: Snapshot) -> str:
    counts = {
        "observer": snapshot.observers,
        "target": snapshot.targets,
        "zone": snapshot.zones,
        "link": snapshot.links,
        "route": snapshot.routes,
        "rule": snapshot.rules,
    }
    first, last = snapshot.frames[0].number, snapshot.frames[-1].number
    frames = f"frames {first} to {last}" if last > first else f"frame {first}"
    return ", ".join([*(plural(len(items), noun) for noun, items in counts.items() if items), frames])
