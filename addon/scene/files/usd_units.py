"""Reads the unit of a USD file, for Blender before 4.4: its importer ignores it, and it may lack USD's modules."""

import io
import re
import struct
from itertools import accumulate, takewhile
from pathlib import Path
from typing import IO
from zipfile import BadZipFile, ZipFile, is_zipfile

from ...core.errors import SightlineError

# USD's own default: a file that states no unit is in centimetres.
_DEFAULT = 0.01
_TEXT, _BINARY = b"#usda", b"PXR-USDC"
_KEY = b"metersPerUnit"

# A comment, a string or an asset's path, whose content does not count; a bracket; the unit; or any other word.
_TEXT_TOKEN = re.compile(
    rb"(?P<comment>(?:#|//)[^\n]*|/\*.*?\*/)|(?P<quote>\"{3}|'{3}|[\"'])(?:\\.|[^\\])*?(?P=quote)|@[^@\n]*@"
    rb"|(?P<open>[({])|(?P<close>[)}])|" + _KEY + rb"\s*=\s*(?P<unit>[-+.\deE]+)|\w+",
    re.DOTALL,
)

_OLDEST_BINARY = (0, 4)
_ROOT_SPEC, _END_OF_FIELDS = 7, -1
# The type of a value, and how it is stored if it has the flag that it fits in 4 bytes. A double is then a float.
_INLINE, _DOUBLE, _INLINE_FORMATS = 0x40, 9, {3: "<i", 8: "<f", 9: "<f"}


def metres_per_unit(path: Path) -> float:
    """The `metersPerUnit` of a text, binary or packaged USD file. Raises if the file cannot be read."""
    try:
        with path.open("rb") as file:
            if file.read(len(_BINARY)).startswith((_TEXT, _BINARY)) or not is_zipfile(file):
                return _of_layer(file)
            with ZipFile(file) as package:
                return _of_layer(io.BytesIO(package.read(package.infolist()[0])))
    except (ValueError, LookupError, OverflowError, OSError, BadZipFile, struct.error):
        raise SightlineError(
            "its unit cannot be read. It may be damaged or cut short; if not, use Blender 4.4 or newer."
        ) from None


def _of_layer(file: IO[bytes]) -> float:
    file.seek(0)
    is_binary = file.read(len(_BINARY)) == _BINARY
    file.seek(0)
    return _of_binary(file) if is_binary else _of_text(file.read())


def _of_text(text: bytes) -> float:
    """The unit in the brackets with which the layer starts."""
    depth = 0
    for token in (token for token in _TEXT_TOKEN.finditer(text) if not token["comment"]):
        depth += bool(token["open"]) - bool(token["close"])
        if depth < 1:
            break
        if token["unit"] and depth == 1:
            return float(token["unit"])
    return _DEFAULT


def _of_binary(file: IO[bytes]) -> float:
    """The unit among the fields of the layer's root. A file that was edited in place also holds earlier values."""
    major, minor, contents = _read(file, "<8x2B6xQ")
    if (major, minor) < _OLDEST_BINARY:
        raise ValueError("sections are not compressed yet")
    file.seek(contents)
    entries = [(file.read(16).rstrip(b"\0"), _read(file, "<2Q")[0]) for _ in range(_read(file, "<Q")[0])]

    def count_of(section: bytes) -> int:
        file.seek(dict(entries)[section])
        return _read(file, "<Q")[0]

    count = count_of(b"SPECS")
    _paths, starts, kinds = (_integers(file, count) for _ in range(3))
    field_sets = _integers(file, count_of(b"FIELDSETS"))
    names, values = _integers(file, count_of(b"FIELDS")), _block(file)
    count_of(b"TOKENS")
    file.seek(8, io.SEEK_CUR)  # Their size when unpacked.
    tokens = _block(file).split(b"\0")
    for field in takewhile(lambda field: field != _END_OF_FIELDS, field_sets[starts[kinds.index(_ROOT_SPEC)] :]):
        if tokens[names[field]] == _KEY:
            payload, kind, flags = struct.unpack_from("<6s2B", values, 8 * field)
            if flags & _INLINE:
                return float(struct.unpack_from(_INLINE_FORMATS[kind], payload)[0])
            file.seek(int.from_bytes(payload, "little"))
            return float(struct.unpack({_DOUBLE: "<d"}[kind], file.read(8))[0])
    return _DEFAULT


def _read(file: IO[bytes], layout: str) -> tuple[int, ...]:
    return struct.unpack(layout, file.read(struct.calcsize(layout)))


def _integers(file: IO[bytes], count: int) -> list[int]:
    """A list that is stored as differences: the commonest, two bits for the size of each, and then the others."""
    block = io.BytesIO(_block(file))
    (commonest,) = _read(block, "<i")
    sizes = block.read((count + 3) // 4)
    codes = (sizes[index // 4] >> index % 4 * 2 & 3 for index in range(count))
    return list(accumulate(_read(block, ("<b", "<h", "<i")[code - 1])[0] if code else commonest for code in codes))


def _block(file: IO[bytes]) -> bytes:
    """Unpacks an LZ4 block, which alternates between plain bytes and repeats of what came before."""
    size, further_blocks = _read(file, "<QB")
    if further_blocks:
        raise ValueError("over 2 GB")
    end, unpacked = file.tell() + size - 1, bytearray()

    def length(short: int) -> int:
        total, more = short, short == 15
        while more:
            (step,) = _read(file, "B")
            total, more = total + step, step == 255
        return total

    while True:
        plain, repeated = divmod(_read(file, "B")[0], 16)
        unpacked += file.read(length(plain))
        if file.tell() >= end:
            return bytes(unpacked)
        (back,), count = _read(file, "<H"), length(repeated) + 4
        # A repeat may be longer than its distance, and so repeat itself.
        start = len(unpacked) - back
        unpacked += (unpacked[start : start + count] * (count // max(back, 1) + 1))[:count]
