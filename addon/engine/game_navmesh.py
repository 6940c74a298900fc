"""The navmesh for a game, which opens and shuts its doors itself."""

from dataclasses import replace

from ..core.bake import Baker
from ..core.navigation.moving.movers import Mover, movers_of
from ..core.progress import Work
from ..core.result import NavMeshData, Result
from ..core.snapshot import Snapshot


def navmesh_with_doors_open(clip: Snapshot, result: Result, baker: Baker) -> Work[NavMeshData]:
    """The navmesh of the first baked frame, less what moves out of the way and cannot be stood on."""
    shown = clip.frames[result.snapshot.frames[0].number - clip.frames[0].number]
    movers, others = movers_of((shown, *clip.frames), clip.agent)
    kept = [mover for mover in movers if not _is_door(mover, clip.agent.radius)]
    if result.navmesh and (clip.navmesh_parts or len(kept) == len(movers)):
        return result.navmesh
    parts = (*others, *(part for mover in kept for part in mover.placings[0]))
    return (yield from baker.start(replace(clip, frames=(replace(shown, moving_parts=parts),))).bake_navmesh())


def _is_door(mover: Mover, radius: float) -> bool:
    """A fence that only sways is none."""
    moves = not all(mover.placings) or max(abs(side - side[0]).max() for side in (mover.low, mover.high)) > radius
    return moves and not mover.is_wide
