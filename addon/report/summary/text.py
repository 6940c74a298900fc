"""The summary that the command prints: the verdict, what failed, and the few figures that fit a terminal."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter

from ...core.wording import percent, plural, series, slack_words, square_metres
from ..document.content import Document, Entry, detected_lines
from ..wording import STATUS_WORDS
from .verdict import Reason, cautions, failures, headline

_MOST_LISTED = 8
_MOST_WARNINGS = 3
_MOST_STEALTH = 3


def shortened(lines: Sequence[str], most: int = _MOST_LISTED) -> list[str]:
    """The first `most` lines and a count of the rest; or all of them, if at most one would be left out."""
    rest = len(lines) - most
    return list(lines) if rest <= 1 else [*lines[:most], f"and {rest:,} more in the report"]


def summary(document: Document) -> str:
    """The text that the command prints: the level, its figures, warnings, headline and failures."""
    return "\n".join(
        [
            f"{document['level'] or 'Level'}: {subtitle(document)}",
            *(f"  {label:<10} {text}" for label, text in _figures(document)),
            *warnings_and_notes(document),
            headline(document),
            *(f"  {line}" for line in reasons(document)),
        ]
    )


def reasons(document: Document) -> list[str]:
    """The lines under the headline: what failed, and then what else it mentions."""
    failed = [reason.sentence + _fix_words(reason) for reason in failures(document)]
    noted = [reason.sentence for reason in cautions(document)]
    return shortened(failed) + shortened(noted, _MOST_WARNINGS)


def warnings_and_notes(document: Document) -> list[str]:
    """A line for each of the first warnings, unless they are failures, and for each of the baseline's notes."""
    warnings = [] if document["strict"] else [f"Warning: {warning['message']}" for warning in document["warnings"]]
    notes = document["baseline"]["notes"] if document["baseline"] else []
    return shortened(warnings, _MOST_WARNINGS) + [f"Note: {note}" for note in notes]


def subtitle(document: Document) -> str:
    """What was baked, such as "2 observers, 1 target, frames 1 to 250", to go after the level's name."""
    roles, frames = Counter(marker["role"] for marker in document["markers"]), document["frames"]
    when = f"frames {frames['first']} to {frames['last']}" if frames["count"] > 1 else f"frame {frames['first']}"
    markers = [plural(roles[role], role) for role in ("observer", "target", "zone") if roles[role]]
    return f"{', '.join(markers) or 'no markers'}, {when}"


def _fix_words(reason: Reason) -> str:
    """A few words on the boxes that would make a rule hold, if there are any."""
    boxes = len(reason.entry.get("fixes") or ()) if reason.entry else 0
    return f" The report has a fix: {boxes} {'box' if boxes == 1 else 'boxes'}." if boxes else ""


def _figures(document: Document) -> Iterator[tuple[str, str]]:
    """The label and text of each figure in the summary."""
    roles = Counter(marker["role"] for marker in document["markers"])
    if roles["observer"] and roles["target"]:
        yield "Detected", _detected(document, roles["target"])
    if routes := Counter(route["status"] for route in document["routes"]):
        yield "Routes", ", ".join(f"{count:,} {STATUS_WORDS[status]}" for status, count in sorted(routes.items()))
    yield from _stealth(document)
    if (playable := document["playable"]) and playable["area"]:
        yield "Playable", square_metres(playable["area"]) + ", which is a guess" * playable["guessed"]
    if (exposure := document["exposure"]) and exposure["floor_area"] and exposure["observers"]:
        stand, crouch = (
            percent(exposure[stance]["seen_area"] / exposure["floor_area"]) for stance in ("stand", "crouch")
        )
        yield "Exposed", f"{stand} of {square_metres(exposure['floor_area'])} standing, {crouch} crouched"
    elif document["navmesh"]:
        yield (
            "Navmesh",
            f"{square_metres(document['navmesh']['area'])} in {plural(document['navmesh']['islands'], 'island')}",
        )
    if document["sightlines"]:
        yield "Sightline", f"the longest is {document['sightlines'][0]['length']:.1f} m"
    yield from _times(document)
    if document["baseline"]:
        yield "Baseline", _changes(document)


