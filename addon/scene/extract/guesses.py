"""What the designer is told of the conventions' guesses: the warning `see_through`, and which doubts are listed."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from ...core.snapshot import Intake, Part
from ..blocking import Blocking
from ..index.materials import MaterialInfo

# By convention. The object's name goes in the first braces.
_SEE_THROUGH = {
    "see_through": '"{}" does not block sight where it has the material "{}", which lets two thirds or more through.',
    "partly_see_through": '"{}" blocks sight, though its material "{}" looks partly see-through.',
    "unmeasured": '"{}" blocks sight, though its material "{}" may be see-through: that depends on {}.',
}
# A box is large if two of its sides are this many metres long.
_LARGE_SIDE, _BOX_TRIANGLES = 2.0, 12


def see_through_messages(blocking: Blocking, material: MaterialInfo) -> Iterator[str]:
    """The warning, if any, for faces whose sight nothing decides but their material's look. `{}` is for the object."""
    for guess in blocking.guesses:
        if message := _SEE_THROUGH.get(guess.convention):
            counted = message.format("{}", material.name, material.unknown)
            yield f"{counted} Set blocks_sight on the material, either way, to settle it."


def without_idle_doubts(intake: tuple[Intake, ...], parts: Iterable[Part]) -> tuple[Intake, ...]:
    """An object's intake, less the doubt about being disabled in renders if none of its `parts` is a large box."""
    if not (intake and intake[0].guesses):
        return intake
    (entry,) = intake
    kept = tuple(guess for guess in entry.guesses if guess.convention != "unrendered_box")
    return intake if kept == entry.guesses or any(map(_is_large_box, parts)) else (replace(entry, guesses=kept),)


def _is_large_box(part: Part) -> bool:
    sides = np.linalg.norm(part.matrices[0, :3, :3], axis=0) * np.ptp(part.mesh.bounds, axis=0)
    return len(part.mesh.triangles) <= _BOX_TRIANGLES and bool(np.median(sides) >= _LARGE_SIDE - 1e-4)
