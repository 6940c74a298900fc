"""The last release, measured by its own benchmarks in a process of its own."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

COMMIT = "dcae9fe"
_ROOT = Path(__file__).resolve().parent.parent

# Each sets `found` to a list of seconds.
EDITING = """
from benchmarks.editing import SENSES, Town, _drag, _move_wall, addon
addon.extension.register()
town = Town(10, 10)
guard = town.observers(50, **SENSES)[0]
town.targets(500)
found = [_drag(town, guard), _move_wall(town, guard)[1]]
addon.extension.unregister()
"""
FRAMES = """
from benchmarks.scaling import Case, _bake_town
found = [_bake_town(Case(frames=1000))[0]]
"""


def measure(script: str) -> list[float]:
    """Unpacks the release into a temporary folder, runs a script there, and returns what it found."""
    archive = subprocess.run(["git", "archive", COMMIT], cwd=_ROOT, stdout=subprocess.PIPE)
    if archive.returncode:
        raise SystemExit(f"These figures are against commit {COMMIT}, so they need a clone with its history.")
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["tar", "-x"], cwd=folder, input=archive.stdout, check=True)
        script += "import pathlib; pathlib.Path('found.json').write_text(str(found))"
        subprocess.run([sys.executable, "-c", script], cwd=folder, stdout=subprocess.DEVNULL, check=True)
        found: list[float] = json.loads(Path(folder, "found.json").read_text(encoding="utf-8"))
    return found
