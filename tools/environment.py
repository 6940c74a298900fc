"""Makes a virtual environment with one version of Blender's Python module, and this checkout installed in it.

Any Python from 3.8 on can run this: it looks for the one that Blender needs.
"""

from __future__ import annotations

import argparse
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

# Per environment, the Python versions that will do, best first, each with its file in constraints/.
ENVIRONMENTS = {
    ".venv": {"3.11": "default.txt", "3.13": "newest.txt"},
    ".venv-oldest": {"3.11": "oldest.txt"},
    ".venv-newest": {"3.13": "newest.txt"},
}
SYSTEM_LIBRARIES = "libgl1 libgomp1 libsm6 libx11-6 libxfixes3 libxi6 libxkbcommon0 libxrender1 libxxf86vm1"


def version_of(python: str | Path, needing: str = "sys") -> str | None:
    """Such as "3.11", or None if that Python does not start or lacks the module that is needed."""
    script = f"import sys, {needing}; print(*sys.version_info[:2], sep='.')"
    try:
        return subprocess.check_output([python, "-c", script], text=True, stderr=subprocess.DEVNULL).strip()
    except (OSError, subprocess.CalledProcessError):
        return None


def candidates(version: str) -> Iterator[str]:
    yield sys.executable
    for folder in os.get_exec_path():
        yield from filter(None, [shutil.which(f"python{version}", path=folder)])
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    yield from map(str, sorted(pyenv.glob(f"versions/{version}.*/bin/python")))


def find_python(versions: list[str]) -> str:
    for version in versions:
        for python in candidates(version):
            if version_of(python, needing="ensurepip") == version:
                return python
    sys.exit(
        f"Blender's Python module needs Python {' or '.join(versions)} with its venv module, and none was found.\n"
        f"Install one (on Debian or Ubuntu, python{versions[0]}-venv), or name it: make PYTHON=/path/to/python"
    )


def create(folder: Path, pins: dict[str, str]) -> tuple[Path, str]:
    """The environment's Python and constraints file. An environment that is already there is kept."""
    python = folder / ("Scripts" if os.name == "nt" else "bin") / "python"
    if version_of(python, needing="pip") is None:
        subprocess.run([find_python(list(pins)), "-m", "venv", folder], check=True)
    version = version_of(python)
    if version not in pins:
        sys.exit(f"{folder} has Python {version}, but Blender needs {' or '.join(pins)}. Delete it and try again.")
    return python, pins[version]


def install(name: str, extra: str | None) -> None:
    python, pins = create(ROOT / name, ENVIRONMENTS[name])
    print(f"Installing into {name}, with constraints/{pins}", flush=True)
    pip = [str(python), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*pip, "-c", f"constraints/{pins}", "-e", f".[{extra}]" if extra else "."], cwd=ROOT, check=True)
    trial = subprocess.run([python, "-c", "import bpy"], capture_output=True, text=True)
    if trial.returncode:
        sys.exit(
            f"{trial.stderr}\nBlender's Python module does not load. On Debian or Ubuntu it needs:\n"
            f"    sudo apt-get install {SYSTEM_LIBRARIES}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("environment", choices=ENVIRONMENTS)
    parser.add_argument("--extra", help="a group of optional dependencies in pyproject.toml")
    arguments = parser.parse_args()
    try:
        install(arguments.environment, arguments.extra)
    except subprocess.CalledProcessError as error:
        sys.exit(error.returncode)


if __name__ == "__main__":
    main()
