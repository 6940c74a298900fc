"""The floor cut into the squares that the maps colour."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, Mask, batches, distinct_rows, frozen, lengths
from ..navigation.mesh import NavMesh, NavPoints
from ..navigation.sampling import Blocks, grid_points
from ..result import FloorGrid
from ..senses.tracks import Track
from ..snapshot import Cone, Sense, Strip

# A floor that would have more squares than this keeps fine ones only within the observers' reach.
MOST_EVEN_SQUARES = 250_000
MOST_FINE_SQUARES = 1_000_000
MOST_COARSE_SQUARES = 60_000
MOST_DISCS = 20_000


class FineSquares(NamedTuple):
    """The squares of a coarse grid that are to be cut into fine ones, `cells` to a side.

    `squares` holds their int64 keys as bytes, so that it compares by value.
    """

    cells: int
    squares: bytes


def fine_squares(area: float, cell: float, tracks: Sequence[Track]) -> FineSquares | None:
    """The coarse squares that the senses may touch, or None if the whole floor can be fine."""
    if area <= MOST_EVEN_SQUARES * cell**2:
        return None
    cells = _doublings(area / cell**2 / MOST_COARSE_SQUARES)
    size = cells * cell
    discs = np.concatenate([np.zeros((0, 3)), *map(_discs, tracks)]) / size
    # To an eighth of a square, so that a patrol makes few, and a dragged observer seldom changes them.
    discs = np.column_stack([np.round(discs[:, :2] * 8), np.ceil(discs[:, 2] * 8) + 1]) / 8
    squares: list[Ints] = [np.zeros(0, np.int64)]
    for x, y, radius in distinct_rows(discs)[0]:
        steps = np.arange(-(most := min(math.ceil(radius), 1024)), most + 1)
        near = np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2) + np.floor([x, y])
        squares.append(_square_keys(near[lengths(np.maximum(abs(near + 0.5 - (x, y)) - 0.5, 0)) <= radius]))
    merged = squares[0]
    for some in batches(len(squares), 64):
        merged = np.unique(np.concatenate([merged, *squares[some]]))
    return FineSquares(cells, merged.tobytes())


def _discs(track: Track) -> Floats:
    """Rows of X, Y and radius that cover a sense in every frame: one round the eye, or a chain along a narrow shape."""
    far, aside = (
        float(track.reaches.max()),
        max(_half_width(sense) for sense in set(track.senses) if sense) * track.gain,
    )
    centres, radius = track.origins[:, :2], far
    if aside < far / 4:
        count = min(math.ceil(far / (aside + 1)), max(MOST_DISCS // len(track.senses), 4))
        ahead = (np.arange(count)[:, None, None] + 0.5) * far / count * track.axes[:, 1, :2]
        centres, radius = (centres + ahead).reshape(-1, 2), math.hypot(aside, far / count / 2)
    return np.column_stack([centres, np.full(len(centres), radius)])


def _half_width(sense: Sense) -> float:
    """The furthest that the shape is from its forward axis."""
    if isinstance(sense, Strip):
        return math.hypot(sense.width, sense.height) / 2
    if isinstance(sense, Cone):
        return sense.range * math.sin(math.radians(min(sense.angle + sense.vertical_angle, 180) / 2))
    return sense.range


def floor_grid_on(
    mesh: NavMesh, triangles: Ints, cell: float, fine_area: FineSquares | None = None
) -> tuple[FloorGrid, NavPoints]:
    """The floor grid over `triangles`, and its squares' centres as navmesh points.

    Squares are `cell` metres a side. With a `fine_area`, those outside it are coarse, and those inside grow if they
    would be too many.
    """
    if fine_area is None:
        nav_points = grid_points(mesh, triangles, cell)
        sizes = np.full(len(nav_points.points), cell)
    else:
        size, squares = fine_area.cells * cell, np.frombuffer(fine_area.squares, np.int64)

        def is_fine(points: Floats) -> Mask:
            return np.isin(_square_keys(np.floor(points[:, :2] / size)), squares)

        coarse = grid_points(mesh, triangles, size)
        fine_ones = is_fine(coarse.points)
        cell *= min(_doublings(fine_ones.sum() * fine_area.cells**2 / MOST_FINE_SQUARES), fine_area.cells)
        fine = grid_points(mesh, triangles, cell, Blocks(round(size / cell), is_fine))
        nav_points = fine.plus(coarse.select(~fine_ones))
        sizes = np.where(np.arange(len(nav_points.points)) < len(fine.points), cell, size)
    areas = _areas(mesh, triangles, nav_points.triangles, sizes**2)
    return FloorGrid(*map(frozen, (nav_points.points, sizes, areas, mesh.slopes[nav_points.triangles]))), nav_points


def _doublings(excess: float) -> int:
    """The least power of two by which a grid's side must grow to have `excess` times fewer cells."""
    return 1 << max(math.ceil(math.log2(max(excess, 1e-9)) / 2), 0)


def _square_keys(squares: Floats) -> Ints:
    whole = squares.astype(np.int64)
    return (whole[:, 1] << 32) + whole[:, 0]


def _areas(mesh: NavMesh, triangles: Ints, owners: Ints, weights: Floats) -> Floats:
    """The floor area of each square. The true area is shared out, so a corridor is not rounded to whole squares."""
    count, neighbours = len(mesh.triangles), mesh.twin.reshape(-1, 3) // 3
    true = np.bincount(triangles, mesh.areas[triangles], minlength=count)
    held = np.bincount(owners, weights, minlength=count)
    # A sliver holds too many squares or too few by chance, so each triangle is pooled with its neighbours.
    for _ in range(2):
        true, held = (own + np.append(own, 0)[neighbours].sum(axis=1) for own in (true, held))
    areas, islands = weights * true[owners] / held[owners], mesh.islands[owners]
    whole = np.bincount(mesh.islands[triangles], mesh.areas[triangles])
    shared: Floats = areas * whole[islands] / np.bincount(islands, areas)[islands]
    return shared
