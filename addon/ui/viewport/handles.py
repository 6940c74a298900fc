"""Where the handles of an observer's senses are, and what value a drag gives. All in metres and degrees."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

from mathutils import Vector
from mathutils.geometry import intersect_line_line, intersect_line_plane

from ...core.settings import table
from ...core.settings.setting import Values
from ...core.snapshot import Observer
from ...scene.properties.values import value_in_force

# Metres and degrees. Dragging never turns a sense off, which would take its handle away.
LEAST = {"range": 0.1, "width": 0.1, "angle": 1.0}


class Handle(NamedTuple):
    """A point that is dragged to set a sense's range, angle or width.

    `path` leads from the object to the property. `side` is 1 for the right and -1 for the left. The handle is at
    `place`, and moves along `direction` as the value grows.
    """

    path: str
    kind: str
    setting: str
    side: int
    place: Vector
    direction: Vector


def handles_of(owner: Any, observer: Observer, overridden: Values) -> Iterator[Handle]:
    """The handles of all of an observer's senses. A value that the config file sets has none."""
    settings = owner.sightline
    for kind in table.SENSES:
        values = {name: value_in_force(settings, f"{kind}_{name}") for name in LEAST if name in table.SENSES[kind]}
        values |= {name: overridden[f"{kind}_{name}"] for name in values if f"{kind}_{name}" in overridden}
        for handle in _sense_handles(observer, kind, f"sightline.{kind}_", values):
            if f"{kind}_{handle.setting}" not in overridden:
                yield handle
    for index, sense in enumerate(settings.senses):
        values = {name: getattr(sense, name) for name in LEAST}
        yield from _sense_handles(observer, sense.kind, f"sightline.senses[{index}].", values)


def _sense_handles(observer: Observer, kind: str, prefix: str, values: Values) -> Iterator[Handle]:
    right, forward, _ = map(Vector, observer.axes)
    eye, reach = Vector(observer.eye), values["range"]
    if reach <= 0:
        return
    if kind == "hearing":  # Behind, on the floor, where no other handle is.
        behind = -Vector((forward.x, forward.y, 0)).normalized() if forward.xy.length > 1e-3 else Vector((0, -1, 0))
        yield Handle(prefix + "range", kind, "range", 1, Vector(observer.position) + behind * reach, behind)
        return
    yield Handle(prefix + "range", kind, "range", 1, eye + forward * reach, forward)
    for side in (1, -1):
        if kind == "strip":
            position = eye + forward * reach / 2 + right * side * values["width"] / 2
            yield Handle(prefix + "width", kind, "width", side, position, right * side)
        else:
            half = math.radians(values["angle"]) / 2
            edge = forward * math.cos(half) + right * side * math.sin(half)
            turning = right * side * math.cos(half) - forward * math.sin(half)
            # Short of the rim, or on a narrow cone it would cover the handle for the range.
            yield Handle(prefix + "angle", kind, "angle", side, eye + edge * reach * 0.75, turning)


def measure(handle: Handle, observer: Observer, start: Vector, direction: Vector) -> float | None:
    """The setting's value where the mouse's ray points, plus a constant. None if it points nowhere useful."""
    if handle.setting != "angle":
        nearest = intersect_line_line(handle.place, handle.place + handle.direction, start, start + direction)
        along = (nearest[0] - handle.place).dot(handle.direction) if nearest else None
        return along * 2 if along and handle.setting == "width" else along
    right, forward, up = map(Vector, observer.axes)
    eye = Vector(observer.eye)
    point = intersect_line_plane(start, start + direction, eye, up)
    if point is None:
        return None
    return 2 * math.degrees(math.atan2((point - eye).dot(right) * handle.side, (point - eye).dot(forward)))
