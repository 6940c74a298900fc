"""The examples in the docs, run as they are written."""

import json
import re
import shlex
import shutil

from addon.cli import main
from addon.cli.arguments import Arguments
from addon.report.output import optional_formats
from addon.samples import demo_path
from support import ROOT


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(encoding="utf-8"), re.DOTALL)


def test_the_gating_guide_passes_the_demo_and_fails_its_art_pass(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "art-pass.toml").write_text(blocks("gating.md", "toml")[0], encoding="utf-8")
    assert [main(shlex.split(command)[1:]) for command in blocks("gating.md", "sh")] == [0, 1]
    printed = capfd.readouterr().out
    assert blocks("command-line.md", "text")[0] in printed
    assert blocks("gating.md", "text")[0] in printed
    assert json.loads((tmp_path / "accepted" / "report.json").read_bytes())["frames"]["count"] > 100


def test_the_checks_on_the_api_page_pass(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(demo_path(), tmp_path)
    page = {}
    exec(blocks("python-api.md", "python")[0].replace("import sightline", "import addon as sightline"), page)
    level = page["level"].__wrapped__()
    checks = [check for name, check in page.items() if name.startswith("test_")]
    assert checks
    for check in checks:
        check(level)


def test_every_flag_is_documented():
    page = (ROOT / "docs" / "command-line.md").read_text(encoding="utf-8")
    flags = {name.replace("_", "-") for name in Arguments.__annotations__} - {
        "command",
        "in-blender",
        "levels",
        "formats",
    }
    assert set(re.findall(r"^\| `--([\w-]+)", page, re.MULTILINE)) == flags | optional_formats().keys()
