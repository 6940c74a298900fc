"""The record of what a patrol's keys were made from.

It is kept on the action, so that a copy or an undo never parts it from the keys that it describes.
"""

import json
from contextlib import suppress
from functools import lru_cache
from hashlib import blake2b
from typing import Any, NamedTuple

import numpy as np

from ...core.arrays import Vec3
from ..fcurves import curves_of
from .design import PatrolDesign, Rows, Stop

Walks = tuple[tuple[Vec3, ...], ...]
ROTATIONS = ("rotation_euler", "rotation_quaternion", "rotation_axis_angle")
_KEY = "sightline_patrol"


class KeyRecord(NamedTuple):
    """A design, the corners of its `walks`, and how the walker stands: enough to make the keys again.

    `rest` is the walker's rotation while it faces +Y, and `offset` its origin from its feet then. For a sweep, `rest`
    is its own rotation in the middle. One that was `carried` along with its walker has walks that are yet to be
    checked. `digest` is that of the keys as they were written.
    """

    design: PatrolDesign
    walks: Walks
    rest: Rows
    offset: Vec3
    parented: bool
    carried: bool = False
    digest: str = ""


def record_of(walker: Any) -> KeyRecord | None:
    action = walker.animation_data and walker.animation_data.action
    text = action.get(_KEY) if action else None
    return _parsed(text) if isinstance(text, str) else None


def store(walker: Any, record: KeyRecord | None) -> None:
    """Keeps the record, with the digest of the walker's keys as they are now, or else drops it."""
    action = walker.animation_data.action
    if record:
        action[_KEY] = json.dumps(record._replace(digest=digest_of(walker, sweep=bool(record.design.sweep))))
    else:
        action.pop(_KEY, None)


def keyed_by_patrol(*, sweep: bool) -> tuple[str, ...]:
    """The properties whose keys a patrol replaces."""
    return ROTATIONS if sweep else ("location", *ROTATIONS)


def patrol_curves(walker: Any, *, sweep: bool) -> list[Any]:
    curves = (curve for curve in curves_of(walker) if curve.data_path in keyed_by_patrol(sweep=sweep))
    return sorted(curves, key=lambda curve: (curve.data_path, curve.array_index))


def digest_of(walker: Any, *, sweep: bool) -> str:
    """A digest of the keys that a patrol would replace."""
    digest = blake2b(digest_size=12)
    for curve in patrol_curves(walker, sweep=sweep):
        keys = curve.keyframe_points
        places, kinds = np.empty(2 * len(keys), np.float32), np.empty(len(keys), np.int32)
        keys.foreach_get("co", places)
        keys.foreach_get("interpolation", kinds)
        modifiers = [
            (each.type, each.mute, getattr(each, "mode_after", ""), getattr(each, "cycles_after", 0))
            for each in curve.modifiers
        ]
        digest.update(repr((curve.data_path, curve.array_index, curve.mute, modifiers)).encode())
        digest.update(places.tobytes() + kinds.tobytes())
    return digest.hexdigest()


def has_own_keys(walker: Any, record: KeyRecord | None, *, sweep: bool) -> bool:
    """Whether keying the patrol would undo someone's work: keys that it did not write, or that were since edited."""
    if record:
        return record.digest != digest_of(walker, sweep=bool(record.design.sweep))
    return bool(walker.sightline.patrol.was_keyed or patrol_curves(walker, sweep=sweep))


@lru_cache(maxsize=256)
def _parsed(text: str) -> KeyRecord | None:
    with suppress(ValueError, TypeError):  # It is a custom property, which anyone can edit.
        (stops, *design), *rest = _tuples(json.loads(text))
        return KeyRecord(PatrolDesign(tuple(Stop(*stop) for stop in stops), *design), *rest)
    return None


def _tuples(value: Any) -> Any:
    return tuple(map(_tuples, value)) if isinstance(value, list) else value
