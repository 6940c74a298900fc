"""index.html: one page that links the reports of several levels. It has no script."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path
from urllib.parse import quote

from ....core.wording import plural
from ...atomic import replace_files
from ...document.content import Document
from ...summary.text import reasons, subtitle, warnings_and_notes
from ...summary.verdict import cautions, failures, headline, state
from .markup import Markup, render_html

# Worst first.
_STATE_WORDS = {
    "broken": "could not be baked",
    "failed": "failed",
    "unchecked": "had nothing to check",
    "passed": "passed",
}
_COLOURS = ("broken", "failed", "warning", "unchecked", "passed")


@dataclass(frozen=True)
class Outcome:
    """The outcome of one level in a batch. `name` is also its folder.

    `state` is `passed`, `unchecked`, `failed` or `broken`. With `caution`, its headline has more to say than that.
    `faults` counts its failures, its cautions and its warnings.
    """

    name: str
    state: str
    headline: str
    details: tuple[str, ...]
    subtitle: str = ""
    caution: bool = False
    lacks_baseline: bool = False
    faults: tuple[int, int, int] = (0, 0, 0)

    @classmethod
    def baked(cls, name: str, document: Document, *, lacks_baseline: bool) -> "Outcome":
        """The outcome of a level that has a report, whether it passed or failed."""
        details = ["The baseline has no report of this level, so nothing was compared."] * lacks_baseline
        details += reasons(document) + warnings_and_notes(document)
        caution = document["passed"] and (lacks_baseline or bool(cautions(document)))
        faults = len(failures(document)), len(cautions(document)), len(document["warnings"])
        words = headline(document), tuple(details), subtitle(document)
        return cls(name, state(document), *words, caution, lacks_baseline, faults)

    @classmethod
    def broken(cls, name: str, cause: str) -> "Outcome":
        """The outcome of a level that could not be baked."""
        return cls(name, "broken", "Could not be baked.", (cause,))

    @property
    def colour(self) -> str:
        """Its class in verdict.css."""
        return "warning" if self.caution else self.state


def write_index(outcomes: Sequence[Outcome], folder: Path) -> str:
    """Writes the page, and returns its headline."""
    ordered = sorted(outcomes, key=lambda own: (_COLOURS.index(own.colour), [-n for n in own.faults], own.name))
    counts = Counter(outcome.state for outcome in ordered)
    states = [own for own in _STATE_WORDS if counts[own]]
    title = f"{plural(len(ordered), 'level')}: {', '.join(f'{counts[own]} {_STATE_WORDS[own]}' for own in states)}."
    if new := sum(outcome.lacks_baseline for outcome in ordered):
        title += f" {new:,} had no baseline to compare with."
    page = render_html(
        "index.html",
        styles=("theme.css", "verdict.css"),
        headline=title,
        state={"broken": "failed", "passed": ordered[0].colour}.get(states[0], states[0]),
        levels=Markup("\n".join(map(_card, ordered))),
    )
    replace_files(folder, {"index.html": page})
    return title


def link_to_index(folder: Path, level: str) -> None:
    """Gives the page of a `level` in a batch a link to the index, and its folder's name, which no other level has."""
    page, (old, new) = (folder / "report.html").read_bytes(), (escape(name) for name in (level or "Level", folder.name))
    link = '<a id="index" href="../index.html">All levels</a> '
    for before, after in ((f"<title>{old}", f"<title>{new}"), (f"<b>{old}</b>", f"{link}<b>{new}</b>")):
        page = page.replace(before.encode(errors="replace"), after.encode(errors="replace"), 1)
    replace_files(folder, {"report.html": page})


def _card(outcome: Outcome) -> str:
    name = escape(outcome.name)
    # A broken level's folder may still hold an earlier report, which must not pass for this one.
    if outcome.state != "broken":
        name = f'<a href="./{quote(outcome.name, errors="surrogateescape")}/report.html">{name}</a>'
    details = "".join(f"<li>{escape(detail)}</li>" for detail in outcome.details)
    return (
        f'<section class="verdict level {outcome.colour}"><h2>{name} <span>{escape(outcome.headline)}</span></h2>'
        f'<p class="masthead">{escape(outcome.subtitle)}</p><ul>{details}</ul></section>'
    )
