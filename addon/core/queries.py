"""Follow-up questions about a result, answered by the code that made it."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from .arrays import Floats, Mask, Vec3, lengths
from .geometry.collision import CollisionFrames
from .geometry.raycast import RayScene
from .limits import NO_LIMIT
from .navigation.walkers import Walker
from .result import BodyRay, RouteResult, SenseResult
from .routes.walks import shortest_routes
from .routes.way_to import WaysFromStarts
from .senses.hearing import HearingTargets, hearing_paths
from .senses.hearing_outline import hearing_outline
from .senses.sight import body_rays
from .senses.surroundings import Surroundings
from .snapshot import Hearing, Observer, Sight, Snapshot, Target


@dataclass(frozen=True, eq=False)
class FrameQueries:
    """Implements `result.Queries` for the baked frame of index `frame`.

    Until the navmesh is baked, `runners` is None and questions about walking or hearing have empty answers.
    So it is with `ways` and the playable floor.
    """

    snapshot: Snapshot
    collisions: CollisionFrames
    runners: HearingTargets | None = None
    ways: WaysFromStarts | None = None
    frame: int = 0

    def at(self, frame: int) -> "FrameQueries":
        runners = self.runners and HearingTargets(self.snapshot.frames[frame].targets, self.runners.navigation)
        return replace(self, frame=frame, runners=runners)

    def cast(self, starts: Floats, ends: Floats) -> tuple[Floats, NDArray[np.object_]]:
        return _first_hits(self.collisions.at(self.frame).sight, starts, ends)

    def cast_body(self, starts: Floats, ends: Floats) -> tuple[Floats, NDArray[np.object_]]:
        return _first_hits(self.collisions.at(self.frame).movement, starts, ends)

    def clear(self, eye: Vec3, ends: Floats) -> Mask:
        return ~self.collisions.at(self.frame).sight.blocked(np.array(eye), ends)

    def bounded(self, eye: Vec3, sense: Sight) -> Sight:
        if sense.range < NO_LIMIT:
            return sense
        batches = self.collisions.at(self.frame).store.batches()
        spans = [np.maximum(abs(batch.low[kept] - eye), abs(batch.high[kept] - eye)) for batch, kept in batches]
        return replace(sense, range=float(lengths(np.concatenate(spans)).max(initial=1.0)))

    def body_rays(self, observer: Observer, sense: Sight, target: Target) -> list[BodyRay]:
        return body_rays(observer, sense, target, self.collisions.at(self.frame))

    def hearing_outline(self, observer: Observer, sense: Hearing) -> Floats:
        if not self.runners:
            return np.zeros((0, 2, 3))
        return hearing_outline(
            observer, sense, self.runners, Surroundings.for_hearing(self.snapshot, self.collisions), self.frame
        )

    def hearing_paths(self, found: SenseResult, names: Container[str] | None = None) -> Mapping[str, Floats]:
        return hearing_paths(found, self.runners, names) if self.runners else {}

    def walk(self, start: Vec3, end: Vec3) -> RouteResult:
        blank = RouteResult("", "off_navmesh", start, end, "The navmesh is not baked yet.")
        if not self.runners:
            return blank
        walker = Walker(self.runners.navigation, crouch=False)
        return next(shortest_routes([replace(blank, message="")], walker, self.snapshot.agent.speed))

    def way_to(self, point: Vec3) -> RouteResult:
        if not self.ways:
            return RouteResult("", "off_navmesh", point, point, "The playable floor is not baked yet.")
        return self.ways.to(point)


def _first_hits(scene: RayScene, starts: Floats, ends: Floats) -> tuple[Floats, NDArray[np.object_]]:
    hits = scene.first_hit(starts, ends)
    return np.where(hits.found, hits.distance / np.maximum(lengths(ends - starts), 1e-30), 1.0), hits.names()
