"""The page's data on what does not move: storeys, floor, moves, walls and floor maps."""

from collections.abc import Sequence
from itertools import repeat
from typing import Any

import numpy as np

from ....core.analyses.exposure_maps import WATCHED_STEPS
from ....core.analyses.floor_map import FloorMap, MapClass
from ....core.arrays import Floats, Ints, first_of_each
from ....core.result import MOVE_KINDS, Exposure, FloorGrid, PlayableData, Result
from ....core.senses.floor_noise import noisy_faces
from ...document.content import rounded
from ...document.exposure_grid import squares
from ...document.packing import pack
from ...findings import Findings
from ...floor_maps import BASELINE, CHANGE_BY_SOME, floor_maps_of
from ...floor_plan.plan import FloorPlan
from ...floor_plan.walls import CENTIMETRES, Walls
from ...map_captions import frames_words, heights_words

# Past this many seen squares, summed over the observers, the page does without each observer's own exposure map.
_MOST_COVERAGE = 50_000_000
# The same for the time that each one watches, which takes a bit for each square and frame.
_MOST_WATCH_BYTES = 4_000_000
_MOST_NOISY_TRIANGLES = 100_000
_AREA_STEPS = 1000
# Metres. The places on a perch get one dot for each cube of this size.
_PERCH_SPACING = 0.4
# Floor maps are translucent, so that cones and routes show on them. The class that covers most floor is faintest.
_OPACITY = 0.5
_OPACITIES = {"exposure": (0.16, 0.62, 0.4), "change": (0.5, 0.85, 0.85, 0.6)}


def ground_data(findings: Findings, plan: FloorPlan) -> dict[str, Any]:
    """The data that ground.js and floor-maps.js load."""
    result = findings.result
    maps = floor_maps_of(result)
    grids = {grid: _PageGrid(grid, plan) for grid in dict.fromkeys(floor_map.grid for floor_map in maps.values())}
    exposure, floor = result.exposure, result.playable
    return {
        "cuts": rounded(plan.storeys.cuts),
        "storeys": [{**_storey(plan, storey), **walls_data(walls)} for storey, walls in enumerate(plan.walls)],
        "floor": floor and {**_triangles(floor), "perches": _perches(floor), "moves": _moves(floor)},
        "grids": [grid.layers for grid in grids.values()],
        "views": [
            {
                **_floor_map(key, floor_map, grids[floor_map.grid], list(grids).index(floor_map.grid)),
                "when": frames_words(result, key),
            }
            for key, floor_map in maps.items()
        ],
        "coverage": _coverage(result, exposure, grids[exposure.grid]) if exposure and exposure.grid in grids else None,
        "noisy": _noisy_floors(result),
    }


def walls_data(walls: Walls) -> dict[str, str]:
    """The packed segments of each kind of wall."""
    return {kind: pack(*segments.T) for kind, segments in walls._asdict().items()}


def pack_points(points: Floats) -> str:
    """Packs rows of coordinates, given in metres, as columns of whole centimetres."""
    return pack(*np.rint(points.T * CENTIMETRES).astype(np.int64))


class _PageGrid:
    """A floor grid packed for the page: size by size, row by row. `order` has the squares' indices in that order."""

    def __init__(self, grid: FloorGrid, plan: FloorPlan) -> None:
        storeys = plan.storeys.at_height(grid.points[:, 2])
        groups = list(squares(grid))
        self.order = np.concatenate([group.indices for group in groups])
        self.layers = [
            {"cell": cell, "data": pack(columns, rows, storeys[indices])} for cell, indices, columns, rows in groups
        ]


def _storey(plan: FloorPlan, storey: int) -> dict[str, Any]:
    """The area and `range` of a storey's floor, and the `heights` of most of it: a few steps do not widen those."""
    floor = plan.storeys.floor_of(storey)
    heights = (np.quantile(floor.heights, (0.05, 0.95)).round(1) + 0.0).tolist() if len(floor.heights) else None
    area = round(len(floor.heights) * floor.grid.cell**2)
    return {"heights": heights, "range": heights_words(plan.storeys, storey), "area": area}


def _triangles(floor: PlayableData) -> dict[str, str]:
    """The navmesh, and the crouch-high floor that is playable."""
    shown = ~floor.perch & (floor.playable | ~floor.low)
    used, corners = np.unique(floor.triangles[shown], return_inverse=True)
    columns = np.stack([floor.islands, floor.playable, floor.low])[:, shown]
    return {"vertices": pack_points(floor.vertices[used]), "triangles": pack(*corners.reshape(-1, 3).T, *columns)}


