"""The result of a rule that cannot be checked, and the limits that the sentence of one that holds must state."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from ..arrays import Vec3
from ..context import BakeContext
from ..result import RuleResult
from ..snapshot import Rule, Snapshot
from ..wording import listed
from .footing import Burial


def unchecked(rule: Rule, cause: str, point: Vec3 | None = None) -> RuleResult:
    """The result of a rule that cannot be checked. `cause` ends its sentence, and `point` shows where that is."""
    witness = (point, point) if point else None
    return RuleResult(rule.name, rule.expect, False, f"The rule cannot be checked: {cause}.", witness, checked=False)


def buried(rule: Rule, burial: Burial, snapshot: Snapshot) -> RuleResult:
    """The result of a rule that cannot be checked because a marker is buried."""
    frame = snapshot.frames[burial.frame].number if snapshot.over_time else None
    return replace(unchecked(rule, f"{burial.cause}, where no walk can reach", burial.position), frame=frame)


def with_caveats(result: RuleResult, caveats: Iterable[str]) -> RuleResult:
    """The result with these sentences added, if it holds."""
    return replace(result, message=" ".join([result.message, *caveats])) if result.passed else result


def in_which_frames(snapshot: Snapshot) -> str:
    """Words such as " in any of 240 frames", to say what was searched. Empty for one frame."""
    if len(frames := snapshot.frames) == 1:
        return ""
    step = frames[1].number - frames[0].number
    return f" in any of {len(frames):,} frames" + (f", {step} apart" if step > 1 else "")


def level_caveats(context: BakeContext) -> Iterator[str]:
    """Sentences on the limits that bear on every rule: a single frame, and a block that the markers make a room."""
    if any(warning.code == "animation_not_baked" for warning in context.snapshot.warnings):
        yield f"The level is animated, but only frame {context.snapshot.frames[0].number} was checked."
    shells = context.navigator.shells
    if blocks := sorted({shells.table.name(row) for row in shells.hollow if row not in shells.enclosing}):
        yield f"Every observer and target is inside {listed(blocks)}, taken for a room."


def opaque_caveats(snapshot: Snapshot) -> list[str]:
    """A sentence if a material that may be see-through was counted as a wall."""
    guesses = (
        guess for entry in snapshot.intake for guess in entry.guesses if guess.doubt and guess.kind == "material"
    )
    names = sorted({guess.name for guess in guesses if guess.overrule == (("blocks_sight", False),)})
    return [f"{listed(names)} may be see-through, and counted as opaque."] if names else []


def first_floor_caveats(context: BakeContext) -> list[str]:
    """A sentence if something that blocks movement moves, since walks keep to the first frame's navmesh."""
    frames = context.snapshot.frames
    moving = {
        part.name
        for frame in frames
        for part in set(frame.moving_parts).symmetric_difference(frames[0].moving_parts)
        if any(surface.blocks_movement for surface in part.surfaces)
    }
    return [f"Walks take {listed(sorted(moving))} to stay as in frame {frames[0].number}."] if moving else []
