"""Cuts a zone's floor into the parts on which other zones have the same effect."""

from collections.abc import Callable

import numpy as np

from ..arrays import Floats, distinct_rows
from ..geometry.triangles import clipped, normals
from ..navigation.zones import ZoneFloor
from ..senses.zone_effects import ZoneEffects


def parts_by_zones(
    floor: ZoneFloor, effects: ZoneEffects, values_at: Callable[[Floats, ZoneEffects], Floats]
) -> list[tuple[ZoneFloor, tuple[float, ...]]]:
    """Each part of the floor, with the row of values that `values_at` gives for feet anywhere on it."""
    effects = effects.within(*floor.bounds)
    corners, triangles = floor.corners, floor.triangles
    for outwards, offsets in zip(*effects.faces, strict=True) if effects.zones else ():
        apart = (corners @ outwards.T > offsets).all(axis=1).any(axis=1)
        pieces = [(corners[apart], triangles[apart])]
        corners, triangles = corners[~apart], triangles[~apart]
        for outward, offset in zip(outwards, offsets, strict=True):
            (outside, of_outside), (corners, of_inside) = (clipped(corners, s * outward, s * offset) for s in (-1, 1))
            pieces.append((outside, triangles[of_outside]))
            triangles = triangles[of_inside]
        corners, triangles = map(np.concatenate, zip(*pieces, (corners, triangles), strict=True))
        real = normals(corners)[:, 2] > 1e-9
        corners, triangles = corners[real], triangles[real]
    rows, kind = distinct_rows(values_at(corners.mean(axis=1), effects))
    if len(rows) == 1:
        return [(floor, tuple(rows[0].tolist()))]
    return [
        (floor.made_of(corners[kind == at], triangles[kind == at]), tuple(row)) for at, row in enumerate(rows.tolist())
    ]
