"""Writes observers, targets, zones and links as nodes, each with every setting in force."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from itertools import pairwise
from typing import Any

import numpy as np

from ..core.arrays import Floats, Vec3
from ..core.settings import table
from ..core.settings.setting import Values
from ..core.snapshot import Link, Observer, Part, Snapshot, Target, Zone
from ..scene.properties.values import PREFIX
from .geometry import GeometryWriter
from .glb import Glb, Node, extras, named, private, y_up
from .patrols import patrol_of
from .poses import Poses, Timing, pose, poses_of

# A marker's extras in one frame: its settings under their flat names, and the fields of `_sightline`.
_State = dict[str, Any]
# Offsets are kept to a micrometre, so that rounding does not make them differ from frame to frame.
_DECIMALS = 6


class MarkerWriter:
    """Adds the markers of a snapshot that has every frame, each with its own zones."""

    def __init__(self, glb: Glb, clip: Snapshot, timing: Timing) -> None:
        self._glb, self._clip, self._timing = glb, clip, timing
        self._targets: list[tuple[Node, Sequence[Target]]] = []

    def add_markers(self, settings: Mapping[str, Values]) -> None:
        """`settings` are the observers' own, for their senses that are off."""
        frames = self._clip.frames
        for observers in zip(*(frame.observers for frame in frames), strict=True):
            axes = np.array([observer.axes for observer in observers])
            self._add_figure(observers, axes, _observer_states(observers, settings.get(observers[0].name, {})))
        for targets in zip(*(frame.targets for frame in frames), strict=True):
            node = self._add_figure(targets, np.identity(3), [_target_state(target) for target in targets])
            self._targets.append((node, targets))
        zones = [{zone.name: zone for zone in frame.zones or ()} for frame in frames]
        for name in sorted(set().union(*zones)):
            self._add_zone(name, [by_name.get(name) for by_name in zones])
        for link in self._clip.links:
            self._add_link(link)

    def add_bodies(self, geometry: GeometryWriter) -> None:
        """Adds the meshes of the targets that hide others, or that are too large to go by their points."""
        covers = _covers(self._clip.parts)
        moving = [_covers(frame.moving_parts) for frame in self._clip.frames]
        for node, targets in self._targets:
            bodies = [
                _body(target, covers.get(target.cover, []) + own.get(target.cover, []))
                for target, own in zip(targets, moving, strict=True)
            ]
            if any(bodies):
                geometry.add_copies(list(geometry.copies((), bodies)), node, numbered=True)

    def _add_figure(self, markers: Sequence[Observer | Target], axes: Floats, states: list[_State]) -> Node:
        origins = np.array([marker.origin or marker.position for marker in markers])
        if any(marker.origin for marker in markers):
            for marker, origin, state in zip(markers, origins, states, strict=True):
                state["feet"] = _offsets([marker.position], origin)
        node = self._add(markers[0].name, _poses(origins, axes), states)
        if patrol := patrol_of(y_up(np.array([marker.position for marker in markers])), self._timing.fps):
            private(node)["patrol"] = patrol
        return node

    def _add_zone(self, name: str, by_frame: Sequence[Zone | None]) -> None:
        some = next(filter(None, by_frame))
        zones = [zone or some for zone in by_frame]
        states = [
            _flat("zone" if present else table.NO_ROLE, zone, table.ZONE)
            | {f"{PREFIX}crouch_visibility": zone.visibility_of("crouch")}
            for zone, present in zip(zones, by_frame, strict=True)
        ]
        centres, axes, halves = (
            np.array([getattr(z, field) for z in zones]) for field in ("centre", "axes", "half_size")
        )
        # Set apart from the matrix, which has no axis where a zone is flat.
        self._add(name, _poses(centres, axes)._replace(scale=abs(y_up(halves))), states)

    def _add_link(self, link: Link) -> None:
        node = self._add(link.name, _poses(np.array([link.start])), [_flat("link", link, table.LINK)])
        end = self._glb.node(f"{link.name} end", node)
        pose(self._glb, end, _poses(np.subtract([link.end], link.start)), self._timing)

    def _add(self, name: str, poses: Poses, states: Sequence[_State]) -> Node:
        """Adds a marker with one state for all frames, or one for each."""
        node = named(self._glb.node(name), name)
        pose(self._glb, node, poses, self._timing)
        for key, value in states[min(self._timing.shown, len(states) - 1)].items():
            if value != []:
                (extras(node) if key.startswith(PREFIX) else private(node))[key] = value
        if varying := [key for key, value in states[0].items() if any(state[key] != value for state in states)]:
            changed = [0, *(at for at, (before, now) in enumerate(pairwise(states), 1) if now != before)]
            private(node)["changes"] = {
                str(self._clip.frames[at].number): {key: states[at][key] for key in varying} for at in changed
            }
        return node


