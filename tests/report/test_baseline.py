"""What changed since an earlier report."""

import json
from functools import reduce
from operator import getitem
from pathlib import Path

import bpy
import pytest

from addon import SightlineError
from addon.report.baseline.compare import load_baseline

# Written from the `post` scene, with WALK and the floor maps. It must open for ever.
SCHEMA_1 = Path(__file__).with_name("fixtures") / "schema-1.json"
WALK = 'route = [{name = "Walk", from = [-5, -5, 0], to = [5, -5, 0]}]'


def changes(report):
    return [(line["change"], line["sense"], line["target"], line["blocker"]) for line in report.data["changes"]]


def listed(report, what):
    return [(entry["change"], entry["name"]) for entry in report.data["baseline"][what]]


def remove(name):
    bpy.data.objects.remove(bpy.data.objects[name])


def test_an_unchanged_level_has_no_changes(post, bake):
    report = bake(WALK, maps=True, baseline=bake(WALK, maps=True).folder / "report.json")
    assert report.passed
    assert report.data["changes"] == []
    floor = {"exposed_area": 0, "hidden_area": 0}
    lists = {key: [] for key in ("notes", "markers", "routes", "lanes", "rules", "times")}
    assert report.data["baseline"] == {**lists, "floor": floor, "new_lane_limit": None, "lanes_unchecked": None}


def test_a_report_of_schema_1_still_serves_as_a_baseline(post, bake):
    remove("Screen")
    post.box("Fence", (-0.1, -8, 0), (0.1, -2, 3))
    report = bake(WALK, maps=True, baseline=SCHEMA_1)
    assert changes(report) == [("opened", "cone", "Runner", "Screen")]
    assert listed(report, "routes") == [("longer", "Walk")]
    assert report.data["baseline"]["floor"]["exposed_area"] > 20


def test_a_baseline_whose_agent_has_no_moves_shows_no_change(post, bake):
    report = bake(WALK, maps=True, baseline=SCHEMA_1)
    assert report.data["agent"].items() > json.loads(SCHEMA_1.read_bytes())["agent"].items()
    assert "Baseline   nothing changed" in report.summary()
    (note,) = report.data["baseline"]["notes"]
    assert note.startswith("The baseline has no lane survey")


def test_an_opened_line_fails_and_names_the_blocker_that_went(post, bake):
    before = bake()
    remove("Screen")
    report = bake(baseline=before.folder)
    assert not report.passed
    assert report.failures == ['Opened: "Guard" (cone) now sees "Runner": "Screen" was in the way.']
    assert report.data["changes"][0]["blocker_bounds"] == [[-1, 2, 0], [1, 2.1, 3]]


def test_a_closed_line_passes_and_names_the_blocker_that_came(post, bake):
    before = bake()
    post.box("Shed", (2, 3, 0), (5, 4, 3))
    report = bake(baseline=before.folder)
    assert report.passed
    assert changes(report) == [("closed", "cone", "Landmark", "Shed")]


def test_a_target_that_comes_into_range_opens_a_line_with_no_blocker(post, bake):
    before = bake('observer = [{name = "Guard", cone_range = 6}]')
    assert "Landmark" not in {row["target"] for row in before.data["detections"]}
    assert changes(bake(baseline=before.folder)) == [("opened", "cone", "Landmark", None)]


def test_a_shorter_walk_opens_a_line_of_hearing_and_names_the_wall(post, bake):
    keen = 'observer = [{name = "Guard", cone_range = 0, hearing_range = 5.2}]'
    before = bake(keen)
    remove("Screen")
    assert changes(bake(keen, baseline=before.folder)) == [("opened", "hearing", "Runner", "Screen")]


def test_markers_added_or_removed_are_listed_and_open_no_line(post, bake):
    before = bake()
    bpy.data.objects["Landmark"].name = "Statue"
    report = bake(baseline=before.folder)
    assert report.passed
    assert changes(report) == []
    assert listed(report, "markers") == [("added", "Statue"), ("removed", "Landmark")]
    assert [entry["lines"] for entry in report.data["baseline"]["markers"]] == [1, 1]


def test_a_renamed_sense_opens_nothing_and_a_new_one_does(post, bake):
    before = bake()
    senses = 'observer = [{name = "Guard", cone_range = %d, senses = [{kind = "cone", name = "far", range = 12}]}]'
    assert changes(bake(senses % 0, baseline=before.folder)) == []
    assert changes(bake(senses % 12, baseline=before.folder)) == [("opened", "far", "Landmark", None)]


def test_a_route_that_broke_or_mended_is_listed_and_does_not_fail(post, bake):
    before = bake(WALK)
    post.box("Wall", (-0.1, -11, 0), (0.1, -1, 3))
    post.box("Back Wall", (-11, -1.2, 0), (0, -1, 3))
    broken = bake(WALK, baseline=before.folder)
    assert broken.passed
    assert listed(broken, "routes") == [("broke", "Walk")]
    remove("Wall")
    assert listed(bake(WALK, baseline=broken.folder), "routes") == [("mended", "Walk")]
    assert listed(bake(baseline=before.folder), "routes") == [("removed", "Walk")]


