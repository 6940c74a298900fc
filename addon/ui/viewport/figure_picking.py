"""Finds the drawn figure under the mouse. Blender knows nothing of those, so it cannot select them itself."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from mathutils import Vector

from ...core.arrays import Floats, Vec3, lengths
from ...scene.properties.values import metres_per_unit
from . import overlay, picking

if TYPE_CHECKING:
    from ..live.session import Session

# Pixels from its middle within which a figure is hit, however far away it is.
_LEAST_PIXELS = 5
# Metres: the radius of a pawn's shoulders, of an observer's stem, and of the arrow at its feet.
_PAWN, _STEM, _ARROW = 0.24, 0.2, 0.2
# Metres ahead of an observer's feet to the middle of that arrow, and above the floor to the lowest point that counts.
_ARROW_AHEAD, _OFF_FLOOR = 0.6, 0.06
# A marker's name, and the two ends and the radius of a capsule that covers a part of its figure.
_Capsule = tuple[str, Vec3 | Floats, Vec3 | Floats, float]


def object_under(context: Any, pixel: Sequence[float]) -> Any:
    """The selectable object whose figure is at a pixel of the context's region with nothing in front, or None."""
    session, region, space = overlay.visible_session(context), context.region, context.space_data
    if not (session and (capsules := list(_capsules(session, space)))):
        return None
    names, *columns = zip(*capsules, strict=True)
    lows, highs, radii = (np.array(column) / metres_per_unit(context.scene) for column in columns)
    start, direction = map(np.array, picking.mouse_ray(region, pixel))
    points = _nearest_to_ray(lows, highs, start, direction)
    depths = (points - start) @ direction
    # A ray a few pixels to the side tells how far that is at each depth.
    aside = picking.mouse_ray(region, (pixel[0] + _LEAST_PIXELS * context.preferences.system.ui_scale, pixel[1]))
    least = lengths(np.array(aside[0]) - start + np.outer(depths, np.array(aside[1]) - direction))
    hits = np.flatnonzero(
        (lengths(points - start - np.outer(depths, direction)) <= np.maximum(radii, least)) & (depths > 0)
    )
    if not len(hits):
        return None
    face = picking.first_opaque_face(context, region, pixel)
    selectable = {each.name: each for each in context.selectable_objects}
    for at in hits[depths[hits].argsort()]:
        if face is not None and (np.array(face) - start) @ direction < depths[at]:
            return None
        owner = selectable.get(session.owners.get(names[at], ""))
        if owner and picking.is_shown(context, region, Vector(points[at])):
            return owner
    return None


def _capsules(session: "Session", space: Any) -> Iterator[_Capsule]:
    """Covers the figures that a viewport draws. A marker with meshes has those for Blender to select."""
    from ..drawing.figures import FIGURES

    if not session.result:
        return
    snapshot, options = session.result.snapshot, (session.display.local_views.of(space) or session.display).options
    left_out = {options.looking_through, *options.hidden, *(name for name, parts in snapshot.bodies.items() if parts)}
    for observer in snapshot.observers if "shapes" in options.layers else ():
        if observer.name in left_out:
            continue
        upright, feet = observer.eye[2] > observer.position[2], np.add(observer.position, (0, 0, _OFF_FLOOR))
        yield observer.name, feet if upright else observer.eye, observer.eye, _STEM
        if upright and (level := np.hypot(*observer.forward[:2])):
            arrow = feet + np.multiply(observer.forward, (1, 1, 0)) / level * _ARROW_AHEAD
            yield observer.name, arrow, arrow, _ARROW
    heights = {stance: max(figure[..., 2].max() - _PAWN / 2, 0) for stance, figure in FIGURES.items()}
    for target in snapshot.targets if "targets" in options.layers else ():
        if target.name not in left_out:
            (x, y, z), height = target.position, heights.get(target.stance, heights["point"])
            yield target.name, (x, y, z + _OFF_FLOOR), (x, y, z + height), _PAWN


def _nearest_to_ray(lows: Floats, highs: Floats, start: Floats, direction: Floats) -> Floats:
    """The point (n, 3) of each segment that is nearest to a ray's line. Of one seen end on, its high end."""
    offsets, spans = highs - start, lows - highs
    offsets, across = (each - np.outer(each @ direction, direction) for each in (offsets, spans))
    shares = np.clip(-(offsets * across).sum(axis=1) / np.maximum((across**2).sum(axis=1), 1e-6), 0, 1)
    points: Floats = highs + spans * shares[:, None]
    return points
