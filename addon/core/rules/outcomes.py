"""The result of a rule that cannot be checked, and the limits that the sentence of one that holds must state."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from ..arrays import Vec3
from ..context import BakeContext
from ..navigation.baking.grid import PERCH
from ..result import RuleResult
from ..snapshot import HAND_IMPORT_WARNING, ONE_FRAME_WARNING, PATROL_WARNING, Rule, Snapshot
from ..wording import listed, square_metres
from .footing import Burial

# Square metres. Less floor than this is not worth a sentence.
LEAST_AREA = 0.05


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
    """Sentences on the limits that bear on every rule, such as a single frame or a block taken for a room."""
    codes = {warning.code for warning in context.snapshot.warnings}
    if HAND_IMPORT_WARNING in codes:
        yield "An export came in by File > Import, so its frames and keyed settings may not be the level's."
    if ONE_FRAME_WARNING in codes:
        yield f"The level is animated, but only frame {context.snapshot.frames[0].number} was checked."
    if stale := [warning.object or "" for warning in context.warnings if warning.code == PATROL_WARNING]:
        yield f"The patrol keys of {listed(stale)} are out of date, and were checked as they are."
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
    moving, first = _moving_obstacles(context.snapshot), context.snapshot.frames[0].number
    return [f"Walks take {listed(moving)} to stay as in frame {first}."] if moving else []


def authored_floor_caveats(context: BakeContext) -> list[str]:
    """A sentence if something that blocks movement moves over an authored navmesh, which is the same in all frames."""
    moving = _moving_obstacles(context.snapshot) if context.navigator.mesh.authored else []
    return [f"The level's own navmesh does not change as {listed(moving)} moves."] if moving else []


def playable_caveats(context: BakeContext) -> list[str]:
    """Sentences on why the playable floor may be too small."""
    moving, first = _moving_obstacles(context.snapshot), context.snapshot.frames[0].number
    caveats = [f"A player is taken to stand on {listed(moving)} only as in frame {first}."] if moving else []
    return caveats + moves_caveats(context)


def lift_caveats(context: BakeContext) -> list[str]:
    """A sentence if a runner in a zone may be on something while it moves."""
    lifts = sorted({lift.name for lift in context.floors.lifts})
    return [f"A runner in a zone is taken to be on {listed(lifts)} only where that stops."] if lifts else []


def moves_caveats(context: BakeContext) -> list[str]:
    if context.navigation.lacks_ground:
        return ["No jump, drop or leap was looked for, as the navmesh has no geometry under it."]
    return ["The level is too large to search for jumps, drops and leaps."] if context.navigation.lacks_moves else []


def _moving_obstacles(snapshot: Snapshot) -> list[str]:
    frames = snapshot.frames
    parts = (part for frame in frames for part in set(frame.moving_parts).symmetric_difference(frames[0].moving_parts))
    return sorted({part.name for part in parts if any(surface.blocks_movement for surface in part.surfaces)})


def zone_caveats(names: Iterable[str], context: BakeContext) -> Iterator[str]:
    """Sentences on the floor in the boxes of any of these zones that they do not hold."""
    zones = {name: context.zones[name] for name in sorted(context.zones.keys() & set(names))}
    boxes = {name: context.zone_boxes[name] for name in zones}
    left = {
        name: box.areas[~context.playable.holds[box.triangles] & (box.kinds != PERCH)].sum()
        for name, box in boxes.items()
    }
    if partial := [name for name, area in left.items() if area >= LEAST_AREA]:
        area = square_metres(sum(left[name] for name in partial))
        yield f"{area} of floor in {listed(partial)} was left out, as no player gets there."
    if moved := [own.object for own in context.warnings if own.code == "held_still" and own.object in zones]:
        yield f"{listed(moved)} moves, but is taken to stay as in frame {context.snapshot.frames[0].number}."
    if perched := [name for name, floor in zones.items() if (floor.kinds == PERCH).all()]:
        yield f"There is nothing but perches in {listed(perched)}."
