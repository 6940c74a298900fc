"""Splits a level into tiles with a quadtree, so that work follows the occupied area, and bakes each once."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple, Protocol
from weakref import WeakKeyDictionary

import numpy as np

from ...arrays import Floats, Ints, overlapping
from ...errors import SightlineError
from ...geometry.backend import Triangulate
from ...geometry.store import GeometryStore
from ...limits import MAX_CELLS
from ...progress import Progress, Work
from ..enclosures.kinds import ShellKinds
from .grid import TILE, Grid, Patch, Triangles
from .obstacles import gathered, may_touch, triangles_in
from .plains import plain
from .tile import Moves, Tile, bake_tile


class Block(NamedTuple):
    """A square of `size` tiles a side, starting at tile (`x`, `y`)."""

    x: int
    y: int
    size: int

    def quarters(self) -> list["Block"]:
        half = self.size // 2
        return [Block(self.x + dx, self.y + dy, half) for dy in (0, half) for dx in (0, half)]


Tiles = tuple[tuple[Block, Tile], ...]
# Tiles. After an edit of no more than this, the navmesh does not wait for their extras. Each holds its cells meanwhile.
MOST_PUT_OFF = 4
# The patches of later frames' floors that are kept. The one that was used longest ago goes first.
LATER_PATCHES_KEPT = 2000


class Bounded(Protocol):
    """Triangles, of which `low` and `high` are the bounds."""

    @property
    def low(self) -> Floats: ...

    @property
    def high(self) -> Floats: ...


class _BakedBlock(NamedTuple):
    """A block's result while its parts have this `key`: a tile, nothing, or a split into quarters."""

    key: int
    tile: Tile | None
    split: bool = False


