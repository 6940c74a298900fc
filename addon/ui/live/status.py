"""The session's state in a few words, for the panel and the viewport."""

from typing import TYPE_CHECKING, NamedTuple

from . import blender_jobs

if TYPE_CHECKING:
    from .session import Session


class Status(NamedTuple):
    """A status line. `share` is how much of the running work is done, from 0 to 1, if there is any.

    One that is `of_range` is about the frame range alone.
    """

    text: str
    share: float | None = None
    of_range: bool = False


def status(session: "Session") -> Status | None:
    """The session's status line, or None if there is nothing to say."""
    if blender_jobs.running():
        return Status(blender_jobs.WAITING)
    if activity := session.activity:
        return Status(*activity)
    if session.error:
        return Status("Could not bake: the Sightline tab says why")
    if session.result and not session.baking:
        if session.outdated:
            return Status("Out of date: bake again")
        if session.result.pending:
            return Status("Cancelled: bake to finish")
    return range_status(session)


def range_status(session: "Session") -> Status | None:
    """Why the frame range's answers are not current, and what will make them so. None if they are, or if it is off."""
    bake, catch_up = session.frame_range, session.catch_up
    if not (session.has_frame_range and (catch_up.due or session.doubt("rules"))):
        return None
    behind = f"Frames {(session.doubt('rules') or 'not mapped').lower()}"
    if catch_up.obstacle and (bake.unasked or not bake.running):
        return Status(f"{behind}: waiting for {catch_up.obstacle}", of_range=True)
    if bake.running or catch_up.due:
        label, share = session.range_activity or ("Updating", 0.0)
        return Status(f"{behind}: {label.lower()}", share, of_range=True)
    if bake.error:
        return Status("Could not bake the frame range: the Sightline tab says why", of_range=True)
    return Status(f"Bake to {'update' if bake.result else 'check'} the frame range", of_range=True)
