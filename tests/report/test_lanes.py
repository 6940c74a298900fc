"""Lanes that opened or closed since a baseline, and the limit on new ones."""

import json
from dataclasses import replace

import numpy as np
import pytest

from addon import Report
from addon.core.analyses.eye_pairs import NEVER
from addon.core.arrays import raised
from addon.core.bake import Baker
from addon.core.progress import finish
from addon.core.snapshot import EYE_HEIGHT, BakeOptions, Intake, Mesh
from addon.rays.backend import blender_backend
from addon.report.baseline.reader import fields_of
from addon.report.findings import gather
from support.sketch import Sketch, scatter_boxes, turned
from support.variants import first_everywhere

POSES = {"square": None, "turned": turned(37, (120.3, -45.1, 8))}
either_baseline = pytest.mark.parametrize("surveyed", [True, False], ids=["survey", "release"])


@pytest.fixture(params=first_everywhere(reversed(POSES)))
def pose(request):
    return POSES[request.param]


def baked(sketch, baseline=None, *, limit=0.0, sightlines=10):
    sketch.options = BakeOptions(exposure=False, sightlines=sightlines, new_lane_limit=limit)
    snapshot = sketch.snapshot()
    parts = (*snapshot.parts, *snapshot.frames[0].moving_parts)
    intake = tuple(Intake(part.name, part.surfaces[0].blocks_sight, True, "default") for part in parts)
    return Report(gather(finish(Baker(blender_backend()).bake(replace(snapshot, intake=intake))), baseline))


def baseline_of(sketch, surveyed=True, **options):
    """Without a survey, it is what the release wrote."""
    document = baked(sketch, **options).data
    return fields_of(document if surveyed else {key: value for key, value in document.items() if key != "lane_survey"})


def lanes(report, change="opened"):
    return [(lane["length"], lane["blocker"]) for lane in report.data["baseline"]["lanes"] if lane["change"] == change]


def about(length):
    return pytest.approx(length, rel=0.03)


def streets(pose, lengths=(80, 50)):
    """Streets side by side, 4 m wide, with walls between them."""
    sketch = Sketch(pose)
    for number, length in enumerate(lengths):
        sketch.box(f"Street {number}", (0, length), (5 * number, 5 * number + 4), (-0.2, 0))
        sketch.box(f"Wall {number}", (-1, max(lengths) + 1), (5 * number + 4, 5 * number + 5), (-0.2, 4))
        sketch.target(f"West {number}", (1, 5 * number + 2, 0))
        sketch.target(f"East {number}", (length - 1, 5 * number + 2, 0))
    return sketch


def screened(pose, x=25, y=(5, 9), z=(0, 3), lengths=(80, 50), **surface):
    sketch = streets(pose, lengths)
    sketch.box("Screen", (x - 0.1, x + 0.1), y, z, **surface)
    return sketch


def joined(sketch):
    starts = np.cumsum([0, *(len(part.mesh.vertices) for part in sketch.parts)])
    triangles = [part.mesh.triangles + start for part, start in zip(sketch.parts, starts, strict=False)]
    mesh = Mesh(np.concatenate([part.mesh.vertices for part in sketch.parts]), np.concatenate(triangles))
    sketch.parts = [replace(sketch.parts[0], name="Level", mesh=mesh)]
    return sketch


EDITS = {
    "removed": streets,
    "moved": lambda pose: screened(pose, y=(15, 19)),
    "narrowed": lambda pose: screened(pose, y=(5, 7.5)),
    "lowered": lambda pose: screened(pose, z=(0, 1.1)),
    "see-through": lambda pose: screened(pose, blocks_sight=False),
}


@either_baseline
@pytest.mark.parametrize("edit", EDITS)
def test_a_lane_that_is_not_the_longest_opens_and_names_its_blocker(pose, edit, surveyed):
    report = baked(EDITS[edit](pose), baseline_of(screened(pose), surveyed), limit=40)
    ((length, blocker),) = lanes(report)
    assert length == about(49.5)
    # Boxes cannot tell a turned screen that is narrower from the walls beside it.
    assert blocker == "Screen" or (blocker is None and not surveyed and pose is not None and edit == "narrowed")
    assert not report.passed
    assert "1 lane of 40 m or more opened" in report.summary()
    assert report.failures[0].startswith(f"Opened: A lane of {length:.1f} m is now clear, and the limit is 40 m")


