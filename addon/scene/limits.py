"""Errors for a level that is past a size limit. Each says what to change."""

from collections import Counter

from ..core.errors import SightlineError
from ..core.geometry.instancing import stored_triangles
from ..core.geometry.triangles import triangle_count
from ..core.limits import MAX_FRAMES, MAX_MARKERS, MAX_TRIANGLES
from ..core.snapshot import Part

# Placed meshes. Prefabs within prefabs multiply, so this is checked while they are expanded.
MAX_COPIES = 3_000_000
# Blender's own range of frame numbers.
_LAST_FRAME = 1_048_574


def too_many_triangles(heaviest: str) -> SightlineError:
    """The error for a level with too many triangles. `heaviest` names the object that has the most."""
    return SightlineError(
        f'The level has more than {MAX_TRIANGLES:,} triangles; "{heaviest}" has the most. '
        "Set role to ignore on detail that blocks nothing, or lower its subdivision."
    )


def refuse_too_many_triangles(parts: tuple[Part, ...]) -> None:
    if stored_triangles(parts).total() > MAX_TRIANGLES:
        by_name: Counter[str] = Counter()
        for part in parts:
            by_name[part.name] += triangle_count((part,))
        raise too_many_triangles(by_name.most_common(1)[0][0])


def refuse_too_much_deforming(triangles: int, latest: str) -> None:
    """Raises if the baked frames hold too many triangles. A deforming mesh is kept once for every frame."""
    if triangles > MAX_TRIANGLES:
        raise SightlineError(
            f'Meshes that change shape, such as "{latest}", come to more than {MAX_TRIANGLES:,} triangles over the '
            "baked frames. Set their role to ignore, or give the frame range a step."
        )


def refuse_too_many_copies(count: int, latest: str) -> None:
    if count > MAX_COPIES:
        raise SightlineError(
            f'With "{latest}", the level places more than {MAX_COPIES:,} copies of meshes. '
            "Set role to ignore on detail that blocks nothing."
        )


def refuse_too_many_markers(count: int) -> None:
    if count > MAX_MARKERS:
        raise SightlineError(
            f"The level has more than {MAX_MARKERS:,} markers. Take the role off some, or exclude their collection."
        )


def refuse_bad_frames(frames: range) -> None:
    if not frames or frames.step < 0 or frames[MAX_FRAMES:]:
        raise SightlineError(f"A bake takes from 1 to {MAX_FRAMES:,} frames, in rising order. Change the frame range.")
    if frames[0] < -_LAST_FRAME or frames[-1] > _LAST_FRAME:
        raise SightlineError(f"Blender has frames from {-_LAST_FRAME} to {_LAST_FRAME} only. Change the frame range.")
