"""A fixed sample of an image's pixels, kept for as long as the image stays the same."""

import time
from contextlib import suppress
from pathlib import Path
from typing import Any
from zlib import crc32

import bpy
import numpy as np

from ...core.arrays import Floats
from .objects import Uid

# Blender hands over only a whole image, at 16 bytes a pixel.
_MOST_PIXELS = 8192**2
# Two packed files of one size are told apart by their content only up to this size, past which it is no coincidence.
_CHECKED_BYTES = 1 << 20
# Places (2, n) that cover an image evenly. They are on no grid, which would fall in step with a pattern such as a net.
_PLACES = np.outer([0.7548776662466927, 0.5698402909980532], np.arange(1, 16385)) % 1
_STARTED = time.time()

# Shared by all readers, since a bake starts a new one and a large image takes most of a second to decode.
_sampled: dict[Uid, tuple[object, Floats | None]] = {}


def stamp_of(image: Any) -> object:
    """A value that differs whenever the image may. With unsaved changes it never equals another."""
    if image.is_dirty:
        return object()
    content: object = _modified(image)
    if packed := image.packed_file:
        content = (packed.size, packed.size < _CHECKED_BYTES and crc32(packed.data))
    elif image.source == "GENERATED":
        content = (image.generated_type, image.generated_color[:])
    return image.source, image.filepath, image.alpha_mode, image.colorspace_settings.name, content


def samples_of(image: Any) -> Floats | None:
    """Linear red, green, blue and alpha (4, n), at the same places in every image. None if it cannot be read."""
    uid, stamp, loaded = image.session_uid, stamp_of(image), image.has_data
    if uid in _sampled and _sampled[uid][0] == stamp:
        return _sampled[uid][1]
    samples = _read(image)
    if not loaded:
        image.buffers_free()
    for gone in _sampled.keys() - {other.session_uid for other in bpy.data.images}:
        del _sampled[gone]
    # Blender keeps what it has loaded until the user reloads it, so that may be older than the file.
    if not loaded or image.packed_file or _modified(image) < _STARTED:
        _sampled[uid] = (stamp, samples)
    return samples


def _read(image: Any) -> Floats | None:
    if image.source not in ("FILE", "GENERATED"):
        return None
    (width, height), channels = image.size, image.channels
    if not 0 < width * height <= _MOST_PIXELS:
        return None
    pixels = np.empty((height, width, channels), np.float32)
    image.pixels.foreach_get(pixels.ravel())
    found = np.nan_to_num(pixels[(_PLACES[1] * height).astype(int), (_PLACES[0] * width).astype(int)].T)
    samples = np.ones((4, found.shape[1]))
    samples[:3] = found[:3] if channels > 2 else found[0]
    if not image.is_float and image.colorspace_settings.name == "sRGB":
        samples[:3] = np.where(samples[:3] < 0.04045, samples[:3] / 12.92, ((samples[:3] + 0.055) / 1.055) ** 2.4)
    if channels == 4 and image.alpha_mode != "NONE":
        samples[3] = found[3]
    return samples


def _modified(image: Any) -> float:
    """When the image's file was last written, or 0 if it has none."""
    with suppress(OSError, ValueError):
        if image.filepath:
            return Path(bpy.path.abspath(image.filepath.replace("\\", "/"), library=image.library)).stat().st_mtime
    return 0.0
