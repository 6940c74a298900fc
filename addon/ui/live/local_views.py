"""A picture for each viewport that is in Local View, with only what is about the objects in it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import bpy
import numpy as np

from ...core.geometry.batch import PartBatch
from ...core.progress import Work
from ...core.snapshot import Snapshot
from ..drawing.options import DisplayOptions
from ..drawing.picture import Picture, PictureContent
from ..drawing.planes import Planes, of_box

# Metres round the objects in Local View within which routes and lines of sight are still drawn.
MARGIN = 2.0


class LocalView(NamedTuple):
    """A viewport's `picture`, the `options` that it is drawn with, and the `box` round its objects."""

    picture: Picture
    options: DisplayOptions
    box: Planes


class LocalViews:
    """The viewports that are in Local View, by their addresses."""

    def __init__(self) -> None:
        self._views: dict[int, LocalView] = {}

    def of(self, space: Any) -> LocalView | None:
        return self._views.get(space.as_pointer()) if space and space.local_view else None

    def look_up(self, scene: Any, snapshot: Snapshot, options: DisplayOptions, *, hurried: bool) -> None:
        """Finds the viewports, and what is in each. If `hurried`, it takes that to be as before."""
        before, self._views = self._views, {}
        for space, layer in _local_viewports(scene):
            old = before.get(space.as_pointer())
            if old and hurried:
                hidden, out_of_view, box = old.options.hidden, old.options.out_of_view, old.box
            else:
                shown = {each.name for each in layer.objects if each and each.visible_get(viewport=space)}
                hidden = frozenset(marker for marker, owner in snapshot.owners.items() if owner not in shown)
                out_of_view = frozenset(part.name for part in snapshot.parts) - shown
                box = _box_round(snapshot, hidden | out_of_view)
            own = replace(options, hidden=hidden, out_of_view=out_of_view, is_local=True)
            self._views[space.as_pointer()] = LocalView(old.picture if old else Picture(), own, box)

    def update(self, content: PictureContent, whole: Picture) -> Work[None]:
        """Rebuilds the pictures, taking each layer that is the same from the `whole` level's."""
        for view in self._views.values():
            yield from view.picture.update(content, view.options, whole)

    @property
    def pictures(self) -> list[Picture]:
        return [view.picture for view in self._views.values()]


def _local_viewports(scene: Any) -> Iterator[tuple[Any, Any]]:
    """Each of the scene's viewports that is in Local View, with its view layer."""
    manager: Any = bpy.context.window_manager
    for window in (window for window in manager.windows if window.scene == scene):
        spaces = (area.spaces.active for area in window.screen.areas if area.type == "VIEW_3D")
        yield from ((space, window.view_layer) for space in spaces if space.local_view)


def _box_round(snapshot: Snapshot, left_out: frozenset[str]) -> Planes:
    """The planes of the box round the meshes and markers, but for those `left_out`."""
    batch = PartBatch([part for part in snapshot.parts if part.name not in left_out])
    places = [marker.position for marker in snapshot.frames[0].markers if marker.name not in left_out]
    places += [zone.centre for zone in snapshot.zones if zone.name not in left_out]
    points = np.vstack([batch.low, batch.high, np.reshape(places, (-1, 3))])
    return of_box(points.min(axis=0, initial=1e9) - MARGIN, points.max(axis=0, initial=-1e9) + MARGIN)
