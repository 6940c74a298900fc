"""Run from Linux by `make test-windows`: the Windows builds, under Wine, beside this machine's own."""

import json
import sys
from pathlib import PureWindowsPath

import pytest

from support import ROOT
from tools import dist

pytestmark = pytest.mark.wine
WINDOWS_PYTHON = ROOT / "tools" / "windows-python"


def test_the_demos_report_on_windows_is_that_of_linux_and_no_error_follows_it(run, tmp_path):
    printed = run(WINDOWS_PYTHON, "-m", "addon", "demo", "--out", tmp_path / "windows", cwd=ROOT)
    run(sys.executable, "-m", "addon", "demo", "--out", tmp_path / "linux", cwd=ROOT)
    assert "with Embree" in printed
    assert "error" not in printed.casefold()
    windows, linux = (
        {path.name: path.read_bytes() for path in (tmp_path / name).iterdir()} for name in ("windows", "linux")
    )
    assert json.loads(windows["report.json"]) == json.loads(linux["report.json"])
    assert windows.keys() == linux.keys()
    assert [name for name in linux if windows[name] != linux[name]] == ["timings.json"]


def test_the_windows_zip_installs_and_bakes_with_its_own_embree(try_extension, level, tmp_path):
    dist.build_platform_zips(tmp_path, ["windows-x64"])
    (package,) = tmp_path.glob("*-windows_x64.zip")
    seen = try_extension(f"Z:{package}", f"Z:{level}", python=WINDOWS_PYTHON)
    assert seen["caster"] == "Embree"
    assert PureWindowsPath(seen["embree_file"]).as_posix().removeprefix("Z:").startswith(str(tmp_path / "profile"))
    assert seen["has_settings"] and not seen["left_settings"]
    rows = json.loads((tmp_path / "out" / "report.json").read_bytes())["detections"]
    assert {row["target"]: row["detected"] for row in rows} == {"Exposed": True, "Covered": False}
