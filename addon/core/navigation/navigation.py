"""`Navigation`, which has the navmesh of each stance and all the floor of a player, and the function that bakes it."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from ..arrays import Floats, overlapping
from ..cache import Cache
from ..errors import SightlineError
from ..geometry.backend import Triangulate
from ..geometry.collision import Collision
from ..progress import Progress, Work, finish
from ..snapshot import Frame, Link, Route, Snapshot, Zone
from .authored.floating import floating_heights, lowered
from .authored.joining import authored_mesh
from .baking.grid import Grid
from .baking.tiles import LaterTileBaker, TileBaker, Tiles
from .enclosures.kinds import ShellKinds
from .enclosures.overhead import Overhead
from .enclosures.places import Places
from .enclosures.rooms import Rooms
from .enclosures.scenery import Backdrops, Clusters
from .enclosures.table import ShellTable
from .mesh import baked_mesh
from .navigator import Navigator
from .player.floor import WholeFloor
from .player.rough_ways import RoughWays
from .player.travel import TravelNodes
from .snapping import MOST_DROP


class Navigation:
    """The `standing` navigator, and what is made from the same tiles when it is first needed.

    It `lacks_moves` if an authored navmesh is too large to search for them, and `lacks_ground` if it has no geometry
    to search.
    """

    def __init__(self, standing: Navigator, links: tuple[Link, ...], baker: TileBaker, tiles: Tiles | None) -> None:
        self.standing, self.lacks_moves = standing, tiles is None
        self.lacks_ground = standing.mesh.authored and standing.agent.has_moves and tiles == ()
        self.links, self.baker, self._tiles = links, baker, tiles or ()
        self._crouching: Navigator | None = None

    @cached_property
    def floor(self) -> WholeFloor:
        return WholeFloor(self.standing, self.links, [tile.extras() for _, tile in self._tiles])

    @cached_property
    def rough_ways(self) -> RoughWays:
        return RoughWays(self.floor)

    @cached_property
    def travel_nodes(self) -> TravelNodes:
        return TravelNodes(self.floor)

    def find_extras(self) -> Work[None]:
        """Finds, a tile at a time, what `floor` needs and the navmesh did not wait for."""
        for done, (_, tile) in enumerate(self._tiles):
            tile.extras()
            yield Progress(done / len(self._tiles))

    def of_stance(self, stance: str) -> Navigator:
        return finish(self.crouching()) if stance == "crouch" else self.standing

    def crouching(self) -> Work[Navigator]:
        """The navigator for a crouch. It is the standing one if the level has no crouch-high floor."""
        if self._crouching is None:
            self._crouching = yield from self._crouching_on(self._tiles)
        return self._crouching

    def crouching_within(self, squares: tuple[tuple[float, ...], ...]) -> Work[Navigator]:
        """A navigator for a crouch that may end outside some squares, each given as its least and most X and Y."""
        low, high = np.array(squares).reshape(-1, 2, 2).swapaxes(0, 1)
        return self._crouching_on(
            tuple(own for own in self._tiles if overlapping(low, high, *self.baker.bounds(own[0])).any())
        )

    def _crouching_on(self, tiles: Tiles) -> Work[Navigator]:
        own = self.standing
        if not any(tile.extras().differs_crouched for _, tile in tiles):
            return own
        patches = yield from self.baker.crouching_patches(own.shells, tiles)
        agent = replace(own.agent, height=own.agent.least_height)
        return Navigator(baked_mesh(patches, agent), agent, own.collision, self.links, own.shells)


def bake_navigation(
    snapshot: Snapshot, collision: Collision, triangulate: Triangulate, cache: Cache
) -> Work[Navigation]:
    """The level's navigation: the same one while the geometry, its shells' kinds, the agent and the links stay."""
    agent, links = replace(snapshot.agent, speed=0.0, crouch_speed=0.0), snapshot.links
    grid, places = Grid(agent), Places(snapshot, collision.movement, MOST_DROP)
    if not snapshot.navmesh_parts:
        return (yield from _baked(collision, places, links, cache.call(TileBaker, grid, triangulate), cache))
    kinds = cache.call(Rooms, cache.call(ShellTable, collision, agent)).kinds(places)
    given = cache.call(authored_mesh, snapshot.navmesh_parts, agent)
    mesh = cache.call(lowered, given, cache.call(floating_heights, given, collision, agent))
    baker = cache.call(TileBaker, grid, triangulate, given)
    if agent.has_moves:
        kinds = yield from _within_reach(kinds, places, grid, cache, (given.low, given.high))
    tiles = yield from cache.work(_tiles_unless_too_many, baker, kinds)
    return cache.call(Navigation, cache.call(Navigator, mesh, agent, collision, links, kinds), links, baker, tiles)


class NavigationBaker:
    """Bakes a level's navigation again with its moving parts elsewhere. The last arguments are as in `Snapshot`."""

    def __init__(
        self,
        first: Navigation,
        tiles: LaterTileBaker,
        frames: tuple[Frame, ...],
        zones: tuple[Zone, ...],
        routes: tuple[Route, ...],
    ) -> None:
        self._tiles, self._links, self._cache = tiles, first.links, Cache()
        snapshot = Snapshot(frames, zones=zones, links=first.links, routes=routes, agent=first.standing.agent)
        self._places = Places(snapshot, first.standing.collision.movement, MOST_DROP)

    def again(self, collision: Collision) -> Work[Navigation]:
        self._cache.start_bake()
        navigation = yield from _baked(collision, self._places, self._links, self._tiles, self._cache)
        self._cache.finish_bake()
        return navigation


