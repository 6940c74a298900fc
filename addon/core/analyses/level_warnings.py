"""Warnings about a level's geometry as a whole."""

from collections.abc import Iterator

from ..context import BakeContext
from ..snapshot import BakeWarning


def level_warnings(context: BakeContext) -> Iterator[BakeWarning]:
    snapshot, shells = context.snapshot, context.navigator.shells
    if not (snapshot.parts or snapshot.navmesh_parts or any(frame.moving_parts for frame in snapshot.frames)):
        message = "The level has no geometry that blocks sight or movement, so there is no floor and no cover."
        yield BakeWarning("no_geometry", None, message)
    enclosing = {shells.table.name(row) for row in shells.hollow if row in shells.enclosing}
    for name in sorted({shells.table.name(row) for row in shells.hollow}):
        held = "most of the level" if name in enclosing else "every observer and target"
        message = (
            f'"{name}" is closed and faces outward, as a solid does, but it holds {held}, so it counts as a room. '
            "Flip its normals if it is one."
        )
        yield BakeWarning("hollow_shell", name, message)
