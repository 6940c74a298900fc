"""Helpers for reading a frame range: restoring the current frame, and separating still parts from moving ones."""

from collections import Counter
from collections.abc import Callable, Collection, Container, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from itertools import chain
from operator import attrgetter
from typing import Any

import bpy

from ..core.errors import SightlineError
from ..core.names import matching
from ..core.snapshot import ONE_FRAME_WARNING, BakeWarning, Frame, Part, Route, Rule, Snapshot, Zone
from ..core.wording import listed
from .evaluate.unkeyed import animated_blocks, keeping_unkeyed_values
from .extract.frame_markers import FrameMarkers
from .index.objects import Uid
from .limits import refuse_too_much_movement

_as_place = attrgetter("centre", "half_size", "axes", "team")


@contextmanager
def restoring_frame(scene: Any, on_update: Callable[[Any], object]) -> Iterator[None]:
    """Restores the scene's frame and unkeyed values on exit. `on_update` gets the depsgraph at each frame change."""

    def after_frame_change(changed: Any, depsgraph: Any) -> None:
        if changed.original == scene:
            on_update(depsgraph)

    frame, subframe = scene.frame_current, scene.frame_subframe
    handlers: Any = bpy.app.handlers.frame_change_post
    with ExitStack() as undo:
        undo.enter_context(keeping_unkeyed_values(animated_blocks()))
        handlers.append(after_frame_change)
        undo.callback(handlers.remove, after_frame_change)
        undo.callback(_restore_camera, scene, scene.camera)
        undo.callback(scene.frame_set, frame, subframe=subframe)
        yield


def _restore_camera(scene: Any, camera: Any) -> None:
    """A change of frame switches to the camera of a timeline marker."""
    if scene.camera != camera:
        scene.camera = camera


def go_to_frame(scene: Any, frame: int, visited: Container[int]) -> None:
    """Sets the frame. Rigid bodies are simulated only frame after frame, so it goes by way of those not `visited`."""
    cache = scene.rigidbody_world and scene.rigidbody_world.point_cache
    if cache and not cache.is_baked:
        last = min(frame - 1, cache.frame_end)
        since = next((n for n in range(last, cache.frame_start, -1) if n in visited), cache.frame_start)
        for number in range(since + (since == scene.frame_current), last + 1):
            scene.frame_set(number)
    scene.frame_set(frame)


def held_still_warnings(first: Snapshot, frame_markers: FrameMarkers) -> Iterator[BakeWarning]:
    """Warns of links and places that differ from the first frame's. They belong to the navmesh, which is baked once.

    A zone's visibility and noise count in each frame, so one that has those is held only as a place to start or end.
    """
    if (frame_markers.zones, frame_markers.links) == (first.zones, first.links):
        return
    before = {zone.name: zone for zone in first.zones}
    users: list[Route | Rule] = [*first.routes, *first.rules]
    ends = [end for each in users for end in (each.start, each.end) if isinstance(end, str)]
    held = [link.name for link in set(frame_markers.links) - set(first.links)]
    for zone in frame_markers.zones:
        old = before.get(zone.name)
        if old and _as_place(zone) == _as_place(old):
            continue
        if not (zone.effects or (old and old.effects)):
            held.append(zone.name)
        elif zone.team or any(zone.name in matching(end, {*before, zone.name}) for end in ends):
            message = (
                f'"{zone.name}" changes over time. Its visibility and noise count in each frame, '
                "but rules, routes and teams start and end at it only as it is in the first frame."
            )
            yield BakeWarning("held_still", zone.name, message)
    for name in sorted(held):
        message = f'"{name}" changes over time, but zones and links count only as they are in the first frame.'
        yield BakeWarning("held_still", name, message)


def not_baked_warning(animated: Collection[str], frame: int) -> tuple[BakeWarning, ...]:
    """The warning for a bake of one frame, if any markers or blockers are `animated`."""
    if not (names := sorted(animated)):
        return ()
    message = (
        f"{listed(names)} {'is' if len(names) == 1 else 'are'} animated, but only frame {frame} was baked. "
        "Give a frame range to check the others."
    )
    return (BakeWarning(ONE_FRAME_WARNING, names[0], message),)


class FrameRecorder:
    """Collects frames in any order. It keeps the parts of the first, and for the others only what differs."""

    def __init__(self) -> None:
        self._first: dict[Uid, tuple[Part, ...]] = {}
        self._frames: list[tuple[Frame, dict[Uid, tuple[Part, ...]]]] = []
        self._names: set[str] = set()
        self._zones: tuple[Zone, ...] = ()
        self._arrays: dict[int, object] = {}
        self._stored: Counter[str] = Counter()
        self._seen: tuple[Part, ...] | None = None
        self.numbers: set[int] = set()

    def add(
        self,
        number: int,
        frame_markers: FrameMarkers,
        parts: tuple[Part, ...],
        by_object: Mapping[Uid, tuple[Part, ...]],
    ) -> None:
        """Records one frame. `by_object` is `parts` grouped by object. Raises if the markers' names have changed."""
        names = {marker.name for marker in frame_markers.markers}
        if not self._frames:
            self._first, self._names, self._zones = dict(by_object), names, frame_markers.zones
        elif names != self._names:
            raise SightlineError(
                f'The marker "{min(names ^ self._names)}" is in only one of frames {self._frames[0][0].number} and '
                f"{number}. Every baked frame must have the same markers."
            )
        differing = self._frames[-1][1] if parts is self._seen else self._differing(by_object)
        self._seen = parts
        self.numbers.add(number)
        zones = None if frame_markers.zones == self._zones else frame_markers.zones
        self._frames.append((Frame(number, frame_markers.observers, frame_markers.targets, zones=zones), differing))

    def split(self) -> tuple[tuple[Part, ...], dict[int, Frame]]:
        """The parts that never move, and the frames by number, each with its moving parts."""
        moving = {uid for _, differing in self._frames for uid in differing}
        # Of an object that moves in part, as a prefab with a sliding door does, the rest stays still.
        steady = {part.key for uid in moving for part in self._first.get(uid, ())}
        for _, differing in self._frames:
            steady -= {part.key for uid in differing for part in self._first.get(uid, ())} - {
                part.key for parts in differing.values() for part in parts
            }
        still = [
            part for uid, parts in self._first.items() for part in parts if uid not in moving or part.key in steady
        ]
        frames = {}
        for frame, differing in self._frames:
            parts = (part for uid in moving for part in differing.get(uid, self._first.get(uid, ())))
            moved = sorted((part for part in parts if part.key not in steady), key=attrgetter("name"))
            frames[frame.number] = replace(frame, moving_parts=tuple(moved))
        return tuple(sorted(still, key=attrgetter("name"))), frames

    def _differing(self, by_object: Mapping[Uid, tuple[Part, ...]]) -> dict[Uid, tuple[Part, ...]]:
        """The parts of each object that differs from the first frame; empty for one that is gone."""
        changed = {uid: parts for uid, parts in by_object.items() if parts is not self._first.get(uid)}
        for part in chain(*changed.values()):
            arrays = {id(own): own for own in (part.mesh.vertices, part.mesh.triangles)}
            new = sum(own.nbytes for key, own in arrays.items() if key not in self._arrays)
            self._stored[part.source or part.name] += new + part.matrices.nbytes
            self._arrays |= arrays
        refuse_too_much_movement(self._stored)
        return changed | dict.fromkeys(self._first.keys() - by_object.keys(), ())