def _stealth(document: Document) -> Iterator[tuple[str, str]]:
    """The figures on how hard the first few stealth routes are."""
    routes = [route for route in document["routes"] if route["schedule"] or route["least_seen"]]
    lines = [line for route in routes[:_MOST_STEALTH] for line in _difficulty(route)]
    if rest := routes[_MOST_STEALTH:]:
        lines.append(f"and {len(rest):,} more in the report")
    yield from (("Stealth" * (not index), line) for index, line in enumerate(lines))


def _difficulty(route: Entry) -> list[str]:
    if way := route["least_seen"]:
        by = f" by {_few(way['seen_by'])}" if way["seen_by"] else ""
        return [f"{route['name']}: at best detected for {way['seconds']:.1f} s{by}"]
    walk = f"{route['name']}: {route['seconds']:.1f} s"
    if waits := route["waits"]:
        causes = _few([wait["cause"] for wait in waits if wait["cause"]])
        walk += f", of which {sum(wait['seconds'] for wait in waits):.1f} s waiting" + (causes and f" for {causes}")
    unlimited = (
        "slack has no limit" if route["slack_at_least"] is None else f"slack over {int(route['slack_at_least'])} s"
    )
    figures = [unlimited if route["slack"] is None else f"slack {slack_words(route['slack'])}"]
    if route["nearest_guard"] is not None:
        figures.append(f"nearest guard {route['nearest_guard']:.1f} m")
    if route["start_share"] is not None:
        figures.append(f"{percent(route['start_share'])} of start times work")
    return [walk, f"  {', '.join(figures)}"]


def _few(names: Sequence[str]) -> str:
    unique = list(dict.fromkeys(names))
    return series(unique if len(unique) <= 2 else [unique[0], f"{len(unique) - 1} more"])


def _times(document: Document) -> Iterator[tuple[str, str]]:
    """The figures on the teams: their arrivals at the first few places, and their first contacts."""

    def when(row: Entry, missing: str = "never") -> str:
        return missing if row["seconds"] is None else f"{row['seconds']:.1f} s"

    places = groupby(document["arrivals"], itemgetter("to"))
    arrivals = [f"{name}: " + ", ".join(f"{row['team']} {when(row)}" for row in rows) for name, rows in places]
    contacts = [f"{' and '.join(row['teams'])}: {when(row, 'none found')}" for row in document["contacts"]]
    for label, lines in (("Arrival", arrivals), ("Contact", contacts)):
        yield from ((label * (not index), line) for index, line in enumerate(shortened(lines, _MOST_WARNINGS)))


def _detected(document: Document, targets: int) -> str:
    found = {(kind, target) for _, kind, target in detected_lines(document)}
    by_kind = ", ".join(f"{count:,} by {kind}" for kind, count in sorted(Counter(kind for kind, _ in found).items()))
    return f"{len({target for _, target in found}):,} of {plural(targets, 'target')}" + (by_kind and f": {by_kind}")


def _changes(document: Document) -> str:
    baseline = document["baseline"]
    lists = {
        "line": document["changes"],
        **{noun: baseline[f"{noun}s"] for noun in ("lane", "marker", "route", "rule")},
        "timing": baseline["times"],
    }
    parts = [
        f"{plural(count, noun)} {change}"
        for noun, entries in lists.items()
        for change, count in Counter(entry["change"] for entry in entries).items()
    ]
    floor = baseline["floor"] or {}
    parts += [f"{square_metres(floor[key])} newly {key.removesuffix('_area')}" for key in floor if floor[key]]
    return ", ".join(parts) or "nothing changed"
