"""Builds observers and targets from their settings."""

import numpy as np

from ..arrays import Floats, Vec3, unit, vec3
from ..snapshot import Link, Observer, Target, Zone
from .senses import senses_of
from .setting import Values
from .table import OBSERVER, TARGET

Marker = Observer | Target | Zone | Link

_WORLD = np.identity(3)
# Two directions count as parallel if the sine of the angle between them is below this.
_PARALLEL = 1e-6


def observer_at(name: str, origin: Vec3, values: Values, axes: Floats = _WORLD, feet: Vec3 | None = None) -> Observer:
    """An observer with these settings. It stands at `feet` if it has a body, and else at its origin.

    `axes` holds the marker's own X, Y and Z as rows, at any scale. A `direction` among the values replaces them.
    """
    if "direction" in values:
        forward, up, _ = square_axes(np.array([values["direction"], _WORLD[2], _WORLD[1]]))
    else:
        sign, letter = values.get("forward", OBSERVER["forward"].default)
        axis = "XYZ".index(letter)
        # An axis that is scaled to nothing still has a direction: across the other two.
        ahead = axes[axis] if axes[axis].any() else np.cross(axes[axis - 2], axes[axis - 1])
        ahead = -ahead if sign == "-" else ahead
        # An importer may leave a character's Y upright.
        y_is_up = letter == "Z" or (letter == "X" and feet is not None and unit(axes[1])[2] > abs(unit(axes[2])[2]))
        forward, up, _ = square_axes(np.array([ahead, axes[1 if y_is_up else 2]]))
    eye_height = values.get("eye_height", OBSERVER["eye_height"].default)
    position = feet or origin
    eye_origin = origin if "eye_height" in values and origin != position else None
    return Observer(name, position, vec3(forward), vec3(up), eye_height, senses_of(values), eye_origin)


def target_at(name: str, origin: Vec3, values: Values, feet: Vec3 | None = None) -> Target:
    """A target with these settings. It stands at `feet` if it has a body, and else at its origin."""
    position = feet or origin
    point = origin if values.get("stance") == "point" and origin != position else None
    return Target(name, position, origin=point, **{key: values[key] for key in TARGET if key in values})


def square_axes(directions: Floats) -> Floats:
    """Three unit rows at right angles that follow `directions` in turn. World axes stand in for those that cannot."""
    axes: list[Floats] = []
    for direction in (*directions, *_WORLD[[1, 2, 0]]):
        across = direction - sum(axis * (axis @ direction) for axis in axes)
        length = np.sqrt(across @ across)
        if length > _PARALLEL * np.sqrt(direction @ direction):
            axes.append(across / length)
        if len(axes) == 2:
            break
    (a, b, c), (d, e, f) = axes
    # Adding zero turns -0.0 into 0.0, which would otherwise show in the report.
    square: Floats = np.array([*axes, (b * f - c * e, c * d - a * f, a * e - b * d)]) + 0.0
    return square
