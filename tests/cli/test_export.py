"""The command `sightline export`."""

import re


def test_it_writes_two_files_that_bake_as_the_level_does_even_if_a_rule_fails(sightline, level, tmp_path):
    done = sightline("export", level(expect="hidden"), "--frames", "-1:2")
    assert done.returncode == 0
    assert re.fullmatch(r"(\w+: \d+%\n)*", done.stderr), "nothing but progress, which a slow machine shows"
    assert done.stdout.startswith("level: 1 observer, 1 target, 1 rule, frames -1 to 2\nWrote sightline-export")
    assert {file.name for file in (tmp_path / "sightline-export").iterdir()} == {"level.glb", "level.sightline.toml"}
    baked = sightline("bake", "sightline-export/level.glb")
    assert baked.returncode == 1 and "frames -1 to 2" in baked.stdout


def test_it_refuses_the_levels_own_folder(sightline, level):
    done = sightline("export", level(), "--out", ".")
    assert done.returncode == 2 and "would replace its config file" in done.stderr
