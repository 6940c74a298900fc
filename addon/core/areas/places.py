"""The floor cut into the squares that the maps colour."""

import math
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, Mask, batches, frozen, lengths
from ..navigation.mesh import NavMesh, Spots
from ..navigation.sampling import Blocks, grid_spots
from ..result import Places

# A floor that would have more places than this keeps fine ones only within the observers' reach.
MOST_EVEN_PLACES = 250_000
MOST_FINE_PLACES = 1_000_000
MOST_COARSE_PLACES = 60_000


class Focus(NamedTuple):
    """The squares of a coarse grid, `cells` fine cells a side, that need fine places. Compared by value."""

    cells: int
    squares: bytes


def focus_of(area: float, cell: float, centres: Floats, radii: Floats) -> Focus | None:
    """The squares that the discs touch, or None if the whole floor can be fine."""
    if area <= MOST_EVEN_PLACES * cell**2:
        return None
    cells = _doublings(area / cell**2 / MOST_COARSE_PLACES)
    size = cells * cell
    squares: list[Ints] = [np.zeros(0, np.int64)]
    for x, y, radius in np.unique(np.column_stack([np.floor(centres[:, :2] / size), np.ceil(radii / size)]), axis=0):
        steps = np.arange(-(most := min(radius, 1024)), most + 1)
        offsets = np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)
        squares.append(_square_keys(offsets[lengths(np.maximum(abs(offsets) - 1, 0)) <= radius] + (x, y)))
    merged = squares[0]
    for some in batches(len(squares), 16):
        merged = np.unique(np.concatenate([merged, *squares[some]]))
    return Focus(cells, merged.tobytes())


def places_on(mesh: NavMesh, triangles: Ints, cell: float, focus: Focus | None = None) -> tuple[Places, Spots]:
    if focus is None:
        spots = grid_spots(mesh, triangles, cell)
        sizes = np.full(len(spots.points), cell)
    else:
        size, squares = focus.cells * cell, np.frombuffer(focus.squares, np.int64)

        def in_focus(points: Floats) -> Mask:
            return np.isin(_square_keys(np.floor(points[:, :2] / size)), squares)

        coarse = grid_spots(mesh, triangles, size)
        fine_ones = in_focus(coarse.points)
        cell *= min(_doublings(fine_ones.sum() * focus.cells**2 / MOST_FINE_PLACES), focus.cells)
        fine = grid_spots(mesh, triangles, cell, Blocks(round(size / cell), in_focus))
        spots = fine.plus(coarse.select(~fine_ones))
        sizes = np.where(np.arange(len(spots.points)) < len(fine.points), cell, size)
    areas = _areas(mesh, triangles, spots.triangles, sizes**2)
    return Places(*map(frozen, (spots.points, sizes, areas, mesh.slopes[spots.triangles]))), spots


def _doublings(excess: float) -> int:
    """The least power of two by which a grid's side must grow to have `excess` times fewer cells."""
    return 1 << max(math.ceil(math.log2(max(excess, 1e-9)) / 2), 0)


def _square_keys(squares: Floats) -> Ints:
    whole = squares.astype(np.int64)
    return (whole[:, 1] << 32) + whole[:, 0]


def _areas(mesh: NavMesh, triangles: Ints, owners: Ints, weights: Floats) -> Floats:
    """The true area is shared among the places, so a corridor is not rounded to whole cells."""
    count, neighbours = len(mesh.triangles), mesh.twin.reshape(-1, 3) // 3
    true = np.bincount(triangles, mesh.areas[triangles], minlength=count)
    held = np.bincount(owners, weights, minlength=count)
    # A sliver holds too many places or too few by chance, so each triangle is pooled with its neighbours.
    for _ in range(2):
        true, held = (own + np.append(own, 0)[neighbours].sum(axis=1) for own in (true, held))
    areas, islands = weights * true[owners] / held[owners], mesh.islands[owners]
    whole = np.bincount(mesh.islands[triangles], mesh.areas[triangles])
    shared: Floats = areas * whole[islands] / np.bincount(islands, areas)[islands]
    return shared
