"""Where the markers of a rule about walking or hearing stand: on the navmesh, off it, or buried."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Mask, Vec3, distinct_rows, groups, vec3
from ..context import BakeContext
from ..navigation.buried import burials
from ..wording import listed


class Burial(NamedTuple):
    """A marker that no walk can start or end at, because of `cause`, a phrase. `frame` is an index."""

    cause: str
    position: Vec3
    frame: int


class Footing:
    """The positions of some observers and targets in the first `frames` baked frames, and which are off the navmesh."""

    def __init__(self, names: Iterable[str], context: BakeContext, frames: int | None = None) -> None:
        wanted, self._context = set(names), context
        baked = context.snapshot.frames[:frames]
        indices = [index for index, marker in enumerate(baked[0].markers) if marker.name in wanted]
        self.names = [baked[0].markers[index].name for index in indices]
        by_frame = [[markers[index].position for index in indices] for markers in (frame.markers for frame in baked)]
        self.positions: Floats = np.array(by_frame, float).reshape(len(baked), len(indices), 3)
        distinct, which = distinct_rows(self.positions.reshape(-1, 3))
        self._off: Mask = (context.navigator.snap(distinct).triangles[which] < 0).reshape(self.positions.shape[:2])

    def burial(self, matters: Callable[[int, int], bool] = lambda _frame, _marker: True) -> Burial | None:
        """The first case of a buried marker. After the first frame, only one that `matters` counts."""
        context = self._context
        cases = np.array([case for case in np.argwhere(self._off).tolist() if not case[0] or matters(*case)], np.intp)
        frames, markers = cases.reshape(-1, 2).T
        found: list[tuple[int, int, str]] = []
        for alike in groups(context.collisions.variant[frames]):
            points, which = distinct_rows(self.positions[frames[alike], markers[alike]])
            first, now = (context.snapshot.frames[frame].moving_parts for frame in (0, frames[alike[0]]))
            moved = {part.name for part in set(first) - set(now)}
            causes = burials(points, context.navigator, context.collisions.at(frames[alike[0]]), moved)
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

    def caveats(self) -> Sequence[str]:
        """A sentence on the markers that are ever off the navmesh, if there are any."""
        off = [name for name, frames in zip(self.names, self._off.T, strict=True) if frames.any()]
        at_times = "" if (self._off.all(axis=0) == self._off.any(axis=0)).all() else " in some frames"
        return [f"Off the navmesh{at_times}: {listed(off)}."] if off else []
