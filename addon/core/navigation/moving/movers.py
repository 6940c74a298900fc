"""Each object that blocks movement and moves, followed through the frames."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import product

import numpy as np

from ...arrays import Floats, Ints, Mask, cross_2d, evenly_spread, group_starts, groups, lengths, overlapping, unit
from ...geometry.triangles import bounds, flatten, normals
from ...snapshot import Agent, Frame, Part
from ..baking.grid import HEIGHT_TOLERANCE, LIMIT_TOLERANCE, Grid
from .body_collision import highest_under, touches
from .still_faces import split_steady

# The place of a mover that is left out of a floor.
ABSENT = -1
# Seconds in one place for which a mover counts as at rest, and for which it must not move at all to stand still.
LEAST_REST, LONG_REST = 0.2, 0.75
# The points that are compared to tell whether it has moved.
MOST_LANDMARKS = 64
_BOX_CORNERS = np.array(list(product((0, 1), repeat=3)))


class Mover:
    """An object that blocks movement and moves. In frame f it is `placings[placing[f]]`, which may have no parts.

    Its first placing is that of the first frame. `low` and `high` are the bounds of each.
    """

    def __init__(self, name: str, by_frame: Sequence[tuple[Part, ...]], agent: Agent) -> None:
        number = {parts: index for index, parts in enumerate(dict.fromkeys(by_frame))}
        self.name, self.placings, self._agent = name, list(number), agent
        self.placing = np.array([number[parts] for parts in by_frame])
        self.low, self.high = np.array([_bounds(parts) for parts in self.placings]).swapaxes(0, 1)
        # The navmesh's own edge may be this much nearer to a wall than the radius.
        self.clearance = max(agent.radius - agent.cell_size / 10, agent.cell_size / 2)
        self.corners = lru_cache(4)(self._corners)

    @cached_property
    def places(self) -> Ints:
        """Per frame, a placing within half a cell of its own. Those at which it is slowest stand for the others."""
        marks = self._landmarks[0]
        before, after = (np.pad(self.placing, 1, "edge")[shift:][: len(self.placing)] for shift in (0, 2))
        speeds = np.full(len(marks), np.inf)
        np.minimum.at(speeds, self.placing, abs(marks[after] - marks[before]).max(axis=1))
        speeds[0] = -1
        place, left = np.zeros(len(marks), np.intp), np.argsort(speeds, kind="stable")
        while len(left):
            alike = abs(marks[left] - marks[left[0]]).max(axis=1) <= self._agent.cell_size / 2
            place[left[alike]], left = left[0], left[~alike]
        places: Ints = place[self.placing]
        return places

    def rests(self, times: Floats) -> Ints:
        """`places`, but `ABSENT` while it is on the move. It rests in its first place, and for ever in its last."""
        firsts = group_starts(self.places)
        stays = np.diff(times[firsts], append=np.inf) >= LEAST_REST
        return np.where(stays.repeat(np.diff(firsts, append=len(times))) | (self.places == 0), self.places, ABSENT)

    def stops(self, times: Floats, wanted: Callable[[int], bool]) -> Ints:
        """Per frame, the `wanted` place at which a lift rests or turns back, or else `ABSENT`.

        Unless it stands quite still there, it is also at that place within half a step above or below, and within a
        radius to the side if it never goes further.
        """
        (marks, is_height), agent, firsts = self._landmarks, self._agent, group_starts(self.places)
        steps = np.diff(marks[self.places[firsts]], axis=0)
        turns = self.places[firsts[1:-1][(steps[:-1] * steps[1:]).sum(axis=1) < 0]]
        sways = abs(marks[:, ~is_height]).max() <= agent.radius
        loose = np.maximum(np.where(is_height, agent.climb / 2, agent.radius * sways), agent.cell_size / 2)
        firsts = group_starts(self.placing)
        held = set(self.places[firsts[np.diff(times[firsts], append=times[-1]) >= LONG_REST]].tolist())
        places = longest_first(np.where(np.isin(self.places, turns), self.places, self.rests(times)))
        stops = np.full(len(marks), ABSENT)
        for place in sorted(places, key=lambda place: place not in held):
            if stops[place] == ABSENT and self.placings[place] and wanted(place):
                tolerances = agent.cell_size / 2 if place in held else loose
                stops[(stops == ABSENT) & (abs(marks - marks[place]) <= tolerances).all(axis=1)] = place
        by_frame: Ints = stops[self.placing]
        return by_frame

    @cached_property
    def is_wide(self) -> bool:
        """Whether it ever has a top that is wide enough to stand on."""
        places, frames = np.unique(self.places, return_counts=True)
        tried = {*places[np.argsort(-frames, kind="stable")[:4]], *places[evenly_spread(len(places), 8)]}
        return any(self._has_top(int(place)) for place in tried if self.placings[place])

    def level_faces(self, placing: int) -> Floats:
        """Its triangles (n, 3, 3) that slope no more than a floor may, whichever way they face."""
        corners = self.corners(placing)
        level: Floats = corners[abs(unit(normals(corners))[:, 2]) >= Grid(self._agent).least_upness]
        return level

    def in_box(self, feet: Floats, frames: Ints, height: float, radius: float) -> Mask:
        """Whether a body of some height and radius at each of `feet` touches its bounds in that one's frame."""
        placing = self.placing[frames]
        low, high = self.low - (radius, radius, height), np.add(self.high, (radius, radius, 0))
        inside = overlapping(feet, feet, low.min(axis=0), high.max(axis=0))
        inside[inside] = ((feet[inside] >= low[placing[inside]]) & (feet[inside] <= high[placing[inside]])).all(axis=1)
        return inside

    def blocks(self, feet: Floats, placing: int, height: float) -> Mask:
        """Whether, in one placing, it is in the way of the agent standing at each of `feet`."""
        agent, radius, blocked = self._agent, self.clearance, np.zeros(len(feet), bool)
        low, high = self.low[placing] - (radius, radius, height), self.high[placing] + (radius, radius, -agent.climb)
        if len(near := np.flatnonzero(overlapping(feet, feet, low, high))):
            # On a ramp or on stairs, the navmesh lies a little under the ground.
            knees = agent.climb + (HEIGHT_TOLERANCE if self.is_wide else LIMIT_TOLERANCE)
            blocked[near] = touches(self.corners(placing), feet[near], radius, knees, height - LIMIT_TOLERANCE)
        return blocked

    def rise(self, feet: Floats, frames: Ints) -> Floats:
        """How far above each of `feet` its top is in that one's frame, if that is no more than a step. Else 0."""
        rises, step = np.zeros(len(feet)), self._agent.climb + HEIGHT_TOLERANCE
        placing = self.placing[frames]
        near = np.flatnonzero(self.in_box(feet, frames, step, 0.0))
        for own in (near[alike] for alike in groups(placing[near])):
            rises[own] = highest_under(self.corners(int(placing[own[0]])), feet[own], 0.0, step)[1]
        return rises

    def spots_under(self, feet: Floats, placing: int) -> tuple[Ints, Floats]:
        """For each of `feet` that stands on it, the triangle and the weights (n, 3) of that one's corners."""
        corners, slack = self.corners(placing), 1.5 * HEIGHT_TOLERANCE
        triangles, _ = highest_under(corners, feet, slack, slack)
        offsets = corners[triangles[triangles >= 0]] - feet[triangles >= 0, None]
        weights = cross_2d(offsets[:, [1, 2, 0]], offsets[:, [2, 0, 1]])
        return triangles[triangles >= 0], weights / weights.sum(axis=1, keepdims=True)

    def carried(self, spots: tuple[Ints, Floats], placing: int) -> Floats:
        """Where some `spots_under` are in a placing. One is NaN if its face is gone, or is too steep to stand on."""
        (triangles, weights), corners = spots, self.corners(placing)
        if triangles.max(initial=-1) >= len(corners):
            return np.full((len(triangles), 3), np.nan)
        points: Floats = np.einsum("ij,ijk->ik", weights, corners[triangles])
        points[abs(unit(normals(corners[triangles]))[:, 2]) < Grid(self._agent).least_upness] = np.nan
        return points

    def _corners(self, placing: int) -> Floats:
        """Its triangles (n, 3, 3) that block movement."""
        soup = flatten(self.placings[placing])
        return soup.corners[soup.where(lambda surface: surface.blocks_movement)]

    def _has_top(self, placing: int) -> bool:
        if not len(corners := self.level_faces(placing)):
            return False
        areas, (low, high) = normals(corners)[:, 2] / 2, bounds(corners)
        # A sheet is floor from either side, and a solid has as much bottom as top.
        top = max(areas[areas > 0].sum(), -areas[areas < 0].sum())
        return bool(top > 1.6 * self._agent.radius * (high.max(axis=0) - low.min(axis=0))[:2].max())

    @cached_property
    def _landmarks(self) -> tuple[Floats, Mask]:
        """Per placing, coordinates that differ by about as much as it has moved, and which of them are heights.

        For another shape they are far off.
        """
        is_rigid = len({part.mesh.key for parts in self.placings for part in parts}) == 1

        def points(parts: tuple[Part, ...]) -> Floats:
            return np.concatenate([_placed(part, is_rigid) for part in parts]).reshape(-1, 3)

        def shape(parts: tuple[Part, ...]) -> object:
            return tuple((len(part.matrices), len(part.mesh.vertices), part.surfaces) for part in parts)

        marks, alike = np.zeros((len(self.placings), 1 + 3 * MOST_LANDMARKS), np.float32), defaultdict(list)
        for index, parts in enumerate(self.placings):
            alike[shape(parts)].append(index)
        for number, indices in enumerate(alike.values()):
            marks[indices, 0] = 1000.0 * number
            if self.placings[indices[0]]:
                first = points(self.placings[indices[0]])
                moves = np.full(len(first), len(first) <= MOST_LANDMARKS)
                for index in indices if not moves.all() else ():
                    moves |= lengths(points(self.placings[index]) - first) > self._agent.cell_size / 2
                chosen = np.flatnonzero(moves)[evenly_spread(int(moves.sum()), MOST_LANDMARKS)]
                for index in indices:
                    marks[index, 1 : 1 + 3 * len(chosen)] = (points(self.placings[index]) - first)[chosen].ravel()
        used = np.flatnonzero(np.append(True, marks[:, 1:].any(axis=0)))
        return marks[:, used].astype(float), (used > 0) & (used % 3 == 0)


