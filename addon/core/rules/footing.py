"""Where the markers of a rule about walking or hearing stand: on the navmesh, off it, or buried."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Mask, Vec3, distinct_rows, groups, raised, row_numbers, vec3
from ..context import BakeContext
from ..navigation.buried import block_around_island, burials
from ..navigation.navigator import Navigator
from ..navigation.walkers import Walker
from ..senses.bodies import STANCES
from ..snapshot import Observer, Target
from ..wording import listed


class Burial(NamedTuple):
    """A marker that no walk can start or end at, because of `cause`, a phrase. `frame` is an index."""

    cause: str
    position: Vec3
    frame: int


def body_height(marker: Observer | Target) -> float:
    """Metres that a marker reaches above its position. A camera and a silent point have no body."""
    if isinstance(marker, Observer):
        return marker.eye[2] - marker.position[2]
    stance = marker.stance if marker.stance in ("stand", "crouch") else "crouch" if marker.running else "point"
    return STANCES[stance][0].height


class Footing:
    """The positions of some observers and targets in the first `frames` baked frames, and which are off the navmesh.

    The floor that a `walker` can use counts as navmesh. So does crouch-high floor under a crouched runner.
    """

    def __init__(
        self, names: Iterable[str], context: BakeContext, frames: int | None = None, walker: Walker | None = None
    ) -> None:
        wanted, self._context = set(names), context
        baked = context.snapshot.frames[:frames]
        indices = [index for index, marker in enumerate(baked[0].markers) if marker.name in wanted]
        self.names = [baked[0].markers[index].name for index in indices]
        by_frame = [[markers[index].position for index in indices] for markers in (frame.markers for frame in baked)]
        self.positions: Floats = np.array(by_frame, float).reshape(len(baked), len(indices), 3)
        distinct, which = distinct_rows(self.positions.reshape(-1, 3))
        self._triangles = context.navigator.snap(distinct).triangles[which].reshape(self.positions.shape[:2])
        self._off: Mask = self._triangles < 0
        # By frame and marker, the navigator of a later frame that the marker is off.
        self._navigators: dict[tuple[int, int], Navigator] = {}
        if len(baked) > 1 and self.names and context.floors.changes:
            self._stand_on_own_floors()
        crouched = np.zeros_like(self._off)
        for frame, marker in [] if walker else np.argwhere(self._off).tolist():
            own = baked[frame].markers[indices[marker]]
            crouched[frame, marker] = isinstance(own, Target) and own.running and own.stance == "crouch"
        if len(others := self.positions[tried := self._off if walker else crouched]):
            self._off[tried.copy()] = (walker or context.walker("crouch")).snap(others).triangles < 0
        self._heights = np.array([body_height(baked[0].markers[index]) for index in indices])
        self._zone_centres = [context.zones[name].zone.centre for name in wanted & context.zones.keys()]

    def _stand_on_own_floors(self) -> None:
        floors, (frames, markers) = self._context.floors, np.indices(self._off.shape)[:, 1:].reshape(2, -1)
        points, doubtful = self.positions[frames, markers], self._off[frames, markers]
        for mover in floors.movers:
            doubtful |= mover.in_box(points, frames, floors.first.standing.agent.height, 0.0)
        frames, markers, points = frames[doubtful], markers[doubtful], points[doubtful]
        for navigation, own in floors.each(floors.places(frames, floors.movers_near(frames, points, 0.0))):
            self._off[frames[own], markers[own]] = off = navigation.standing.snap(points[own]).triangles < 0
            cases = zip(frames[own[off]].tolist(), markers[own[off]].tolist(), strict=True)
            self._navigators |= dict.fromkeys(cases, navigation.standing)

    def burial(self, matters: Callable[[int, int], bool] = lambda _frame, _marker: True) -> Burial | None:
        """The first case of a buried marker. After the first frame, only one that `matters` counts."""
        context = self._context
        if shut_in := self._shut_in():
            return shut_in
        cases = np.array([case for case in np.argwhere(self._off).tolist() if not case[0] or matters(*case)], np.intp)
        frames, markers = cases.reshape(-1, 2).T
        found: list[tuple[int, int, str]] = []
        navigators = [self._navigators.get(case, context.navigator) for case in map(tuple, cases.tolist())]
        numbers = np.array([*map({own: at for at, own in enumerate(navigators)}.get, navigators)], np.intp)
        for alike in groups(row_numbers([context.collisions.variant[frames], numbers])):
            bodies = np.column_stack([self.positions[frames[alike], markers[alike]], self._heights[markers[alike]]])
            bodies, which = distinct_rows(bodies)
            first, now = (context.snapshot.frames[frame].moving_parts for frame in (0, frames[alike[0]]))
            moved = set() if context.floors.changes else {part.name for part in set(first) - set(now)}
            causes = burials(
                bodies[:, :3], bodies[:, 3], navigators[alike[0]], context.collisions.at(frames[alike[0]]), moved
            )
            found += [
                (frames[at], markers[at], cause) for at, own in zip(alike, which, strict=True) if (cause := causes[own])
            ]
            if found and min(found)[0] == 0:
                break
        if not found:
            return None
        frame, marker, cause = min(found)
        when = f" in frame {context.snapshot.frames[frame].number}" if frame else ""
        return Burial(f'"{self.names[marker]}" is {cause}{when}', vec3(self.positions[frame, marker]), int(frame))

    def _shut_in(self) -> Burial | None:
        """A marker that in the first frame is on navmesh inside a block, and so apart from another of the markers."""
        navigator, on = self._context.navigator, np.flatnonzero(self._triangles[0] >= 0)
        islands, firsts = np.unique(navigator.mesh.islands[self._triangles[0, on]], return_index=True)
        others = np.array([*raised(self.positions[0], navigator.agent.climb), *self._zone_centres])
        for island, marker in zip(islands.tolist(), on[firsts], strict=True):
            if block := block_around_island(point := self.positions[0, marker], island, others, navigator):
                return Burial(f'"{self.names[marker]}" is inside "{block}"', vec3(point), 0)
        return None

    def caveats(self) -> Sequence[str]:
        """Sentences on the markers that are ever off the navmesh, and on one that is shut in a room."""
        off = [name for name, frames in zip(self.names, self._off.T, strict=True) if frames.any()]
        at_times = "" if (self._off.all(axis=0) == self._off.any(axis=0)).all() else " in some frames"
        caveats = [f"Off the navmesh{at_times}: {listed(off)}."] if off else []
        # A block that is inside out cannot be told from a cell.
        navigator = self._context.navigator
        rooms = navigator.shells.rooms_around(raised(self.positions[0], navigator.agent.climb)).tolist()
        alone = [(name, room) for name, room in zip(self.names, rooms, strict=True) if room and rooms.count(room) == 1]
        if alone and len(rooms) > 1:
            caveats.append('"{}" is alone in "{}", which is closed and counts as a room.'.format(*alone[0]))
        return caveats
