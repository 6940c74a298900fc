"""The tutorial works as it is written. Its steps and what they promise are in `tutorial_steps`."""

import re
import shlex

from addon.cli import main
from support import ROOT
from tools.screenshots import TUTORIAL, TUTORIAL_SCREEN
from tools.window import run


def test_the_tutorial_is_followed_in_a_window_and_its_level_fails_the_build(
    window, blender, tmp_path, monkeypatch, capfd
):
    run(blender, TUTORIAL, tmp_path, TUTORIAL_SCREEN)
    taken = {picture.stem for picture in (tmp_path / "tutorial").iterdir()}
    assert taken == {picture.stem for picture in (ROOT / "docs" / "images" / "tutorial").iterdir()}

    monkeypatch.chdir(tmp_path)
    (command,) = re.findall(r"```sh\n(.*)", (ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8"))
    assert main(shlex.split(command)[1:]) == 1
    assert re.search(r'now sees "Target".*"Crate" was in the way', capfd.readouterr().out)
