"""Why no walk joins two points: where their islands come closest, and what lies between them there."""

import math

import numpy as np

from ..arrays import Floats, Ints, Mask, batches, lengths, overlapping, raised, unit, vec3
from ..geometry.triangles import normals
from ..result import Gap
from .box_index import BoxIndex
from .mesh import NavMesh, NavPoints
from .navigator import Navigator
from .sampling import points_along_boundary

BOUNDARY_SPACING = 0.5
MOST_BOUNDARY_POINTS = 20_000
GROUND_SAMPLES = 64
# Metres within which two approaches are equally close.
TIE = 0.01
# Metres that a ray keeps inside the agent's limits, clear of what is modelled exactly at one.
LEEWAY = 0.02


class Gaps:
    """Finds the `Gap` between two islands. It caches, since many routes may fail between the same two."""

    def __init__(self, navigator: Navigator) -> None:
        self._navigator = navigator
        self._known: dict[tuple[int, int], Gap] = {}

    def between(self, start: NavPoints, end: NavPoints) -> Gap:
        """The gap between the islands of two single points that no walk joins."""
        here, there = (int(self._navigator.mesh.islands[point.triangles[0]]) for point in (start, end))
        if (here, there) not in self._known:
            self._known[here, there] = self._wrong_way(here, there) or self._closest(here, there)
        return self._known[here, there]

    def _wrong_way(self, here: int, there: int) -> Gap | None:
        """The gap at a one-way link that would join the islands if it led the other way, or None."""
        navigator = self._navigator
        reached = navigator.graph.islands_from(here, sound=False)
        islands = navigator.mesh.islands[navigator.link_ends.triangles].reshape(-1, 2).tolist()
        for link, (start, end) in zip(navigator.links, islands, strict=True):
            leads_on = there in navigator.graph.islands_from(start, sound=False)
            if not link.sound_only and end in reached and leads_on:
                return Gap(link.end, link.start, "one_way", f'the link "{link.name}" only leads the other way')
        return None

    def _closest(self, here: int, there: int) -> Gap:
        """The gap at which `there` comes closest to any island that can be reached from `here`."""
        navigator, islands = self._navigator, self._navigator.mesh.islands
        near = np.isin(islands, list(navigator.graph.islands_from(here, sound=False)))
        return closest_gap(navigator.mesh, near, islands == there, navigator)