def longest_first(places: Ints) -> list[int]:
    """The places that a mover has in some frames: the first frame's, then the last's, then by their longest stay."""
    firsts = group_starts(places)
    order = firsts[np.argsort(-np.diff(firsts, append=len(places)), kind="stable")]
    return [place for place in dict.fromkeys(places[[0, -1, *order]].tolist()) if place != ABSENT]


def movers_of(frames: Sequence[Frame], agent: Agent) -> tuple[list[Mover], tuple[Part, ...]]:
    """The movers, and the rest of the first frame's moving parts: what blocks no movement, or stays as it is."""
    by_parts = {parts: dict(_blockers(parts)) for parts in dict.fromkeys(frame.moving_parts for frame in frames)}
    by_frame = [by_parts[frame.moving_parts] for frame in frames]
    movers, others = [], list(frames[0].moving_parts)
    for key in sorted({key for own in by_parts.values() for key in own}):
        if len(placings := dict.fromkeys(own.get(key, ()) for own in by_parts.values())) == 1:
            continue
        placed = [own.get(key, ()) for own in by_frame]
        others = [part for part in others if part not in placed[0]]
        if all(len(own) == 1 for own in placings) and (split := split_steady([part for (part,) in placings])):
            others.append(split[0])
            placed = [(split[1][part],) for (part,) in placed]
        movers.append(Mover(key[0], placed, agent))
    return movers, tuple(others)


def _blockers(parts: Sequence[Part]) -> Iterator[tuple[tuple[str, str], tuple[Part, ...]]]:
    """The parts that block movement, by name and source, so that a prefab's door and its lift are two."""
    by_object = defaultdict(list)
    for part in parts:
        if len(part.matrices) and any(surface.blocks_movement for surface in part.surfaces):
            by_object[part.name, part.source].append(part)
    return ((key, tuple(own)) for key, own in by_object.items())


def _placed(part: Part, as_box: bool) -> Floats:
    """The vertices of a part's copies, or the corners of their boxes, as (copies, points, 3)."""
    points = part.mesh.bounds[_BOX_CORNERS, np.arange(3)] if as_box else part.mesh.vertices
    placed: Floats = points @ part.matrices[:, :3, :3].swapaxes(1, 2) + part.matrices[:, None, :3, 3]
    return placed


def _bounds(parts: Sequence[Part]) -> Floats:
    points = np.concatenate([np.zeros((0, 3)), *(_placed(part, True).reshape(-1, 3) for part in parts)])
    return np.array([points.min(axis=0, initial=np.inf), points.max(axis=0, initial=-np.inf)])
