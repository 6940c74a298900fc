"""The session's state in a few words, for the panel and the viewport."""

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from .session import Session

_STAGES = {
    "read": "Reading the scene",
    "sight": "Checking sight",
    "navmesh": "Baking the navmesh",
    "hearing": "Checking hearing",
    "timeline": "Checking frames",
    "routes": "Finding routes",
    "exposure": "Mapping the floor",
    "sightlines": "Finding sightlines",
    "rules": "Checking rules",
}


class Status(NamedTuple):
    """`share` is how much of the work in hand is done, if there is any."""

    text: str
    share: float | None = None


def status(session: "Session") -> Status | None:
    """None when all that is shown is up to date."""
    if progress := session.progress:
        return Status(_STAGES.get(progress.stage, "Baking"), progress.share)
    if session.error:
        return Status("Could not bake: the Sightline tab says why")
    if session.baking or not session.result:
        return None
    if session.outdated:
        return Status("Out of date: bake again")
    if session.result.pending:
        return Status("Cancelled: bake to finish")
    if session.frames.result and session.frames.stale:
        return Status("Bake to update the frame range")
    if session.timed and not session.frames.result:
        return Status("Bake to check the frame range")
    return None
