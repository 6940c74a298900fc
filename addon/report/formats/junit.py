"""junit.xml, which build servers show as test results. It always has a case, and is green only for exit code 0."""

import re
from collections.abc import Sequence
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from ..atomic import Content, replace_files
from ..document.content import Document
from ..findings import Findings
from ..summary.verdict import Reason, cautions, compares_lines, failures, headline, lane_limit

FILE_NAME = "junit.xml"
_BAKE_CASE = "The level bakes"
_BASELINE_CASE = "No line opened since the baseline"
_LANE_CASE = "No lane over the limit opened since the baseline"
_STRICT_CASE = "There is a rule or a baseline, and no warning (--strict)"
_FAILURE_TYPES = {"line": "opened", "lane": "opened", "warning": "warning"}
# XML 1.0 cannot hold these even when escaped, and a Blender name can.
_ILLEGAL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def files(findings: Findings) -> dict[str, Content]:
    return {FILE_NAME: render_junit(findings.document)}


def render_junit(document: Document, name: str | None = None) -> bytes:
    """The XML, with a case for each rule, the baseline, its limit on lanes and --strict. `name` is the suite's."""
    failed = failures(document)

    def of_kind(*kinds: str) -> list[Reason]:
        return [reason for reason in failed if reason.kind in kinds]

    cases = []
    for rule in document["rules"]:
        own = [reason for reason in failed if reason.entry is rule]
        cases.append(_case(rule["name"], own, "" if own else rule["message"]))
    if baseline := document["baseline"]:
        remarks = [] if compares_lines(document) else ["The two bakes share no observer and target to compare."]
        remarks += [change["message"] for change in document["changes"] if change["change"] != "opened"]
        remarks += [lane["message"] for lane in baseline["lanes"] if not lane["over_limit"]]
        remarks += [f'The rule "{rule["name"]}" was {rule["change"]}.' for rule in baseline["rules"]]
        remarks += [time["message"] for time in baseline["times"]]
        cases.append(_case(_BASELINE_CASE, of_kind("line"), "\n".join([*remarks, *baseline["notes"]])))
    if lane_limit(document):
        cases.append(_case(_LANE_CASE, of_kind("lane", "lanes_unchecked")))
    if document["strict"]:
        cases.append(_case(_STRICT_CASE, of_kind("warning", "nothing_checked")))
    verdict = "\n".join([headline(document), *(reason.sentence for reason in cautions(document))])
    return _xml(name or document["level"] or "level", cases or [_case(_BAKE_CASE, [], verdict)], verdict)


def write_error(folder: Path, name: str, cause: str) -> None:
    """Writes the junit.xml of a level that could not be baked, and leaves the folder's other files alone."""
    case = Element("testcase", name=_BAKE_CASE)
    SubElement(case, "error", message=cause, type="could_not_bake").text = cause
    replace_files(folder, {FILE_NAME: _xml(name, [case], "Could not be baked.")})


def _case(name: str, reasons: Sequence[Reason], output: str = "") -> Element:
    """A test case, which has failed if there are `reasons`."""
    case = Element("testcase", name=name)
    if reasons:
        first = reasons[0]
        kind = first.entry["expect"] if first.entry and first.kind == "rule" else _FAILURE_TYPES.get(first.kind)
        failure = SubElement(case, "failure", message=first.message, type=kind or "unchecked")
        failure.text = "\n".join(map(_evidence, reasons))
    if output:
        SubElement(case, "system-out").text = output
    return case


def _evidence(reason: Reason) -> str:
    line = reason.entry if reason.kind == "lane" else (reason.entry or {}).get("witness")
    return f"{reason.message}\nWitness line: {line['from']} to {line['to']}" if line else reason.message


def _xml(level: str, cases: Sequence[Element], verdict: str) -> bytes:
    root = Element("testsuites", name="Sightline")
    suite = SubElement(root, "testsuite", name=level)
    suite.extend(cases)
    for case in cases:
        case.set("classname", level)
    SubElement(suite, "system-out").text = verdict
    failed, errors = (str(len(suite.findall(f"*/{tag}"))) for tag in ("failure", "error"))
    for element in (root, suite):
        element.attrib.update(tests=str(len(cases)), failures=failed, errors=errors)
    indent(root)
    text = _ILLEGAL.sub("\ufffd", tostring(root, encoding="unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'.encode()
