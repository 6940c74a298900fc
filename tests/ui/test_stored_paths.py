"""The config file, baseline and report folder of a level that was saved on Windows."""

import json
import os

import bpy
import pytest

import addon
from addon.scene.files.stored_paths import local_path

ops = bpy.ops.sightline


def test_relative_paths_with_backslashes_lead_into_folders_on_every_system(yard):
    (yard.folder / "rules").mkdir()
    (yard.folder / "rules" / "dock.toml").write_text('rule = [{expect = "hidden", from = "Guard", to = "Player"}]')
    yard.scene.sightline.config = r"//rules\dock.toml"
    yard.scene.sightline_view.baseline = r"//baselines\dock.json"
    yard.scene.sightline_view.report_folder = "//rules\\..\\reports\\dock\\"
    level = yard.save()
    ops.accept_baseline()
    ops.export_report(use_baseline=True)
    for written in ("baselines/dock.json", "reports/dock/report.json"):
        assert [rule["passed"] for rule in json.loads((yard.folder / written).read_bytes())["rules"]] == [False]
    assert not [path for path in yard.folder.rglob("*") if "\\" in path.name]
    assert not addon.bake(level).passed


def test_a_path_under_home_or_the_working_folder_may_have_backslashes_too(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    assert local_path(r"~\reports\dock") == tmp_path / "reports" / "dock"
    assert local_path(r"reports\dock").parts == ("reports", "dock")


@pytest.mark.parametrize("stored", [r"C:\levels\dock.json", "D:/levels/dock.json", r"\\studio\levels\dock.json"])
def test_an_absolute_windows_path_is_kept_there_and_refused_elsewhere(yard, monkeypatch, settled, stored):
    if os.name == "nt":
        assert str(local_path(stored)) == stored.replace("/", "\\")
        return
    monkeypatch.chdir(yard.folder)
    view, before = yard.scene.sightline_view, set(yard.folder.iterdir())
    view.baseline = view.report_folder = stored
    for operator in (ops.accept_baseline, ops.export_report):
        with pytest.raises(RuntimeError, match="path on a Windows machine") as refusal:
            operator()
        assert "Traceback" not in str(refusal.value)
    assert set(yard.folder.iterdir()) == before
    yard.scene.sightline.config = stored
    with pytest.raises(addon.SightlineError, match="path on a Windows machine"):
        settled()
