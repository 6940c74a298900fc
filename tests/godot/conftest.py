import json
import os
import shutil
import subprocess

import pytest
from scene.conftest import panel_properties  # noqa: F401 (a fixture)

from support import ROOT

NO_THREADS = "[navigation]\nworld/map_use_async_iterations=false\nworld/region_use_async_iterations=false\n"


@pytest.fixture
def godot(tmp_path):
    """Imports an export into a copy of the sample project, and returns the answers of probe.gd."""
    project = shutil.copytree(
        ROOT / "samples" / "godot", tmp_path / "godot", ignore=shutil.ignore_patterns(".godot", "levels")
    )
    shutil.copy(ROOT / "tests" / "godot" / "probe.gd", project)
    (project / "override.cfg").write_text(NO_THREADS)
    (project / "levels").mkdir()

    def run(*words):
        command = [os.environ.get("GODOT") or ROOT / "tools" / "godot", "--headless", "--path", project, *words]
        done = subprocess.run(command, capture_output=True, text=True, timeout=300)
        assert done.returncode == 0 and "ERROR" not in done.stderr, done.stderr[-3000:]

    def ask(glb, **questions):
        shutil.copy(glb, project / "levels" / "level.glb")
        (project / "questions.json").write_text(json.dumps(questions))
        run("--import")
        run("--script", "res://probe.gd", "--quit-after", "20000", "--fixed-fps", "60")
        return json.loads((project / "answers.json").read_text(encoding="utf-8"))

    ask.run, ask.project = run, project
    return ask


def pytest_terminal_summary(terminalreporter):
    for report in (*terminalreporter.getreports("passed"), *terminalreporter.getreports("failed")):
        for name, figure in report.user_properties:
            terminalreporter.write_line(f"{name}: {figure}")
