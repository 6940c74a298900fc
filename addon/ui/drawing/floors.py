"""Draws what is chosen for the floor: the navmesh, or a floor map in the same classes and colours as the report's."""

from functools import lru_cache

import numpy as np

from ...core.analyses.floor_map import FloorMap
from ...core.arrays import Floats
from ...core.result import FloorGrid, Result
from ...core.wording import square_metres
from ...report.floor_maps import NO_FLOOR, floor_map_of
from . import navmesh
from .floor_in_view import FloorInView
from .marks import MAP_LIFT, Drawing, Label, Legend, faces, lines
from .options import DisplayOptions
from .palette import BARE_FLOOR, DEFAULTS, Ink, Swatch, from_hex

# Hidden and bare floor are most of a level, and not what the eye should go to.
MAP_OPACITY = 0.85
_QUIET_OPACITY: dict[Ink, float] = {"hidden": 0.55, BARE_FLOOR: 0.6}

_SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, -1), (1, 1), (-1, 1)]) / 2
_CHANGEABLE = {DEFAULTS[name]: name for name in ("alert", "cover", "hidden", "hearing")}


def floor(result: Result, options: DisplayOptions, in_view: FloorInView) -> tuple[Drawing, Legend]:
    """The drawing and legend of the navmesh or floor map that `options` choose, if any."""
    if options.floor == "none":
        return [], Legend()
    if options.floor == "navmesh":
        if options.floor_by_island and result.navmesh and len(result.navmesh.triangles):
            return navmesh.islands(result.navmesh, in_view)
        if not options.floor_by_island and result.playable and len(result.playable.triangles):
            return navmesh.playable_floor(result.playable, in_view)
        return [], Legend(why_empty=NO_FLOOR)
    found = floor_map_of(result, options.floor, *options.floor_choice)
    if isinstance(found, str):
        return [], Legend(why_empty=found)
    inks, squares, shown = map_inks(found), _squares(found.grid), in_view.of_squares(found.grid.points)
    drawing: Drawing = [
        faces(squares[(found.classes == at) & shown], ink, _QUIET_OPACITY.get(ink, MAP_OPACITY))
        for at, ink in enumerate(inks)
    ]
    swatches = list(map(Swatch, inks, (swatch.label for swatch in found.legend), map(square_metres, found.areas)))
    for own in found.lines:
        segments = own.segments[in_view(own.segments.mean(axis=1))]
        drawing.append(lines(segments + MAP_LIFT, from_hex(own.colour), 0.9, own.width, 0.0))
        swatches.append(Swatch(from_hex(own.colour), own.label))
    drawing += [Label(at, text) for at, text in found.labels if in_view(np.array([at]))[0]]
    if not shown.all():
        swatches.append(Swatch(None, "On objects out of view", square_metres(found.grid.areas[~shown].sum())))
    return drawing, Legend(found.title, tuple(swatches))


def map_inks(found: FloorMap) -> list[Ink]:
    """The ink of each of a floor map's classes."""
    colours = (from_hex(swatch.colour) if swatch.colour else BARE_FLOOR for swatch in found.legend)
    return [_CHANGEABLE.get(colour, colour) for colour in colours]


@lru_cache(maxsize=1)
def _squares(grid: FloorGrid) -> Floats:
    """Two triangles (n, 6, 3) per grid square, tilted with the floor. Cached, since a drag changes only colours."""
    across = _SQUARE * grid.sizes[:, None, None]
    rise = np.einsum("nkd,nd->nk", across, grid.slopes)
    squares: Floats = grid.points[:, None] + MAP_LIFT + np.concatenate([across, rise[..., None]], axis=-1)
    return squares.astype(np.float32)
