"""Draws the navmesh: the playable floor against the rest, or each island in a colour."""

import numpy as np

from ...core.arrays import Floats, Ints, Mask, first_of_each, lengths
from ...core.geometry.triangles import normals
from ...core.result import NavMeshData, PlayableData
from ...core.wording import plural, square_metres
from .floor_in_view import FloorInView
from .marks import MAP_LIFT, Drawing, Legend, copies, faces, lathe, lines
from .palette import CROUCH_HIGH, ISLANDS, PERCH, PLAYABLE, UNPLAYABLE, Swatch

LISTED_ISLANDS = 4
OPACITY = 0.65
# Floor that nobody gets to is often a roof or a ceiling's back, with the level below it.
UNPLAYABLE_OPACITY = 0.35
# Metres. A place on a perch is one cell wide, so each cube of this size that has any gets a dot.
PERCH_SPACING = 0.3

_DOT = lathe([(0, 0), (0.09, 0.06), (0, 0.14)], sides=6)


def playable_floor(floor: PlayableData, in_view: FloorInView) -> tuple[Drawing, Legend]:
    """Draws the floor that a player gets to, with its crouch-high parts and perches, and faintly the rest."""
    corners = floor.vertices[floor.triangles] + MAP_LIFT
    areas = lengths(normals(corners)) / 2
    standing, low = (floor.playable & ~floor.perch & (floor.low == is_low) for is_low in (False, True))
    rest = ~floor.playable & ~floor.perch
    swatches = [Swatch(PLAYABLE, "Playable, guessed" if floor.guessed else "Playable", square_metres(floor.area))]
    if low.any():
        swatches.append(Swatch(CROUCH_HIGH, "Of that, crouch-high", square_metres(areas[low].sum())))
    if (floor.playable & floor.perch).any():
        swatches.append(Swatch(PERCH, "Perch"))
    if rest.any():
        swatches.append(Swatch(UNPLAYABLE, "Out of reach", square_metres(areas[rest].sum())))
    shown = in_view(corners.mean(axis=1))
    standing, low, rest = standing & shown, low & shown, rest & shown
    places = corners[floor.playable & floor.perch & shown].mean(axis=1)
    perches = places[first_of_each(np.floor(places / PERCH_SPACING))]
    drawing: Drawing = [
        faces(corners[rest], UNPLAYABLE, UNPLAYABLE_OPACITY),
        lines(_border(floor.vertices, floor.triangles[rest]), UNPLAYABLE, 0.7, width=1.0, through=0.0),
        # These show through, since an indoor level is first seen from outside.
        faces(corners[standing], PLAYABLE, OPACITY, through=0.4),
        lines(_border(floor.vertices, floor.triangles[standing]), PLAYABLE, through=0.6),
        faces(corners[low], CROUCH_HIGH, OPACITY, through=0.6),
        lines(_border(floor.vertices, floor.triangles[low]), CROUCH_HIGH, through=0.6),
        faces(copies(_DOT, perches), PERCH, 1.0, through=0.4, solid=True),
    ]
    return drawing, Legend("Navmesh", tuple(swatches))


def islands(mesh: NavMeshData, in_view: FloorInView) -> tuple[Drawing, Legend]:
    """Draws the floor that a standing walker can use, with a colour for each part that walking joins."""
    corners = mesh.vertices[mesh.triangles] + MAP_LIFT
    # The largest island has its colour to itself.
    colours = np.where(mesh.islands == 0, 0, 1 + (mesh.islands - 1) % (len(ISLANDS) - 1))
    shown = in_view(corners.mean(axis=1))
    drawing: Drawing = []
    for number, colour in enumerate(ISLANDS):
        own: Mask = (colours == number) & shown
        border = _border(mesh.vertices, mesh.triangles[own])
        drawing += [faces(corners[own], colour, OPACITY), lines(border, colour, through=0.1)]
    areas = np.bincount(mesh.islands, lengths(normals(corners)) / 2).tolist()
    swatches = [
        Swatch(ISLANDS[at], f"Island {at + 1}", square_metres(area)) for at, area in enumerate(areas[:LISTED_ISLANDS])
    ]
    if rest := areas[LISTED_ISLANDS:]:
        swatches.append(Swatch(None, plural(len(rest), "smaller island"), square_metres(sum(rest))))
    return drawing, Legend("Navmesh", tuple(swatches))


def _border(vertices: Floats, triangles: Ints) -> Floats:
    """The edges (n, 2, 3) that only one of the triangles has."""
    edges = np.sort(triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2).astype(np.int64), axis=1)
    _, first, uses = np.unique(edges[:, 0] * len(vertices) + edges[:, 1], return_index=True, return_counts=True)
    border: Floats = vertices[edges[first[uses == 1]]] + MAP_LIFT
    return border