def _baked(
    collision: Collision, places: Places, links: tuple[Link, ...], baker: TileBaker, cache: Cache
) -> Work[Navigation]:
    grid, agent = baker.grid, baker.grid.agent

    def baked(kinds: ShellKinds) -> Work[Navigation]:
        tiles = yield from cache.work(TileBaker.tiles, baker, kinds)
        mesh = cache.call(baked_mesh, tuple(tile.patch for _, tile in tiles if tile.patch), agent)
        return cache.call(Navigation, cache.call(Navigator, mesh, agent, collision, links, kinds), links, baker, tiles)

    kinds = cache.call(Rooms, cache.call(ShellTable, collision, agent)).kinds(places)
    kinds = kinds.with_scenery(cache.call(Backdrops, kinds, grid.least_upness).unreached(places))
    near = kinds.with_scenery(cache.call(Clusters, kinds, grid.least_upness).distant(places))
    # With nothing on the floor, the playable floor is guessed from all of it, however far away or high up.
    if any(map(len, places.starts())) and (near := (yield from _within_reach(near, places, grid, cache))) is not kinds:
        navigation = yield from baked(near)
        if any((navigation.standing.snap(points).triangles >= 0).any() for points in places.starts()):
            return navigation
    return (yield from baked(kinds))


def _within_reach(
    kinds: ShellKinds, places: Places, grid: Grid, cache: Cache, *floors: tuple[Floats, Floats]
) -> Work[ShellKinds]:
    """The kinds, with what is out of reach overhead. `floors` are boxes that a player can get to."""
    if not (overhead := (yield from cache.work(Overhead.of, kinds, grid.least_upness))):
        return kinds
    entered = overhead.entered(*map(np.concatenate, zip(places.boxes, *floors, strict=True)))
    overhead = yield from cache.work(Overhead.with_whole, overhead, entered)
    return cache.call(ShellKinds.with_overhead, kinds, overhead)


def _tiles_unless_too_many(baker: TileBaker, kinds: ShellKinds) -> Work[Tiles | None]:
    """The tiles along an authored navmesh. A level may have one because it is too large to bake."""
    try:
        return (yield from baker.tiles(kinds)) if baker.grid.agent.has_moves else ()
    except SightlineError:
        return None
