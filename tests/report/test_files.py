"""The five files of a real bake."""

import csv
import json
from dataclasses import replace
from itertools import pairwise
from xml.etree import ElementTree

import bpy
import pytest
from jsonschema import Draft202012Validator

from addon.report.document.content import describe
from addon.report.output import save_baseline, write_report
from addon.report.summary.text import summary
from support import ROOT
from support.stealth_routes import BRAVE, SNEAK

SCHEMA = json.loads((ROOT / "addon" / "report" / "report.schema.json").read_text(encoding="utf-8"))
FILES = {"report.json", "detections.csv", "report.html", "junit.xml", "timings.json"}
EVERYTHING = """
zone = [{name = "North", min = [-9, 7, -1], max = [-6, 9, 3]}, {name = "South", min = [-9, -9, -1], max = [-6, -7, 3]}]
link = [{name = "Vent", from = [8, 8, 0], to = [8, -8, 0], sound_only = true}]
route = [
  {name = "Walk", from = "Runner", to = "Guard"},
  {name = "Climb", from = "Runner", to = [-6, 0, 2]},
  {name = "Fly", from = "Runner", to = [50, 0, 0]},
  {name = "Sneak", from = [0, -5, 0], to = [5, -5, 0], stealth = true},
  {name = "Brave", from = [0, -5, 0], to = "Landmark", stealth = true},
]
rule = [
  {name = "Holds", expect = "hidden", from = "Guard", to = "Runner"},
  {name = "Breaks", expect = "hidden", from = "Guard", to = "Landmark"},
  {name = "Leaks", expect = "hidden", from = "North", to = "South"},
]
"""


def closed(schema):
    """The schema with no room for fields that it does not describe."""
    if isinstance(schema, list):
        return list(map(closed, schema))
    if not isinstance(schema, dict):
        return schema
    inner = {key: closed(value) for key, value in schema.items()}
    return {**inner, "additionalProperties": False} if "properties" in schema else inner


def faults(report):
    return [f"{error.json_path}: {error.message}" for error in Draft202012Validator(closed(SCHEMA)).iter_errors(report)]


def junit_cases(folder):
    return {case.get("name"): case.find("failure") for case in ElementTree.parse(folder / "junit.xml").iter("testcase")}


def test_the_schema_describes_every_field_of_the_demo(demo):
    Draft202012Validator.check_schema(SCHEMA)
    assert faults(json.loads((demo / "report.json").read_bytes())) == []


def test_a_route_lists_its_moves_or_the_one_that_it_needs(course, bake):
    report = bake(course)
    over, climb, walk = map(report.route, ("Over", "Climb", "Walk"))
    assert [move["kind"] for move in over["moves"]] == ["jump", "jump", "leap"]
    assert [move["size"] for move in over["moves"]] == pytest.approx([0.9, 0.9, 1.5], abs=0.1)
    assert all((move["from"], move["to"]) in pairwise(over["corners"]) for move in over["moves"])
    assert (climb["moves"], climb["gap"]["move"], climb["gap"]["move_size"]) == (None, "jump", 1.3)
    assert (over["jumps"], walk["jumps"], walk["moves"]) == (True, False, [])
    assert faults(report.data) == []


def test_each_figure_of_difficulty_is_in_the_report_and_the_rest_are_null(post, result):
    baked = result()
    document = describe(replace(baked, answers={**baked.answers, "routes": (SNEAK, BRAVE)}))
    brave, sneak = document["routes"]
    assert (sneak["slack"], sneak["nearest_guard"], sneak["start_share"]) == (1.2346, 3.0, 0.4)
    assert sneak["waits"] == [{"point": [-1, 0, 0], "start": 2, "seconds": 3, "cause": "Door"}]
    assert sneak["tightest"] == {"point": [-1, 0, 0], "time": 5, "cause": "Door"}
    assert sneak["nearest_approach"] == {"observer": "Guard", "time": 8, "from": [8, 0, 0], "to": [8, 3, 0]}
    assert sneak["least_seen"] is None
    assert (brave["least_seen"]["seconds"], brave["least_seen"]["corners"]) == (1.5, [[-8, 0, 0], [8, 0, 0]])
    assert {brave[name] for name in ("waits", "slack", "tightest", "nearest_guard", "nearest_approach")} == {None}
    assert faults({**document, "detections": []}) == []


def test_the_summary_says_how_hard_the_first_few_stealth_routes_are(post, result):
    baked = result()
    easy = replace(SNEAK, name="Easy", waits=(), slack=None, tightest=None, nearest_guard=None, start_share=None)
    routes = (SNEAK, BRAVE, easy, replace(easy, name="Tiptoe"))
    lines = summary(describe(replace(baked, answers={**baked.answers, "routes": routes}))).splitlines()
    assert lines[3:9] == [
        "  Stealth    Brave: at best detected for 1.5 s by Guard",
        "             Easy: 8.0 s",
        "               slack has no limit",
        "             Sneak: 8.0 s, of which 3.0 s waiting for Door",
        "               slack 1.2 s, nearest guard 3.0 m, 40% of start times work",
        "             and 1 more in the report",
    ]


