"""Moving the viewport: framing an answer, and looking through an observer's eye."""

import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import bpy
import numpy as np
from mathutils import Matrix, Vector

from ...core.arrays import Vec3, vec3
from ...core.settings.markers import square_axes
from ...core.snapshot import Cone, Observer
from ...scene.properties.values import metres_per_unit
from ..live import scheduler
from ..registry import persistent

if TYPE_CHECKING:
    from ..live.session import Session

# Millimetres. A viewport's lens is as for a sensor of this width.
SENSOR = 72
# Metres.
LEAST_FRAMED_RADIUS = 3.0
# Metres. The view starts this far ahead of the eye, clear of the observer's own head.
NOSE = 0.35
# Metres. The same at the end of a line, which has no head but may have cover just ahead.
LEAST_NOSE = 0.15
# Metres. A surface of its own body that lies further ahead is not its head.
LONGEST_NOSE = 2.0
# Degrees: the narrowest and the widest. A perspective view cannot usefully show more.
FIELD_OF_VIEW = (20, 120)

# What the two ends of a line are called while the view is at one.
ENDS = ("one end", "other end")
_SPACE_FIELDS = ("lens", "clip_start")
_VIEW_FIELDS = ("view_perspective", "view_location", "view_rotation", "view_distance")


class _EyeView(NamedTuple):
    """A viewport that looks through an observer's eye, and its view `before` that.

    `space` is the viewport's address, since it may be closed meanwhile.
    """

    space: int
    session: "Session"
    observer: Observer
    before: dict[str, Any]


_eye_views: list[_EyeView] = []


def viewport(context: Any) -> Any:
    """The 3D viewport under the mouse, or else the window's first, or None."""
    if context.space_data and context.space_data.type == "VIEW_3D":
        return context.space_data
    areas = context.screen.areas if context.screen and not bpy.app.background else ()
    return next((area.spaces.active for area in areas if area.type == "VIEW_3D"), None)


def frame(context: Any, points: Sequence[Vec3]) -> None:
    """Brings points in metres into view, from the same direction."""
    if not (space := viewport(context)):
        return
    go_back()
    scale, view = metres_per_unit(context.scene), space.region_3d
    low, high = (Vector(tuple(map(extreme, zip(*points, strict=True)))) for extreme in (min, max))
    radius = max((high - low).length / 2, LEAST_FRAMED_RADIUS)
    if view.view_perspective == "CAMERA":
        view.view_perspective = "PERSP"
    # The viewport is wider than it is high, and the sidebar covers the right of it.
    aside = view.view_rotation @ Vector((0.45 * radius * space.show_region_ui, 0, 0))
    view.view_location = ((low + high) / 2 + aside) / scale
    view.view_distance = 4.4 * radius * space.lens / SENSOR / scale


def pose_of(view: Any) -> dict[str, Any]:
    """Copies of the properties that say where a view looks from, to be set again later."""
    return {name: value.copy() if hasattr(value := getattr(view, name), "copy") else value for name in _VIEW_FIELDS}


def looking_through() -> str | None:
    """The name of the observer that a viewport is looking through, or None."""
    return _eye_views[0].observer.name if _eye_views else None


def is_at_eye(space: Any) -> bool:
    return any(eye_view.space == space.as_pointer() for eye_view in _eye_views)


def look_through(space: Any, session: "Session", observer: Observer) -> None:
    """Puts a viewport at an observer's eye, and remembers its view for `go_back`."""
    go_back()
    before = {name: getattr(space, name) for name in _SPACE_FIELDS} | pose_of(space.region_3d)
    _eye_views.append(_EyeView(space.as_pointer(), session, observer, before))
    session.display.looking_through = observer.name
    _put_at_eye(space, observer)


def look_along(space: Any, session: "Session", line: tuple[Vec3, Vec3], end: int) -> None:
    """Puts a viewport at one end of a line between two eyes, facing the other."""
    forward, up, _ = square_axes(np.array([np.subtract(line[1 - end], line[end]), (0, 0, 1)]))
    look_through(space, session, Observer(ENDS[end], line[end], vec3(forward), vec3(up), 0.0, (Cone(angle=75),)))


def go_back() -> None:
    """Restores the view from before `look_through`, if there is one."""
    if not _eye_views:
        return
    eye_view = _eye_views.pop()
    eye_view.session.display.looking_through = None
    eye_view.session.note_view()
    for space in _spaces_at(eye_view.space):
        for name, value in eye_view.before.items():
            setattr(space if name in _SPACE_FIELDS else space.region_3d, name, value)
    scheduler.wake()


def _put_at_eye(space: Any, observer: Observer) -> None:
    scale, view = metres_per_unit(bpy.context.scene), space.region_3d
    right, forward, up = map(Vector, observer.axes)
    angle = max((sense.angle for sense in observer.senses if isinstance(sense, Cone)), default=45)
    narrowest, widest = FIELD_OF_VIEW
    space.lens = SENSOR / 2 / math.tan(math.radians(min(max(angle, narrowest), widest)) / 2)
    space.clip_start = _clear_of_body(observer, scale) / scale
    view.view_perspective, view.view_distance = "PERSP", 1 / scale
    view.view_rotation = Matrix((right[:], up[:], (-forward)[:])).transposed().to_quaternion()
    view.view_location = (Vector(observer.eye) + forward) / scale


def _clear_of_body(observer: Observer, scale: float) -> float:
    """How many metres ahead of the eye the view must start, to be outside the observer's own mesh."""
    context: Any = bpy.context
    if observer.name in ENDS:
        return LEAST_NOSE
    owner = context.view_layer.objects.get(observer.name)
    if not (owner and owner.type == "MESH" and owner.visible_get()):
        return NOSE
    to_local, eye = owner.matrix_world.inverted_safe(), Vector(observer.eye) / scale
    hit, point, *_ = owner.ray_cast(to_local @ eye, (to_local.to_3x3() @ Vector(observer.forward)).normalized())
    ahead = (owner.matrix_world @ point - eye).length * scale + 0.02
    return max(ahead, NOSE) if hit and ahead <= LONGEST_NOSE else NOSE


def _follow(session: "Session") -> None:
    """Keeps the view at the eye of an observer that moves, and leaves one that is gone."""
    if not (_eye_views and _eye_views[0].session is session and session.result) or looking_through() in ENDS:
        return
    eye_view = _eye_views[0]
    observer = next((each for each in session.result.snapshot.observers if each.name == eye_view.observer.name), None)
    if observer is None:
        go_back()
    elif observer != eye_view.observer:
        _eye_views[0] = eye_view._replace(observer=observer)
        for space in _spaces_at(eye_view.space):
            _put_at_eye(space, observer)


def _spaces_at(address: int) -> Iterator[Any]:
    areas = (area for screen in bpy.data.screens for area in screen.areas)
    return (space for area in areas for space in area.spaces if space.as_pointer() == address)


@persistent
def _before_file_changes(*_: object) -> None:
    """Restores the view before a save or a load, so that a saved file keeps the designer's own lens and clipping."""
    go_back()


def register() -> None:
    scheduler.watchers.append(_follow)
    bpy.app.handlers.load_pre.append(_before_file_changes)
    bpy.app.handlers.save_pre.append(_before_file_changes)


def unregister() -> None:
    go_back()
    bpy.app.handlers.save_pre.remove(_before_file_changes)
    bpy.app.handlers.load_pre.remove(_before_file_changes)
    scheduler.watchers.remove(_follow)
