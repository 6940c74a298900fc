"""Which layers of the picture a view shows, and to which planes it cuts each."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from ..drawing.planes import Planes
from . import slicer

if TYPE_CHECKING:
    from ..drawing.picture import Layer
    from ..live.display import Display

# The answer in focus is drawn whole, even where it leaves the storey.
IN_FOCUS = ("why", "witness", "way", "row", "fix", "blocker")
# These belong to no one object, so a Local View cuts them to the box round its own.
OF_THE_LEVEL = ("route", "ghost", "links", "section", "failures", "moves")


def shown_layers(
    display: "Display", space: Any, view: Any, scale: float
) -> Iterator[tuple[tuple[str, ...], "Layer", Planes]]:
    """Each layer's name, the layer, and its planes in metres. An offscreen view has no `space` and no `view`."""
    planes, local, focus = slicer.planes_of(space, view, scale), display.local_views.of(space), display.focus
    sliced = bool(planes) and slicer.is_sliced(view)
    for name, layer in display.picture_in(space).layers.items():
        if name[0] in IN_FOCUS or (focus and focus.kind == "route" and name == ("route", *focus.names)):
            yield name, layer, ()
        elif name[0] != "walls" or sliced:
            yield name, layer, planes + local.box if local and name[0] in OF_THE_LEVEL else planes
