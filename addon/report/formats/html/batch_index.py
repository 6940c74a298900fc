"""index.html: one page that links the reports of several levels."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from ....core.wording import plural
from ...atomic import replace_files
from ...document.content import Document
from ...summary import failures, headline, shortened, subtitle
from .markup import render_html

# Worst first.
_STATE_WORDS = {"broken": "could not be baked", "failed": "failed", "passed": "passed"}


@dataclass(frozen=True)
class Outcome:
    """The outcome of one level in a batch. `name` is also its folder; `state` is `passed`, `failed` or `broken`."""

    name: str
    state: str
    headline: str
    details: tuple[str, ...]
    subtitle: str = ""

    @classmethod
    def baked(cls, name: str, document: Document, *, lacks_baseline: bool) -> "Outcome":
        """The outcome of a level that has a report, whether it passed or failed."""
        details = shortened(failures(document))
        if lacks_baseline:
            details.append("The baseline has no report of this level, so nothing was compared.")
        if document["warnings"]:
            details.append(f"{plural(len(document['warnings']), 'warning')}.")
        return cls(
            name, "passed" if document["passed"] else "failed", headline(document), tuple(details), subtitle(document)
        )

    @classmethod
    def broken(cls, name: str, cause: str) -> "Outcome":
        """The outcome of a level that could not be baked."""
        return cls(name, "broken", "Could not be baked.", (cause,))


def write_index(outcomes: Sequence[Outcome], folder: Path) -> str:
    """Writes the page, and returns its headline."""
    ordered = sorted(outcomes, key=lambda outcome: (list(_STATE_WORDS).index(outcome.state), outcome.name))
    counts = Counter(outcome.state for outcome in ordered)
    title = (
        f"{plural(len(ordered), 'level')}: {', '.join(f'{n} {_STATE_WORDS[state]}' for state, n in counts.items())}."
    )
    page = render_html(
        "index.html",
        styles=("theme.css", "verdict.css"),
        scripts=("dom.js", "index.js"),
        data=[asdict(outcome) for outcome in ordered],
        headline=title,
        state="passed" if ordered[0].state == "passed" else "failed",
        summary="\n".join(f"{outcome.name}: {outcome.headline}" for outcome in ordered),
    )
    replace_files(folder, {"index.html": page})
    return title
