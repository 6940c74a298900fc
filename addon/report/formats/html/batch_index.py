"""index.html: one page that links the reports of several levels."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from ....core.wording import plural
from ...atomic import replace_files
from ...document.content import Document
from ...summary.text import reasons, subtitle, warnings_and_notes
from ...summary.verdict import cautions, headline, state
from .markup import render_html

# Worst first.
_STATE_WORDS = {
    "broken": "could not be baked",
    "failed": "failed",
    "unchecked": "had nothing to check",
    "passed": "passed",
}


@dataclass(frozen=True)
class Outcome:
    """The outcome of one level in a batch. `name` is also its folder.

    `state` is `passed`, `unchecked`, `failed` or `broken`. With `caution`, its headline has more to say than that.
    """

    name: str
    state: str
    headline: str
    details: tuple[str, ...]
    subtitle: str = ""
    caution: bool = False
    lacks_baseline: bool = False

    @classmethod
    def baked(cls, name: str, document: Document, *, lacks_baseline: bool) -> "Outcome":
        """The outcome of a level that has a report, whether it passed or failed."""
        details = ["The baseline has no report of this level, so nothing was compared."] * lacks_baseline
        details += reasons(document) + warnings_and_notes(document)
        caution = document["passed"] and (lacks_baseline or bool(cautions(document)))
        return cls(
            name, state(document), headline(document), tuple(details), subtitle(document), caution, lacks_baseline
        )

    @classmethod
    def broken(cls, name: str, cause: str) -> "Outcome":
        """The outcome of a level that could not be baked."""
        return cls(name, "broken", "Could not be baked.", (cause,))


def write_index(outcomes: Sequence[Outcome], folder: Path) -> str:
    """Writes the page, and returns its headline."""
    ordered = sorted(outcomes, key=lambda outcome: (list(_STATE_WORDS).index(outcome.state), outcome.name))
    counts = Counter(outcome.state for outcome in ordered)
    title = f"{plural(len(ordered), 'level')}: {', '.join(f'{n} {_STATE_WORDS[own]}' for own, n in counts.items())}."
    if new := sum(outcome.lacks_baseline for outcome in ordered):
        title += f" {new:,} had no baseline to compare with."
    worst = "failed" if ordered[0].state == "broken" else ordered[0].state
    page = render_html(
        "index.html",
        styles=("theme.css", "verdict.css"),
        scripts=("dom.js", "index.js"),
        data=[asdict(outcome) for outcome in ordered],
        headline=title,
        state="warning" if worst == "passed" and any(outcome.caution for outcome in ordered) else worst,
        summary="\n".join("\n  ".join([f"{own.name}: {own.headline}", *own.details]) for own in ordered),
    )
    replace_files(folder, {"index.html": page})
    return title
