"""Errors for a level that is past a size limit. Each says what to change."""

from collections import Counter

from ..core.errors import SightlineError
from ..core.geometry.instancing import placed_triangles, stored_triangles
from ..core.limits import MAX_FRAME_BYTES, MAX_FRAMES, MAX_MARKERS, MAX_PLACED_TRIANGLES, MAX_TRIANGLES
from ..core.snapshot import Part

# Placed meshes. Prefabs within prefabs multiply, so this is checked while they are expanded.
MAX_COPIES = 3_000_000
# Blender's own range of frame numbers.
_LAST_FRAME = 1_048_574


def too_many_triangles(name: str, source: str) -> SightlineError:
    """The error for a level that stores too many triangles. The most are in a mesh that the object `name` places."""
    return _too_heavy(f"{MAX_TRIANGLES:,} triangles", name, source)


def refuse_too_many_triangles(parts: tuple[Part, ...], navmesh_parts: tuple[Part, ...]) -> None:
    """Raises if a bake would have to hold too many triangles, or to place too many. A navmesh is always flattened."""
    stored = stored_triangles(parts) + placed_triangles(navmesh_parts)
    for by_mesh, limit, what in (
        (stored, MAX_TRIANGLES, "triangles"),
        (placed_triangles(parts), MAX_PLACED_TRIANGLES, "triangles in all its instances"),
    ):
        if by_mesh.total() > limit:
            mesh = by_mesh.most_common(1)[0][0]
            part = max((own for own in parts + navmesh_parts if own.mesh is mesh), key=lambda own: len(own.matrices))
            raise _too_heavy(f"{limit:,} {what}", part.name, part.source)


def _too_heavy(limit: str, name: str, source: str) -> SightlineError:
    # Ignoring what places a mesh may take the ground away with it.
    heaviest = f'"{source}", which "{name}" places,' if source else f'"{name}"'
    return SightlineError(
        f"The level has more than {limit}; {heaviest} has the most. "
        f'Give "{source or name}" fewer faces, or set its role to ignore if it blocks nothing.'
    )


def refuse_too_much_movement(stored: Counter[str]) -> None:
    """Raises if the baked frames take too much memory. `stored` has the bytes of each object that differs in them."""
    if stored.total() > MAX_FRAME_BYTES:
        raise SightlineError(
            f"Meshes that move or change shape take more than {MAX_FRAME_BYTES / 1e9:g} GB over the baked frames; "
            f'"{stored.most_common(1)[0][0]}" takes the most. Set its role to ignore, or give the frame range a step.'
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
