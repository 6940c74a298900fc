"""Reading scenes, and putting snapshots in a form to compare."""

from contextlib import contextmanager
from dataclasses import replace
from operator import attrgetter

import bpy
import numpy as np

from addon.core.geometry.triangles import flatten, normals
from addon.core.progress import finish
from addon.scene.files.loading import open_level
from addon.scene.properties import groups
from addon.scene.reader import ReadOptions, SceneReader

BOTH, SIGHT, MOVEMENT, NEITHER = (True, True), (True, False), (False, True), (False, False)


def read(reader=None, **options):
    return finish((reader or SceneReader()).read(bpy.context.scene, ReadOptions(**options)))


def read_file(path, up=None, scene=None, **options):
    return finish(SceneReader().read(open_level(path, up, scene), ReadOptions(**options)))


def reopened(stage, config=None, **options):
    """As the command line reads it: from a file in which nothing hidden has ever been evaluated."""
    return read_file(stage.save(config=config), **options)


@contextmanager
def following():
    """A reader that is told of updates, as the extension's is."""
    reader = SceneReader()

    def on_update(_scene, depsgraph):
        reader.note_updates(depsgraph)

    hooks = [
        (bpy.app.handlers.depsgraph_update_post, on_update),
        (bpy.app.handlers.frame_change_post, on_update),
        (groups.listeners, reader.note_change),
    ]
    for hook, listener in hooks:
        hook.append(listener)
    try:
        yield reader
    finally:
        for hook, listener in hooks:
            hook.remove(listener)


def blocks(snapshot, name):
    """Whether any face under the name blocks sight, and movement. The intake must say the same."""
    soup = flatten([part for part in snapshot.parts if part.name == name])
    flags = tuple(bool(soup.where(attrgetter(flag)).any()) for flag in ("blocks_sight", "blocks_movement"))
    assert (entry(snapshot, name).blocks_sight, entry(snapshot, name).blocks_movement) == flags
    return flags


def entry(snapshot, name):
    (found,) = (row for row in snapshot.intake if row.object == name)
    return found


def box_of(parts, name=None):
    """Lowest x, y, z, then highest."""
    corners = flatten([part for part in parts if name in (None, part.name)]).corners
    return [*corners.min(axis=(0, 1)).round(4), *corners.max(axis=(0, 1)).round(4)]


def warned(snapshot):
    return {(notice.code, notice.object) for notice in snapshot.warnings}


def content(snapshot):
    """Equal for two snapshots only if they agree to the last bit."""
    frames = tuple(replace(frame, moving_parts=_keys(frame.moving_parts)) for frame in snapshot.frames)
    return vars(
        replace(snapshot, frames=frames, parts=_keys(snapshot.parts), navmesh_parts=_keys(snapshot.navmesh_parts))
    )


def _keys(parts):
    return [(part.name, part.key) for part in parts]


def drawn_by_blender():
    """The plain reference: the triangles of everything that Blender lists, one instance at a time."""
    triangles = [np.empty((0, 3, 3))]
    for instance in bpy.context.evaluated_depsgraph_get().object_instances:
        if instance.object.type == "MESH" and instance.show_self:
            data = instance.object.to_mesh()
            vertices = np.array([instance.matrix_world @ vertex.co for vertex in data.vertices]).reshape(-1, 3)
            triangles.append(vertices[np.array([t.vertices for t in data.loop_triangles], int).reshape(-1, 3)])
            instance.object.to_mesh_clear()
    corners = np.concatenate(triangles)
    return corners[np.linalg.norm(normals(corners), axis=1) > 1e-5]


def assert_same_triangles(parts, expected):
    ours, theirs = (np.sort(corners.mean(axis=1), axis=0) for corners in (flatten(parts).corners, expected))
    assert len(theirs) > 0
    np.testing.assert_allclose(ours, theirs, atol=1e-3)
