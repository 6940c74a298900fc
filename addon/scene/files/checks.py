"""Checks on level files for what Blender's importers do not report: above all, that a file is cut short."""

import json
import mmap
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import bpy

from ...core.errors import SightlineError

_STL_HEADER, _STL_TRIANGLE = 84, 50
_GLB_HEADER = 20
# Enough for the start or the end of a text file.
_SAMPLE_BYTES = 4096


def check_blend(path: Path) -> None:
    """Raises if a newer Blender saved the file. Call it for a .blend that would not open."""
    with _content(path) as content:
        # Up to 4.5: "BLENDER-v405". From 5.0: "BLENDER17-01v0500".
        header = re.match(rb"BLENDER(?:[-_]|\d\d-\d\d)[vV](\d{3,4})", content[:32])
    if header and (version := divmod(int(header[1]), 100)) > bpy.app.version[:2]:
        raise SightlineError(
            f"it was saved by Blender {version[0]}.{version[1]}, and {bpy.app.version_string} cannot open it."
        )


def check_obj(path: Path) -> None:
    """Raises if an .obj file is cut short or holds no faces."""
    with _content(path) as content:
        last_line, has_faces = content[-_SAMPLE_BYTES:].rpartition(b"\n")[2].split(), _has_line(content, b"f")
    if last_line[:1] in ([b"v"], [b"f"]) and len(last_line) < 4:
        raise SightlineError("the file is cut short: it ends in the middle of a line.")
    if not has_faces:
        raise SightlineError("it holds no faces. It may be cut short, or not really .obj.")


def obj_names_objects(path: Path) -> bool:
    """Whether an .obj file has `o` lines, which name its objects."""
    with _content(path) as content:
        return _has_line(content, b"o")


def mtl_statements(path: Path) -> dict[str, dict[str, list[float]]]:
    """The numeric statements, such as `d 0.5`, of each material in an .obj file's libraries."""
    with _content(path) as content:
        names = [name.decode(errors="replace") for name in re.findall(rb"mtllib[ \t]+([^\r\n]+)", content)]
    materials: dict[str, dict[str, list[float]]] = {}
    libraries = [path.parent / name.strip('" \t').replace("\\", "/") for name in names]
    for library in dict.fromkeys([*libraries, path.with_suffix(".mtl")]):
        stated: dict[str, list[float]] = {}
        with suppress(OSError, ValueError):
            for line in library.read_text("utf-8-sig", "replace").splitlines() if library.is_file() else ():
                word, *rest = line.split() or [""]
                if word == "newmtl":
                    stated = materials.setdefault(line.strip().removeprefix(word).strip(), {})
                elif numbers := [float(number) for number in rest if re.fullmatch(r"\d+\.?\d*|\.\d+", number)]:
                    stated[word] = numbers
    return materials


def check_stl(path: Path) -> None:
    """Raises if a text or binary .stl file is cut short."""
    with _content(path) as content:
        size, start, end = len(content), content[:_SAMPLE_BYTES], content[-_SAMPLE_BYTES:]
    promised = _STL_HEADER + _STL_TRIANGLE * int.from_bytes(start[80:_STL_HEADER], "little")
    is_text = b"solid" in start[:80].lower() and b"\0" not in start
    if b"endsolid" not in end.lower() if is_text else size < promised:
        raise SightlineError("the file is cut short, or is not really .stl.")


def gltf_scenes(path: Path) -> tuple[list[Any], str | None]:
    """A glTF file's scenes, and the default one's name. Empty for a bad file, which the importer explains better."""
    with _content(path) as content:
        try:
            length = int.from_bytes(content[12:16], "little")
            document = json.loads(content[_GLB_HEADER : _GLB_HEADER + length] if content[:4] == b"glTF" else content[:])
            return list(document["scenes"]), str(document["scenes"][document.get("scene", 0)].get("name", ""))
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            return [], None


def check_usd_references(path: Path) -> None:
    """Raises if a USD file refers to a missing layer. USD itself leaves the layer out and goes on."""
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


@cache
def usd_module(name: str) -> Any:
    """The module `pxr.<name>`, which comes with most builds of Blender, or None."""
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
