"""Finds the lines that opened or closed since a baseline, and the cause of each.

A line is one sense of an observer against one target. It is open if it detects in any frame that both bakes cover; a
row left out for range is simply not open. Lines of a marker that only one bake has count in its `MarkerChange` instead.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ...core.arrays import Floats, Vec3, vec3
from ...core.result import CROUCH_RANGE
from ...core.senses.bodies import STANCES
from ...core.snapshot import Frame, Observer, Snapshot, Target
from ..document.boxes import Box, MovedObjects
from .reader import Line, ReportFields

# The words for each reason that a target is not detected, used when no blocker is known.
_REASON_WORDS = {
    None: "out of range",
    "out_of_shape": "outside the shape",
    "too_little_visible": "too little in view",
    "silent": "silent",
    "too_far": "too far to walk",
    "unreachable": "cut off",
    "off_navmesh": "off the navmesh",
    "concealed": "concealed",
}
# Metres above the floor at which an object is taken to stand in the way of footsteps.
_WAIST = 0.9


@dataclass(frozen=True)
class LineChange:
    """A line that `opened` or `closed` since the baseline, as `change` says.

    With several frames, `frame` is the first in which the line is or was open. `blocker_bounds` is a box round the
    blocker where it stood in the way.
    """

    change: str
    observer: str
    sense: str
    kind: str
    target: str
    blocker: str | None
    frame: int | None
    message: str
    witness: tuple[Vec3, Vec3]
    blocker_bounds: Box | None = None


def line_changes(before: ReportFields, now: ReportFields, snapshot: Snapshot) -> tuple[LineChange, ...]:
    """The lines that opened, then those that closed. `snapshot` is that of the bake `now`."""
    frames = _common_frames(before, now) or None
    markers_by_frame = _MarkersByFrame(snapshot)
    opened = _LineComparer("opened", now, before, markers_by_frame)
    closed = _LineComparer("closed", before, now, markers_by_frame)
    return tuple(change for comparer in (opened, closed) for change in comparer.changes(frames))


def frame_notes(before: ReportFields, now: ReportFields) -> tuple[str, ...]:
    """A note on what was compared, if the two bakes cover different frames."""
    if before.frames is None or now.frames is None or before.frames == now.frames:
        return ()
    compared = "only the frames in both" if _common_frames(before, now) else "although no frame is in both, all of them"
    lanes = " For lanes, every frame of each counts." if now.survey else ""
    return (
        f"The baseline covers {_in_words(before.frames)} and this bake {_in_words(now.frames)}; "
        f"{compared} were compared, and the floor maps were not.{lanes}",
    )


def _in_words(frames: range) -> str:
    step = f" in steps of {frames.step}" if frames.step > 1 else ""
    return f"frames {frames[0]} to {frames[-1]}{step}" if len(frames) > 1 else f"frame {frames[0]}"


def _common_frames(before: ReportFields, now: ReportFields) -> list[int]:
    return sorted(set(before.frames or ()) & set(now.frames or ()))


def _body_points(target: Target) -> Floats:
    """Points (n, 3) on a target: its surface points, or else one above its position at each height of its stance."""
    if target.surface:
        return np.array(target.surface)
    heights = [point.height for point in STANCES.get(target.stance, STANCES["point"])]
    points: Floats = np.add(target.origin or target.position, np.outer(heights, (0, 0, 1)))
    return points


class _MarkersByFrame:
    """Markers by name, in any baked frame."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.first = snapshot.frames[0]
        self._frames = {frame.number: frame for frame in snapshot.frames}
        self._observers = {observer.name: index for index, observer in enumerate(snapshot.observers)}
        self._targets = {target.name: index for index, target in enumerate(snapshot.targets)}

    def has(self, line: Line) -> bool:
        return line.observer in self._observers and line.target in self._targets

    def frame(self, number: int) -> Frame:
        return self._frames.get(number, self.first)

    def ends(self, line: Line, frame: Frame) -> tuple[Observer, Target]:
        return frame.observers[self._observers[line.observer]], frame.targets[self._targets[line.target]]


