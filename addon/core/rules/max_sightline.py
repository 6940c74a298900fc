"""The rule `max_sightline`."""

from ..analyses.sightlines import frames_to_search, longest_in_frame
from ..context import BakeContext
from ..progress import Work
from ..result import RuleResult
from ..snapshot import Rule
from .ends import Ends
from .outcomes import in_which_frames, opaque_caveats, unchecked, with_caveats


def check_max_sightline(rule: Rule, _ends: Ends, context: BakeContext) -> Work[RuleResult]:
    """Checks that the longest sightline found in any baked frame is within the rule's limit."""
    snapshot, floor = context.snapshot, context.marked_floor
    found = [(line, 0) for line in (yield from longest_in_frame(context, 0))[:1]]
    for frame in (yield from frames_to_search(context, found[0][0].length if found else 0.0)):
        found += [(line, frame) for line in (yield from longest_in_frame(context, frame))[:1]]
    if not found:
        return unchecked(rule, "there is no floor to stand on")
    (longest, frame), limit = max(found, key=lambda own: own[0].length), rule.limit or 0.0
    if longest.length <= limit:
        when = in_which_frames(snapshot)
        message = f"The longest sightline found{when} is {longest.length:.1f} m; the limit is {limit:g} m."
        if len(floor.triangles) < len(floor.mesh.triangles):
            message += " Islands of floor with no marker or zone were not searched."
        return with_caveats(RuleResult(rule.name, rule.expect, True, message), opaque_caveats(snapshot))
    number = snapshot.frames[frame].number if snapshot.over_time else None
    when = "" if number is None else f" in frame {number}"
    message = f"A sightline is {longest.length:.1f} m long{when}, over the limit of {limit:g} m."
    return RuleResult(rule.name, rule.expect, False, message, witness=(longest.start, longest.end), frame=number)
