"""Builds small scenes in real Blender."""

import bpy
import bmesh
from mathutils import Matrix, Vector


class Stage:
    """The current scene, emptied. Extra keywords become flat `sightline_*` properties."""

    def __init__(self, folder):
        bpy.ops.wm.read_homefile(use_empty=True)
        self.folder = folder

    @property
    def scene(self):
        return bpy.context.scene

    def place(self, name, data=None, at=(0, 0, 0), **settings):
        placed = bpy.data.objects.new(name, data)
        placed.location = at
        for setting, value in settings.items():
            placed[f"sightline_{setting}"] = value
        self.scene.collection.objects.link(placed)
        return placed

    def box(self, name, low, high, **settings):
        """A closed box between two corners, with its origin in the middle."""
        low, high = Vector(low), Vector(high)
        mesh, shape = bpy.data.meshes.new(name), bmesh.new()
        bmesh.ops.create_cube(shape, size=1, matrix=Matrix.Diagonal(high - low).to_4x4())
        shape.to_mesh(mesh)
        shape.free()
        return self.place(name, mesh, (low + high) / 2, **settings)

    def floor(self, size=20):
        """A square slab round the origin, with its top at height 0."""
        return self.box("Floor", (-size / 2, -size / 2, -0.2), (size / 2, size / 2, 0))

    def observer(self, name="Guard", at=(0, 0, 0), facing=(0, 1, 0), **settings):
        observer = self.place(name, at=at, role="observer", **settings)
        observer.rotation_euler = Vector(facing).to_track_quat("Y", "Z").to_euler()
        return observer

    def target(self, name="Player", at=(0, 5, 0), **settings):
        return self.place(name, at=at, role="target", **settings)

    def save(self, name="level", config=None):
        """Writes the level, and beside it the config file's text if given. Returns the level's path."""
        path = self.folder / f"{name}.blend"
        bpy.ops.wm.save_as_mainfile(filepath=str(path))
        if config is not None:
            path.with_suffix(".sightline.toml").write_text(config, encoding="utf-8")
        return path
