"""Packs large tables of integers into short text. formats/html/assets/packing.js unpacks them on the page."""

import base64
import zlib

import numpy as np

from ...core.arrays import Ints

_WORD = np.dtype("<i4")


def pack(*columns: Ints) -> str:
    """The columns as text: base64 of zlib of little-endian int32, end to end, each value less the one before it."""
    steps = np.diff(np.concatenate(columns).astype(_WORD), prepend=_WORD.type(0)).astype(_WORD)
    return base64.b64encode(zlib.compress(steps.tobytes(), 4)).decode()


def unpack(text: str, columns: int, rows: int) -> Ints:
    """The table (columns, rows) that `pack` made into `text`. Raises ValueError if `text` holds anything else."""
    try:
        content = zlib.decompressobj().decompress(base64.b64decode(text), columns * rows * _WORD.itemsize + 1)
    except zlib.error as error:
        raise ValueError(str(error)) from error
    return np.frombuffer(content, _WORD).cumsum(dtype=_WORD).reshape(columns, rows).astype(np.int64)
