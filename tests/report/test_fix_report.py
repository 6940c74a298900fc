"""What the report and the console say of suggested fixes."""

import json

from addon.report.summary.text import reasons

RULES = """rule = [
  {name = "Fails", expect = "hidden", from = "Guard", to = "Landmark"},
  {name = "Holds", expect = "hidden", from = "Guard", to = "Runner"},
  {name = "Other kind", expect = "seen", from = "Guard", to = "Runner"},
  {name = "Too open", expect = "max_sightline", limit = 3},
]"""


def test_only_a_failed_sight_rule_has_fixes_and_the_console_counts_them(post, bake):
    document = json.loads((bake(RULES).folder / "report.json").read_text(encoding="utf-8"))
    (box,), *others = (rule["fixes"] for rule in document["rules"])
    assert list(box) == ["centre", "size", "heading"] and others == [None, None, []]
    assert [line.endswith("The report has a fix: 1 box.") for line in reasons(document)] == [True, False, False]
