"""One tile's bake, however its triangles are handed over."""

import tracemalloc

import numpy as np
import pytest

from addon.core.geometry.triangles import bounds
from addon.core.navigation.baking import batching
from addon.core.navigation.baking.floors import find_floors
from addon.core.navigation.baking.grid import Grid, Triangles
from addon.core.navigation.baking.tile import bake_tile
from addon.core.navigation.enclosures.kinds import SHEET, SOLID
from addon.core.snapshot import Agent
from addon.rays.triangulation import triangulate
from support.sketch import Sketch, scatter_boxes

pytestmark = pytest.mark.one_blender
GRID = Grid(Agent())
ORIGIN = np.full(2, -GRID.width // 2)


def of_corners(corners, kind):
    return Triangles(corners, np.full(len(corners), kind, np.int8), np.zeros(len(corners), bool), *bounds(corners))


def specks(random, count):
    """Tiny triangles that fill a metre's cube."""
    return of_corners(random.uniform(0, 1, (count, 1, 3)) + random.uniform(0, 0.02, (count, 3, 3)), SHEET)


def cluttered(random):
    level = Sketch().floor((-6, 6), (-6, 6))
    scatter_boxes(level, random, 8, reach=5)
    level.box("Shelf", (2, 5), (2, 5), (1.3, 1.5))
    placed = [(part.mesh.vertices @ part.matrices[0, :3, :3].T + part.matrices[0, :3, 3], part) for part in level.parts]
    boxes = of_corners(np.concatenate([vertices[part.mesh.triangles] for vertices, part in placed]), SOLID)
    return Triangles._make(map(np.concatenate, zip(boxes, specks(random, 2000), strict=True)))


def arrays(tile):
    return [tile.patch.vertices, tile.patch.triangles, tile.low.vertices, tile.perches, *tile.moves]


@pytest.mark.parametrize("most", [batching.MOST_FRAGMENTS, 20_000], ids=["whole", "merged"])
@pytest.mark.parametrize("seed", range(2))
def test_a_tile_is_the_same_for_any_order_and_batches(seed, most, monkeypatch):
    monkeypatch.setattr(batching, "MOST_FRAGMENTS", most)
    monkeypatch.setattr(batching, "FRAGMENTS_AT_ONCE", most // 2)
    random = np.random.default_rng(seed)
    triangles = cluttered(random)
    order = random.permutation(len(triangles.kinds))
    split = map(triangles.select, np.split(order, [0, *np.sort(random.integers(len(order), size=6))]))
    one, other = (arrays(bake_tile(batches, ORIGIN, GRID, triangulate)) for batches in ([triangles], split))
    assert all(len(own) and np.array_equal(own, its) for own, its in zip(one, other, strict=True))


@pytest.mark.parametrize("seed", range(3))
def test_merging_fragments_keeps_the_floors_and_their_steps(seed, monkeypatch):
    triangles = cluttered(np.random.default_rng(seed))
    whole = batching.rasterise([triangles], ORIGIN, GRID)
    monkeypatch.setattr(batching, "MOST_FRAGMENTS", 0)
    merged = batching.rasterise([triangles], ORIGIN, GRID)
    assert len(merged.bottom) < len(whole.bottom)
    one, other = find_floors(whole, GRID), find_floors(merged, GRID)
    assert np.array_equal(one.key, other.key) and np.array_equal(one.links, other.links)


def test_memory_does_not_grow_with_the_number_of_tiny_triangles(monkeypatch):
    monkeypatch.setattr(batching, "MOST_FRAGMENTS", 50_000)
    random, peaks = np.random.default_rng(0), []
    for count in (3, 30):
        tracemalloc.start()
        batching.rasterise((specks(random, 5000) for _ in range(count)), ORIGIN, GRID)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.5 * peaks[0]
