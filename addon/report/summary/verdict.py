"""Whether a level passed, and why. The exit code and every format take their verdict from here."""

from typing import NamedTuple

from ...core.wording import plural
from ..document.content import Document, Entry
from ..wording import STATUS_WORDS


class Reason(NamedTuple):
    """One thing that fails the build, or that a reader should know although it does not.

    `kind` says what `entry` is: a `rule`, an `unchecked` rule, a `line`, a `lane`, a `route` or a `warning`. The kinds
    `lanes_unchecked`, `nothing_checked` and `removed_rule` have nothing to show on a map, and no entry.
    """

    kind: str
    title: str
    message: str
    entry: Entry | None = None

    @property
    def sentence(self) -> str:
        return f"{self.title}: {self.message}"


def with_verdict(document: Document) -> Document:
    """The document with `passed` filled in."""
    return {**document, "passed": not failures(document)}


def failures(document: Document) -> list[Reason]:
    """All that fails the build."""
    rules = [rule for rule in document["rules"] if not rule["passed"]]
    found = [Reason("rule", rule["name"], rule["message"], rule) for rule in rules if rule["outcome"] == "fails"]
    found += [
        Reason("unchecked", f"{rule['name']} (not checked)", rule["message"], rule)
        for rule in rules
        if rule["outcome"] != "fails"
    ]
    found += [Reason("line", "Opened", line["message"], line) for line in _opened(document["changes"])]
    if baseline := document["baseline"]:
        found += [Reason("lane", "Opened", lane["message"], lane) for lane in baseline["lanes"] if lane["over_limit"]]
        if baseline["lanes_unchecked"]:
            found.append(Reason("lanes_unchecked", "Not checked", baseline["lanes_unchecked"]))
    if document["strict"]:
        found += [Reason("warning", "Warning", warning["message"], warning) for warning in document["warnings"]]
        if not (document["rules"] or baseline):
            found.append(Reason("nothing_checked", "Not checked", "The level has no rule and no baseline."))
    return found


def cautions(document: Document) -> list[Reason]:
    """What does not fail the build, but belongs beside the verdict."""
    found = [
        Reason("route", f'Stealth route "{route["name"]}"', route["message"] or STATUS_WORDS[route["status"]], route)
        for route in _failed_stealth_routes(document)
    ]
    if baseline := document["baseline"]:
        lanes = [lane for lane in _opened(baseline["lanes"]) if not lane["over_limit"]]
        found += [Reason("lane", "Opened", lane["message"], lane) for lane in lanes]
        removed = [rule["name"] for rule in baseline["rules"] if rule["change"] == "removed"]
        found += [Reason("removed_rule", "Removed", f'The rule "{name}" is no longer checked.') for name in removed]
    return found


def state(document: Document) -> str:
    """`failed`; or for exit code 0, `passed`, or `unchecked` if nothing could have failed."""
    if not document["passed"]:
        return "failed"
    return "passed" if document["rules"] or compares_lines(document) or lane_limit(document) else "unchecked"


def compares_lines(document: Document) -> bool:
    """Whether there is a baseline that shares an observer and a target with the level, so that a line could open."""
    if not document["baseline"]:
        return False
    added = {(marker["role"], marker["name"]) for marker in document["baseline"]["markers"]}
    shared = {marker["role"] for marker in document["markers"] if (marker["role"], marker["name"]) not in added}
    return shared >= {"observer", "target"}


def lane_limit(document: Document) -> float | None:
    """The length from which a new lane fails the build, or None if none does."""
    return document["baseline"]["new_lane_limit"] if document["baseline"] else None


def headline(document: Document) -> str:
    """One sentence that says whether the level passed, and why."""
    failed, noted = ([reason.kind for reason in reasons(document)] for reasons in (failures, cautions))
    routes = _failed_stealth_routes(document)
    besides = []
    if len(routes) == 1:
        besides.append(f'the stealth route "{routes[0]["name"]}" is {STATUS_WORDS[routes[0]["status"]]}')
    elif routes:
        besides.append(f"{len(routes):,} stealth routes cannot be walked")
    if "lane" in noted and "lane" not in failed:
        besides.append(f"{plural(noted.count('lane'), 'lane')} opened since the baseline")
    if removed := noted.count("removed_rule"):
        besides.append(f"{plural(removed, 'rule')} {'was' if removed == 1 else 'were'} removed")

    if failed:
        return f"Failed: {_joined(_failed_clauses(document, failed) + besides)}."
    if state(document) == "unchecked":
        lines = " and no lines to compare" if document["baseline"] else ""
        return f"Baked: {_joined([f'there are no rules to check{lines}', *besides])}."
    rules, limit = len(document["rules"]), lane_limit(document)
    held = ["the rule holds" if rules == 1 else f"all {rules:,} rules hold"] if rules else []
    if "lane" in noted:
        held += ["no observer detects a target that it did not before"] * (compares_lines(document) and not rules)
        held += [f"no new lane reaches {limit:g} m"] if limit else []
    elif opened := ["line"] * compares_lines(document) + ([f"lane of {limit:g} m or more"] if limit else []):
        held.append(f"no {' and no '.join(opened)} opened since the baseline")
    return f"Passed: {_joined(held)}{f', but {_joined(besides)}' if besides else ''}."


def _failed_clauses(document: Document, kinds: list[str]) -> list[str]:
    rules, clauses = plural(len(document["rules"]), "rule"), []
    if count := kinds.count("rule"):
        clauses.append(f"{count:,} of {rules} failed")
    if count := kinds.count("unchecked"):
        clauses.append(f"{count:,} of {rules} could not be checked")
    opened = [plural(kinds.count("line"), "line")] * ("line" in kinds)
    if count := kinds.count("lane"):
        opened.append(f"{plural(count, 'lane')} of {lane_limit(document):g} m or more")
    if opened:
        clauses.append(f"{' and '.join(opened)} opened since the baseline")
    if "lanes_unchecked" in kinds:
        clauses.append("new lanes could not be checked")
    refused = [plural(kinds.count("warning"), "warning")] * ("warning" in kinds)
    refused += ["a bake with no rule and no baseline"] * ("nothing_checked" in kinds)
    if refused:
        clauses.append(f"--strict refuses {' and '.join(refused)}")
    return clauses


def _joined(clauses: list[str]) -> str:
    return ", and ".join(filter(None, [", ".join(clauses[:-1]), *clauses[-1:]]))


def _opened(changes: list[Entry]) -> list[Entry]:
    return [change for change in changes if change["change"] == "opened"]


def _failed_stealth_routes(document: Document) -> list[Entry]:
    """The stealth routes that are not complete, and that no rule reports."""
    return [
        route
        for route in document["routes"]
        if route["stealth"] and route["status"] != "complete" and not route["has_rule"]
    ]