class TileBaker:
    """Bakes the navmesh block by block. It caches each by the parts that touch it, so an edit redoes only those.

    Given an `authored` navmesh, it finds only perches and moves, and only in the blocks that hold some of that.
    """

    def __init__(self, grid: Grid, triangulate: Triangulate, authored: Bounded | None = None) -> None:
        self.grid, self._authored = grid, authored
        self._triangulate = None if authored else triangulate
        self._known: dict[Block, _BakedBlock] = {}
        self._unfinished: dict[Block, Tile] = {}
        self._crouching: WeakKeyDictionary[Tile, Patch | None] = WeakKeyDictionary()

    def tiles(self, kinds: ShellKinds) -> Work[Tiles]:
        """The tile of each block that has one. Afterwards it forgets the blocks that the level no longer has."""
        leaves: list[tuple[Block, int]] = []
        split: set[Block] = set()
        unbaked, is_edit = 0, bool(self._known)
        for block in self._roots(kinds.table.store):
            for leaf, key in self._leaves(block, kinds, split):
                leaves.append((leaf, key))
                unbaked += not self._is_known(leaf, key)
                self._refuse_if_over(unbaked)
                yield Progress(0.0)
        todo = [(leaf, key) for leaf, key in leaves if not self._is_known(leaf, key)]
        for done, (leaf, key) in enumerate(todo):
            tile = self._tile(leaf, key, kinds, MOST_PUT_OFF if is_edit and len(todo) <= MOST_PUT_OFF else 0)
            self._known[leaf] = _BakedBlock(key, tile)
            yield Progress((done + 1) / len(todo))
        used = {leaf for leaf, _ in leaves}
        self._known = {block: known for block, known in self._known.items() if block in used or block in split}
        return tuple((leaf, own) for leaf, _ in leaves if (own := self._known[leaf].tile))

    def crouching_patches(self, kinds: ShellKinds, tiles: Tiles) -> Work[list[Patch]]:
        """The patches of some tiles for a crouch. Only the tiles that have a low ceiling are baked again."""
        agent = self.grid.agent
        grid = Grid(replace(agent, height=agent.least_height, jump=0, drop=0, leap=0))
        for done, (block, tile) in enumerate(tiles):
            if tile.extras().differs_crouched and tile not in self._crouching:
                self._crouching[tile] = bake_tile(*self._input(block, kinds, grid), grid, self._triangulate).patch
                yield Progress(done / len(tiles))
        return [patch for _, tile in tiles if (patch := self._crouching.get(tile, tile.patch))]

    def _tile(self, block: Block, key: int, kinds: ShellKinds, put_off: int) -> Tile:
        """A new tile, whose extras wait until they are asked for. It finds those of all but the `put_off` latest."""
        self._unfinished.pop(block, None)
        tile = self._unfinished[block] = self._bake(block, kinds)
        while len(self._unfinished) > put_off:
            self._unfinished.pop(next(iter(self._unfinished))).extras()
        return tile

    def _bake(self, block: Block, kinds: ShellKinds) -> Tile:
        return bake_tile(*self._input(block, kinds, self.grid), self.grid, self._triangulate)

    def _input(self, block: Block, kinds: ShellKinds, grid: Grid) -> tuple[Iterable[Triangles], Ints]:
        """A tile's triangles, and the cell at which its margin starts."""
        _, triangles = gathered(triangles_in(kinds, *self.bounds(block)), self.grid)
        return triangles, np.array([block.x, block.y]) * TILE - grid.margin

    def _roots(self, store: GeometryStore) -> list[Block]:
        """The four blocks round the origin that hold the level."""
        extent = max(
            max(abs(batch.low[present, :2]).max(initial=0), abs(batch.high[present, :2]).max(initial=0))
            for batch, present in store.batches()
        )
        size = 1 << int(extent / self.grid.cell / TILE + 1).bit_length()
        return Block(-size, -size, 2 * size).quarters()

    def _leaves(self, block: Block, kinds: ShellKinds, split: set[Block]) -> Iterator[tuple[Block, int]]:
        """The blocks in `block` that are not split further, each with its key. Those that are go into `split`."""
        low, high = self.bounds(block)
        key = kinds.key_within(low, high)
        if not key or (self._authored and not overlapping(self._authored.low, self._authored.high, low, high).any()):
            return
        if not self._is_known(block, key):
            is_bare = not kinds.holds_obstacle(*self._square(block))
            triangles = gathered(triangles_in(kinds, low, high), self.grid)[0] if is_bare else None
            if triangles and not len(triangles.kinds):
                self._known[block] = _BakedBlock(key, None)
            elif triangles and (patch := self._plain(triangles, block)):
                self._known[block] = _BakedBlock(key, Tile(patch))
            elif block.size > 1:
                self._known[block] = _BakedBlock(key, None, split=True)
        if self._is_known(block, key) and self._known[block].split:
            split.add(block)
            for quarter in block.quarters():
                yield from self._leaves(quarter, kinds, split)
        else:
            yield block, key

    def _plain(self, triangles: Triangles, block: Block) -> Patch | None:
        square, margin = self._square(block), (self.grid.bare_margin + 0.5) * self.grid.cell
        low, high = square[0] - margin, square[1] + margin
        return plain(triangles.select(np.flatnonzero(may_touch(triangles, low, high))), square, low, high, self.grid)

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

    def bounds(self, block: Block) -> tuple[Floats, Floats]:
        """The corners of a block with its margin."""
        low, high = self._square(block)
        margin = (self.grid.margin + 0.5) * self.grid.cell
        return low - margin, high + margin


class LaterTileBaker(TileBaker):
    """Bakes the tiles of later frames. It takes those that are unchanged from the `first` frame's baker.

    It keeps the patches that it has baked, since a door comes back to where it was, but never their cells.
    """

    def __init__(self, first: TileBaker) -> None:
        assert first._triangulate
        super().__init__(first.grid, first._triangulate)
        self._first, self._crouching = first, first._crouching
        self._patches: dict[tuple[Block, int], Patch | None] = {}

    def _is_known(self, block: Block, key: int) -> bool:
        if self._first._is_known(block, key):
            self._known[block] = self._first._known[block]
        return super()._is_known(block, key)

    def _tile(self, block: Block, key: int, kinds: ShellKinds, put_off: int) -> Tile:
        known = (block, key) in self._patches
        patch = self._patches[block, key] = self._patches.pop((block, key)) if known else self._bake(block, kinds).patch
        if len(self._patches) > LATER_PATCHES_KEPT:
            del self._patches[next(iter(self._patches))]
        return Tile(patch, lambda: self._bake(block, kinds).extras())


def moves_round(point: Floats, kinds: ShellKinds, grid: Grid, without: str | None = None) -> Moves:
    """The moves whose middle is in one tile of `grid` that is centred on a point, `without` the parts of one name."""
    origin = np.floor(grid.to_cells(point[:2])).astype(np.int64) - grid.width // 2
    triangles = triangles_in(kinds, *grid.to_world(origin + np.array([[0.0], [grid.width]])), without=without)
    return bake_tile(triangles, origin, grid, None).extras().moves
