"""Reading and writing the keyframes of one property."""

from collections.abc import Sequence
from typing import Any

from ..scene.fcurves import curves_of, own_action


def state(owner: Any, path: str, scene: Any) -> str:
    """Whether a property is `still`, `animated`, or `keyed` on the current frame."""
    curve = next((curve for curve in curves_of(owner) if curve.data_path == path), None)
    if curve is None:
        return "still"
    return "keyed" if any(key.co.x == scene.frame_current for key in curve.keyframe_points) else "animated"


def replace(
    owner: Any, path: str, times: Sequence[float], values: Sequence[Sequence[float]], cycle: str | None
) -> None:
    """Replaces a vector property's keys with linear ones at the frames `times`. `cycle` is a Cycles modifier's mode."""
    curves = own_action(owner.animation_data)
    for old in [curve for curve in curves if curve.data_path == path]:
        curves.remove(old)
    owner.keyframe_insert(path, frame=times[0], group="Object Transforms")
    for curve in (curve for curve in curves_of(owner) if curve.data_path == path):
        keys = curve.keyframe_points
        keys.add(len(times) - len(keys))
        for key, time, value in zip(keys, times, values, strict=True):
            key.co, key.interpolation = (time, value[curve.array_index]), "LINEAR"
        curve.update()
        if cycle:
            modifier = curve.modifiers.new("CYCLES")
            modifier.mode_before = modifier.mode_after = cycle
