"""The rule `max_sightline`."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..analyses.sightlines import Sightline, frames_to_search, length_of, longest_in_frame
from ..arrays import vec3
from ..context import BakeContext
from ..geometry.collision import Collision
from ..navigation.player.playable import PlayableFloor
from ..progress import Work
from ..result import RuleResult
from ..snapshot import Rule
from ..wording import square_metres
from .ends import Ends
from .line_samples import NEAR_MISS, FloorEyes, View, lines_in
from .outcomes import LEAST_AREA, in_which_frames, opaque_caveats, playable_caveats, unchecked, with_caveats


def check_max_sightline(rule: Rule, _ends: Ends, context: BakeContext) -> Work[RuleResult]:
    """Checks that the longest sightline found in any baked frame is within the rule's limit."""
    snapshot, floor = context.snapshot, context.playable
    found = [(line, 0) for line in (yield from longest_in_frame(context, 0))[:1]]
    for frame in (yield from frames_to_search(context, found[0][0].length if found else 0.0)):
        found += [(line, frame) for line in (yield from longest_in_frame(context, frame))[:1]]
    if not found:
        return unchecked(rule, "there is no floor to stand on")
    (longest, frame), limit = max(found, key=lambda own: own[0].length), rule.limit or 0.0
    if NEAR_MISS * limit < longest.length <= limit:
        lanes = yield from longest_in_frame(context, frame)
        over = yield from context.cache.work(_line_over, limit, lanes, floor, context.collisions.at(frame))
        longest = over or longest
    if longest.length <= limit:
        when = in_which_frames(snapshot)
        message = f"The longest sightline found{when} is {longest.length:.1f} m; the limit is {limit:g} m."
        caveats = [*_floor_caveats(floor), *playable_caveats(context), *opaque_caveats(snapshot)]
        return with_caveats(RuleResult(rule.name, rule.expect, True, message), caveats)
    number = snapshot.frames[frame].number if snapshot.over_time else None
    when = "" if number is None else f" in frame {number}"
    message = f"A sightline is {longest.length:.1f} m long{when}, over the limit of {limit:g} m."
    return RuleResult(rule.name, rule.expect, False, message, witness=(longest.start, longest.end), frame=number)


def _line_over(
    limit: float, lanes: Sequence[Sightline], floor: PlayableFloor, collision: Collision
) -> Work[Sightline | None]:
    """The longest line over the limit that a second search finds, at random and beside the longest lanes."""
    eyes, known = FloorEyes(floor), np.array([(lane.start, lane.end) for lane in lanes])
    lines = yield from lines_in([View(eyes, eyes, collision, limit=limit)], known, np.random.default_rng(0))
    found = (Sightline(float(length_of(line)), *sorted(map(vec3, line))) for line in lines)
    return max(found, key=lambda line: line.length, default=None)


def _floor_caveats(floor: PlayableFloor) -> Iterator[str]:
    """Sentences on the floor that was not searched."""
    if floor.guess:
        yield "The playable floor is a guess, as nothing stands on it."
    if (left := float(floor.whole.standing.mesh.areas.sum()) - floor.standing_area) >= LEAST_AREA:
        yield f"{square_metres(left)} of floor that no player gets to was not searched."
    if (low := floor.area - floor.standing_area) >= LEAST_AREA:
        yield f"The eyes are standing, so {square_metres(low)} of crouch-high floor was not searched."