def test_the_floor_that_became_exposed_is_the_growth_of_the_seen_area(post, bake):
    far, near = (f'observer = [{{name = "Guard", cone_range = {metres}}}]' for metres in (9, 6))
    before = bake(near, maps=True)
    after = bake(far, maps=True, baseline=before.folder)
    seen = [report.data["exposure"]["stand"]["seen_area"] for report in (before, after)]
    floor = after.data["baseline"]["floor"]
    assert floor == {"exposed_area": pytest.approx(seen[1] - seen[0], rel=0.1), "hidden_area": 0}
    back = bake(near, maps=True, baseline=after.folder).data["baseline"]["floor"]
    assert back == {"exposed_area": 0, "hidden_area": floor["exposed_area"]}


@pytest.fixture
def passer(post):
    """The runner is behind the screen in frame 1, and behind a shed in frame 3."""
    runner = bpy.data.objects["Runner"]
    post.box("Shed", (-5, 3, 0), (-2, 4, 3))
    for frame, place in ((1, (0, 5, 0)), (2, (0, 5, 0)), (3, (-5, 6, 0))):
        runner.location = place
        runner.keyframe_insert("location", frame=frame)
    post.scene.frame_set(1)


def test_a_line_that_opens_in_a_later_frame_names_the_frame_and_its_own_blocker(passer, bake):
    before = bake(frames=range(1, 4))
    remove("Shed")
    report = bake(frames=range(1, 4), baseline=before.folder)
    assert changes(report) == [("opened", "cone", "Runner", "Shed")]
    assert report.data["changes"][0]["frame"] == 3


def test_frames_that_the_baseline_lacks_are_not_compared_and_a_note_says_so(passer, bake):
    remove("Shed")
    report = bake(frames=range(1, 4), baseline=bake(frames=range(1, 3)).folder)
    assert changes(report) == []
    assert "frames 1 to 2" in report.data["baseline"]["notes"][0]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not a whole report"),
        (b'{"schema": 1, "detections": [{"obs', "not a whole report"),
        (b"\xff\xfe\x00\xd8", "not a whole report"),
        (b"[]", 'no "schema"'),
        (b'{"schema": true}', 'no "schema"'),
        (b'{"schema": 1}', '"detections" is missing'),
        (b'{"schema": 1, "detections": [{"detected": true}]}', '"observer" is missing'),
        (b'{"schema": 2, "detections": []}', "schema 2.*Update Sightline"),
        (b'{"schema": 2, "detections": [{"detected": "in a new way"}]}', "schema 2.*Update Sightline"),
        (b"[" * 100_000, "not a whole report"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_a_broken_or_newer_baseline_is_refused_by_name(tmp_path, content, cause):
    (tmp_path / "old.json").write_bytes(content)
    with pytest.raises(SightlineError, match=rf"old\.json.*{cause}"):
        load_baseline(tmp_path / "old.json")


def test_a_missing_baseline_is_refused_by_name(tmp_path):
    with pytest.raises(SightlineError, match=r"report\.json: No such file"):
        load_baseline(tmp_path)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_baseline_that_windows_re_encoded_still_opens(tmp_path, encoding):
    (tmp_path / "old.json").write_text(SCHEMA_1.read_text(encoding="utf-8"), encoding=encoding)
    assert load_baseline(tmp_path / "old.json").spans == load_baseline(SCHEMA_1).spans


def places_in(value, path=()):
    yield path
    for key, item in value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ():
        yield from places_in(item, (*path, key))


def test_a_baseline_with_any_field_spoilt_opens_or_is_refused(tmp_path):
    whole, path, refused = SCHEMA_1.read_bytes(), tmp_path / "spoilt.json", set()
    for *parents, key in list(places_in(json.loads(whole)))[1:]:
        for junk in (None, -1, 1e999, 10**400, "x", [[]], {}):
            document = json.loads(whole)
            reduce(getitem, parents, document)[key] = junk
            path.write_text(json.dumps(document))
            try:
                load_baseline(path)
            except SightlineError:
                refused.add([*parents, key][0])
    released = {"schema", "frames", "markers", "routes", "detections", "timeline", "intake", "exposure"}
    assert refused == released | {"level", "rules", "sightlines"}


def test_a_baseline_with_a_spoilt_lane_survey_is_refused(post, bake, tmp_path):
    document, path = bake(maps=True).data, tmp_path / "spoilt.json"
    for key in document["lane_survey"]:
        for junk in (None, -1, 1e999, 10**400, "x", "AAAA", [[]]):
            path.write_text(json.dumps({**document, "lane_survey": {**document["lane_survey"], key: junk}}))
            with pytest.raises(SightlineError, match="not a whole report"):
                load_baseline(path)


def test_times_that_moved_are_listed_and_fail_nothing(spawns, bake):
    before = bake().folder
    assert bake(baseline=before).data["baseline"]["times"] == []
    bpy.data.objects["Red"].location.y -= 4
    bpy.data.objects["Flag"].location.z = 30
    report = bake(baseline=before)
    times = {(*row["teams"], row["to"]): row for row in report.data["baseline"]["times"]}
    assert {key: row["change"] for key, row in times.items()} == dict.fromkeys(
        [("Blue", "Red", None), ("Blue", "Flag"), ("Red", "Flag")], "later"
    )
    assert times["Red", "Flag"]["message"].startswith('The arrival of "Red" at "Flag" is later: never, from 2.')
    assert report.passed and "3 timings later" in report.summary()


def test_a_line_that_a_shadow_closes_names_it(post, bake):
    before = bake()
    post.box("Shadow", (3, 4, 0), (7, 8, 2), role="zone", visibility=0.0)
    (change,) = bake(baseline=before.folder / "report.json").data["changes"]
    assert change["message"] == '"Guard" (cone) no longer sees "Landmark": it is now concealed by "Shadow".'