def _poses(origins: Floats, axes: Floats | None = None) -> Poses:
    """The poses at `origins` (n, 3), with `axes` (n, 3, 3) as rows."""
    matrices = np.tile(np.identity(4), (len(origins), 1, 1))
    matrices[:, :3, 3] = origins
    if axes is not None:
        matrices[:, :3, :3] = axes.swapaxes(-1, -2)
    return poses_of(matrices)


def _flat(role: str, marker: object, names: Any) -> _State:
    return {f"{PREFIX}role": role, **{PREFIX + name: getattr(marker, name) for name in names}}


def _offsets(points: Sequence[Vec3], origin: Any) -> list[float]:
    return list((y_up(np.reshape(points, (-1, 3)) - origin).round(_DECIMALS) + 0.0).ravel().tolist())


def _observer_states(observers: Sequence[Observer], values: Values) -> list[_State]:
    """The sense that is named for its kind has the flat settings, and the rest are listed."""
    # A flat range, even of 0, would take its kind's name from a sense of another kind.
    taken = {sense.name for observer in observers for sense in observer.senses if sense.name != sense.kind}
    states, known = [], dict[object, _State]()
    for observer in observers:
        if (key := (observer.eye_height, observer.senses)) not in known:
            flat = {sense.kind: sense for sense in observer.senses if sense.name == sense.kind not in taken}
            state = known[key] = _flat("observer", observer, ["eye_height"]) | {f"{PREFIX}forward": "+Y"}
            for kind, settings in table.SENSES.items():
                off = {name: values.get(f"{kind}_{name}", own.default) for name, own in settings.items()}
                sense = flat.get(kind) or replace(table.SENSE_TYPES[kind](**off), range=0.0)
                names = (name for name in settings if not (name == "range" and kind in taken))
                state |= {f"{PREFIX}{kind}_{name}": getattr(sense, name) for name in names}
            others = (sense for sense in observer.senses if sense not in flat.values())
            state[f"{PREFIX}senses"] = [{"kind": sense.kind, **asdict(sense)} for sense in others]
        states.append(dict(known[key]))
    return states


def _target_state(target: Target) -> _State:
    return _flat("target", target, table.TARGET) | {
        f"{PREFIX}blocks_sight": target.cover is not None,
        "points": _offsets(target.surface, target.origin or target.position),
    }


def is_cover(part: Part) -> bool:
    return part.surfaces[0].of_target


def _covers(parts: Sequence[Part]) -> dict[str | None, list[Part]]:
    by_name: dict[str | None, list[Part]] = {}
    for part in filter(is_cover, parts):
        by_name.setdefault(part.name, []).append(part)
    return by_name


def _body(target: Target, cover: list[Part]) -> list[Part]:
    """A target's meshes in the space of its node. Those that hide others have their own surfaces."""
    left = {(part.mesh.key, part.matrices.tobytes()): part for part in cover}
    parts = [left.pop((part.mesh.key, part.matrices.tobytes()), part) for part in target.large_body]
    shift = np.zeros((4, 4))
    shift[:3, 3] = target.origin or target.position
    return [replace(part, matrices=part.matrices - shift) for part in (*parts, *left.values())]
