"""The operators. Each gathers its inputs and makes a call or two; heavy modules are imported when one runs."""

from ..registry import for_classes
from . import (
    adding,
    baking,
    baselines,
    colouring,
    editing,
    eye_height,
    figure_clicks,
    fixes,
    guesses,
    handles,
    inspecting,
    navmesh,
    overlay,
    overlooks,
    patrol_editing,
    patrols,
    routes_and_rules,
    scene_settings,
    slicing,
    ways,
)

_MODULES = (
    adding,
    editing,
    eye_height,
    figure_clicks,
    fixes,
    guesses,
    routes_and_rules,
    baking,
    baselines,
    inspecting,
    colouring,
    navmesh,
    patrols,
    patrol_editing,
    handles,
    scene_settings,
    ways,
    overlay,
    overlooks,
    slicing,
)
CLASSES = [kind for each in _MODULES for kind in each.CLASSES]
register, _unregister_classes = for_classes(CLASSES)


def unregister() -> None:
    baking.remove_demo_handler()
    _unregister_classes()
