"""Stands a body on the floor that passes through it, as one does through a cube that was added at floor level."""

from dataclasses import replace
from typing import TypeVar

import numpy as np

from ..arrays import groups, raised
from ..geometry.collision import CollisionFrames
from ..geometry.triangles import normals
from ..snapshot import Frame, Observer, Snapshot, Target

_Marker = TypeVar("_Marker", Observer, Target)
# Metres within which feet are on a floor.
_ON_FLOOR = 0.05


def grounded(snapshot: Snapshot, collisions: CollisionFrames) -> Snapshot:
    """The snapshot with each marker that has a floor between its origin and its feet standing on that floor."""
    every = (*snapshot.frames, *snapshot.route_frames)
    cases = [(at, marker) for at, frame in enumerate(every) for marker in frame.markers if marker.below_origin]
    if not cases:
        return snapshot
    index = {frame.number: at for at, frame in enumerate(snapshot.frames)}
    frames = np.array([index.get(every[at].number, 0) for at, _ in cases])
    feet, depths = np.array([m.position for _, m in cases]), np.array([m.below_origin for _, m in cases]) + _ON_FLOOR
    lifts: dict[Observer | Target, float] = {}
    for own in groups(collisions.variant[frames]):
        solid, bottom = collisions.at(frames[own[0]]).movement, raised(feet[own], -_ON_FLOOR)
        through, under = (solid.first_hit(raised(feet[own], top), bottom) for top in (depths[own], _ON_FLOOR))
        sunk = through.found & (normals(under.corners())[:, 2] <= 0) & (normals(through.corners())[:, 2] > 0)
        lifts |= {
            cases[at][1]: lift
            for at, lift in zip(own[sunk], (depths[own] - through.distance)[sunk].tolist(), strict=True)
        }
    if not lifts:
        return snapshot

    def lifted(marker: _Marker) -> _Marker:
        x, y, z = marker.position
        return (
            replace(marker, position=(x, y, z + lifts[marker])) if marker.below_origin and marker in lifts else marker
        )

    def of(frames: tuple[Frame, ...]) -> tuple[Frame, ...]:
        return tuple(
            replace(frame, observers=tuple(map(lifted, frame.observers)), targets=tuple(map(lifted, frame.targets)))
            for frame in frames
        )

    return replace(snapshot, frames=of(snapshot.frames), route_frames=of(snapshot.route_frames))
