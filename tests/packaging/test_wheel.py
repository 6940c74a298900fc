import sys
from zipfile import ZipFile

import pytest

from support import ROOT
from tools import dist


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    return dist.build_wheel(tmp_path_factory.mktemp("wheel"))


def test_the_wheel_holds_the_addon_under_the_name_sightline(wheel, addon_files):
    files = {name for name in ZipFile(wheel).namelist() if ".dist-info/" not in name}
    assert files == {f"sightline/{name}" for name in addon_files}


def test_the_installed_command_bakes_the_demo_outside_the_checkout(wheel, pip_install_and_run_demo):
    assert pip_install_and_run_demo("--no-index", wheel) == {"cone", "strip", "hearing"}


@pytest.mark.release
@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="needs a git checkout")
def test_the_last_commit_installs_from_a_git_url(pip_install_and_run_demo):
    assert pip_install_and_run_demo(f"git+{ROOT.as_uri()}") == {"cone", "strip", "hearing"}


def test_an_editable_install_runs_the_checkouts_own_files(run):
    script = "from sightline.core import errors; print(errors.__name__, errors.__file__)"
    printed = run(sys.executable, "-c", script, PYTHONPATH=str(ROOT / "tools" / "editable"))
    assert printed.strip() == f"sightline.core.errors {ROOT / 'addon' / 'core' / 'errors.py'}"
