"""Draws zones, and the floors that have a noise, in the colour of what they do to a target."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from ...core.arrays import vec3
from ...core.geometry.triangles import section
from ...core.senses.floor_noise import noisy_faces
from ...core.snapshot import Part, Zone
from .marks import FLOOR_LIFT, Drawing, Label, dashed, faces, lines
from .palette import BUSH, DARK, FLOODLIT, NOISE, Ink
from .wall_outlines import INSET

# Past these counts, the heaviest floors are left untinted, and none is named.
MOST_TRIANGLES, MOST_LABELS = 500_000, 24

BOX = np.array(list(product((-1, 1), repeat=3)))
BOX_EDGES = [(corner, corner | bit) for corner in range(8) for bit in (1, 2, 4) if not corner & bit]
_BOX_FLOOR = [(0, 4, 6), (0, 6, 2)]
# Wound outwards.
_QUADS = np.array([(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)])
_BOX_FACES = np.concatenate([_QUADS[:, :3], _QUADS[:, [0, 2, 3]]])


def zones(all_zones: Sequence[Zone], band: tuple[float, float] | None = None) -> Drawing:
    """Draws each zone's box and name. One that changes a range is a tinted block, and its label says by how much.

    The slicer's `band` takes a box's top edges away, so those of the cut stand in for them.
    """
    drawing: Drawing = []
    for zone in all_zones:
        corners = zone.centre + (BOX * zone.half_size) @ np.array(zone.axes)
        name = f"{zone.name} ({zone.team})" if zone.team.lower() not in zone.name.lower() else zone.name
        if zone.effects:
            name, (ink, opacity) = f"{name}: {zone.effects}", _tint(zone)
            drawing.append(faces(corners[_BOX_FACES], ink, opacity, solid=True))
        else:
            ink = "plain"
            drawing.append(faces(corners[np.array(_BOX_FLOOR)] + FLOOR_LIFT, ink, 0.08))
        edges = corners[np.array(BOX_EDGES)]
        if band:
            edges = np.concatenate([edges, section(corners[_BOX_FACES], band[1] - INSET)])
        drawing += [
            lines(dashed(edges), ink, 0.7, width=1.2),
            Label(vec3((*zone.centre[:2], corners[:, 2].max())), name, sink=float(np.ptp(corners[:, 2]))),
        ]
    return drawing


def noisy_floors(parts: Sequence[Part]) -> Drawing:
    """Tints the faces that have a noise and could be stood on, and labels each object's with its value."""
    drawing: Drawing = []
    labels: dict[str, Label] = {}
    for noise, corners, places in noisy_faces(parts, MOST_TRIANGLES, MOST_LABELS + 1):
        drawing.append(replace(faces(corners + FLOOR_LIFT, NOISE[noise > 1], 0.4), order=-1))
        for name, middle in places:
            text = f"{name}: noise ×{noise:g}"
            labels[text] = Label(middle, text)
    return [*drawing, *labels.values()] if len(labels) <= MOST_LABELS else drawing


def _tint(zone: Zone) -> tuple[Ink, float]:
    """The ink and opacity of what a zone does most."""
    if zone.visibility < 1:
        return DARK, 0.3 + 0.3 * (1 - zone.visibility)
    if zone.visibility_of("crouch") < 1:
        return BUSH, 0.4
    return (FLOODLIT, 0.2) if zone.changes_sight else (NOISE[zone.noise > 1], 0.4)
