"""What the stages of one bake share."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import Any, TypeVar, cast

from .arrays import vec3
from .cache import Cache
from .geometry.backend import Backend
from .geometry.collision import Collision, CollisionFrames
from .navigation.baking.tiles import LaterTileBaker
from .navigation.moving.floor_frames import FloorFrames
from .navigation.navigation import Navigation, NavigationBaker, bake_navigation
from .navigation.navigator import Navigator
from .navigation.player.guess import guessed_start
from .navigation.player.moving_parts import ways_by_movers
from .navigation.player.playable import PlayableFloor, islands_reached
from .navigation.starts import Starts, starts_of
from .navigation.walkers import Jumper, Walker
from .navigation.zones import ZoneFloor
from .progress import Work
from .result import NavMeshData
from .senses.hearing import HearingTargets
from .senses.surroundings import Surroundings
from .senses.tracks import Track, tracks_of
from .snapshot import BakeWarning, Frame, Part, Snapshot

_Answer = TypeVar("_Answer")


class BakeContext:
    """One bake's snapshot, its geometry in each frame, its navmesh, and the answers so far.

    A stage takes what it needs from here and hands that to `cache`. It may add to `warnings`.
    """

    # Set by the navmesh stage, before which only sight runs.
    navigation: Navigation

    def __init__(self, snapshot: Snapshot, collisions: CollisionFrames, backend: Backend, cache: Cache) -> None:
        self.snapshot, self.collisions, self.cache = snapshot, collisions, cache
        self.warnings: list[BakeWarning] = list(snapshot.warnings)
        self._backend = backend
        self._answers: dict[object, Any] = {}

    def need(self, stage: Callable[["BakeContext"], Work[_Answer]]) -> Work[_Answer]:
        """The answer of a stage's function, which is run now unless this bake has run it already."""
        if stage not in self._answers:
            self._answers[stage] = yield from stage(self)
        return cast(_Answer, self._answers[stage])

    def bake_navmesh(self) -> Work[NavMeshData]:
        """The navmesh stage. It also sets `navigation`."""
        snapshot, triangulate = self.snapshot, self._backend.triangulate
        self.navigation = yield from bake_navigation(snapshot, self.collisions.first, triangulate, self.cache)
        stances = [each.stance for each in snapshot.routes] + [each.stance for each in snapshot.rules]
        if "crouch" in stances or any(target.running and target.stance == "crouch" for target in snapshot.targets):
            yield from self.navigation.crouching()
        return self.navigator.mesh.data

    def navigation_of(self, collision: Collision, cache: Cache) -> Work[Navigation]:
        """The navigation that the level would have with other geometry."""
        return bake_navigation(self.snapshot, collision, self._backend.triangulate, cache)

    @property
    def navigator(self) -> Navigator:
        """The navigator for standing."""
        return self.navigation.standing

    @cached_property
    def floors(self) -> FloorFrames:
        """The floor in each frame."""
        snapshot, first, call = self.snapshot, self.navigation, self.cache.call
        frames, baker = snapshot.frames, None
        if not self.collisions.variant.any():
            # Without the markers, so that what is cached by the floors outlasts an edit to those.
            frames = tuple(Frame(frame.number) for frame in frames)
        elif not snapshot.navmesh_parts:
            tiles = call(LaterTileBaker, first.baker)
            baker = call(NavigationBaker, first, tiles, frames, snapshot.zones, snapshot.routes)
        return call(FloorFrames, first, self.collisions.still, frames, snapshot.fps, baker)

    def walker(self, stance: str, *, jumps: bool = False) -> Walker:
        return self.cache.call(Jumper if jumps else Walker, self.navigation, stance == "crouch")

    def over(self, frames: tuple[Frame, ...]) -> "BakeContext":
        """This bake over other frames of the level, which start with the same one."""
        collisions = self.cache.call(
            CollisionFrames, self.collisions.still, tuple(each.moving_parts for each in frames)
        )
        other = BakeContext(replace(self.snapshot, frames=frames), collisions, self._backend, self.cache)
        other.navigation = self.navigation
        return other

    def plus(self, parts: list[Part], cache: Cache) -> "BakeContext":
        """A new bake of the level with more still parts, in which no stage has run yet."""
        snapshot = replace(self.snapshot, parts=(*self.snapshot.parts, *parts))
        moving_parts = [frame.moving_parts for frame in snapshot.frames]
        return BakeContext(
            snapshot, CollisionFrames(self.collisions.still.plus(parts), moving_parts), self._backend, cache
        )

    @cached_property
    def light(self) -> Surroundings:
        """What changes the range of sight."""
        return Surroundings.for_sight(self.snapshot)

    @cached_property
    def noise(self) -> Surroundings:
        """What changes the range of hearing."""
        return Surroundings.for_hearing(self.snapshot, self.collisions)

    @cached_property
    def tracks(self) -> tuple[Track, ...]:
        return tuple(tracks_of(self.snapshot, self.light, self.noise))

    @cached_property
    def tracks_by_observer(self) -> dict[str, tuple[Track, ...]]:
        by_observer: dict[str, tuple[Track, ...]] = {}
        for track in self.tracks:
            by_observer[track.observer] = (*by_observer.get(track.observer, ()), track)
        return by_observer

    @cached_property
    def zone_boxes(self) -> dict[str, ZoneFloor]:
        """By name, all the floor in each zone's box, whether or not a player can get to it."""
        floor = self.navigation.floor
        return {
            zone.name: self.cache.call(ZoneFloor, zone, floor.mesh, floor.agent, floor) for zone in self.snapshot.zones
        }

    @cached_property
    def zones(self) -> dict[str, ZoneFloor]:
        """By name, the playable floor of each zone."""
        if not self.snapshot.zones:
            return {}
        return {name: self.cache.call(_playable_part, box, self.playable) for name, box in self.zone_boxes.items()}

    def zone_of(self, name: str, walker: Walker) -> ZoneFloor:
        """The part of a zone's floor that a walker can use."""
        return self.cache.call(type(walker).zone, walker, self.zones[name], self.playable)

    @cached_property
    def starts(self) -> Starts:
        """Where a player sets out from. With no start on the floor, it is a guess, whose name is empty."""
        floor = self.navigation.floor
        starts = starts_of(self.snapshot, floor, self.hearing_targets.nav_points, self.zone_boxes.values())
        if starts.names:
            return starts
        guess = self.cache.call(guessed_start, floor)
        return Starts(guess, [""] * len(guess.points))

    @cached_property
    def playable(self) -> PlayableFloor:
        floor, (points, names) = self.navigation.floor, self.starts
        reached = islands_reached(floor, points, ways_by_movers(floor, self.snapshot.frames))
        return self.cache.call(
            PlayableFloor, floor, reached.tobytes(), vec3(points.points[0]) if names == [""] else None
        )

    @cached_property
    def hearing_targets(self) -> HearingTargets:
        return self.cache.call(HearingTargets, self.snapshot.targets, self.navigation)


def _playable_part(box: ZoneFloor, playable: PlayableFloor) -> ZoneFloor:
    return box.only(playable.holds[box.triangles])