@either_baseline
def test_a_lane_opens_in_one_joined_mesh(pose, surveyed):
    report = baked(joined(streets(pose)), baseline_of(joined(screened(pose)), surveyed))
    assert lanes(report) == [(about(49.5), "Level")]


@either_baseline
def test_a_closed_lane_names_what_blocks_it_and_passes(pose, surveyed):
    report = baked(screened(pose), baseline_of(streets(pose), surveyed), limit=40)
    assert (lanes(report), lanes(report, "closed")) == ([], [(about(49.5), "Screen")])
    assert report.passed


@pytest.mark.parametrize(("limit", "headline"), [(0, "Baked: "), (55, "Passed: no new lane reaches 55 m, but ")])
def test_a_lane_under_the_limit_passes_and_is_in_the_headline(limit, headline):
    report = baked(streets(None), baseline_of(screened(None)), limit=limit)
    assert (report.passed, report.failures) == (True, [])
    assert headline in repr(report)
    assert "1 lane opened since the baseline" in repr(report)


@either_baseline
def test_nudging_a_screen_opens_nothing(pose, surveyed):
    assert baked(screened(pose, x=26), baseline_of(screened(pose), surveyed)).data["baseline"]["lanes"] == []


@either_baseline
@pytest.mark.parametrize("at", [(0, 0), (-22, 21), (10, -24)])
@pytest.mark.one_blender
def test_a_pillar_in_the_open_makes_no_lane_by_coming_or_going(pose, at, surveyed):
    bare, hall = (Sketch(pose).floor((-25, 25), (-25, 25)) for _ in range(2))
    hall.box("Pillar", (at[0] - 0.4, at[0] + 0.4), (at[1] - 0.4, at[1] + 0.4))
    for sketch in (bare, hall):
        sketch.target("Player", (5, 5, 0))
    assert baked(bare, baseline_of(hall, surveyed)).data["baseline"]["lanes"] == []
    assert baked(hall, baseline_of(bare, surveyed)).data["baseline"]["lanes"] == []


def test_a_lane_beside_an_open_one_is_its_own_if_a_wall_parts_them(pose):
    before, now = (Sketch(pose).floor((0, 60), (0, 7)) for _ in range(2))
    for sketch in (before, now):
        sketch.box("Divider", (8, 52), (3.3, 3.7))
        sketch.target("Player", (1, 1, 0))
    before.box("Chicane", (29, 31), (3.7, 7))
    assert lanes(baked(now, baseline_of(before))) == [(about(59.5), "Chicane")]


def test_a_lane_opens_along_new_floor_and_from_floor_that_was_raised():
    assert lanes(baked(streets(None, [60]), baseline_of(streets(None, [30])))) == [(about(59.5), None)]
    before, now = (screened(None, y=(0, 4), z=(0, 2), lengths=[50]) for _ in range(2))
    now.box("Stage", (0, 4), (0, 4), (0, 1.2))
    now.target("West 0", (1, 2, 1.2))
    assert lanes(baked(now, baseline_of(before)))[0][0] == about(49.5)


MANY = (*[80] * 11, 50)


def test_a_lane_opens_behind_a_list_that_is_cut_off(pose):
    before = joined(screened(pose, y=(55, 59), lengths=MANY))
    report = baked(joined(streets(pose, MANY)), baseline_of(before), limit=40)
    assert (report.passed, lanes(report)) == (False, [(about(49.5), "Level")])


@pytest.mark.parametrize("sightlines", first_everywhere([10, 0]))
def test_a_baseline_that_cannot_tell_fails_with_the_cause(sightlines):
    before = baseline_of(joined(screened(None, y=(55, 59), lengths=MANY)), False, sightlines=sightlines)
    report = baked(joined(streets(None, MANY)), before, limit=40)
    assert not report.passed
    assert "Failed: new lanes could not be checked" in report.summary()
    assert "Bake the baseline again" in report.failures[0]
    assert baked(joined(streets(None, MANY)), before, limit=90).passed


