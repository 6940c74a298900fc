"""The page's data on markers, the outlines of their senses, and moving parts such as doors.

The time slider stops at every baked frame if that fits the page's limits, and otherwise at evenly spaced ones.
"""

import math
from collections.abc import Hashable, Iterator, Sequence
from itertools import groupby, islice
from typing import Any, TypeVar

import numpy as np

from ....core.arrays import Floats, cross_2d, evenly_spread, lengths
from ....core.geometry.batch import PartBatch
from ....core.result import Result
from ....core.senses.sight_outline import sight_outline
from ....core.snapshot import Frame, Hearing, Observer, Sense, Snapshot, Target, Zone
from ...document.content import rounded
from ...document.packing import pack
from ...findings import Findings
from ...floor_plan.plan import FloorPlan
from .ground import pack_points, walls_data

# Limits for a whole page: cones and strips, hearing outlines and paths, poses, triangles that move.
_MOST_SHAPES = 1_500
_MOST_HEARERS = 40
_MOST_PATHS = 2_000
_MOST_POSES = 60_000
_MOST_MOVING_TRIANGLES = 1_000_000
_MOST_STOPS = 600
_MOST_WAY_FRAMES = 2_000
_LEAST_STOPS = 12

_State = TypeVar("_State", bound=Hashable)


def actors_data(findings: Findings, plan: FloorPlan) -> dict[str, Any]:
    """The markers, outlines and moving parts at each stop, which is a frame that the time slider stops at."""
    result, snapshot = findings.result, findings.result.snapshot
    stops = _stops(findings)
    frames = [snapshot.frames[stop] for stop in stops]
    shapes = _Shapes(result, stops)
    observers = [_track(states, plan) for states in zip(*(frame.observers for frame in frames), strict=True)]
    for index, track in enumerate(observers):
        track["shapes"] = shapes.of_observer(index)
        track["hears"] = any(isinstance(sense, Hearing) for own in frames for sense in own.observers[index].senses)
    return {
        "stops": [frame.number for frame in frames],
        "observers": observers,
        "targets": [_track(states, plan) for states in zip(*(frame.targets for frame in frames), strict=True)],
        "shapes": {"kinds": shapes.kinds, **_polylines(shapes.outlines)},
        "paths": _hearing_paths(result),
        "patrols": _patrols(snapshot),
        "movingParts": _moving_parts(frames, plan),
        "zones": _zones([snapshot.zones if frame.zones is None else frame.zones for frame in frames]),
        "links": rounded([vars(link) for link in snapshot.links]),
    }


