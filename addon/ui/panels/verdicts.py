"""Which result belongs to each row of the Routes and Rules panels, and how the results are summed up."""

from typing import Any, NamedTuple

from ...core.errors import SightlineError
from ...core.settings.routes_and_rules import merged
from ...scene.properties.scene import row_entries
from ...scene.properties.values import metres_per_unit
from .widgets import baked

_ICONS = {"holds": "CHECKMARK", "fails": "ERROR", "unchecked": "QUESTION"}


class Row(NamedTuple):
    """The result of one of the panel's routes or rules, if it has one, and whether the config file replaces it."""

    found: Any = None
    replaced: bool = False


def outcome(found: Any) -> str:
    """Whether a rule or a route `holds`, `fails` or is `unchecked`."""
    return str(found.outcome) if hasattr(found, "outcome") else "holds" if found.status == "complete" else "fails"


def active_rule_name(context: Any) -> str:
    """What the results call the rule that is chosen in the list. Empty if it has no result."""
    if not baked(context):
        return ""
    rows = dict(enumerate(Verdicts(context, "rules").rows()))
    found = rows.get(context.scene.sightline.active_rule, Row()).found
    return found.name if found else ""


def draw_summary(header: Any, context: Any, stage: str) -> None:
    """Draws in a panel's header how the `routes` or `rules` came out."""
    verdicts = Verdicts(context, stage)
    text, failed = verdicts.summary()
    header.alert, header.active = failed and not verdicts.doubt, not verdicts.doubt
    if text:
        header.label(text=f"{text} ", icon="FILE_REFRESH" if verdicts.doubt else "NONE")


class Verdicts:
    """The results of a scene's `routes` or `rules`. `doubt` says why they may no longer be true, if so."""

    def __init__(self, context: Any, stage: str) -> None:
        self._scene, self._stage, session = context.scene, stage, baked(context)
        result = session and session.overall_result
        self.doubt = session and session.doubt(stage)
        self._found = {found.name: found for found in getattr(result, stage)} if result else {}
        self._baked = {entry.name: entry for entry in getattr(result.snapshot, stage)} if result else {}
        self._configured = {entry.name for entry in merged(getattr(session.config, stage), ())} if session else set()

    def rows(self) -> list[Row]:
        """One for each of the panel's rows. A row that differs from what was baked under its name has no result."""
        rows = getattr(self._scene.sightline, self._stage)
        try:
            entries = row_entries(rows, metres_per_unit(self._scene))
        except SightlineError:  # The top of the tab names the fault.
            return [Row()] * len(rows)
        return [self._row(entry) if entry else Row() for entry in entries]

    def of_config(self) -> list[Any]:
        """The results of the config file's entries."""
        return [found for name, found in self._found.items() if name in self._configured]

    def icon(self, found: Any) -> str:
        """A result's icon. It is never a tick that may be untrue."""
        if found is None:
            return "BLANK1"
        return "FILE_REFRESH" if self.doubt and outcome(found) == "holds" else _ICONS[outcome(found)]

    def summary(self) -> tuple[str, bool]:
        """The words for the panel's header, and whether anything failed."""
        outcomes = [outcome(found) for found in self._found.values()]
        counts = ((outcomes.count("fails"), "failed"), (outcomes.count("unchecked"), "unchecked"))
        faults = ", ".join(f"{count} {word}" for count, word in counts if count)
        return faults or (self.doubt or f"{len(outcomes)} OK" if outcomes else ""), "fails" in outcomes

    def _row(self, entry: Any) -> Row:
        if entry.name in self._configured:
            return Row(replaced=True)
        return Row(self._found.get(entry.name) if self._baked.get(entry.name) == entry else None)
