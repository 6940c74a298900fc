"""Run as a script: installs the zip that is named into `bpy`, switches it on and off, and writes what it saw.

If a level is named too, the installed extension bakes it into the folder "out".
"""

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
    "embree_file": getattr(sys.modules.get("embreex"), "__file__", None),
}
for level in sys.argv[2:]:
    bpy.ops.wm.open_mainfile(filepath=level)
    bpy.ops.sightline.export_report(folder=str(Path("out").absolute()))
preferences, view = bpy.context.preferences.addons[MODULE].preferences, bpy.context.scene.sightline_view
preferences.colour_cone = preferences.colour_strip = (1, 0, 0)
view.shown_colour_strip = (0, 1, 0)
seen["colours"] = [view.colour_of("cone"), view.shown_colour_cone[:], view.colour_of("strip")]
bpy.ops.sightline.use_default_colours()
seen["colours"].append(view.colour_of("strip"))


def has_shortcuts():
    keymaps = bpy.context.window_manager.keyconfigs.addon.keymaps
    return any("sightline.bake" in keymap.keymap_items for keymap in keymaps)


seen["shortcuts"] = [has_shortcuts()]
preferences.use_shortcuts = True
seen["shortcuts"].append(has_shortcuts())
bpy.ops.preferences.addon_disable(module=MODULE)
seen["left_settings"] = hasattr(bpy.types.Object, "sightline")
seen["shortcuts"].append(has_shortcuts())
Path("seen.json").write_text(json.dumps(seen))
