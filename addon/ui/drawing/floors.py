"""Draws the navmesh by island, and the floor maps in the same classes and colours as the report's."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ...core.analyses.floor_map import FloorMap
from ...core.arrays import Floats, lengths
from ...core.geometry.triangles import normals
from ...core.result import FloorGrid, NavMeshData, Result
from ...core.wording import plural, square_metres
from ...report.floor_maps import NO_FLOOR, floor_map_of
from .marks import FLOOR_LIFT, Drawing, faces, lines
from .options import DisplayOptions
from .palette import DEFAULTS, ISLANDS, Ink, Swatch, from_hex

# A navmesh is a simplified floor, and may dip a little below the real one.
MAP_LIFT = 2 * FLOOR_LIFT
# Hidden floor is most of a level, and not what the eye should go to.
MAP_OPACITY, HIDDEN_OPACITY = 0.85, 0.55
LISTED_ISLANDS = 4

_SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, -1), (1, 1), (-1, 1)]) / 2
_CHANGEABLE = {DEFAULTS[name]: name for name in ("alert", "cover", "hidden", "hearing")}


class Legend(NamedTuple):
    """The key to the floor's colours. Without `swatches` nothing is drawn, and `why_empty` may say why."""

    title: str = ""
    swatches: tuple[Swatch, ...] = ()
    why_empty: str = ""


def floor(result: Result, options: DisplayOptions) -> tuple[Drawing, Legend]:
    """The drawing and legend of the navmesh or floor map that `options` choose, if any."""
    if options.floor == "none":
        return [], Legend()
    if options.floor == "navmesh":
        mesh = result.navmesh
        return _navmesh(mesh) if mesh and len(mesh.triangles) else ([], Legend(why_empty=NO_FLOOR))
    found = floor_map_of(result, options.floor, options.floor_observers)
    if isinstance(found, str):
        return [], Legend(why_empty=found)
    inks, squares = map_inks(found), _squares(found.grid)
    drawing: Drawing = [
        faces(squares[found.classes == at], ink, HIDDEN_OPACITY if ink == "hidden" else MAP_OPACITY)
        for at, ink in enumerate(inks)
        if ink
    ]
    swatches = map(Swatch, inks, (swatch.label for swatch in found.legend), map(square_metres, found.areas))
    return drawing, Legend(found.title, tuple(swatches))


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


def _navmesh(mesh: NavMeshData) -> tuple[Drawing, Legend]:
    corners = mesh.vertices[mesh.triangles] + MAP_LIFT
    drawing: Drawing = []
    for number, colour in enumerate(ISLANDS):
        # The largest island has its colour to itself.
        own = (
            mesh.islands == 0
            if number == 0
            else (mesh.islands > 0) & ((mesh.islands - 1) % (len(ISLANDS) - 1) == number - 1)
        )
        edges = np.sort(mesh.triangles[own][:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2).astype(np.int64), axis=1)
        _, first, uses = np.unique(
            edges[:, 0] * len(mesh.vertices) + edges[:, 1], return_index=True, return_counts=True
        )
        border = mesh.vertices[edges[first[uses == 1]]] + MAP_LIFT
        drawing += [faces(corners[own], colour, 0.65), lines(border, colour, through=0.1)]
    areas = np.bincount(mesh.islands, lengths(normals(corners)) / 2).tolist()
    swatches = [
        Swatch(ISLANDS[at], f"Island {at + 1}", square_metres(area)) for at, area in enumerate(areas[:LISTED_ISLANDS])
    ]
    if rest := areas[LISTED_ISLANDS:]:
        swatches.append(Swatch(None, plural(len(rest), "smaller island"), square_metres(sum(rest))))
    return drawing, Legend("Navmesh", tuple(swatches))
