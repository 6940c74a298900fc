"""The page's close-ups of leaks: the level cut through each gap, along the line that passes it."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np

from ....core.arrays import Floats, lengths, unit
from ....core.geometry.batch import PartBatch
from ....core.geometry.triangles import section
from ....core.result import Result, RuleResult
from ...document.content import rounded

_MOST_SEGMENTS = 2_000


def close_ups_data(result: Result) -> list[dict[str, Any]]:
    """What close-up.js draws for each rule that has a gap. Its points are metres right and up from the gap's middle."""
    snapshot = result.snapshot
    moving = {frame.number: frame.moving_parts for frame in snapshot.frames}
    batches = cache(lambda frame: PartBatch((*snapshot.parts, *moving.get(frame, snapshot.frames[0].moving_parts))))
    return [rounded(_close_up(rule, batches(rule.frame))) for rule in result.rules if rule.gap]


def _close_up(rule: RuleResult, batch: PartBatch) -> dict[str, Any]:
    assert rule.gap and rule.witness
    sides, line = np.array([rule.gap.start, rule.gap.end]), np.array(rule.witness)
    middle, ahead = sides.mean(axis=0), unit(line[1] - line[0])
    normal = unit(np.cross(ahead, sides[1] - sides[0]))
    from_above = abs(normal[2]) > 0.7
    # From above it lies as the map does. From the side, the line runs to the right.
    normal = normal * np.sign(normal[2]) if from_above else normal
    level = (1.0, 0.0, 0.0) if from_above or abs(ahead[2]) > 0.99 else ahead * (1, 1, 0)
    right = unit(level - normal * (normal @ level))
    up = np.cross(normal, right)
    axes = np.stack([right, -up if up[2] < 0 and not from_above else up, normal], axis=1)
    reach = min(15 * rule.gap.width, 1.5 * rule.gap.width + 0.4)
    segments = np.concatenate([np.zeros((0, 2, 2)), *_cut(batch, middle, axes, 2 * reach)])
    longest = np.argsort(-lengths(segments[:, 1] - segments[:, 0]), kind="stable")[:_MOST_SEGMENTS]
    return {
        "rule": rule.name,
        "fromAbove": bool(from_above),
        "reach": reach,
        "sides": (sides - middle) @ axes[:, :2],
        # The witness may lie off the plane, where it would seem to cross a wall. Its parallel through the gap is clear.
        "line": np.outer((line - middle) @ ahead, ahead) @ axes[:, :2],
        "walls": segments[longest].reshape(-1, 2),
    }


def _cut(batch: PartBatch, middle: Floats, axes: Floats, reach: float) -> Iterator[Floats]:
    """In batches, the segments (n, 2, 2) in which the plane of the first two `axes` cuts what blocks sight."""
    for found in batch.within(middle - reach, middle + reach, batch.parts_with(lambda surface: surface.blocks_sight)):
        opaque = found.corners[batch.where(lambda surface: surface.blocks_sight, found.triangles)]
        yield section((opaque - middle) @ axes, 0.0)[..., :2]