def _stops(findings: Findings) -> list[int]:
    """Indices of the frames that the slider stops at. Those that a rule, change or timeline row names have priority."""
    frames, document = findings.result.snapshot.frames, findings.document
    most = _affordable_stops(frames)
    index = {frame.number: at for at, frame in enumerate(frames)}
    lanes = document["baseline"]["lanes"] if document["baseline"] else []
    named = [entry["frame"] for entry in (*document["rules"], *document["changes"], *lanes)]
    named += [entry["frames"][0][0] for entry in document["timeline"] if entry["frames"]]
    wanted = list(dict.fromkeys(index[number] for number in named if number in index))[: most // 2]
    count = len(frames) if most >= len(frames) else most - len(wanted)
    return sorted({*wanted, *np.linspace(0, len(frames) - 1, count).round().astype(int).tolist()})


def _affordable_stops(frames: Sequence[Frame]) -> int:
    """How many stops fit the page's limits, given how much moves."""
    first = frames[0]
    observers, targets = (
        [states[0] for states in zip(*tracks, strict=True) if states.count(states[0]) < len(states)]
        for tracks in ([frame.observers for frame in frames], [frame.targets for frame in frames])
    )
    # A moving part can change the shape of an observer that stands still.
    recast = first.observers if first.moving_parts else observers
    costs = (
        (_MOST_SHAPES, sum(not isinstance(sense, Hearing) for observer in recast for sense in observer.senses)),
        (_MOST_POSES, len(observers) + len(targets)),
        (_MOST_MOVING_TRIANGLES, sum(len(part.matrices) * len(part.mesh.triangles) for part in first.moving_parts)),
    )
    return max(min([_MOST_STOPS, *(budget // cost for budget, cost in costs if cost)]), _LEAST_STOPS)


def _distinct(states: Sequence[_State]) -> tuple[list[_State], list[int] | None]:
    """The distinct states, and each stop's index into them; None for the indices if there is only one state."""
    numbers: dict[_State, int] = {}
    at = [numbers.setdefault(state, len(numbers)) for state in states]
    return list(numbers), at if len(numbers) > 1 else None


def _track(states: Sequence[Observer | Target], plan: FloorPlan) -> dict[str, Any]:
    """A marker over time. A pose is x, y, z, heading in radians, and storey."""
    poses, at = _distinct([(state.position, _heading(state)) for state in states])
    storeys = plan.storeys.of_markers(np.array([position for position, _ in poses])).tolist()
    rows = [
        [*(round(value, 2) + 0.0 for value in (*position, heading)), storey]
        for (position, heading), storey in zip(poses, storeys, strict=True)
    ]
    keyed = len({own.senses if isinstance(own, Observer) else (own.stance, own.running) for own in states}) > 1
    return {"name": states[0].name, "poses": rows, "at": at, "keyed": keyed}


def _patrols(snapshot: Snapshot) -> list[dict[str, Any]]:
    """The way of each marker that moves in the baked frames, or else that has a patrol."""
    ways = {patrol.name: [corner for walk in patrol.keyed for corner in walk] for patrol in snapshot.patrols}
    frames = [snapshot.frames[at] for at in evenly_spread(len(snapshot.frames), _MOST_WAY_FRAMES)]
    for states in zip(*(frame.markers for frame in frames), strict=True):
        if len(places := [place for place, _ in groupby(state.position for state in states)]) > 1:
            ways[states[0].name] = places
    ways = {name: way for name, way in ways.items() if way}
    most = max(_MOST_POSES // max(len(ways), 1), 2)
    return [
        {"name": name, "points": pack_points(np.array(way)[evenly_spread(len(way), most)])}
        for name, way in ways.items()
    ]


def _zones(by_stop: Sequence[Sequence[Zone]]) -> list[dict[str, Any]]:
    """Each zone's distinct states, and its state at each stop. One without effects stays as it is at first."""
    named = [{zone.name: zone for zone in zones} for zones in by_stop]
    tracks = []
    for first in by_stop[0]:
        states, at = _distinct([zones.get(first.name, first) for zones in named])
        if not any(zone.effects for zone in states):
            states, at = [first], None
        tracks.append({"states": rounded([{**vars(zone), "effects": zone.effects} for zone in states]), "at": at})
    return tracks


def _heading(marker: Observer | Target) -> float:
    return math.atan2(marker.forward[1], marker.forward[0]) if isinstance(marker, Observer) else 0.0


class _Shapes:
    """Numbers the distinct outlines of all senses at all stops."""

    def __init__(self, result: Result, stops: Sequence[int]) -> None:
        self.kinds: list[str] = []
        self.outlines: list[Floats] = []
        self._result = result
        self._numbers: dict[tuple[str, bytes], int] = {}
        self._heard: dict[tuple[Observer, Hearing], Floats] = {}
        self._by_stop: list[list[tuple[int, ...]]] = []
        known: dict[Hashable, tuple[int, ...]] = {}
        for stop in stops:
            frame = result.snapshot.frames[stop]
            parts = tuple(part.key for part in frame.moving_parts)
            for observer in frame.observers:
                if (observer, parts) not in known:
                    known[observer, parts] = tuple(self._outline_all(observer, stop))
            self._by_stop.append([known[observer, parts] for observer in frame.observers])

    def of_observer(self, index: int) -> dict[str, Any]:
        """One observer's distinct sets of outline numbers, and which set it has at each stop."""
        sets, at = _distinct([shapes[index] for shapes in self._by_stop])
        return {"sets": sets, "at": at}

    def _outline_all(self, observer: Observer, stop: int) -> Iterator[int]:
        for sense in observer.senses:
            outline = self._outline(observer, sense, stop)
            if outline is not None:
                number = self._numbers.setdefault((sense.kind, outline.tobytes()), len(self.kinds))
                if number == len(self.kinds):
                    self.kinds.append(sense.kind)
                    self.outlines.append(outline)
                yield number

    def _outline(self, observer: Observer, sense: Sense, stop: int) -> Floats | None:
        """The outline: a polygon (n, 2) for sight, or the ends of n / 2 segments for hearing. None if left out."""
        queries = self._result.queries
        if not isinstance(sense, Hearing):
            affordable = len(self.kinds) < 4 * _MOST_SHAPES
            return _corners_only(sight_outline(observer, sense, queries.at(stop))[:, :2]) if affordable else None
        # Walking distance costs too much to follow a patrol: it is outlined only where the observer starts.
        key = (observer, sense)
        if stop == 0 and len(self._heard) < _MOST_HEARERS:
            self._heard[key] = queries.hearing_outline(observer, sense)[..., :2].reshape(-1, 2)
        return self._heard.get(key)


def _corners_only(polygon: Floats) -> Floats:
    """The polygon without the points that lie in line with both neighbours, as most do where a wall cuts a cone."""
    before, after = polygon - np.roll(polygon, 1, axis=0), np.roll(polygon, -1, axis=0) - polygon
    straight = (abs(cross_2d(before, after)) < 1e-3 * lengths(before) * lengths(after)) & ((before * after).sum(1) > 0)
    return polygon.compress(~straight, axis=0)


def _polylines(lines: Sequence[Floats]) -> dict[str, str]:
    sizes = np.array([len(line) for line in lines], dtype=int)
    return {"sizes": pack(sizes), "points": pack_points(np.concatenate([np.zeros((0, 2)), *lines]))}


def _hearing_paths(result: Result) -> dict[str, Any]:
    """The paths along which hearing distance was measured in the first frame."""
    hearers = [found for found in result.senses if np.isfinite(found.path_lengths).any()][:_MOST_HEARERS]
    paths = (
        ([found.observer.name, found.sense.name, target], path[:, :2])
        for found in hearers
        for target, path in sorted(result.queries.hearing_paths(found).items())
    )
    kept = list(islice(paths, _MOST_PATHS))
    return {"lines": [line for line, _ in kept], **_polylines([path for _, path in kept])}


def _moving_parts(frames: Sequence[Frame], plan: FloorPlan) -> dict[str, Any] | None:
    """The walls of the moving parts in each distinct state, and the state at each stop. None if nothing moves."""
    if not any(frame.moving_parts for frame in frames):
        return None
    keys = [tuple(part.key for part in frame.moving_parts) for frame in frames]
    parts = {key: frame.moving_parts for key, frame in zip(keys, frames, strict=True)}
    states, at = _distinct(keys)
    walls = [list(map(walls_data, plan.cutter.cut(PartBatch(parts[key])))) for key in states]
    return {"states": walls, "at": at, "names": sorted({part.name for own in parts.values() for part in own})}
