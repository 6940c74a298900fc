import subprocess
import sys

import pytest

from support import ROOT

NO_MAPS = "[bake]\nexposure = false\nsightlines = 0\nangles = 0\nfixes = false\n"


@pytest.fixture
def level(stage):
    """Saves a level in which a guard sees the player. It passes if the rule's `expect` is "seen"."""
    stage.floor(8)
    stage.observer("Guard", cone_range=10)
    stage.target("Player", (0, 3, 0))

    def save(name="level", expect="seen"):
        return stage.save(
            name, f'{NO_MAPS}[[rule]]\nname = "Watch"\nexpect = "{expect}"\nfrom = "Guard"\nto = "Player"'
        )

    return save


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Starts the command in a process of its own, in the scratch folder."""
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    processes = []

    def start(*words):
        command = [sys.executable, "-m", "addon", *words]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        processes.append(subprocess.Popen(command, cwd=tmp_path, text=True, **pipes))
        return processes[-1]

    yield start
    for process in processes:
        process.kill()
        process.communicate()


@pytest.fixture
def sightline(start):
    """Runs the command to its end."""

    def run(*words):
        process = start(*words)
        out, err = process.communicate(timeout=300)
        return subprocess.CompletedProcess(words, process.returncode, out, err)

    return run
