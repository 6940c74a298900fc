"""What is promised in the docs, and what only a window would otherwise find wrong on this version of Blender."""

import json
import re
import subprocess
import sys
from importlib.util import find_spec

import bpy

from addon.ui import operators
from support import ROOT

MANUAL = (ROOT / "docs" / "scripting.md").read_text(encoding="utf-8")
ICON_TABLES = ("presets.py", "wording.py", "operators/editing.py")
NOT_ICONS = "VIEW_3D UI HEADER RIGHT DEFAULT_CLOSED INVOKE_REGION_WIN UNDO INTERNAL SKIP_SAVE PNG"


def own(properties):
    return {each.identifier for each in properties if not each.is_hidden} - {"rna_type"}


def test_the_manual_lists_every_public_operator_with_its_arguments():
    table = MANUAL.partition("| `bpy.ops.sightline.` |")[2].partition("\n\n")[0]
    listed = {name: set(re.findall(r"\w+", words)) for name, words in re.findall(r"\n\| `(\w+)` \|([^|]*)", table)}
    public = [kind.bl_idname for kind in operators.CLASSES if "INTERNAL" not in getattr(kind, "bl_options", ())]
    names = [name.removeprefix("sightline.") for name in public]
    assert listed == {name: own(getattr(bpy.ops.sightline, name).get_rna_type().properties) for name in names}


def test_the_manual_lists_every_view_setting(stage):
    cells = re.findall(r"\n\| ([^|]*)", MANUAL.partition("| Property |")[2])
    assert set(re.findall(r"\w+", " ".join(cells))) == own(stage.scene.sightline_view.bl_rna.properties) - {"name"}


def test_the_manuals_script_runs(stage, monkeypatch):
    monkeypatch.chdir(stage.folder)
    exec(re.search(r"```python(.*?)```", MANUAL, re.DOTALL)[1], {})
    assert json.loads((stage.folder / "report" / "report.json").read_text(encoding="utf-8"))["rules"][0]["passed"]


def test_every_icon_exists_in_this_blender():
    files = [*(ROOT / "addon" / "ui" / "panels").glob("*.py"), *map((ROOT / "addon" / "ui").joinpath, ICON_TABLES)]
    words = {word for file in files for word in re.findall(r'"([A-Z][A-Z_0-9]*)"', file.read_text(encoding="utf-8"))}
    icons = bpy.types.UILayout.bl_rna.functions["label"].parameters["icon"].enum_items.keys()
    assert words - set(icons) == set(NOT_ICONS.split())


def test_enabling_the_extension_loads_neither_the_bake_nor_the_report():
    script = "import bpy, os, sys, addon.extension as e; e.register(); print(*sys.modules, flush=True); os._exit(0)"
    printed = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True, timeout=120)
    loaded = set(printed.stdout.split())
    assert "addon.ui.live.scheduler" in loaded
    heavy = {"addon.core.bake", "addon.scene.reader", "addon.report", "addon.ui.live.session", "addon.rays.embree"}
    assert all(map(find_spec, heavy))
    assert not loaded & {"embreex", *heavy}
