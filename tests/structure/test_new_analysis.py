"""The architecture page's example, added to a copy of the extension: one module and its rows reach every output."""

import json
import re
import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import expect, sync_playwright

from support import ROOT

GUIDE = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8").partition("### An analysis")[2]
IMPORTS = {"STAGES": "from .analyses import high_ground\n", "FLOOR_MAPS": "from ..core.analyses import high_ground\n"}
IN_THE_PANEL = """
import json, os, pathlib, bpy
from addon import extension
from addon.ui.live import scheduler
from support.stage import Stage

extension.register()
stage = Stage(pathlib.Path.cwd())
stage.floor()
stage.box("Deck", (2, 2, 0), (8, 8, 2))
stage.observer(cone_range=5)
stage.target("Sniper", (5, 5, 2))
stage.save()
stage.scene.sightline_view.floor, stage.scene.sightline_view.show_high_ground = "high_ground", True
bpy.ops.sightline.bake()
bpy.ops.sightline.show_row(stage="high_ground", rank=1)
bpy.ops.sightline.export_report()
bpy.ops.sightline.export_map()
session = scheduler.session_of(stage.scene)
session.finish(stage.scene)
shown = {
    "rows": [row.cells for row in session.display.sections["high_ground"].rows],
    "legend": [swatch.text for swatch in session.display.picture.legend.swatches],
    "drawn": [name for name, layer in session.display.picture.layers.items() if layer.marks or layer.labels],
    "witness": session.display.explanation.witness,
}
pathlib.Path("shown.json").write_text(json.dumps(shown))
os._exit(0)
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Where the copy has baked a level with a deck 2 m high, and exported it."""
    folder = tmp_path_factory.mktemp("analysis")
    addon = shutil.copytree(ROOT / "addon", folder / "addon", ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copytree(ROOT / "tests" / "support", folder / "support")
    module = re.search(r"```python\n(.*?)```", GUIDE, re.DOTALL)[1]
    (addon / "core" / "analyses" / "high_ground.py").write_text(module, encoding="utf-8")
    for file, table, row in re.findall(r"^\| `(\S+\.py)` \| `(\w+)` \| `(.+?)` \|", GUIDE, re.MULTILINE):
        source = (addon / file).read_text(encoding="utf-8")
        longer = rf"{IMPORTS.get(table, '')}\1    {row},\n\2"
        source, found = re.subn(rf"^({table} = .*?)^([)}}])", longer, source, count=1, flags=re.MULTILINE | re.DOTALL)
        assert found
        (addon / file).write_text(source, encoding="utf-8")
    subprocess.run([sys.executable, "-c", IN_THE_PANEL], cwd=folder, check=True, timeout=300)
    return folder


def test_it_is_in_the_panel_and_the_viewport(folder):
    shown = json.loads((folder / "shown.json").read_text(encoding="utf-8"))
    assert shown["rows"] == [[pytest.approx(2, abs=0.01)]]
    assert shown["witness"][0][2] == pytest.approx(2, abs=0.01)
    assert "Above 1 m" in shown["legend"]
    assert ["floor"] in shown["drawn"] and ["section", "high_ground"] in shown["drawn"]


def test_it_is_in_the_report_and_its_map_is_exported(folder):
    report = json.loads((folder / "level-report" / "report.json").read_text(encoding="utf-8"))
    assert report["high_ground"] == {"highest": pytest.approx(2, abs=0.01)}
    assert list((folder / "level-report").glob("high_ground*.png"))


def test_it_is_on_the_page(folder, chromium):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.goto((folder / "level-report" / "report.html").as_uri())
        expect(page.locator("#high_ground")).to_contain_text("2.0 m", timeout=30_000)
        page.select_option("#floor-view", "high_ground")
        expect(page.locator("#legend")).to_contain_text("Above 1 m", timeout=30_000)
