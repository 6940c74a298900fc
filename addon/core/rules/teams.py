"""The rules `fair` and `first_contact`."""

import math
from collections.abc import Iterator, Sequence

from ..analyses.arrivals import Place, arrivals
from ..analyses.contacts import contacts
from ..analyses.teams import Team, spawns_in, teams
from ..arrays import vec3
from ..context import BakeContext
from ..navigation.baking.grid import LOW
from ..progress import Work
from ..result import RuleResult
from ..snapshot import Rule
from ..wording import listed
from .ends import Ends
from .footing import Footing
from .outcomes import (
    buried,
    first_floor_caveats,
    moves_caveats,
    opaque_caveats,
    unchecked,
    with_caveats,
    zone_caveats,
)

# Seconds by which the true first contact may come before the one that is found.
CONTACT_TOLERANCE = 0.25


def check_fair(rule: Rule, ends: Ends, context: BakeContext) -> Work[RuleResult]:
    """Checks that every team arrives at each place, all within the rule's limit of each other."""
    found, limit = (yield from context.need(arrivals)), rule.limit or 0.0
    if doubt := _unchecked(rule, found.teams, ends.ends, context):
        return doubt
    worst = max((place for place in found.places if place.name in ends.ends), key=_spread)
    first, *_, last = worst.in_order
    witness = worst.point, worst.point
    if last.seconds == math.inf:
        never = [team.name for team, seconds, _ in worst.arrivals if seconds == math.inf]
        message = f'No way leads to "{worst.name}" for {listed(never)}.'
        return RuleResult(rule.name, rule.expect, False, message, witness)
    if _spread(worst) > limit + 1e-6:
        lead = f'"{first.team.name}" arrives {_spread(worst):.1f} s before "{last.team.name}"'
        message = f'At "{worst.name}", {lead} ({worst.times}), over the limit of {limit:g} s.'
        return RuleResult(rule.name, rule.expect, False, message, (vec3(first.way[-1]), vec3(last.way[-1])))
    message = f'The teams arrive within {limit:g} s of each other, and furthest apart at "{worst.name}": {worst.times}.'
    caveats = [*first_floor_caveats(context), *_spawn_caveats(ends.ends, context)]
    return with_caveats(RuleResult(rule.name, rule.expect, True, message), caveats)


def check_first_contact(rule: Rule, _ends: Ends, context: BakeContext) -> Work[RuleResult]:
    """Checks that no two teams can see each other sooner than the rule's limit."""
    if doubt := _unchecked(rule, (yield from context.need(teams)), (), context):
        return doubt
    first, limit = min((yield from context.need(contacts)), key=lambda found: found.seconds), rule.limit or 0.0
    names = listed([team.name for team in first.teams])
    if first.seconds < limit:
        message = f"{names} can see each other after {first.seconds:.1f} s, sooner than the limit of {limit:g} s."
        return RuleResult(rule.name, rule.expect, False, message, first.contacts[0].line)
    message = "No line was found between any two teams, however long they walk."
    if first.contacts:
        message = f"The first contact found, of {names}, is after {first.seconds:.1f} s; the limit is {limit:g} s."
    caveats = [*_contact_caveats(first.seconds - limit, context), *_spawn_caveats((), context)]
    return with_caveats(
        RuleResult(rule.name, rule.expect, True, message), [*caveats, *opaque_caveats(context.snapshot)]
    )


def _spread(place: Place) -> float:
    """The seconds from the first arrival to the last; infinite if a team never arrives."""
    first, *_, last = (arrival.seconds for arrival in place.in_order)
    return last - first if last < math.inf else last


def _unchecked(rule: Rule, everyone: Sequence[Team], places: Sequence[str], context: BakeContext) -> RuleResult | None:
    """The result of the rule if there are too few teams, if a marker is buried, or if a spawn has no floor."""
    if len(everyone) < 2:
        having = f'there is only "{everyone[0].name}"' if everyone else "no zone or target has a team"
        return unchecked(rule, f"it needs two teams, and {having}")
    floor, names = context.navigation.floor, {*places, *(marker.name for marker in spawns_in(context.snapshot))}
    targets = [target for target in context.snapshot.targets if target.name in names]
    triangles = floor.nearest([target.position for target in targets]).triangles
    names -= {own.name for own, on in zip(targets, triangles, strict=True) if on >= 0 and floor.kinds[on] == LOW}
    if burial := Footing(names, context, frames=1, walker=context.walker("stand", jumps=True)).burial():
        return buried(rule, burial, context.snapshot)
    if lost := [name for team in everyone for name in team.lost]:
        return unchecked(rule, f"there is no floor at the spawn {listed(lost)}")
    return None


def _spawn_caveats(places: Sequence[str], context: BakeContext) -> Iterator[str]:
    """Sentences on the moves and the floor that were left out, and on targets that move."""
    frames, names = context.snapshot.frames, {*places, *(marker.name for marker in spawns_in(context.snapshot))}
    moved = {own.name for frame in frames[1:] for own in set(frame.targets) - set(frames[0].targets)}
    if moved & names:
        yield f"It takes {listed(sorted(moved & names))} to stay as in frame {frames[0].number}."
    yield from moves_caveats(context)
    yield from zone_caveats(names, context)


def _contact_caveats(spare: float, context: BakeContext) -> Iterator[str]:
    frames = context.snapshot.frames
    if spare < CONTACT_TOLERANCE:
        yield f"The true time may be up to {CONTACT_TOLERANCE:g} s sooner."
    if moving := {part.name for frame in frames for part in set(frame.moving_parts) ^ set(frames[0].moving_parts)}:
        yield f"Ways and lines take {listed(sorted(moving))} to stay as in frame {frames[0].number}."
    yield "Eyes stand wherever there is room, and the search can miss a line through narrow gaps."
