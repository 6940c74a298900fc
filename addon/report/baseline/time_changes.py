"""The arrivals and first contacts whose times have moved since a baseline."""

from dataclasses import dataclass

from ...core.wording import listed
from .reader import ReportFields

# Seconds. A time that moves by less is the same to within the search's own error.
ARRIVAL_SECONDS, CONTACT_SECONDS = 0.1, 0.25


@dataclass(frozen=True)
class TimeChange:
    """An arrival of one team at the place `to`, or the first contact of two, that is now `sooner` or `later`.

    A time of None is never.
    """

    change: str
    teams: tuple[str, ...]
    to: str | None
    seconds_before: float | None
    seconds: float | None
    message: str


def time_changes(before: ReportFields, now: ReportFields) -> tuple[TimeChange, ...]:
    """The changes of the contacts and arrivals that both reports have."""
    changes = [
        _change(teams, None, before.contacts[teams], seconds)
        for teams, seconds in now.contacts.items()
        if teams in before.contacts
    ]
    changes += [
        _change((team,), place, before.arrivals[team, place], seconds)
        for (team, place), seconds in now.arrivals.items()
        if (team, place) in before.arrivals
    ]
    return tuple(filter(None, changes))


def _change(teams: tuple[str, ...], place: str | None, old: float | None, new: float | None) -> TimeChange | None:
    least = CONTACT_SECONDS if place is None else ARRIVAL_SECONDS
    if old == new or (old is not None and new is not None and abs(new - old) <= least):
        return None
    change = "later" if new is None or (old is not None and new > old) else "sooner"
    what = f"The first contact of {listed(teams)}" if place is None else f'The arrival of {listed(teams)} at "{place}"'
    was, now = ("never" if seconds is None else f"{seconds:.1f} s" for seconds in (old, new))
    return TimeChange(change, teams, place, old, new, f"{what} is {change}: {now}, from {was}.")
