"""Run as a script: installs the zip that is named into `bpy`, switches it on and off, and writes what it saw."""

import json
import sys
from importlib import import_module
from pathlib import Path

import bpy

MODULE = "bl_ext.user_default.sightline"

bpy.ops.extensions.package_install_files(filepath=sys.argv[1], repo="user_default", enable_on_install=True)
# Blender puts the wheels of extensions last, where this environment's own embreex would hide the zip's.
sys.path.sort(key=lambda folder: not folder.startswith(bpy.utils.resource_path("USER")))
seen = {
    "has_settings": hasattr(bpy.types.Object, "sightline"),
    "imported_embree": "embreex" in sys.modules,
    "has_demo": import_module(f"{MODULE}.addon.samples").demo_path().is_file(),
    "caster": import_module(f"{MODULE}.addon.rays.backend").blender_backend().caster_name,
    "embree_file": getattr(sys.modules.get("embreex.rtcore"), "__file__", None),
}
bpy.ops.preferences.addon_disable(module=MODULE)
seen["left_settings"] = hasattr(bpy.types.Object, "sightline")
Path("seen.json").write_text(json.dumps(seen))
