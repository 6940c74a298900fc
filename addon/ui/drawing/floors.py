"""Draws what is chosen for the floor: the navmesh, or a floor map in the same classes and colours as the report's."""

from functools import lru_cache

import numpy as np

from ...core.analyses.floor_map import FloorMap
from ...core.arrays import Floats
from ...core.result import FloorGrid, Result
from ...core.wording import square_metres
from ...report.floor_maps import NO_FLOOR, floor_map_of
from . import navmesh
from .marks import MAP_LIFT, Drawing, Label, Legend, faces, lines
from .options import DisplayOptions
from .palette import DEFAULTS, Ink, Swatch, from_hex

# Hidden floor is most of a level, and not what the eye should go to.
MAP_OPACITY, HIDDEN_OPACITY = 0.85, 0.55

_SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, -1), (1, 1), (-1, 1)]) / 2
_CHANGEABLE = {DEFAULTS[name]: name for name in ("alert", "cover", "hidden", "hearing")}


def floor(result: Result, options: DisplayOptions) -> tuple[Drawing, Legend]:
    """The drawing and legend of the navmesh or floor map that `options` choose, if any."""
    if options.floor == "none":
        return [], Legend()
    if options.floor == "navmesh":
        if options.floor_by_island and result.navmesh and len(result.navmesh.triangles):
            return navmesh.islands(result.navmesh)
        if not options.floor_by_island and result.playable and len(result.playable.triangles):
            return navmesh.playable_floor(result.playable)
        return [], Legend(why_empty=NO_FLOOR)
    found = floor_map_of(result, options.floor, *options.floor_choice)
    if isinstance(found, str):
        return [], Legend(why_empty=found)
    inks, squares = map_inks(found), _squares(found.grid)
    drawing: Drawing = [
        faces(squares[found.classes == at], ink, HIDDEN_OPACITY if ink == "hidden" else MAP_OPACITY)
        for at, ink in enumerate(inks)
        if ink
    ]
    swatches = map(Swatch, inks, (swatch.label for swatch in found.legend), map(square_metres, found.areas))
    drawing += [lines(own.segments + MAP_LIFT, from_hex(own.colour), 0.9, own.width, 0.0) for own in found.lines]
    drawing += [Label(*label) for label in found.labels]
    return drawing, Legend(found.title, (*swatches, *(Swatch(from_hex(own.colour), own.label) for own in found.lines)))


def map_inks(found: FloorMap) -> list[Ink | None]:
    """The ink of each of a floor map's classes, or None where the floor shows through."""
    colours = (from_hex(swatch.colour) if swatch.colour else None for swatch in found.legend)
    return [colour and _CHANGEABLE.get(colour, colour) for colour in colours]


@lru_cache(maxsize=1)
def _squares(grid: FloorGrid) -> Floats:
    """Two triangles (n, 6, 3) per grid square, tilted with the floor. Cached, since a drag changes only colours."""
    across = _SQUARE * grid.sizes[:, None, None]
    rise = np.einsum("nkd,nd->nk", across, grid.slopes)
    squares: Floats = grid.points[:, None] + MAP_LIFT + np.concatenate([across, rise[..., None]], axis=-1)
    return squares.astype(np.float32)