def test_a_report_of_schema_1_still_validates():
    old = json.loads((ROOT / "tests" / "report" / "fixtures" / "schema-1.json").read_bytes())
    assert old["routes"]
    Draft202012Validator(SCHEMA).validate(old)


def test_the_playable_floor_is_a_guess_until_a_marker_stands_on_it(stage, bake):
    stage.floor()
    guessed = bake()
    assert guessed.data["playable"] == {"area": pytest.approx(19.4**2, rel=0.01), "guessed": True}
    assert "which is a guess" in guessed.summary()
    assert faults(guessed.data) == []
    stage.target()
    marked = bake()
    assert marked.data["playable"] == {**guessed.data["playable"], "guessed": False}
    assert "guess" not in marked.summary()


def test_the_schema_describes_every_kind_of_failure_and_change(post, bake):
    post.box("Plinth", (-8, -2, 0), (-4, 2, 2))
    before = bake(maps=True)
    bpy.data.objects.remove(bpy.data.objects["Screen"])
    post.observer("Blind", (9, -9, 0))
    report = bake(EVERYTHING, maps=True, baseline=before.folder).data
    assert {route["status"] for route in report["routes"]} == {
        "complete",
        "unreachable",
        "off_navmesh",
        "no_safe_route",
    }
    assert all([report["changes"], report["warnings"], report["baseline"]["markers"], report["baseline"]["routes"]])
    assert faults(report) == []
    del report["detections"][0]["reason"]
    assert faults(report) == ["$.detections[0]: 'reason' is a required property"]


def test_an_empty_scene_has_a_whole_report(stage, bake):
    report = bake(maps=True, images=True)
    assert {path.name for path in report.folder.iterdir()} == FILES
    assert faults(report.data) == []


def test_only_the_timings_differ_between_two_bakes(post, bake):
    first, second = (bake(EVERYTHING, maps=True).folder for _ in range(2))
    assert {name for name in FILES if (first / name).read_bytes() != (second / name).read_bytes()} == {"timings.json"}


def test_timings_name_every_stage_and_the_total_covers_them(post, bake):
    timings = json.loads((bake().folder / "timings.json").read_text())
    assert timings.keys() >= {"read", "navmesh", "detections", "routes", "exposure", "sightlines", "report", "total"}
    assert timings.pop("total") >= sum(timings.values()) - 0.001


def test_json_and_csv_hold_the_rows_of_the_result(post, result, tmp_path):
    post.target("Near", (1, 1, 0), running=True)
    baked = result()
    write_report(baked, tmp_path / "out")
    rows = json.loads((tmp_path / "out" / "report.json").read_bytes())["detections"]
    assert rows == [pytest.approx(row._asdict(), abs=5e-5) for row in baked.detections()]
    assert {row["reason"] for row in rows} >= {"detected", "occluded"}
    with (tmp_path / "out" / "detections.csv").open(encoding="utf-8-sig", newline="") as file:
        spelt = {True: "true", False: "false", None: ""}
        assert list(csv.DictReader(file)) == [
            {key: str(cell) if isinstance(cell, str | float) else spelt[cell] for key, cell in row.items()}
            for row in rows
        ]


def test_a_saved_baseline_is_the_reports_json(post, result, tmp_path):
    baked = result()
    write_report(baked, tmp_path / "out")
    save_baseline(baked, tmp_path / "accepted.json")
    assert (tmp_path / "accepted.json").read_bytes() == (tmp_path / "out" / "report.json").read_bytes()


def test_junit_has_a_case_for_each_rule_with_the_witness_of_a_failure(post, bake):
    folder = bake(EVERYTHING).folder
    cases = junit_cases(folder)
    assert {name: failure is not None for name, failure in cases.items()} == {
        "Holds": False,
        "Breaks": True,
        "Leaks": True,
    }
    assert "Landmark" in cases["Breaks"].get("message")
    assert "[0.0, 0.0, 1.6]" in cases["Breaks"].text
    suite = ElementTree.parse(folder / "junit.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("3", "2")


def test_junit_is_red_when_only_the_baseline_fails_the_build(post, bake):
    before = bake()
    bpy.data.objects.remove(bpy.data.objects["Screen"])
    (failure,) = junit_cases(bake(baseline=before.folder).folder).values()
    assert "Screen" in failure.text


def test_junit_stays_well_formed_whatever_the_names(post, bake):
    post.target("<a>&\x01]]>", (4, 5, 0))
    cases = junit_cases(bake('rule = [{name = "<\\u0002>", expect = "hidden", from = "Guard", to = "<a*"}]').folder)
    assert "<a>&\ufffd]]>" in cases["<\ufffd>"].get("message")
