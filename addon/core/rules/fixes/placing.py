"""Chooses boxes that block a set of lines: one at a time, each the one that blocks most for its size."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Vec3, evenly_spread, lengths, raised, unit, vec3
from ...context import BakeContext
from ...geometry.triangles import normals
from ...progress import Progress, Work
from .boxes import Box, axes_of, left_open
from .floor import ELBOW_ROOM, FloorFinder

MOST_BOXES = 12
# Metres.
THICKNESS, MOST_WIDTH, MOST_HEIGHT = 0.2, 6.0, 6.0
# Metres that a box reaches past the outermost line, and into a wall, floor or ceiling that it meets.
MARGIN, OVERLAP = 0.3, 0.03
# Metres that a box keeps from a marker's body, and from where another was turned down.
OFF_MARKERS, OFF_REFUSED = 0.4, 1.6
# A box costs as much as this many square metres of its face, so that one is chosen before two smaller ones.
BOX_COST = 8.0
# How many times less a box is worth if it closes a way, or if a player may get onto it.
CLOSING_COST, PERCH_COST = 8.0, 3.0
# For each box: the lines along which sites are tried, the sites along each, and the lines and boxes that are weighed.
GUIDES, SITES, MOST_WEIGHED, MOST_INSPECTED = 4, 9, 600, 180
_UP = np.array([0.0, 0.0, 1.0])


class _Site(NamedTuple):
    """An upright plane through a `point` in the air, and the metres of room to its left and right, below and above.

    A box here would take the place of the one that it `grows`.
    """

    point: Floats
    heading: float
    room: Floats
    grows: Box | None = None


class _Option(NamedTuple):
    """A box at a site, and the weight of the lines that it blocks."""

    box: Box
    site: _Site
    weight: float

    @property
    def worth(self) -> float:
        grows = self.site.grows
        cost = _face(self.box) + (BOX_COST / 4 - _face(grows) if grows else BOX_COST)
        return self.weight / max(cost, 1.0)


class BoxPlacer:
    """Places boxes in a level. With a `limit`, it prefers those that leave no piece of a line longer than that.

    It puts none near a point of `refused`, and closes no way unless it `may_close`.
    """

    def __init__(self, context: BakeContext, finder: FloorFinder, limit: float | None) -> None:
        snapshot = context.snapshot
        self._finder, self._limit, self._agent = finder, limit, snapshot.agent
        self._level = context.collisions.still
        places = {marker.position for frame in snapshot.frames for marker in frame.markers}
        places |= {end for link in snapshot.links for end in (link.start, link.end)}
        places |= {end for route in snapshot.routes for end in (route.start, route.end) if isinstance(end, tuple)}
        self._markers = np.array(sorted(places)).reshape(-1, 3)
        self.refused: list[Vec3] = []
        # No bake would show that a box closes a way on a navmesh that was made by hand.
        self.may_close = not finder.floor.mesh.authored

    def block(self, lines: Floats, boxes: Sequence[Box]) -> Work[list[Box] | None]:
        """The boxes, grown and added to until they block all the lines, less any not needed. None if that fails."""
        boxes = list(boxes)
        for _ in range(2 * MOST_BOXES):
            if not len(left := left_open(lines, boxes)):
                return boxes
            if not (best := self._best(left[evenly_spread(len(left), MOST_WEIGHED)], boxes)):
                return None
            boxes = _needed([*(box for box in boxes if box != best.site.grows), best.box], lines)
            if len(boxes) > MOST_BOXES:
                return None
            yield Progress(0.0)
        return None

    def _best(self, lines: Floats, boxes: Sequence[Box]) -> _Option | None:
        sites = [*self._sites(lines[evenly_spread(len(lines), GUIDES)]), *map(_site_of, boxes)]
        options = [option for site in sites for option in self._options(site, lines)]
        best, most = None, 0.0
        # Inspecting an option can only lower its worth.
        for option in sorted(options, key=lambda option: -option.worth)[:MOST_INSPECTED]:
            if option.worth <= most:
                break
            found = self._inspected(option, [box for box in boxes if box != option.site.grows], most)
            if found and found.worth > most and found.box.blocks(lines).any():
                best, most = found, found.worth
        return best

    def _sites(self, guides: Floats) -> Iterator[_Site]:
        """Sites along each line, and where it passes an edge. Each is square to the nearest wall, if there is one."""
        sight = self._level.sight
        guides = guides[lengths((guides[:, 1] - guides[:, 0])[:, :2]) > THICKNESS]
        if not len(guides):
            return
        places = [self._places_along(line, (at + 0.5) / len(guides)) for at, line in enumerate(guides)]
        points = np.concatenate(places)
        ahead = unit((guides[:, 1] - guides[:, 0]) * (1 - _UP)).repeat([len(own) for own in places], axis=0)
        headings = np.degrees(np.arctan2(-ahead[:, 0], ahead[:, 1]))
        aside = np.cross(ahead, _UP) * MOST_WIDTH
        hits = sight.first_hit(np.concatenate([points, points]), np.concatenate([points + aside, points - aside]))
        facing, distances = np.zeros((2 * len(points), 3)), np.where(hits.found, hits.distance, np.inf)
        facing[hits.found] = unit(normals(hits.corners()))[hits.found]
        facing = facing[distances.reshape(2, -1).argmin(axis=0) * len(points) + np.arange(len(points))]
        turn = (np.degrees(np.arctan2(facing[:, 1], facing[:, 0])) - headings + 45) % 90 - 45
        headings = ((headings + turn * (lengths(facing[:, :2]) > 0.5) + 90) % 180 - 90).round(2)
        right = np.array([axes_of(heading)[0] for heading in headings])
        ways = [-right * 2 * MOST_WIDTH, right * 2 * MOST_WIDTH, -_UP * MOST_HEIGHT, _UP * MOST_HEIGHT]
        room = np.column_stack([self._room(points, way) for way in ways])
        for point, heading, own in zip(points, headings.tolist(), room, strict=True):
            if np.isfinite(own[2]):
                yield _Site(point, heading, own)

    def _places_along(self, line: Floats, phase: float) -> Floats:
        length, ahead = float(lengths(line[1] - line[0])), unit(line[1] - line[0])
        shifts = np.array([-1.5, -0.5, -0.15, 0.15, 0.5, 1.5])[:, None] * unit(np.cross(ahead, _UP))
        hits = self._level.sight.first_hit(line[0] + shifts, line[1] + shifts)
        edges = np.unique(hits.distance[hits.found].round(2))
        # In an opening, and far enough before and behind it to walk round.
        steps = np.array([0, -1, 1]) * (2 * self._agent.radius + 3 * ELBOW_ROOM) + THICKNESS / 2
        edges = (edges[evenly_spread(len(edges), 3), None] + steps).ravel()
        along = np.concatenate([edges, (np.arange(SITES) + phase) / SITES * length, [1.2, length - 1.2]])
        places: Floats = line[0] + along[(along > 0) & (along < length), None] * ahead
        return places

    def _room(self, points: Floats, way: Floats) -> Floats:
        hits = self._level.walls.first_hit(points, points + way)
        return np.where(hits.found, hits.distance, np.inf)

    def _options(self, site: _Site, lines: Floats) -> Iterator[_Option]:
        """Boxes at a site: across all the lines that pass it, or across some, leaving room to walk past."""
        axes, (left, right, below, above) = axes_of(site.heading), site.room
        start, end = ((lines[:, side] - site.point) @ axes.T for side in range(2))
        crosses = start[:, 1] * end[:, 1] < 0
        start, span = start[crosses], (end - start)[crosses]
        share = -start[:, 1] / span[:, 1]
        x, z = (start[:, axis] + span[:, axis] * share for axis in (0, 2))
        inside = (x >= -left) & (x <= right) & (z >= -below) & (z <= min(above, MOST_HEIGHT - below - MARGIN))
        inside &= abs(x) <= MOST_WIDTH - MARGIN
        if not inside.any():
            return
        longest = np.maximum(share, 1 - share) * lengths(span)
        weights = np.where(longest <= np.maximum(self._limit or np.inf, 0.6 * lengths(span)), 1.0, 0.3)
        x, z, weights = x[inside], z[inside], weights[inside]
        for low, high in self._spans(site, float(x.min()) - MARGIN, float(x.max()) + MARGIN):
            if (own := (x >= low) & (x <= high)).any():
                top = min(max(z[own].max() + MARGIN, site.grows.size[2] / 2 if site.grows else -below), above + OVERLAP)
                centre = site.point + axes[0] * (low + high) / 2 + _UP * (top - below) / 2
                box = Box(vec3(centre), (high - low, THICKNESS, top + below), site.heading)
                yield _Option(box, site, float(weights[own].sum()))

    def _spans(self, site: _Site, low: float, high: float) -> list[tuple[float, float]]:
        """From where to where a box may reach across a site, for lines between `low` and `high`."""
        if site.grows:
            half = site.grows.size[0] / 2
            low, high, most = min(low, -half), max(high, half), MOST_WIDTH - half
            spans = [(low, high), (max(low, -most), half), (-half, min(high, most))]
        else:
            left, right, way = -site.room[0], site.room[1], 2 * (self._agent.radius + ELBOW_ROOM) + 0.1
            lows = left - OVERLAP if low < left + way / 2 else low, max(low, left + way), max(low, -MARGIN)
            highs = right + OVERLAP if high > right - way / 2 else high, min(high, right - way), min(high, MARGIN)
            spans = [(lows[one], highs[other]) for one, other in ((0, 0), (0, 1), (1, 0), (1, 1), (0, 2), (2, 0))]
            half = MOST_WIDTH / 2
            if highs[0] - lows[0] > MOST_WIDTH:
                spans += [(lows[0], lows[0] + 2 * half), (highs[0] - 2 * half, highs[0])]
                spans += [(max(-half, lows[1]), min(half, highs[1]))]
        return [(low, high) for low, high in dict.fromkeys(spans) if 0 < high - low <= MOST_WIDTH + 1e-6]

    def _inspected(self, option: _Option, others: Sequence[Box], least: float) -> _Option | None:
        """An option with its box stood on the ground and too tall to get onto, and weighed again; None if ruled out."""
        box, site, weight = option
        agent, (x, y, _), markers = self._agent, box.centre, self._markers
        beside = (markers[:, 2] > box.bottom - agent.height) & (markers[:, 2] < box.top)
        if (box.distances(markers[beside]) < agent.radius + OFF_MARKERS).any():
            return None
        if any(math.dist(point, box.centre) < OFF_REFUSED for point in self.refused):
            return None
        across = np.linspace(-1, 1, 5)[:, None] * max(box.size[0] / 2 - 2 * OVERLAP, 0) * box.axes[0]
        drops = self._room(across + np.array([x, y, site.point[2]]), -_UP * MOST_HEIGHT)
        bottom, top = min(site.point[2] - drops.max() - OVERLAP, box.bottom), box.top
        if top - bottom > MOST_HEIGHT + MARGIN:
            return None
        ceiling = top + self._room(raised(np.array([(x, y, top)]), -2 * OVERLAP), _UP * MOST_HEIGHT)[0] - OVERLAP
        near = np.append(self._finder.heights_near(box, agent.leap + 2 * agent.radius), bottom)
        safe = min(near[near < min(ceiling, top + agent.drop)].max(initial=bottom) + agent.highest_rise + 0.1, ceiling)
        if ceiling - top > agent.least_height and safe > top:
            top, weight = (safe, weight) if safe - bottom <= MOST_HEIGHT else (top, weight / PERCH_COST)
        centre, size = np.round([(x, y, (top + bottom) / 2), (box.size[0], THICKNESS, top - bottom)], 3)
        found = _Option(Box(vec3(centre), vec3(size), box.heading), site, weight)
        if found.worth > least and self._finder.closes_a_way(found.box, others):
            return found._replace(weight=weight / CLOSING_COST) if self.may_close else None
        return found


def _site_of(box: Box) -> _Site:
    return _Site(np.array(box.centre), box.heading, np.array([np.inf, np.inf, box.size[2] / 2, np.inf]), box)


def _face(box: Box) -> float:
    return box.size[0] * box.size[2]


def _needed(boxes: list[Box], lines: Floats) -> list[Box]:
    """The boxes without those that block nothing but what the others do."""
    blocks = {box: box.blocks(lines) for box in boxes}
    for box in boxes:
        if not (blocks[box] & (np.sum(list(blocks.values()), axis=0) == 1)).any():
            del blocks[box]
    return list(blocks)
