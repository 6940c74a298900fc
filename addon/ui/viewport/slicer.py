"""The storey slicer, which keeps each viewport's clipping region on the scene's band of height.

It is the region that Alt+B sets, so Blender itself leaves out the rest, in drawing, selecting and snapping.
"""

import math
from typing import Any

import bpy
from bpy.app import timers
from bpy_extras.view3d_utils import location_3d_to_region_2d
from mathutils import Euler

from ...scene.properties.values import metres_per_unit
from ..drawing.options import slice_band
from ..drawing.planes import Planes, of_band
from ..live import blender_jobs
from ..registry import persistent
from . import camera

# The shading modes in which Blender clips.
CLIPPED_SHADING = ("SOLID", "WIREFRAME")
SHADOWS = "What is cut away still casts shadows: turn them off under Slice Storey"
# Pixels from the middle of a view to the sides of a clipping border that is to leave nothing out.
_FAR = 10_000_000

# The addresses of the views that were last seen sliced.
_sliced: set[int] = set()


def planes_of(space: Any, view: Any, scale: float = 1.0) -> Planes:
    """The planes to which Blender clips a view, for the slicer or the user. `scale` gives them in metres."""
    if not (view and view.use_clip_planes and space.shading.type in CLIPPED_SHADING):
        return ()
    count = 6 if view.use_box_clip and view.lock_rotation else 4
    return tuple(dict.fromkeys((x, y, z, w * scale) for x, y, z, w in view.clip_planes[:count]))


def is_sliced(view: Any) -> bool:
    """Whether a view's clipping is the slicer's. That repeats its two planes, which no drawn border does."""
    return bool(view.use_clip_planes and view.clip_planes[0][:] == view.clip_planes[2][:])


def obstacle(scene: Any, space: Any, view: Any) -> str | None:
    """Why a view is not sliced, or not cleanly, though the slicer is on. Or else None."""
    if not slice_band(scene):
        return None
    if space.shading.type not in CLIPPED_SHADING:
        return "Slicing needs Solid or Wireframe shading"
    if view.use_clip_planes and not is_sliced(view):
        return "Not sliced: Alt+B clears this view's own clipping"
    return SHADOWS if space.shading.type == "SOLID" and space.shading.show_shadows else None


def note(scene: Any, space: Any, view: Any) -> None:
    """Has the views put right if this one is not as it should be. Blender reports no new view but by drawing it."""
    if is_sliced(view):
        _sliced.add(view.as_pointer())
    if not (_is_right(view, _wanted(scene, space)) or timers.is_registered(_update_views)):
        timers.register(_update_views)


def _wanted(scene: Any, space: Any) -> tuple[float, float] | None:
    """The band for a viewport, in the scene's units. An observer's eye sees the whole level."""
    band, scale = slice_band(scene), metres_per_unit(scene)
    return (band[0] / scale, band[1] / scale) if band and not camera.is_at_eye(space) else None


def _is_right(view: Any, band: tuple[float, float] | None) -> bool:
    if not is_sliced(view):
        return band is None or view.use_clip_planes
    held = -view.clip_planes[0][3], view.clip_planes[1][3]
    return band is not None and all(
        math.isclose(a, b, rel_tol=1e-6, abs_tol=1e-6) for a, b in zip(held, band, strict=True)
    )


def _update_views() -> float | None:
    if blender_jobs.running():
        return 0.5
    context: Any = bpy.context
    for window in context.window_manager.windows:
        for area in (area for area in window.screen.areas if area.type == "VIEW_3D"):
            for region in (region for region in area.regions if region.type == "WINDOW" and region.data):
                with context.temp_override(window=window, area=area, region=region):
                    _update_view(window.scene, area.spaces.active, region)
            area.tag_redraw()
    return None


def _update_view(scene: Any, space: Any, region: Any) -> None:
    view = region.data
    if view.as_pointer() in _sliced and not view.use_clip_planes:  # The user has pressed Alt+B.
        _sliced.discard(view.as_pointer())
        if not scene.library:
            scene.sightline_view.use_slice = False
    if _is_right(view, band := _wanted(scene, space)):
        return
    if view.use_clip_planes:
        bpy.ops.view3d.clip_border("INVOKE_DEFAULT")
        _sliced.discard(view.as_pointer())
    if band:
        _clip(region, *band)


def _clip(region: Any, bottom: float, top: float) -> None:
    """Clips a view to a band, by drawing a border round it as seen from the side.

    Setting the planes is not enough: Blender also needs the border's box, which only its operator makes.
    """
    view = region.data
    before = camera.pose_of(view)
    try:
        view.view_perspective, view.view_rotation = "ORTHO", Euler((math.pi / 2, 0, 0)).to_quaternion()
        view.view_location.z, view.view_distance = (bottom + top) / 2, 4 * (top - bottom)
        view.update()
        low, high = (location_3d_to_region_2d(region, view, (*view.view_location[:2], z)).y for z in (bottom, top))
        if high - low < 1:  # The top view of a quad view cannot be turned.
            low, high = -_FAR, _FAR
        bpy.ops.view3d.clip_border(xmin=-_FAR, xmax=_FAR, ymin=math.floor(low), ymax=math.ceil(high))
    finally:
        for name, value in before.items():
            setattr(view, name, value)
        view.update()
    for at, plane in enumerate(2 * of_band(bottom, top)):
        view.clip_planes[at] = plane


@persistent
def _before_load(*_: object) -> None:
    _sliced.clear()


def register() -> None:
    bpy.app.handlers.load_pre.append(_before_load)


def unregister() -> None:
    bpy.app.handlers.load_pre.remove(_before_load)
    if timers.is_registered(_update_views):
        timers.unregister(_update_views)
    _sliced.clear()
    data: Any = bpy.data
    for area in (area for screen in data.screens for area in screen.areas if area.type == "VIEW_3D"):
        for view in (region.data for region in area.regions if region.type == "WINDOW" and region.data):
            view.use_clip_planes &= not is_sliced(view)