def test_an_unchanged_level_passes_a_baseline_of_the_release_that_lists_every_long_lane(pose):
    assert baked(joined(screened(pose)), baseline_of(joined(screened(pose)), False), limit=40).passed


@pytest.mark.parametrize("earlier", [{"sightlines": 0}, {"sightlines": 0, "limit": 40}, {"sightlines": 1}])
def test_the_limit_is_checked_with_no_sightlines_listed(pose, earlier):
    report = baked(streets(pose), baseline_of(screened(pose), **earlier), limit=40, sightlines=0)
    assert not report.passed
    assert (about(49.5), "Screen") in lanes(report)


def test_a_note_says_that_lanes_were_not_compared():
    report = baked(streets(None), baseline_of(screened(None)), sightlines=0)
    assert report.data["baseline"]["notes"] == ["Lanes were not compared: this bake looked for no sightlines."]


def test_the_limit_is_not_passed_without_a_floor():
    report = baked(Sketch(), baseline_of(Sketch()), limit=40)
    assert report.failures == ["Not checked: New lanes cannot be checked: this bake has no floor to stand on."]


@either_baseline
def test_the_first_floor_of_a_level_opens_a_lane(surveyed):
    assert not baked(streets(None, [60]), baseline_of(Sketch(), surveyed), limit=40).passed


def with_door(open_in):
    sketch = streets(None)
    sketch.frames = 40
    sketch.moving_box("Door", (24.9, 25.1), (5, 9), (0, 3), lambda frame: (0, 0, 5 * (frame in open_in)))
    sketch.moving_box("Fan", (3, 4), (1, 2), (6, 6.1), lambda frame: (frame / 10, 0, 0))
    return sketch


def test_a_lane_that_opens_for_one_later_frame_is_found():
    report = baked(with_door({23}), baseline_of(with_door(())), limit=40)
    assert (report.passed, lanes(report)) == (False, [(about(49.5), "Door")])
    assert report.data["baseline"]["lanes"][0]["frame"] == 23
    assert not baked(with_door({23}), baseline_of(with_door(()), False), limit=40).passed
    assert baked(with_door({23}), baseline_of(with_door({7})), limit=40).data["baseline"]["lanes"] == []


def yard(seed):
    sketch = Sketch(turned(seed * 23.0, (seed, -seed, 0))).floor((-20, 20), (-20, 20))
    scatter_boxes(sketch, np.random.default_rng(seed), 60, reach=18)
    sketch.zone("Yard", (-20, 20), (-20, 20))
    return sketch


@either_baseline
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.one_blender
def test_edits_below_the_eye_open_and_close_nothing(seed, surveyed):
    now = yard(seed)
    for number, (x, y) in enumerate(np.random.default_rng(seed + 99).uniform(-18, 18, (4, 2))):
        now.box(f"Crate {number}", (x, x + 1), (y, y + 1), (0, 0.9))
    before = baseline_of(yard(seed), surveyed)
    assert baked(yard(seed), before).data["baseline"]["lanes"] == []
    assert baked(now, before).data["baseline"]["lanes"] == []


@pytest.mark.parametrize("seed", first_everywhere(range(3)))
def test_an_opened_lane_is_clear_now_and_was_blocked_by_what_it_names(seed):
    before, now = yard(seed), yard(seed)
    gone = {part.name for part in now.parts[1::3]}
    now.parts = [part for part in now.parts if part.name not in gone]
    opened = [lane for lane in baked(now, baseline_of(before)).data["baseline"]["lanes"] if lane["change"] == "opened"]
    starts, ends = (np.array([lane[end] for lane in opened]) for end in ("from", "to"))
    assert {lane["blocker"] for lane in opened} <= gone
    assert (before.bake().queries.cast(starts, ends)[0] < 1).all()
    assert (now.bake().queries.cast(starts, ends)[0] == 1).all()


