"""Exporting a level in another process, since `bpy` 4.2 crashes at exit after a glTF export."""

import subprocess
import sys

from . import ROOT


def export_glb(stage):
    """Saves the level, and returns the path of a .glb of it with custom properties."""
    source = stage.save("source")
    path = source.with_name("level.glb")
    lines = [
        "import bpy, os, addon.scene.properties.groups as groups",
        "groups.register()",
        f"bpy.ops.wm.open_mainfile(filepath={str(source)!r})",
        f"bpy.ops.export_scene.gltf(filepath={str(path)!r}, export_extras=True)",
        "os._exit(0)",
    ]
    subprocess.run([sys.executable, "-c", "\n".join(lines)], cwd=ROOT, check=True, timeout=120)
    return path