class _LineComparer:
    """Finds and explains the lines that are open in `clear` and not in `blocked`."""

    def __init__(
        self, change: str, clear: ReportFields, blocked: ReportFields, markers_by_frame: _MarkersByFrame
    ) -> None:
        self._change, self._clear, self._blocked, self._markers = change, clear, blocked, markers_by_frame
        self._sight = MovedObjects(blocked.sight_blockers, clear.sight_blockers)
        self._movement = MovedObjects(blocked.movement_blockers, clear.movement_blockers)
        self._renamed: dict[tuple[str, str], list[str]] = {}
        for (observer, sense), kind in blocked.kinds.items():
            if (observer, sense) not in clear.kinds:
                self._renamed.setdefault((observer, kind), []).append(sense)

    def changes(self, frames: Sequence[int] | None) -> Iterator[LineChange]:
        for line in sorted(self._clear.spans):
            number = self._clear.first_detected(line, frames)
            if number is None or not self._in_both(line):
                continue
            if all(self._blocked.first_detected(alias, frames) is None for alias in self._aliases(line)):
                yield self._explain(line, number)

    def _in_both(self, line: Line) -> bool:
        markers, ends = self._blocked.markers, {("observer", line.observer), ("target", line.target)}
        return self._markers.has(line) and (markers is None or ends <= markers)

    def _kind(self, line: Line) -> str:
        sense = (line.observer, line.sense)
        return self._clear.kinds.get(sense) or self._blocked.kinds.get(sense, "cone")

    def _aliases(self, line: Line) -> list[Line]:
        """The line under each name that its sense may have in `blocked`, so that renaming a sense opens nothing."""
        if (line.observer, line.sense) in self._blocked.kinds:
            return [line]
        return [line, *(line._replace(sense=name) for name in self._renamed.get((line.observer, self._kind(line)), ()))]

    def _explain(self, line: Line, number: int) -> LineChange:
        """The change of a line that is open in frame `number`, with its blocker, message and witness line."""
        kind, markers_by_frame = self._kind(line), self._markers
        observer, target = ends = markers_by_frame.ends(line, markers_by_frame.frame(number))
        if kind == "hearing":
            start, points = np.add(observer.position, (0, 0, _WAIST)), np.add([target.position], (0, 0, _WAIST))
        else:
            start, points = np.array(observer.eye), _body_points(target)
        # The stored answer is for the first frame, and says nothing of a time when the two stand elsewhere.
        answer = self._blocked.detections.get(line)
        as_at_first = ends == markers_by_frame.ends(line, markers_by_frame.first)
        reason, blocker = (answer.reason, answer.blocker) if answer else (None, None)
        if not as_at_first or reason in ("too_far", "unreachable"):
            blocker = (self._movement if kind == "hearing" else self._sight).first_between(start, points)
        frame = number if len(self._clear.frames or ()) > 1 else None
        state = _REASON_WORDS.get(reason)
        if answer and (cause := answer.concealed_by):
            state = "beyond the crouch range" if cause == CROUCH_RANGE else f'concealed by "{cause}"'
        message = self._sentence(line, kind, frame, blocker, state if as_at_first else None)
        witness = (vec3(start), vec3(points[points[:, 2].argmax()]))
        boxes = self._blocked.movement_blockers if kind == "hearing" else self._blocked.sight_blockers
        bounds = boxes.get(blocker) if blocker else None
        return LineChange(
            self._change, line.observer, line.sense, kind, line.target, blocker, frame, message, witness, bounds
        )

    def _sentence(self, line: Line, kind: str, frame: int | None, blocker: str | None, state: str | None) -> str:
        opened = self._change == "opened"
        adverb, tense = ("now", "was") if opened else ("no longer", "is now")
        verb = "hears" if kind == "hearing" else "sees"
        sense = "" if line.sense == "hearing" else f" ({line.sense})"
        when = "" if frame is None else f" in frame {frame}"
        if (line.observer, line.sense) not in self._blocked.kinds and self._blocked.markers is not None:
            cause = ": the sense is new" if opened else ": the sense is gone"
        elif blocker:
            cause = f': "{blocker}" {tense} in the way'
        else:
            cause = f": it {tense} {state}" if state else ""
        return f'"{line.observer}"{sense} {adverb} {verb} "{line.target}"{when}{cause}.'