def test_the_survey_over_time_is_that_of_casting_every_frame_and_is_stored_whole():
    sketch, random = Sketch().floor((-6, 6), (-6, 6)), np.random.default_rng(0)
    sketch.frames = 6
    for number in range(4):
        shifts = random.uniform(-4, 4, (3, 3)) * (1, 1, 0)
        sketch.moving_box(f"Cart {number}", (-2, 2), (0, 0.3), (0, 3), shifts[random.integers(0, 3, 7)].__getitem__)
    sketch.options = BakeOptions(exposure=False)
    result = sketch.bake()
    survey = result.answers["lane_survey"]
    one, other = np.triu_indices(len(survey.places), 1)
    eyes = raised(survey.places, EYE_HEIGHT)
    clear = np.array([result.queries.at(frame).cast(eyes[one], eyes[other])[0] == 1 for frame in range(6)])
    assert np.array_equal(survey.clear_from[one, other], np.where(clear.any(axis=0), clear.argmax(axis=0), NEVER))
    stored = fields_of(json.loads(json.dumps(Report(gather(result)).data))).survey
    assert np.array_equal(stored.places, survey.places)
    assert np.array_equal(stored.clear, survey.clear_from != NEVER)


def test_a_new_marker_on_floor_that_was_there_opens_no_lane(pose):
    sketch = Sketch(pose).floor((0, 60), (0, 4))
    sketch.box("Glass", (29.9, 30.1), (-1, 5), blocks_sight=False)
    sketch.target("West", (5, 2, 0))
    before = baseline_of(sketch, limit=40)
    sketch.target("East", (55, 2, 0))
    assert lanes(baked(sketch, before, limit=40)) == []


def walled(pose, *barrels):
    """A street of 60 m, halved by a wall 2 m high. A barrel is 0.9 m high, and too narrow for the navmesh."""
    sketch = Sketch(pose).floor((0, 60), (0, 4))
    sketch.box("Wall", (29.9, 30.1), (-1, 5), (0, 2))
    sketch.target("West", (1, 1, 0))
    sketch.target("East", (59, 1, 0))
    for x in barrels:
        sketch.box(f"Barrel {x}", (x - 0.25, x + 0.25), (1.75, 2.25), (0, 0.9))
    return sketch


@either_baseline
def test_a_new_barrel_that_sees_over_a_wall_opens_a_lane_from_its_top(pose, surveyed):
    sketch = walled(pose, 10)
    report = baked(sketch, baseline_of(walled(pose), surveyed, limit=40), limit=40)
    assert not report.passed
    (lane,) = report.data["baseline"]["lanes"]
    assert (lane["length"], lane["blocker"]) == (about(49.7), None)
    assert sorted(sketch.own([lane["from"], lane["to"]])[:, 2]) == pytest.approx([1.6, 2.5], abs=0.05)


@pytest.mark.parametrize("far_edit", [False, True])
def test_a_barrel_that_was_there_opens_no_lane(pose, far_edit):
    now = walled(pose, 10)
    if far_edit:
        now.box("Shed", (100, 103), (50, 53))
    report = baked(now, baseline_of(walled(pose, 10), limit=40), limit=40)
    assert (report.passed, report.data["baseline"]["lanes"]) == (True, [])


@pytest.mark.parametrize("width", [0.5, 3], ids=["perch", "navmesh"])
def test_a_top_from_which_the_release_did_not_look_is_in_doubt_and_has_not_opened(pose, width):
    released, now = walled(pose), walled(pose)
    for sketch in (released, now):
        sketch.box("Crate", (10, 10 + width), (0.5, 0.5 + width), (0, 0.9))
        joined(sketch)
    released.agent = replace(released.agent, jump=0, drop=0, leap=0, crouch_height=0)
    before = baseline_of(released, False)
    report = baked(now, before)
    assert report.data["sightlines"][0]["length"] > 45
    assert (report.passed, report.data["baseline"]["lanes"]) == (True, [])
    assert "Bake the baseline again" in baked(now, before, limit=40).failures[0]
