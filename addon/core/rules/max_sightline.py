"""The rule `max_sightline`."""

import numpy as np

from ..analyses.sightlines import longest_in_frame
from ..arrays import evenly_spread
from ..context import BakeContext
from ..progress import Work
from ..result import RuleResult
from ..snapshot import Rule
from .ends import Ends

# The rule checks at most this many states of the moving scenery, evenly spread.
MOST_SIGHTLINE_FRAMES = 12


def check_max_sightline(rule: Rule, _ends: Ends, context: BakeContext) -> Work[RuleResult]:
    """Checks that the longest sightline found is within the rule's limit."""
    frames = np.unique(context.collisions.variant, return_index=True)[1]
    found = []
    for frame in frames[evenly_spread(len(frames), MOST_SIGHTLINE_FRAMES)].tolist():
        found += [(line, frame) for line in (yield from longest_in_frame(context, frame))[:1]]
    if not found:
        message = "The rule cannot be checked: there is no floor to stand on."
        return RuleResult(rule.name, rule.expect, False, message, checked=False)
    (longest, frame), limit = max(found, key=lambda own: own[0].length), rule.limit or 0.0
    if longest.length <= limit:
        message = f"The longest sightline found is {longest.length:.1f} m; the limit is {limit:g} m."
        return RuleResult(rule.name, rule.expect, True, message)
    number = context.snapshot.frames[frame].number if context.snapshot.over_time else None
    when = "" if number is None else f" in frame {number}"
    message = f"A sightline is {longest.length:.1f} m long{when}, over the limit of {limit:g} m."
    return RuleResult(rule.name, rule.expect, False, message, witness=(longest.start, longest.end), frame=number)
