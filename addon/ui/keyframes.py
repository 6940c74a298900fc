"""Reading and writing the keyframes of one property."""

import re
from collections.abc import Sequence
from typing import Any

from ..scene.fcurves import curves_of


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
    _own_action(owner)
    curves = curves_of(owner)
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


def drop_row(owner: Any, path: str, index: int) -> None:
    """Deletes the F-curves of one row of a list property, and renumbers those of later rows.

    Call it before removing the row. Curves point at rows by number, and would go on to drive the next.
    """
    pattern = re.compile(rf"{re.escape(path)}\[(\d+)\](.*)")
    if any(pattern.match(curve.data_path) for curve in curves_of(owner)):
        _own_action(owner)
    curves = curves_of(owner)
    for curve in list(curves):
        match = pattern.match(curve.data_path)
        if match and int(match[1]) == index:
            curves.remove(curve)
        elif match and int(match[1]) > index:
            curve.data_path = f"{path}[{int(match[1]) - 1}]{match[2]}"


def _own_action(owner: Any) -> None:
    """Gives the owner a copy of a shared or linked action, so that its other users keep their animation."""
    animation = owner.animation_data
    action = animation and animation.action
    if action and (action.library or action.users > 1 + action.use_fake_user):
        animation.action = action.copy()
