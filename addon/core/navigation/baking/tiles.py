"""Splits a level into tiles with a quadtree, so that work follows the occupied area, and bakes each once."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from ...arrays import Floats
from ...errors import SightlineError
from ...geometry.backend import Triangulate
from ...geometry.store import GeometryStore, overlapping
from ...limits import MAX_CELLS
from ...progress import Progress, Work
from ..enclosures.kinds import SOLID, ShellKinds
from .clearance import clearances
from .contours import trace_contours
from .floors import find_floors, ground_heights
from .grid import TILE, Grid, Patch, Triangles
from .plains import plain, touching
from .raster import faces, rasterise
from .sheets import find_sheets
from .surface import build_patch


class Block(NamedTuple):
    """A square of `size` tiles a side, starting at tile (`x`, `y`)."""

    x: int
    y: int
    size: int

    def quarters(self) -> list["Block"]:
        half = self.size // 2
        return [Block(self.x + dx, self.y + dy, half) for dy in (0, half) for dx in (0, half)]


class _BakedBlock(NamedTuple):
    """A block's result while its parts have this `key`: a patch, nothing, or a split into quarters."""

    key: int
    patch: Patch | None
    split: bool = False


class TileBaker:
    """Bakes the navmesh block by block. It caches each by the parts that touch it, so an edit redoes only those."""

    def __init__(self, grid: Grid, triangulate: Triangulate) -> None:
        self.grid = grid
        self._triangulate = triangulate
        self._known: dict[Block, _BakedBlock] = {}

    def patches(self, kinds: ShellKinds) -> Work[tuple[Patch, ...]]:
        """The navmesh of each block that has any. Afterwards it forgets the blocks that the level no longer has."""
        leaves: list[tuple[Block, int]] = []
        split: set[Block] = set()
        unbaked = 0
        for block in self._roots(kinds.table.store):
            for leaf, key in self._leaves(block, kinds, partial(self._triangles, kinds, block), split):
                leaves.append((leaf, key))
                unbaked += not self._is_known(leaf, key)
                self._refuse_if_over(unbaked)
                yield Progress(0.0)
        todo = [(leaf, key) for leaf, key in leaves if not self._is_known(leaf, key)]
        for done, (leaf, key) in enumerate(todo):
            self._known[leaf] = _BakedBlock(
                key, self._bake(leaf, self._without_far_scenery(self._triangles(kinds, leaf)))
            )
            yield Progress((done + 1) / len(todo))
        used = {leaf for leaf, _ in leaves}
        self._known = {block: known for block, known in self._known.items() if block in used or block in split}
        return tuple(patch for leaf, _ in leaves if (patch := self._known[leaf].patch))

    def _roots(self, store: GeometryStore) -> list[Block]:
        """The four blocks round the origin that hold the level."""
        extent = max(
            max(abs(batch.low[present, :2]).max(initial=0), abs(batch.high[present, :2]).max(initial=0))
            for batch, present in store.batches()
        )
        size = 1 << int(extent / self.grid.cell / TILE + 1).bit_length()
        return Block(-size, -size, 2 * size).quarters()

    def _leaves(
        self, block: Block, kinds: ShellKinds, source: Callable[[], Triangles], split: set[Block]
    ) -> Iterator[tuple[Block, int]]:
        """The blocks in `block` that are not split further, each with its key. Those that are go into `split`."""
        low, high = self._bounds(block)
        key = kinds.key_within(low, high)
        if not key:
            return
        triangles = cache(lambda: self._without_far_scenery(_touching(source(), low, high)))
        if not self._is_known(block, key):
            if not len(triangles().kinds):
                self._known[block] = _BakedBlock(key, None)
            elif patch := plain(triangles(), self._square(block), low, high, self.grid):
                self._known[block] = _BakedBlock(key, patch)
            elif block.size > 1:
                self._known[block] = _BakedBlock(key, None, split=True)
        if self._is_known(block, key) and self._known[block].split:
            split.add(block)
            for quarter in block.quarters():
                yield from self._leaves(quarter, kinds, triangles, split)
        else:
            yield block, key

    def _is_known(self, block: Block, key: int) -> bool:
        return block in self._known and self._known[block].key == key

    def _refuse_if_over(self, tiles: int) -> None:
        if tiles * TILE**2 > MAX_CELLS:
            raise SightlineError(
                f"The navmesh would need more than {MAX_CELLS:,} cells of {self.grid.cell:.3g} m. Raise "
                "cell_size under [agent], set blocks_movement = false on distant scenery, or check the unit scale."
            )

    def _square(self, block: Block) -> Floats:
        return self.grid.to_world((np.array([block.x, block.y]) + np.array([[0], [block.size]])) * TILE + 0.5)

    def _bounds(self, block: Block) -> tuple[Floats, Floats]:
        low, high = self._square(block)
        margin = (self.grid.margin + 0.5) * self.grid.cell
        return low - margin, high + margin

    def _triangles(self, kinds: ShellKinds, block: Block) -> Triangles:
        found = []
        for batch, present, shells in kinds.table.batches():
            near = batch.triangles_within(*self._bounds(block))
            near = near[
                batch.soup.where(lambda surface: surface.blocks_movement, near) & present[batch.soup.part[near]]
            ]
            shell, corners = shells[batch.shells.of_triangle[near]], batch.soup.corners.take(near, 0)
            flipped = np.flatnonzero(kinds.flipped[shell])
            corners[flipped] = corners[flipped, ::-1]
            low, high = batch.triangle_low.take(near, 0), batch.triangle_high.take(near, 0)
            found.append(Triangles(corners, kinds.for_walking[shell], kinds.scenery[shell], low, high))
        return found[0] if len(found) == 1 else Triangles(*map(np.concatenate, zip(*found, strict=True)))

    def _without_far_scenery(self, triangles: Triangles) -> Triangles:
        """The triangles, less the scenery that is far above or below all others. A solid has to stay whole."""
        if not triangles.scenery.any():
            return triangles
        others = ~triangles.scenery
        if not others.any():
            return triangles.select(np.zeros(0, np.intp))
        low, high, reach = triangles.low[:, 2], triangles.high[:, 2], self.grid.agent.height + self.grid.agent.climb
        near = (high >= low[others].min() - reach) & (low <= high[others].max() + reach)
        return triangles.select(np.flatnonzero(near | (triangles.kinds == SOLID)))

    def _bake(self, tile: Block, triangles: Triangles) -> Patch | None:
        grid = self.grid
        if not faces(triangles, grid)[1].any():
            return None
        origin = np.array([tile.x, tile.y]) * TILE - grid.margin
        fragments = rasterise(triangles, origin, grid)
        if not fragments.walkable.any():
            return None
        floors = find_floors(fragments, grid)
        sheets = find_sheets(floors, clearances(floors, fragments, grid), grid)
        if sheets.sheet.max() < 0:
            return None
        heights = ground_heights(floors, grid)
        contours = trace_contours(floors, sheets, heights)
        return build_patch(contours, floors, sheets, heights, origin, grid, self._triangulate)


def _touching(triangles: Triangles, low: Floats, high: Floats) -> Triangles:
    """The triangles that may touch the square from `low` to `high`."""
    near = np.flatnonzero(overlapping(triangles.low, triangles.high, low, high))
    # Only a large triangle can have its bounds on the square and lie far from it.
    span = triangles.high.take(near, 0) - triangles.low.take(near, 0)
    large = np.flatnonzero(np.minimum(span[:, 0], span[:, 1]) > (high[0] - low[0]) / 8)
    return triangles.select(np.delete(near, large[~touching(triangles.corners[near[large], :, :2], low, high)]))
