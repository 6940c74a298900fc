import tomllib
from zipfile import ZipFile

from support import ROOT

ROOT_FILES = {"blender_manifest.toml", "__init__.py", "LICENSE", "README.md"}


def test_the_zip_holds_the_extension_and_nothing_else(plain_zip, addon_files):
    files = {name for name in ZipFile(plain_zip).namelist() if not name.endswith("/")}
    assert files == ROOT_FILES | {f"addon/{name}" for name in addon_files}


def test_the_manifest_keeps_the_rules_of_the_extensions_platform():
    manifest = tomllib.loads((ROOT / "blender_manifest.toml").read_text(encoding="utf-8"))
    assert "blender" not in manifest["name"].casefold()
    assert list(manifest["permissions"]) == ["files"]
    assert "SPDX:GPL-3.0-or-later" in manifest["license"]


def test_the_zip_installs_enables_without_embree_and_disables_cleanly(plain_zip, try_extension):
    seen = try_extension(plain_zip)
    assert seen["has_settings"] and seen["has_demo"]
    assert not seen["imported_embree"]
    assert not seen["left_settings"]
    assert seen["colours"] == [[1, 0, 0], [1, 0, 0], [0, 1, 0], [1, 0, 0]], "the preferences', unless the scene has one"
    assert seen["shortcuts"] == [False, True, False]


def test_the_zip_bakes_in_the_blender_executable(plain_zip, install_and_bake):
    assert install_and_bake(plain_zip, caster="bvhtree") == {"Exposed": True, "Covered": False}


def test_the_zip_exports_the_open_file_in_the_blender_executable(plain_zip, blender, run, level, tmp_path):
    run(blender, "--command", "extension", "install-file", "--repo", "user_default", "--enable", plain_zip)
    run(blender, "-b", level, "--command", "sightline", "export")
    exported = tmp_path / "sightline-export" / "level.glb"
    assert "Exposed" in run(blender, "-b", "--command", "sightline", "bake", exported, exit_code=1)


def test_blenders_own_build_command_ships_the_same_files_from_the_root(blender, run, plain_zip, tmp_path):
    run(blender, "--command", "extension", "build", "--output-filepath", tmp_path / "root.zip", cwd=ROOT)
    built, released = (set(ZipFile(path).namelist()) for path in (tmp_path / "root.zip", plain_zip))
    assert built >= released
    # Whatever else it holds must be the developer's own stray files.
    ours = (
        "addon/",
        "benchmarks/",
        "constraints/",
        "docs/",
        "samples/",
        "tests/",
        "tools/",
        "Makefile",
        "pyproject",
        ".",
    )
    assert [name for name in built - released if name.startswith(ours)] == []
