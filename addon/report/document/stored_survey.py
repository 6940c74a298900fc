"""Stores the lane survey in report.json, and reads it back from a baseline."""

import base64
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...core.analyses.eye_pairs import NEVER
from ...core.analyses.lane_survey import DECIMALS, LaneSurvey
from ...core.arrays import Floats, Ints, Mask
from ...core.snapshot import Snapshot
from .packing import pack, unpack

MOST_PLACES = 20_000
_HEIGHT_STEP = 0.05


@dataclass(frozen=True, eq=False)
class StoredSurvey:
    """A baseline's lane survey. `clear` (n, n) says which `places` saw each other in some frame.

    `cells` (m, 2) are the columns and rows of the floor's grid, with the floor at `heights`. `digests` are by object.
    """

    places: Floats
    clear: Mask
    cell: float
    cells: Ints
    heights: Floats
    digests: Mapping[str, int]
    level_digest: int
    scenery_moves: bool


def object_digests(snapshot: Snapshot) -> dict[str, int]:
    """By object, a number that changes with its faces, what they block and where they are in any baked frame."""
    digests: dict[str, int] = {}
    for part in {*snapshot.parts, *(part for frame in snapshot.frames for part in frame.moving_parts)}:
        digests[part.name] = (digests.get(part.name, 0) + int.from_bytes(part.key[:4])) % 2**31
    return digests


def level_digest(digests: Mapping[str, int]) -> int:
    return sum(digests.values()) % 2**31


def encode_survey(survey: LaneSurvey, snapshot: Snapshot, objects: list[str]) -> dict[str, Any]:
    """The `lane_survey` of report.json. `objects` are the names in `intake`, in order."""
    # Whole metres apart from the rest, since a level may lie too far from the origin for 32 bits of 0.1 mm.
    metres, rest = np.divmod(np.rint(survey.places * 10**DECIMALS).astype(np.int64), 10**DECIMALS)
    cells = np.column_stack([np.floor(survey.cells[:, :2] / survey.cell), np.rint(survey.cells[:, 2] / _HEIGHT_STEP)])
    digests = object_digests(snapshot)
    clear = np.packbits(np.triu(survey.clear_from != NEVER), axis=1)
    return {
        "places": len(survey.places),
        "place_data": pack(*metres.T, *rest.T),
        "clear_data": base64.b64encode(zlib.compress(clear.tobytes())).decode(),
        "cell": survey.cell,
        "cells": len(cells),
        "cell_data": pack(*cells[np.lexsort(cells.T)].T),
        "object_data": pack(np.array([level_digest(digests), *(digests.get(name, 0) for name in objects)], np.int64)),
        "scenery_moves": bool(survey.collisions.variant.any()),
    }


def decode_survey(entry: Mapping[str, Any], objects: list[str]) -> StoredSurvey:
    """The survey that `encode_survey` stored. Raises ValueError if the packed data does not fit the counts."""
    count, width = entry["places"], -(-entry["places"] // 8)
    metres, rest = unpack(entry["place_data"], 6, count).reshape(2, 3, count)
    try:
        packed = zlib.decompressobj().decompress(base64.b64decode(entry["clear_data"]), count * width + 1)
    except zlib.error as error:
        raise ValueError(str(error)) from error
    clear = np.unpackbits(np.frombuffer(packed, np.uint8).reshape(count, width), axis=1)[:, :count].astype(bool)
    cells = unpack(entry["cell_data"], 3, entry["cells"])
    whole, *digests = unpack(entry["object_data"], 1, len(objects) + 1)[0].tolist()
    return StoredSurvey(
        places=(metres * 10**DECIMALS + rest).T / 10**DECIMALS,
        clear=clear | clear.T,
        cell=entry["cell"],
        cells=cells[:2].T,
        heights=cells[2] * _HEIGHT_STEP,
        digests=dict(zip(objects, digests, strict=True)),
        level_digest=whole,
        scenery_moves=entry["scenery_moves"],
    )
