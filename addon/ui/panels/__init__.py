"""The Sightline tab of the 3D viewport's sidebar. Panels show what the session has prepared, and compute nothing."""

from ..registry import for_classes
from . import (
    display,
    floor,
    gating,
    guesses,
    headings,
    intake,
    lists,
    main,
    marker,
    results,
    review,
    setup,
    status,
    storey,
)

# The tab shows its panels, and each its subpanels, in the order in which they are registered.
_MODULES = (main, status, storey, marker, headings, results, floor, review, gating, setup, guesses, intake, display)
CLASSES = [kind for each in _MODULES for kind in each.CLASSES]
_register_classes, _unregister_classes = for_classes(CLASSES)


def register() -> None:
    lists.register()
    _register_classes()


def unregister() -> None:
    _unregister_classes()
    lists.unregister()
