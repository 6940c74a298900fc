import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from support import ROOT
from tools import dist


def detections(folder):
    return json.loads((folder / "report.json").read_text(encoding="utf-8"))["detections"]


@pytest.fixture(scope="session")
def plain_zip(tmp_path_factory):
    return dist.build_plain_zip(tmp_path_factory.mktemp("zip"))


@pytest.fixture(scope="session")
def addon_files():
    """Everything under addon/ that has to ship, relative to it."""
    files = (path.relative_to(ROOT / "addon") for path in (ROOT / "addon").rglob("*") if path.is_file())
    return {path.as_posix() for path in files if path.suffix not in (".pyc", ".blend1") and path.name[0] != "."}


@pytest.fixture
def run(tmp_path):
    """Runs a command outside the checkout, as a user with a new Blender profile. Returns what it printed."""
    profile = tmp_path / "profile"
    profile.mkdir()

    def run(*words, exit_code=0, cwd=tmp_path, **variables):
        environment = {**os.environ, "BLENDER_USER_RESOURCES": str(profile), **variables}
        done = subprocess.run(words, cwd=cwd, env=environment, capture_output=True, errors="replace", timeout=300)
        printed = done.stdout + done.stderr
        assert done.returncode == exit_code, printed
        assert "Traceback" not in printed
        return printed

    return run


@pytest.fixture
def level(stage):
    """A saved level whose one rule fails: the guard sees the target "Exposed", but not "Covered"."""
    stage.floor()
    stage.box("Wall", (1, 2, 0), (4, 2.2, 3))
    stage.observer("Guard", cone_range=10, cone_angle=120)
    stage.target("Exposed", (-3, 5, 0))
    stage.target("Covered", (5, 5, 0))
    return stage.save(config='[[rule]]\nname = "Safe"\nexpect = "hidden"\nfrom = "Guard"\nto = "Exposed"\n')


@pytest.fixture
def install_and_bake(blender, run, level, tmp_path):
    """Installs a zip in the Blender executable, and bakes `level`. Returns who was seen."""

    def install_and_bake(package, caster):
        run(blender, "--command", "extension", "install-file", "--repo", "user_default", "--enable", package)
        run(
            blender, "-b", level, "--command", "sightline", "bake", "--out", "out", exit_code=1, SIGHTLINE_CASTER=caster
        )
        return {row["target"]: row["detected"] for row in detections(tmp_path / "out")}

    return install_and_bake


@pytest.fixture
def pip_install_and_run_demo(run, tmp_path):
    """Installs into a folder of its own, and runs that copy's `sightline demo`. Returns the senses that detected."""

    def pip_install_and_run_demo(*what):
        site = str(tmp_path / "site")
        run(sys.executable, "-m", "pip", "install", "--no-deps", "--target", site, *what)
        assert site in run(sys.executable, "-c", "import sightline; print(sightline.__file__)", PYTHONPATH=site)
        (command,) = Path(site).glob("*/sightline*")
        assert "warning" not in run(command, "demo", "--out", "out", PYTHONPATH=site).casefold()
        return {row["kind"] for row in detections(tmp_path / "out") if row["detected"]}

    return pip_install_and_run_demo


@pytest.fixture
def try_extension(run, tmp_path):
    """Installs a zip into the `bpy` module of a new process. Returns what that process saw."""

    def try_extension(package, *level, python=sys.executable):
        run(python, Path(__file__).with_name("try_extension.py"), package, *level)
        return json.loads((tmp_path / "seen.json").read_text())

    return try_extension
