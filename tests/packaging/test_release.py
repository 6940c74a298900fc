import platform
import sys
import tomllib
from zipfile import ZipFile

import pytest

from support import ROOT
from tools import dist, environment

pytestmark = pytest.mark.release
on_linux_x64 = pytest.mark.skipif(
    (sys.platform, platform.machine()) != ("linux", "x86_64"), reason="runs the Linux zip"
)


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    (folder / "sightline-0.0.1.zip").touch()
    dist.build_all(folder)
    return folder


def zip_for(release, system):
    (path,) = release.glob(f"*-{system.replace('-', '_')}.zip")
    return path


def test_a_release_replaces_the_last_with_five_zips_and_a_wheel_of_one_version(release):
    assert sorted(path.suffix for path in release.iterdir()) == [".whl"] + [".zip"] * 5
    assert len({path.stem.split("-")[1] for path in release.iterdir()}) == 1


@pytest.mark.parametrize(
    ("system", "prefix", "suffix"),
    [
        ("linux-x64", "manylinux", "x86_64"),
        ("macos-arm64", "macosx", "arm64"),
        ("macos-x64", "macosx", "x86_64"),
        ("windows-x64", "win", "amd64"),
    ],
)
def test_a_platform_zip_adds_its_own_wheels_for_both_pythons_and_their_licences(
    release, plain_zip, system, prefix, suffix
):
    package = ZipFile(zip_for(release, system))
    plain, names = set(ZipFile(plain_zip).namelist()), set(package.namelist())
    assert names >= plain
    wheels = sorted(name for name in names if name.endswith(".whl"))
    tags = [name.removesuffix(".whl").split("-")[-2:] for name in wheels]
    assert [python for python, _ in tags] == ["cp311", "cp313"]
    assert all(tag.startswith(prefix) and tag.endswith(suffix) for _, tag in tags)

    manifest = tomllib.loads(package.read("blender_manifest.toml").decode())
    assert manifest["build"]["generated"] == {"platforms": [system], "wheels": [f"./{name}" for name in wheels]}
    assert b"Intel Embree" in package.read("licences/NOTICE.txt")
    assert b"Apache License" in package.read("licences/Apache-2.0.txt")
    assert b"Redistribution and use" in package.read("licences/embreex.txt")


@on_linux_x64
def test_the_linux_zip_bakes_with_embree_in_the_blender_executable(release, install_and_bake):
    assert install_and_bake(zip_for(release, "linux-x64"), caster="embree") == {"Exposed": True, "Covered": False}


@on_linux_x64
@pytest.mark.parametrize("name", environment.ENVIRONMENTS)
def test_the_linux_zip_brings_its_own_embree_to_each_blender(release, try_extension, tmp_path, name):
    seen = try_extension(zip_for(release, "linux-x64"), python=ROOT / name / "bin" / "python")
    assert seen["caster"] == "Embree"
    assert seen["embree_file"].startswith(str(tmp_path / "profile"))


@on_linux_x64
def test_embree_works_from_the_wheel_for_another_python_which_blender_4_2_0_installs(release, run, tmp_path):
    package, ours = ZipFile(zip_for(release, "linux-x64")), "cp{}{}".format(*sys.version_info)
    (other,) = (name for name in package.namelist() if name.endswith(".whl") and ours not in name)
    ZipFile(package.open(other)).extractall(tmp_path)
    script = (
        "import os, embreex; from addon.rays.backend import blender_backend\n"
        "print(blender_backend().caster_name, embreex.__file__, flush=True); os._exit(0)"
    )
    assert run(sys.executable, "-c", script, PYTHONPATH=str(ROOT)).startswith(f"Embree {tmp_path}")
