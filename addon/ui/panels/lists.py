"""Lets Blender's list widget show rows that live in Python.

The widget needs a collection, so it gets one of blanks on the window manager, which is outside the undo history.
"""

import sys
from collections.abc import Sequence
from typing import Any

import bpy
from bpy import props

from .. import errors
from ..drawing.options import MOST_ROWS, Focus
from ..live import blender_jobs, scheduler
from ..operators.inspecting import show

# Blender keeps property callbacks for ever; see the same line in `scene.properties.groups`.
_THIS_MODULE = sys.modules[__name__]


class Rows(bpy.types.UIList):
    """A list widget over a Python sequence. A subclass gives the `rows` and draws one."""

    def rows(self, context: Any) -> Sequence[Any]:
        raise NotImplementedError

    def draw_row(self, context: Any, layout: Any, row: Any) -> None:
        raise NotImplementedError

    def draw_item(  # type: ignore[override]
        self, context: Any, layout: Any, _data: Any, _item: Any, _icon: Any, _active: Any, _name: Any, index: Any
    ) -> None:
        self.draw_row(context, layout, self.rows(context)[index])

    def filter_items(self, context: Any, data: Any, name: Any) -> Any:
        count = len(self.rows(context))
        return [self.bitflag_filter_item * (index < count) for index in range(len(getattr(data, name)))], []

    def draw_filter(self, _context: Any, layout: Any) -> None:
        layout.label(text="Use the search field above the list")


def draw(layout: Any, context: Any, kind: type[Rows], active: str) -> None:
    """Draws a list. `active` names the property of `sightline_lists` that holds its active row."""
    lists = context.window_manager.sightline_lists
    layout.template_list(kind.__name__, "", lists, "blanks", lists, active, rows=5)


def marker_field(layout: Any, context: Any, row: Any, name: str) -> None:
    """Draws a text field that offers the markers' names, and takes a wildcard too."""
    lists = context.window_manager.sightline_lists
    layout.prop_search(row, name, lists, "markers", icon="EMPTY_AXIS", results_are_suggestions=True)


def _focused_result(_lists: Any) -> int:
    session = scheduler.existing_session(bpy.context.scene)
    rows = session.display.listing.rows if session else []
    wanted = session and session.display.focus
    return next((index for index, row in enumerate(rows) if _focus_on(row) == wanted), -1)


def _focus_result(_lists: Any, index: int) -> None:
    session = scheduler.existing_session(bpy.context.scene)
    if session and 0 <= index < len(session.display.listing.rows) and not blender_jobs.running():
        try:
            show(bpy.context, _focus_on(session.display.listing.rows[index]))
        except Exception as error:
            session.error = errors.sentence(error)


def _focus_on(row: Any) -> Focus:
    return Focus("pair", (row.observer, row.sense, row.target))


class SightlineMarkerName(bpy.types.PropertyGroup):
    # In Blender 5.3, the name of a bare PropertyGroup is read-only.
    name: props.StringProperty()


class SightlineLists(bpy.types.PropertyGroup):
    blanks: props.CollectionProperty(type=bpy.types.PropertyGroup)
    markers: props.CollectionProperty(type=SightlineMarkerName)
    result: props.IntProperty(name="Result", description="Click to see why", get=_focused_result, set=_focus_result)
    intake: props.IntProperty(name="Object", description="Click to see how it is counted", min=0)


def _fill(session: Any) -> None:
    """Fills the window manager's collections: the blank rows, and the markers' names."""
    manager: Any = bpy.context.window_manager
    blanks, markers = manager.sightline_lists.blanks, manager.sightline_lists.markers
    for _ in range(MOST_ROWS - len(blanks)):
        blanks.add()
    if session.result:
        read = session.result.snapshot
        names = [marker.name for marker in (*read.observers, *read.targets, *read.zones)][:MOST_ROWS]
        if markers.keys() != names:
            markers.clear()
            for name in names:
                markers.add().name = name


def register() -> None:
    bpy.utils.register_class(SightlineMarkerName)
    bpy.utils.register_class(SightlineLists)
    bpy.types.WindowManager.sightline_lists = props.PointerProperty(type=SightlineLists)  # type: ignore[attr-defined, func-returns-value]
    scheduler.watchers.append(_fill)


def unregister() -> None:
    scheduler.watchers.remove(_fill)
    del bpy.types.WindowManager.sightline_lists  # type: ignore[attr-defined]
    bpy.utils.unregister_class(SightlineLists)
    bpy.utils.unregister_class(SightlineMarkerName)