def closest_gap(mesh: NavMesh, near: Mask, far: Mask, navigator: Navigator) -> Gap:
    """The gap at which the `near` triangles come closest to the `far` ones. A low ceiling asks for a crouch."""
    (near_points, near_walls), (far_points, far_walls) = (_boundary(mesh, side) for side in (near, far))
    few = (points[:: len(points) // 400 + 1] for points in (near_points, far_points))
    bound = float(lengths(next(few)[:, None] - next(few)).min()) + TIE
    out, back = (
        _approaches(mesh, near_points, far, far_walls, bound),
        _approaches(mesh, far_points, near, near_walls, bound),
    )
    pairs = np.concatenate([out, back[:, ::-1]])
    distance = lengths(pairs[:, 0] - pairs[:, 1])
    tied = pairs[distance <= distance.min() + TIE]
    start, end = tied[lengths(tied[:, 0] - tied[:, 0].mean(axis=0)).argmin()]
    crossing = _Crossing(navigator, start, end)
    cause = crossing.cause()
    return Gap(vec3(start), vec3(end), *cause, None if crossing.headroom is None else "crouch", crossing.headroom)


def _boundary(mesh: NavMesh, triangles: Mask) -> tuple[Floats, Ints]:
    """Points (n, 3) along the boundary of the triangles, and the sides on that boundary."""
    walls = mesh.walls[triangles[mesh.walls // 3]]
    start, end = mesh.ends(walls)
    spacing = max(BOUNDARY_SPACING, lengths(end - start).sum() / MOST_BOUNDARY_POINTS)
    return points_along_boundary(mesh, walls, spacing).points, walls


def _approaches(mesh: NavMesh, points: Floats, floor: Mask, walls: Ints, bound: float) -> Floats:
    """Pairs (n, 2, 3) of a point and the floor near it, among which is the closest pair, if that is within `bound`."""
    triangles = np.flatnonzero(floor)
    low, high = mesh.low[triangles].min(axis=0), mesh.high[triangles].max(axis=0)
    points = points[overlapping(points, points, low - bound, high + bound)]
    # The floor nearest to a point is at its boundary, or else straight over or under the point.
    margin = np.where(np.isin(triangles, walls // 3), bound, 0)[:, None]
    index = BoxIndex(mesh.low[triangles] - margin, mesh.high[triangles] + margin)
    found = [np.zeros((0, 2, 3))]
    for some in batches(len(points), 256):
        point, entry = index.pairs(points[some])
        start, triangle = points[some][point], triangles[entry]
        close = lengths(start - start.clip(mesh.low[triangle], mesh.high[triangle])) <= bound
        pairs = np.stack([start[close], mesh.nearest_in(triangle[close], start[close])], axis=1)
        distance = lengths(pairs[:, 0] - pairs[:, 1])
        found.append(pairs[distance <= distance.min(initial=np.inf) + TIE])
        bound = min(bound, distance.min(initial=np.inf) + TIE)
    return np.concatenate(found)


class _Crossing:
    """Casts rays along the line from `start` to `end`, to find what keeps the agent from walking it."""

    def __init__(self, navigator: Navigator, start: Floats, end: Floats) -> None:
        self._agent, self._solid, self._authored = (
            navigator.agent,
            navigator.collision.movement,
            navigator.mesh.authored,
        )
        self._line = np.linspace(start, end, GROUND_SAMPLES)
        self._rise, self._span = abs(end[2] - start[2]), float(lengths(end[:2] - start[:2]))
        self._line[:, 2] = max(start[2], end[2])
        # Set if a low ceiling is the cause.
        self.headroom: float | None = None

    def cause(self) -> tuple[str, str, str | None]:
        """The `cause`, `message` and `blocker` of a `Gap`."""
        return self._obstacle() or self._ground() or self._ceiling() or self._narrows()

    def _obstacle(self) -> tuple[str, str, str | None] | None:
        agent, knees = self._agent, raised(self._line, self._agent.climb + LEEWAY)
        hit = self._solid.first_hit(knees[:1], knees[-1:])
        if not hit.found[0]:
            return None
        (name,) = hit.names()
        if steep := self._too_steep(hit.corners(), name):
            return steep
        heights = np.arange(agent.climb, agent.height, 0.05)
        over = ~self._solid.blocked(*(raised(np.tile(end, (len(heights), 1)), heights) for end in self._line[[0, -1]]))
        if over[-2:].all() and len(heights):
            return self._step(float(heights[over.argmax()]), name)
        return "wall", f'"{name}" stands in the way', name

    def _ground(self) -> tuple[str, str, str | None] | None:
        """A steep slope, hole or step along the line. If there is none, it moves the line onto the ground."""
        climb = self._agent.climb
        ground = self._solid.first_hit(
            raised(self._line, climb + LEEWAY), raised(self._line, -self._rise - climb - 0.1)
        )
        names, steps = ground.names(), abs(np.diff(ground.distance))
        for sample in np.flatnonzero(ground.found):
            if steep := self._too_steep(ground.corners()[[sample]], names[sample]):
                return steep
        if missing := float((~ground.found).mean()) * self._span:
            return "no_floor", f"there is no floor for {missing:.2f} m", None
        if self._rise > climb and (
            self._span < self._agent.cell_size or steps.max() <= climb < self._rise - steps.sum()
        ):
            return self._step(self._rise, names[0])
        if steps.max() > climb:
            edge = steps.argmax()
            return self._step(float(steps[edge]), names[edge + ground.distance[edge : edge + 2].argmin()])
        self._line[:, 2] += climb + LEEWAY - ground.distance
        return None

    def _ceiling(self) -> tuple[str, str, str | None] | None:
        agent = self._agent
        roof = self._solid.first_hit(raised(self._line, 0.05), raised(self._line, agent.height))
        room, name = float(roof.distance.min()) + 0.05, roof.names()[roof.distance.argmin()]
        if name is None:
            # A hanging sheet has no underside for an upward ray to find.
            heights = np.arange(agent.climb + LEEWAY, agent.height, 0.02)
            across = self._solid.first_hit(
                *(raised(np.tile(end, (len(heights), 1)), heights) for end in self._line[[0, -1]])
            )
            if not across.found.any():
                return None
            room, name = float(heights[across.found.argmax()]), across.names()[across.found.argmax()]
        self.headroom = round(room, 3)
        return (
            "ceiling_too_low",
            f'there is {room:.2f} m of headroom under "{name}", and the agent needs {agent.height:g} m',
            name,
        )

    def _narrows(self) -> tuple[str, str, str | None]:
        agent, needed = self._agent, 2 * self._agent.radius + 3 * self._agent.cell_size
        if self._authored:
            return "no_floor", f"the navmesh has a gap of {self._span:.2f} m", None
        heading = self._line[-1] - self._line[0]
        side = unit(np.array([heading[1], -heading[0], 0])) * needed
        waist = np.concatenate(
            [raised(self._line, height) for height in np.linspace(agent.climb + LEEWAY, agent.height - LEEWAY, 4)]
        )
        left, right = (self._solid.first_hit(waist, waist + way) for way in (-side, side))
        widths = np.where(left.found & right.found, left.distance + right.distance, np.inf)
        need = f"the agent needs {2 * agent.radius:.3g} to {needed:.3g} m"
        if widths.min() > needed:
            return "gap_too_narrow", f"the floor is too narrow: {need}", None
        names = list(dict.fromkeys(hits.names()[widths.argmin()] for hits in (left, right)))
        where = " and ".join(f'"{name}"' for name in names)
        return "gap_too_narrow", f"the gap at {where} is {widths.min():.2f} m wide, and {need}", names[0]

    def _too_steep(self, corners: Floats, name: str) -> tuple[str, str, str | None] | None:
        slope = math.degrees(math.acos(min(abs(unit(normals(corners))[0, 2]), 1)))
        if self._agent.slope + 0.01 < slope < 85:
            return "too_steep", f'"{name}" slopes at {slope:.0f}°, and the agent manages {self._agent.slope:g}°', name
        return None

    def _step(self, height: float, name: str | None) -> tuple[str, str, str | None]:
        where = f' at "{name}"' if name else ""
        return (
            "step_too_high",
            f"the step{where} is {height:.2f} m high, and the agent climbs {self._agent.climb:g} m",
            name,
        )
