"""The session's state in a few words, for the panel and the viewport."""

from typing import TYPE_CHECKING, NamedTuple

from . import blender_jobs

if TYPE_CHECKING:
    from .session import Session


class Status(NamedTuple):
    """A status line. `share` is how much of the running work is done, from 0 to 1, if there is any."""

    text: str
    share: float | None = None


def status(session: "Session") -> Status | None:
    """The session's status line, or None if there is nothing to say."""
    if blender_jobs.running():
        return Status(blender_jobs.WAITING)
    if activity := session.activity:
        return Status(*activity)
    if session.error:
        return Status("Could not bake: the Sightline tab says why")
    if session.baking or not session.result:
        return None
    if session.outdated:
        return Status("Out of date: bake again")
    if session.result.pending:
        return Status("Cancelled: bake to finish")
    if session.range_outdated:
        return Status("Bake to update the frame range")
    if session.has_frame_range and not session.range_result:
        return Status("Bake to check the frame range")
    return None
