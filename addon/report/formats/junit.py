"""junit.xml, which build servers show as test results."""

import re
from xml.etree import ElementTree

from ..atomic import Content
from ..document.content import Document, Entry
from ..findings import Findings
from ..summary import opened_lines

_BASELINE_CASE = "No line opened since the baseline"
# XML 1.0 cannot hold these even when escaped, and a Blender name can.
_ILLEGAL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def files(findings: Findings) -> dict[str, Content]:
    return {"junit.xml": render_junit(findings.document)}


def render_junit(document: Document) -> bytes:
    """The XML, with one test case per rule.

    Opened lines add one failed case, so that a red build never shows only green tests.
    """
    level = document["level"] or "level"
    root = ElementTree.Element("testsuites", name="Sightline")
    suite = ElementTree.SubElement(root, "testsuite", name=level)
    for rule in document["rules"]:
        case = ElementTree.SubElement(suite, "testcase", name=rule["name"], classname=level)
        if rule["passed"]:
            ElementTree.SubElement(case, "system-out").text = rule["message"]
        else:
            ElementTree.SubElement(case, "failure", message=rule["message"], type=rule["expect"]).text = _evidence(rule)
    if opened := opened_lines(document):
        case = ElementTree.SubElement(suite, "testcase", name=_BASELINE_CASE, classname=level)
        failure = ElementTree.SubElement(case, "failure", message=opened[0]["message"], type="opened")
        failure.text = "\n".join(map(_evidence, opened))
    for element in (root, suite):
        element.attrib.update(tests=str(len(suite)), failures=str(len(suite.findall("*/failure"))), errors="0")
    ElementTree.indent(root)
    text = _ILLEGAL.sub("\ufffd", ElementTree.tostring(root, encoding="unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'.encode()


def _evidence(entry: Entry) -> str:
    witness = entry["witness"]
    return f"{entry['message']}\nWitness line: {witness['from']} to {witness['to']}" if witness else entry["message"]
