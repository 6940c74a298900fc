"""Two of Blender's registration helpers, with the types that its stubs lack."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import bpy

_Handler = TypeVar("_Handler", bound=Callable[..., None])
_Step = Callable[[], None]

persistent: Callable[[_Handler], _Handler] = bpy.app.handlers.persistent


def for_classes(classes: Sequence[type]) -> tuple[_Step, _Step]:
    """The pair of functions that register and unregister the classes."""
    utils: Any = bpy.utils
    register, unregister = utils.register_classes_factory(classes)
    return register, unregister