def _perches(floor: PlayableData) -> str:
    """Points on the playable perches."""
    points = floor.vertices[floor.triangles[floor.perch & floor.playable]].mean(axis=1)
    return pack_points(points[first_of_each(np.floor(points / _PERCH_SPACING))])


def _moves(floor: PlayableData) -> dict[str, str]:
    """By kind, the moves that start on playable floor: each one's start, and the step from there to its end."""
    steps = np.hstack([floor.moves[:, 0], floor.moves[:, 1] - floor.moves[:, 0]])
    return {
        kind: pack_points(steps[floor.move_playable & (floor.move_kinds == number)])
        for number, kind in enumerate(MOVE_KINDS)
    }


def _floor_map(key: str, floor_map: FloorMap, grid: _PageGrid, grid_number: int) -> dict[str, Any]:
    return {
        "key": key,
        "title": floor_map.title,
        "grid": grid_number,
        "classes": pack(floor_map.classes[grid.order]),
        "legend": [
            {**entry, "area": rounded(area)}
            for entry, area in zip(_legend(key, floor_map.legend), floor_map.areas, strict=True)
        ],
        "lines": [{**own._asdict(), "segments": pack_points(own.segments.reshape(-1, 3))} for own in floor_map.lines],
        "labels": rounded(floor_map.labels),
        "since": None if floor_map.since is None else pack(*_tenths(floor_map.since[:, grid.order])),
        "areas": None
        if floor_map.since is None
        else pack(np.rint(floor_map.grid.areas[grid.order] * 1e4).astype(np.int64)),
    }


def _legend(key: str, classes: Sequence[MapClass]) -> list[dict[str, Any]]:
    opacities = _OPACITIES.get(key, repeat(_OPACITY))
    return [{**own._asdict(), "opacity": opacity} for own, opacity in zip(classes, opacities, strict=False)]


def _noisy_floors(result: Result) -> list[dict[str, Any]]:
    """For each noise, the corners of the faces that have it, and the name and middle of each object with some."""
    return [
        {"noise": own.noise, "corners": pack_points(own.corners.reshape(-1, 3)), "labels": rounded(own.places)}
        for own in noisy_faces(result.snapshot.parts, _MOST_NOISY_TRIANGLES)
    ]


def _tenths(seconds: Floats) -> Ints:
    """Whole tenths of a second, with -1 for never."""
    return np.where(np.isfinite(seconds), np.ceil(seconds * 10), -1).astype(np.int64)


def _coverage(result: Result, exposure: Exposure, grid: _PageGrid) -> dict[str, Any] | None:
    """What the page needs to map any choice of observers: the squares each covers, and each square's share of floor."""
    if sum(len(coverage.stand) for coverage in exposure.by_observer.values()) > _MOST_COVERAGE:
        return None
    floor_grid, rank = exposure.grid, np.empty_like(grid.order)
    rank[grid.order] = np.arange(len(rank))
    change, timed = result.answers.get(BASELINE), sum(bits.size for bits in exposure.when.values()) <= _MOST_WATCH_BYTES
    return {
        "change": change and {"before": pack(change.before[grid.order]), "legend": _legend("change", CHANGE_BY_SOME)},
        "watched": _watched(exposure, rank) if timed and exposure.frames > 1 else None,
        "steps": _AREA_STEPS,
        "shares": pack(np.rint(floor_grid.areas / floor_grid.sizes**2 * _AREA_STEPS).astype(np.int64)[grid.order]),
        "observers": [
            {"name": name, "runs": {layer: _runs(rank[covered]) for layer, covered in coverage._asdict().items()}}
            for name, coverage in sorted(exposure.by_observer.items())
        ],
    }


def _watched(exposure: Exposure, rank: Ints) -> dict[str, Any]:
    """For each observer, the bytes of `Exposure.when` as columns, with its squares in the page's order."""
    ordered = {name: bits[np.argsort(rank[exposure.by_observer[name].stand])] for name, bits in exposure.when.items()}
    bits = [(name, pack(*ordered[name].T)) for name in sorted(ordered)]
    return {"frames": exposure.sampled, "percents": WATCHED_STEPS[:-1], "bits": bits}


def _runs(indices: Ints) -> str:
    """The first and last of each run of consecutive numbers, as two columns."""
    ordered = np.sort(indices)
    return pack(ordered[np.diff(ordered, prepend=-2) > 1], ordered[np.diff(ordered, append=2**31 - 1) > 1])
