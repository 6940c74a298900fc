"""Tints the level's faces by what they block: sight, movement, both or neither."""

from collections.abc import Sequence
from dataclasses import replace
from zlib import crc32

import numpy as np

from ...core.arrays import Floats, Ints, lengths
from ...core.geometry.triangles import bounds, flatten, normals, triangle_count
from ...core.snapshot import Part
from ...core.wording import plural
from .marks import Drawing, Legend, faces, lines
from .palette import BLOCKING, Swatch

# The level is drawn in this many groups of objects, so that an edit rebuilds only one.
GROUPS = 32
# Past this many triangles, the heaviest objects are left untinted.
MOST_TRIANGLES = 4_000_000
OPACITY, FAR_SIDE_OPACITY = 0.55, 0.16
# Metres: the height and width from which a shell, such as a sky box or a trigger, may hold a part of the level.
SHELL_HEIGHT, SHELL_WIDTH = 2.5, 5.0
# For each group and colour, since each takes draw calls of its own.
MOST_SHELLS = 4
# Faces are outlined if their object has no more than this many triangles, of this many square metres on average.
OUTLINED_TRIANGLES, OUTLINED_AREA = 200, 0.1

# In the order of `BLOCKING`.
_LABELS = ("Sight and movement", "Sight only", "Movement only", "Neither")


def grouped(parts: Sequence[Part]) -> tuple[dict[int, list[Part]], Legend]:
    """The parts to tint, by the number of their group, and the legend. Targets have colours of their own."""
    kept = [part for part in parts if not part.surfaces[0].of_target]
    swatches = tuple(map(Swatch, BLOCKING, _LABELS))
    if triangle_count(kept) > MOST_TRIANGLES:
        counts = np.array([triangle_count([part]) for part in kept])
        order = counts.argsort(kind="stable")
        heavy = set(order[counts[order].cumsum() > MOST_TRIANGLES].tolist())
        swatches += (Swatch(None, f"{plural(len({kept[at].name for at in heavy}), 'object')} too heavy to tint"),)
        kept = [part for at, part in enumerate(kept) if at not in heavy]
    groups: dict[int, list[Part]] = {}
    for part in kept:
        groups.setdefault(crc32(part.name.encode(errors="replace")) % GROUPS, []).append(part)
    return groups, Legend("What it blocks", swatches)


def tints(parts: Sequence[Part]) -> Drawing:
    """Draws the parts' faces. Those that let anything through are outlined too, since they are often hidden."""
    soup = flatten(parts)
    kinds = 2 * soup.where(lambda surface: not surface.blocks_sight)
    kinds += soup.where(lambda surface: not surface.blocks_movement)
    drawing: Drawing = [replace(faces(soup.corners[kinds == 0], BLOCKING[0], OPACITY), order=-2)]
    for kind, ink in enumerate(BLOCKING[1:], 1):
        if not (own := kinds == kind).any():
            continue
        corners = soup.corners[own]
        # The triangles of a part lie together in a soup.
        starts = np.flatnonzero(np.diff(soup.part[own], prepend=-1))
        counts, facing = np.diff(starts, append=len(corners)), normals(corners)
        areas = np.add.reduceat(lengths(facing), starts) / 2
        plain = np.repeat((counts <= OUTLINED_TRIANGLES) & (areas >= OUTLINED_AREA * counts), counts)
        marks = [lines(creases(corners[plain], facing[plain]), ink, width=1.5, through=0.25)]
        ordinary = np.ones(len(corners), bool)
        for at, outward in _shells(corners, facing, starts, counts):
            shell, name = slice(starts[at], starts[at] + counts[at]), parts[soup.part[own][starts[at]]].name
            ordinary[shell] = False
            marks.append(faces(corners[shell, :: -1 if outward else 1], ink, FAR_SIDE_OPACITY, solid=True))
            if outward:
                marks.append(replace(faces(corners[shell], ink, OPACITY, solid=True), only_on=name))
        drawing += [replace(mark, order=-1) for mark in (faces(corners[ordinary], ink, OPACITY), *marks)]
    return drawing


def _shells(corners: Floats, facing: Floats, starts: Ints, counts: Ints) -> list[tuple[int, bool]]:
    """The largest parts that are shells round their own middles, each with whether it faces outward."""
    lowest, highest = bounds(corners)
    low, high = np.minimum.reduceat(lowest, starts), np.maximum.reduceat(highest, starts)
    size, areas = high - low, lengths(facing)
    away = ((corners[:, 0] - np.repeat((low + high) / 2, counts, axis=0)) * facing).sum(axis=1)
    clear = np.repeat(size.min(axis=1) / 4, counts) * areas
    outer, inner = (np.add.reduceat(areas * (sign * away > clear), starts) for sign in (1, -1))
    total = np.add.reduceat(areas, starts)
    large = (size[:, 2] >= SHELL_HEIGHT) & (size[:, :2].min(axis=1) >= SHELL_WIDTH)
    # A few windows round a house face away from its middle too, but do not cover it.
    covering = total > 2 * size[:, 0] * size[:, 1]
    found = np.flatnonzero(large & covering & (np.maximum(outer, inner) > 0.9 * total))
    return [(at, outer[at] > inner[at]) for at in found[np.argsort(-total[found])][:MOST_SHELLS].tolist()]


def creases(corners: Floats, facing: Floats) -> Floats:
    """The triangles' edges (n, 2, 3), each once, less those between two that lie flat."""
    edges = np.stack([corners, np.roll(corners, -1, axis=1)], axis=2).reshape(-1, 2, 3)
    ways = np.repeat(facing / np.maximum(lengths(facing), 1e-30)[:, None], 3, axis=0)
    middles = np.round(edges.sum(axis=1), 3)
    order = np.lexsort(middles.T)
    same = (middles[order[1:]] == middles[order[:-1]]).all(axis=1)
    flat = same & (abs((ways[order[1:]] * ways[order[:-1]]).sum(axis=1)) > 0.95)
    kept: Floats = edges[np.setdiff1d(order, np.concatenate([order[1:][same], order[:-1][flat]]))]
    return kept
