"""What Blender's importers do not tell about a file: above all, that they have read only part of it."""

import json
import mmap
import re
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

import bpy

from ...core.errors import SightlineError

_STL_HEADER, _STL_TRIANGLE = 84, 50
_GLB_HEADER = 20
# Enough for the start or the end of a text file.
_GLIMPSE = 4096


def check_blend(path: Path) -> None:
    """For a file that would not open: says so if the cause is that a later Blender saved it."""
    with _content(path) as content:
        # Up to 4.5: "BLENDER-v405". From 5.0: "BLENDER17-01v0500".
        stamp = re.match(rb"BLENDER(?:[-_]|\d\d-\d\d)[vV](\d{3,4})", content[:32])
    if stamp and (version := divmod(int(stamp[1]), 100)) > bpy.app.version[:2]:
        raise SightlineError(
            f"it was saved by Blender {version[0]}.{version[1]}, and {bpy.app.version_string} cannot open it."
        )


def check_obj(path: Path) -> None:
    with _content(path) as content:
        last_line, has_faces = content[-_GLIMPSE:].rpartition(b"\n")[2].split(), _has_line(content, b"f")
    if last_line[:1] in ([b"v"], [b"f"]) and len(last_line) < 4:
        raise SightlineError("the file is cut short: it ends in the middle of a line.")
    if not has_faces:
        raise SightlineError("it holds no faces. It may be cut short, or not really .obj.")


def obj_names_objects(path: Path) -> bool:
    with _content(path) as content:
        return _has_line(content, b"o")


def check_stl(path: Path) -> None:
    with _content(path) as content:
        size, start, end = len(content), content[:_GLIMPSE], content[-_GLIMPSE:]
    promised = _STL_HEADER + _STL_TRIANGLE * int.from_bytes(start[80:_STL_HEADER], "little")
    is_text = b"solid" in start[:80].lower() and b"\0" not in start
    if b"endsolid" not in end.lower() if is_text else size < promised:
        raise SightlineError("the file is cut short, or is not really .stl.")


def gltf_scenes(path: Path) -> tuple[list[Any], str | None]:
    """Its scenes, and the name of the one to show. The importer says better what is wrong with a bad file."""
    with _content(path) as content:
        try:
            length = int.from_bytes(content[12:16], "little")
            document = json.loads(content[_GLB_HEADER : _GLB_HEADER + length] if content[:4] == b"glTF" else content[:])
            return list(document["scenes"]), str(document["scenes"][document.get("scene", 0)].get("name", ""))
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            return [], None


def usd_metres_per_unit(path: Path) -> float:
    """For Blender before 4.4, which ignores it. Only a text file shows it without USD's own modules."""
    with _content(path) as content:
        stated = re.search(rb"metersPerUnit\s*=\s*(\d*\.?\d+(?:e-?\d+)?)", content[:_GLIMPSE])
    return float(stated[1]) if stated else 1.0


def check_usd_references(path: Path) -> None:
    """USD leaves out a layer that it cannot find, and goes on."""
    if utilities := usd_module("UsdUtils"):
        missing = utilities.ComputeAllDependencies(str(path))[2]
    else:
        with _content(path) as content:
            named = re.findall(rb"@([^@\n]+)@", content) if content[:5] == b"#usda" else []
        missing = [
            name for name in (name.decode(errors="replace") for name in named) if not (path.parent / name).exists()
        ]
    if layers := sorted(name for name in missing if re.search(r"(?i)\.usd[acz]?$", name)):
        raise SightlineError(f"it refers to {layers[0]}, which is missing.")


def usd_module(name: str) -> Any:
    """One of USD's own, which come with most builds of Blender; else None."""
    if hasattr(bpy.utils, "expose_bundled_modules"):
        bpy.utils.expose_bundled_modules()
    try:
        return import_module(f"pxr.{name}")
    except ImportError:
        return None


def _has_line(content: mmap.mmap, word: bytes) -> bool:
    return bool(re.search(rb"(?m)^[ \t]*" + word + rb"[ \t]", content))


@contextmanager
def _content(path: Path) -> Iterator[mmap.mmap]:
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        yield content
