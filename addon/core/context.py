"""What the stages of one bake share."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import Any, TypeVar, cast

from .cache import Cache
from .geometry.backend import Backend
from .geometry.collision import CollisionFrames
from .navigation.gaps import Gaps
from .navigation.marked_floor import MarkedFloor, marked_floor
from .navigation.navigator import Navigator, bake_navigator
from .navigation.zones import ZoneFloor
from .progress import Work
from .result import NavMeshData
from .senses.hearing import HearingTargets
from .senses.tracks import Track, tracks_of
from .snapshot import BakeWarning, Frame, Snapshot

_Answer = TypeVar("_Answer")


class BakeContext:
    """One bake's snapshot, its geometry in each frame, its navmesh, and the answers so far.

    A stage takes what it needs from here and hands that to `cache`. It may add to `warnings`.
    """

    # Set by the navmesh stage, before which only sight runs.
    navigator: Navigator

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
        """The navmesh stage. It also sets `navigator`."""
        triangulate = self._backend.triangulate
        self.navigator = yield from bake_navigator(self.snapshot, self.collisions.first, triangulate, self.cache)
        return self.navigator.mesh.data

    def over(self, frames: tuple[Frame, ...]) -> "BakeContext":
        """This bake over other frames of the level, which start with the same one."""
        collisions = self.cache.call(
            CollisionFrames, self.collisions.still, tuple(each.moving_parts for each in frames)
        )
        other = BakeContext(replace(self.snapshot, frames=frames), collisions, self._backend, self.cache)
        other.navigator = self.navigator
        return other

    @cached_property
    def tracks(self) -> tuple[Track, ...]:
        return tuple(tracks_of(self.snapshot))

    @cached_property
    def tracks_by_observer(self) -> dict[str, tuple[Track, ...]]:
        by_observer: dict[str, tuple[Track, ...]] = {}
        for track in self.tracks:
            by_observer[track.observer] = (*by_observer.get(track.observer, ()), track)
        return by_observer

    @cached_property
    def zones(self) -> dict[str, ZoneFloor]:
        mesh, climb = self.navigator.mesh, self.snapshot.agent.climb
        return {zone.name: self.cache.call(ZoneFloor, zone, mesh, climb) for zone in self.snapshot.zones}

    @cached_property
    def marked_floor(self) -> MarkedFloor:
        return marked_floor(self.navigator, self.snapshot.frames, self.zones.values())

    @cached_property
    def hearing_targets(self) -> HearingTargets:
        return self.cache.call(HearingTargets, self.snapshot.targets, self.navigator)

    @cached_property
    def gaps(self) -> Gaps:
        return self.cache.call(Gaps, self.navigator)
