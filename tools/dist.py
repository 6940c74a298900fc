"""Builds what is released: an extension zip per platform with Embree, one without, and the Python wheel."""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import distribution
from pathlib import Path
from zipfile import ZipFile

ROOT = Path(__file__).resolve().parent.parent

# Blender's name for each platform that embreex has wheels for, and pip's.
PLATFORMS = {
    "linux-x64": "manylinux_2_28_x86_64",
    "macos-arm64": "macosx_13_0_arm64",
    "macos-x64": "macosx_13_0_x86_64",
    "windows-x64": "win_amd64",
}
# Blender 4.2 to 5.0, and later ones. Either wheel would do, but Blender may refuse one for another Python.
PYTHONS = ("3.11", "3.13")


def build_wheel(out: Path) -> Path:
    _python("-m", "hatchling", "build", "--target", "wheel", "--directory", out)
    return next(out.glob("*.whl"))


def build_plain_zip(out: Path) -> Path:
    with _extension_source() as source:
        _build_extension(source, out)
    return next(out.glob("*.zip"))


def build_platform_zips(out: Path, platforms: Sequence[str] = tuple(PLATFORMS)) -> None:
    with _extension_source() as source:
        wheels = _download_wheels(source / "wheels", platforms)
        _add_licences(source / "licences", wheels[0])
        _add_to_manifest(source, platforms=list(platforms), wheels=[f"./wheels/{wheel.name}" for wheel in wheels])
        _build_extension(source, out, "--split-platforms")


def build_all(out: Path) -> None:
    """Replaces the packages in `out`, but only once all the new ones are made."""
    with tempfile.TemporaryDirectory() as folder:
        fresh = Path(folder)
        build_wheel(fresh)
        build_plain_zip(fresh)
        build_platform_zips(fresh)
        for old in (*out.glob("sightline-*.zip"), *out.glob("sightline-*.whl")):
            old.unlink()
        out.mkdir(exist_ok=True)
        for package in fresh.iterdir():
            shutil.move(package, out)


@contextmanager
def _extension_source() -> Iterator[Path]:
    """A copy of what ships, so that no stray file in the checkout's root can get into a release."""
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder)
        shutil.copytree(ROOT / "addon", source / "addon")
        for name in ("blender_manifest.toml", "__init__.py", "LICENSE", "README.md"):
            shutil.copy(ROOT / name, source)
        yield source


def _download_wheels(folder: Path, platforms: Sequence[str]) -> list[Path]:
    download = ("-m", "pip", "download", "--no-deps", "--only-binary=:all:", "--disable-pip-version-check")
    pinned = ("embreex", "--constraint", "constraints/tools.txt")
    for platform in platforms:
        for python in PYTHONS:
            _python(*download, *pinned, "--platform", PLATFORMS[platform], "--python-version", python, "-d", folder)
    return sorted(folder.iterdir())


def _add_licences(folder: Path, wheel: Path) -> None:
    """The wheels carry embreex's licence, but not those of the libraries inside them."""
    shutil.copytree(ROOT / "tools" / "licences", folder)
    with ZipFile(wheel) as contents:
        (licence,) = (name for name in contents.namelist() if name.endswith("/LICENSE"))
        (folder / "embreex.txt").write_bytes(contents.read(licence))


def _add_to_manifest(source: Path, **lists: list[str]) -> None:
    manifest = source / "blender_manifest.toml"
    added = "".join(f"{key} = {json.dumps(values, indent=2)}\n" for key, values in lists.items())
    # Keys of the top level have to come before the first table.
    text = re.sub(r"^(?=\[)", added + "\n", manifest.read_text(encoding="utf-8"), count=1, flags=re.MULTILINE)
    manifest.write_text(text, encoding="utf-8")


def _build_extension(source: Path, out: Path, *flags: str) -> None:
    """Runs the script behind `blender --command extension`, which the `bpy` package also has."""
    (builder,) = Path(str(distribution("bpy").locate_file("bpy"))).glob("*/scripts/addons_core/bl_pkg/cli")
    _python(builder / "blender_ext.py", "build", "--source-dir", source, "--output-dir", out, *flags)


def _python(*arguments: str | Path) -> None:
    """Quiet unless it fails."""
    done = subprocess.run([sys.executable, *arguments], cwd=ROOT, capture_output=True, text=True, errors="replace")
    if done.returncode:
        sys.exit(f"{done.stdout}{done.stderr}Failed: python {' '.join(map(str, arguments))}")


if __name__ == "__main__":
    build_all(ROOT / "dist")
    for path in sorted((ROOT / "dist").iterdir()):
        print(f"{path.stat().st_size / 1e6:5.1f} MB  {path.relative_to(ROOT)}")
