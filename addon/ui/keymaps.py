"""The add-on's keys: Esc and clicks on figures, which are always there, and the shortcuts, which are optional."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import bpy

from .operators.figure_clicks import KEYMAPS

_VIEWPORT = "3D View"
# By the key that is pressed with Shift and Alt: the operator and its properties.
SHORTCUTS: dict[str, tuple[str, dict[str, object]]] = {
    "O": ("sightline.add_observer", {"pick": True}),
    "T": ("sightline.add_target", {"pick": True}),
    "P": ("sightline.lay_patrol", {}),
    "B": ("sightline.bake", {}),
    "L": ("sightline.look_through", {}),
    "V": ("sightline.toggle_overlay", {}),
    "HOME": ("sightline.slice_storey", {"action": "toggle"}),
    "PAGE_UP": ("sightline.slice_storey", {"action": "up"}),
    "PAGE_DOWN": ("sightline.slice_storey", {"action": "down"}),
}
# Each item with its keymap.
_always: list[tuple[Any, Any]] = []
_optional: list[tuple[Any, Any]] = []


def use_shortcuts(on: bool) -> None:
    _remove(_optional)
    for key, (operator, values) in SHORTCUTS.items() if on else ():
        _add(_optional, _VIEWPORT, operator, values, type=key, value="PRESS", shift=True, alt=True)


def user_shortcuts(keys: Any) -> Iterator[tuple[Any, Any]]:
    """The shortcuts in the user's key configuration, where a change to one is kept, each with its keymap."""
    keymap, operators = keys.keymaps[_VIEWPORT], {operator for operator, _ in SHORTCUTS.values()}
    return ((keymap, item) for item in reversed(keymap.keymap_items) if item.idname in operators)


def _add(added: list[tuple[Any, Any]], where: str, operator: str, values: dict[str, object], **event: object) -> None:
    manager: Any = bpy.context.window_manager
    if keys := manager.keyconfigs.addon:
        keymap = keys.keymaps.new(name=where, space_type="VIEW_3D" if where.startswith(_VIEWPORT) else "EMPTY")
        item = keymap.keymap_items.new(operator, **event)
        for name, value in values.items():
            setattr(item.properties, name, value)
        added.append((keymap, item))


def _remove(added: list[tuple[Any, Any]]) -> None:
    while added:
        keymap, item = added.pop()
        keymap.keymap_items.remove(item)


def register() -> None:
    _add(_always, "Screen", "sightline.escape", {}, type="ESC", value="PRESS")
    # The operator lets through all but those of these that the user selects with.
    for where, button, value in product(KEYMAPS, ("LEFTMOUSE", "RIGHTMOUSE"), ("PRESS", "CLICK")):
        _add(_always, where, "sightline.click_figure", {"keymap": where}, type=button, value=value, any=True)


def unregister() -> None:
    _remove(_optional)
    _remove(_always)
