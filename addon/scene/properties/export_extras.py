"""The custom property `_sightline`, in which an export for an engine keeps what neither a setting nor glTF can say.

docs/engines.md lists its fields. Points in it have glTF's axes.
"""

import math
from typing import Any, NamedTuple

from ...core.arrays import Vec3
from ...core.errors import SightlineError
from ...core.settings.setting import Setting

EXTRA = "_sightline"
# The node that has the field `level`.
LEVEL_NODE = "Sightline"
# Keyed on import: the frame under which `changes` has the row that is in force.
CHANGED_IN = "_sightline_changed_in"
# The scale of a mesh in a frame that it is absent from. glTF cannot hide one, and Godot cannot take a scale of 0.
ABSENT_SCALE = 1e-9
_POINT = Setting("a point", "point", "", "")


class ExportedObject(NamedTuple):
    """What an export says of an object: its `name` in the level, and its `feet` and body `points` from its origin."""

    name: str | None = None
    feet: Vec3 | None = None
    points: tuple[Vec3, ...] = ()


NOT_EXPORTED = ExportedObject()


def extra_of(owner: Any) -> Any:
    """A data-block's `_sightline` table, or an empty one."""
    return extra if hasattr(extra := owner.get(EXTRA), "items") else {}


def change_in_force(owner: Any) -> Any:
    """The settings and fields that stand in for an object's own in the current frame."""
    if CHANGED_IN not in owner:
        return {}
    changes = extra_of(owner).get("changes")
    return row if hasattr(changes, "items") and hasattr(row := changes.get(str(owner[CHANGED_IN])), "items") else {}


def exported(obj: Any) -> ExportedObject:
    """Raises `SightlineError` if the property is damaged."""
    if not (extra := extra_of(obj)):
        return NOT_EXPORTED
    change = change_in_force(obj)
    name, feet, points = (change.get(field, extra.get(field)) for field in ExportedObject._fields)
    try:
        numbers = list(points or ())
        return ExportedObject(
            None if name is None else str(name),
            None if feet is None else _from_gltf(list(feet)),
            tuple(_from_gltf(numbers[at : at + 3]) for at in range(0, len(numbers), 3)),
        )
    except (SightlineError, TypeError):
        raise damaged(obj) from None


def number_in(fields: Any, name: str, owner: Any) -> float:
    """A field that must be a finite number."""
    if not isinstance(number := fields.get(name), int | float) or not math.isfinite(number):
        raise damaged(owner)
    return number


def damaged(obj: Any) -> SightlineError:
    return SightlineError(f'Object "{obj.name}": its property {EXTRA} is damaged. Export the level again.')


def _from_gltf(raw: object) -> Vec3:
    x, y, z = _POINT.parse(raw)
    return x, -z, y
