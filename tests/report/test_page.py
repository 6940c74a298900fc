"""report.html in real Chromium."""

import json
import re
from dataclasses import replace

import bpy
import numpy as np
import pytest
from playwright.sync_api import expect

import addon
from addon.core.result import OCCLUDED, LiftRide, RouteResult, RuleResult, SenseResult
from addon.core.snapshot import Cone, Frame, Observer, Target
from addon.report.output import write_report
from support.pages import HOSTILE, column, legend_areas, lit, painted, pixels, place_of, written_texts
from support.stealth_routes import BRAVE, SNEAK


def test_a_click_on_a_row_lights_it_up_on_its_storey_and_escape_lets_go(page):
    assert lit(page) == 0
    page.locator("#markers").get_by_text("Sniper", exact=True).click()
    expect(page.locator("#caption")).to_contain_text("Sniper: strip")
    expect(page.locator("#storeys [aria-pressed=true]")).to_have_text("2")
    assert lit(page) > 20
    page.keyboard.press("Escape")
    assert lit(page) == 0


def test_a_table_filters_by_all_words_and_sorts_numbers_as_numbers(page):
    page.locator("#detections").get_by_role("button", name="Straight").click()
    distances = [float(text.removesuffix(" m")) for text in column(page, "detections", 5)]
    assert distances == sorted(distances)
    assert distances[0] < 10 < distances[-1]
    page.get_by_label("Filter Detections").fill("GATE heard")
    assert column(page, "detections", 3) == ["Runner", "Porter"]
    assert all(column(page, "detections", number)[0].endswith(" m") for number in (5, 6))


def test_the_map_pans_zooms_and_fits_back_and_layers_switch_off(page):
    opening, box = pixels(page), page.locator("#map").bounding_box()
    page.mouse.move(box["x"] + 200, box["y"] + 200)
    page.mouse.down()
    page.mouse.move(box["x"] + 240, box["y"] + 200)
    page.mouse.up()
    assert (pixels(page)[100:-100, 140:-60] == opening[100:-100, 100:-100]).mean() > 0.97
    page.get_by_label("Zoom in").click()
    assert (pixels(page) != opening).mean() > 0.2
    page.get_by_role("button", name="Fit").click()
    assert np.array_equal(pixels(page), opening)
    for layer in page.locator("#layers input:checked").element_handles():
        layer.set_checked(False)
    assert (pixels(page)[:-40] == 255).all()


def test_every_view_has_a_legend_and_a_picture_of_its_own(page):
    views = page.locator("#floor-view option").all_inner_texts()
    assert views == [
        "Exposure",
        "How many see it",
        "Hearing",
        "Time watched",
        "Openness",
        "Distance to cover",
        "What sees any zone",
        "What sees Bush",
        "What sees Dark Corner",
        "Islands",
        "Height",
    ]
    seen = set()
    for view in views:
        page.select_option("#floor-view", label=view)
        seen.add((page.inner_text("#legend"), pixels(page).tobytes()))
    assert len({legend for legend, _ in seen}) == len({picture for _, picture in seen}) == len(views)


def test_the_legends_areas_follow_the_chosen_observers(page, demo):
    exposure = json.loads((demo / "report.json").read_bytes())["exposure"]
    assert legend_areas(page)[2] == pytest.approx(exposure["crouch"]["seen_area"], abs=0.6)
    page.click("#observers summary")
    page.locator("#observers").get_by_label("All").uncheck()
    page.locator("#observers").get_by_label("Gate Guard").check()
    (own,) = (observer for observer in exposure["observers"] if observer["name"] == "Gate Guard")
    assert legend_areas(page)[2] == pytest.approx(own["crouch_area"], abs=0.6)
    assert sum(legend_areas(page)) == pytest.approx(exposure["floor_area"], abs=2)
    page.select_option("#floor-view", "heard")
    assert legend_areas(page)[1] == pytest.approx(own["heard_area"], abs=0.6)


def test_the_slider_moves_the_guards_and_a_wait_goes_to_its_frame(page):
    opening = pixels(page)
    page.locator("#frame").fill("145")
    expect(page.locator("#frame-label")).to_have_text("Frame 145 · 6.0 s")
    assert not np.array_equal(pixels(page), opening)
    wait = page.locator("#schedules tr", has_text="Wait at").first
    wait.click()
    start = float(wait.locator("td").nth(2).inner_text().removesuffix(" s"))
    assert int(page.input_value("#frame")) == pytest.approx(1 + 24 * start, abs=4)
    assert page.locator("#timeline .spans i").count() >= 3


def test_a_stealth_routes_difficulty_is_in_the_tables_and_on_the_map(post, result, visit, tmp_path):
    def page_of(*routes):
        write_report(replace(baked, answers={**baked.answers, "routes": routes}), tmp_path / routes[-1].name)
        return visit(tmp_path / routes[-1].name / "report.html")

    def red(page):
        image = pixels(page).astype(int)
        return ((image[..., 0] > 150) & (image[..., 1] < 50)).sum()

    baked, cause = result(), HOSTILE[0]
    sneak = replace(SNEAK, waits=(SNEAK.waits[0]._replace(cause=cause),), schedule=(*SNEAK.schedule, (10, 8, 0, 3)))
    sneak = replace(sneak, rides=(LiftRide(cause, 8, 10),))
    page = page_of(sneak, BRAVE, replace(SNEAK, name="Easy", slack=None, tightest=None, start_share=None))
    brave, easy, hard = (row.locator("td").all_inner_texts() for row in page.locator("#difficulty tbody tr").all())
    assert "No safe way" in brave[0] and "detected for 1.5 s by Guard" in brave[0] and not any(brave[1:])
    assert (easy[1:], hard[1:]) == (["No limit", "3.0 m", ""], ["1.2 s", "3.0 m", "40%"])
    assert "Tightest at 5.0 s, because of Door" in hard[0]
    expect(page.locator("#schedules tr", has_text=f"Wait at (-1.0, 0.0, 0.0) for {cause}")).to_have_count(1)
    expect(page.locator("#schedules tr", has_text=f"Ride {cause} 3.0 m")).to_have_count(1)
    assert red(page) > red(page_of(replace(BRAVE, least_seen=None))) + 300


def test_the_least_seen_way_is_labelled_at_its_longest_exposure_and_no_slack_is_made_up(post, result, visit, tmp_path):
    baked, pages = result(), []
    glimpse, (stretch,) = ((-7.0, 0.0, 0.0), (-6.9, 0.0, 0.0)), BRAVE.least_seen.exposed
    for name, exposed in (("first", (glimpse, stretch)), ("last", (stretch, glimpse))):
        brave = replace(BRAVE, least_seen=BRAVE.least_seen._replace(exposed=exposed))
        routes = (brave, replace(SNEAK, slack=0.052))
        write_report(replace(baked, answers={**baked.answers, "routes": routes}), tmp_path / name)
        pages.append(visit(tmp_path / name / "report.html"))
    assert np.array_equal(*map(pixels, pages))
    expect(pages[0].locator("#difficulty")).to_contain_text("Under 0.1 s")


def test_a_door_slides_on_the_map_and_opens_the_line_behind_it(post, bake, visit):
    door = bpy.data.objects["Screen"]
    for frame, x in ((1, 0), (5, -6)):
        door.location.x = x
        door.keyframe_insert("location", frame=frame)
    page = visit(bake(frames=range(1, 6)).folder / "report.html")
    page.locator("#timeline").get_by_text("Runner").click()
    assert 1 < int(page.input_value("#frame")) < 5
    page.keyboard.press("Escape")
    for layer in page.locator("#layers input:not([name=walls])").all():
        layer.uncheck()
    places = []
    for frame in ("1", "5"):
        page.locator("#frame").fill(frame)
        places.append(np.nonzero(pixels(page)[:-40, :, 0] < 128)[1].mean())
    assert places[1] < places[0] - 100


def test_the_map_is_saved_as_a_png(page):
    with page.expect_download() as download:
        page.get_by_role("button", name="PNG").click()
    assert download.value.suggested_filename == "demo-exposure-storey-1.png"
    width, height = bpy.data.images.load(str(download.value.path())).size
    assert width == pixels(page).shape[1]
    assert height > pixels(page).shape[0]


def test_the_dark_theme_is_dark_but_prints_every_storey_on_white(visit, demo):
    page = visit(demo / "report.html", color_scheme="dark")
    assert pixels(page)[0, 0].max() < 40
    page.emulate_media(media="print")
    expect(page.locator("#printed-maps figure")).to_have_count(2)
    assert pixels(page, "#printed-maps canvas")[0, 0].min() == 255


def test_a_phone_needs_no_sideways_scrolling(visit, demo):
    page = visit(demo / "report.html", viewport={"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_without_scripts_the_verdict_can_still_be_read(visit, demo):
    assert "targets: 2 by cone" in visit(demo / "report.html", java_script_enabled=False).text_content("#plain")


def test_failures_come_first_and_show_on_the_map_with_the_floor_that_changed(post, bake, visit):
    before = bake(maps=True)
    bpy.data.objects.remove(bpy.data.objects["Screen"])
    rule = 'rule = [{name = "Cover", expect = "hidden", from = "Guard", to = "Runner"}]'
    report = bake(rule, maps=True, baseline=before.folder)
    page = visit(report.folder / "report.html")
    expect(page.locator("h1")).to_have_text("Failed: 1 of 1 rule failed, and 1 line opened since the baseline.")
    assert legend_areas(page)[1] == pytest.approx(report.data["baseline"]["floor"]["exposed_area"], abs=0.6)
    page.get_by_role("button", name="Show on map").last.click()
    expect(page.locator("#caption")).to_contain_text('"Screen" was in the way')
    assert lit(page) > 20


def test_an_opened_lane_shows_on_the_map_whether_or_not_it_fails(stage, bake, visit, tmp_path):
    stage.box("Street", (0, 0, -0.2), (40, 4, 0))
    screen = stage.box("Screen", (20, 0, 0), (20.2, 4, 3))
    before = bake(maps=True).folder
    bpy.data.objects.remove(screen)
    for limit, sign in ((30, "failed"), (50, "warning")):
        (tmp_path / "limit.toml").write_text(f"[bake]\nnew_lane_limit = {limit}")
        addon.bake(config=tmp_path / "limit.toml", baseline=before).write(tmp_path / sign)
        page = visit(tmp_path / sign / "report.html")
        expect(page.locator(f".verdict.{sign} h1")).to_contain_text("1 lane")
        expect(page.locator(f"#changes .sign.{sign}")).to_have_count(1)
        page.get_by_role("button", name="Show on map").click()
        expect(page.locator("#caption")).to_contain_text('"Screen" was in the way')
        assert lit(page) > 20


def test_an_unchecked_rule_and_a_complete_routes_message_are_spelt_out(post, result, tmp_path, visit):
    baked, ends = result(), ((0, 0, 0), (1, 0, 0))
    rules = (RuleResult("Quiet", "unheard", False, "Nobody listens.", checked=False),)
    routes = (RouteResult("Walk", "complete", *ends, "To the middle of the zone.", 1, 1, 1, ends),)
    write_report(replace(baked, answers={**baked.answers, "rules": rules, "routes": routes}), tmp_path)
    page = visit(tmp_path / "report.html")
    assert column(page, "rules", 1) == ["Not checked"]
    expect(page.locator("#failures")).to_have_text("Quiet (not checked)Nobody listens.")
    expect(page.locator("#routes tbody")).to_contain_text(re.compile("To the middle of the zone.*1.0 m"))
    page.locator("#routes").get_by_text("To the middle").click()
    expect(page.locator("#caption")).to_have_text("Walk: 1.0 m. To the middle of the zone.")


def test_the_page_names_what_conceals_a_target_and_follows_a_shadow_that_moves(post, bake, visit):
    shadow = post.box(HOSTILE[1], (3, 4, -1), (7, 8, 2), role="zone", visibility=0.0)
    for frame, x in ((1, 5), (2, -5)):
        shadow.location.x = x
        shadow.keyframe_insert("location", frame=frame)
    page = visit(bake(frames=range(1, 3)).folder / "report.html")
    assert f"Concealed by {HOSTILE[1]}" in column(page, "detections", 4)
    dark = [pixels(page).sum(axis=2) < 420]
    page.locator("input[type=range]").first.press("End")
    dark.append(pixels(page).sum(axis=2) < 420)
    first, last = (np.nonzero(now & ~other)[1].mean() for now, other in (dark, dark[::-1]))
    assert last < first - 100


def test_marginal_hearing_an_unreachable_route_and_warnings_are_spelt_out(post, bake, visit):
    post.target("Borderline", (0, -3.9, 0), running=True)
    post.observer("Blind", (9, -9, 0))
    post.box("Plinth", (-8, -2, 0), (-4, 2, 1))
    report = bake('route = [{name = "Climb", from = "Runner", to = [-6, 0, 1]}]')
    page = visit(report.folder / "report.html")
    assert "Heard, marginal" in column(page, "detections", 4)
    expect(page.locator("#routes")).to_contain_text(report.route("Climb")["message"])
    assert column(page, "warnings", 2) == ["Blind"]
    for row in page.locator("#tables tbody tr").all():
        row.dispatch_event("click")
        expect(page.locator("#caption")).not_to_be_empty()


def test_unplayable_floor_crouch_high_floor_and_perches_each_have_a_layer_in_their_place(stage, bake, visit):
    stage.floor()
    stage.target()
    stage.box("Tower", (5, 5, 0), (9, 9, 8))
    stage.box("Table", (-8, -8, 1.3), (-4, -4, 1.5))
    stage.box("Barrel", (5.75, -6.25, 0), (6.25, -5.75, 0.9))
    page = visit(bake().folder / "report.html")
    expect(page.locator("#guess")).to_have_count(0)
    for layer, places in (("perches", (6, -6)), ("low", (-6, -6))):
        shown = pixels(page)
        page.uncheck(f"#layers [name={layer}]")
        assert place_of(page, (pixels(page) != shown).any(axis=2)) == pytest.approx(places, abs=0.3)
    bpy.data.objects.remove(bpy.data.objects["Table"])
    page = visit(bake().folder / "report.html")
    shown = pixels(page)
    page.uncheck("#layers [name=unplayable]")
    assert place_of(page, (pixels(page) != shown).any(axis=2)) == pytest.approx((7, 7), abs=0.3)
    expect(page.locator("#layers [name=low]")).to_have_count(0)


def test_a_guessed_floor_is_said_to_be_a_guess(stage, bake, visit):
    stage.floor()
    page = visit(bake().folder / "report.html")
    expect(page.locator("#guess")).to_contain_text(re.compile("is a guess.*Add Player Start"))
    expect(page.locator("#figures")).to_contain_text("playable, as a guess")


def test_a_route_draws_its_own_moves_and_a_layer_draws_them_all(course, bake, visit):
    page = visit(bake(course).folder / "report.html")
    page.uncheck("#layers [name=names]")
    x, y = place_of(page, painted(page, "leap"))
    assert 1 < x < 2.5
    assert -2 < y < 3
    assert column(page, "moves", 2) == ["Jump", "Jump", "Leap"]
    expect(page.locator("#routes")).to_contain_text("It takes 2 jumps and 1 leap.")
    assert not painted(page, "drop").any()
    page.check("#layers [name=moves]")
    assert painted(page, "drop").sum() > 100
    page.locator("#moves").get_by_text("Leap").click()
    expect(page.locator("#caption")).to_contain_text("Over: Leap 1.5 m")


def test_an_unreachable_route_shows_the_move_that_it_needs(course, bake, visit):
    page = visit(bake(course).folder / "report.html")
    expect(page.locator("#routes")).to_contain_text("It needs a jump of 1.3 m; the agent's is 1.0 m.")
    written = written_texts(page)
    page.locator("#routes").get_by_text("It needs").click()
    assert "Needs a jump of 1.3 m" in written()


def test_names_stay_text(post, bake, visit):
    for number, name in enumerate(HOSTILE):
        post.target(name, (-3 - number, 9, 0))
    post.scene.name = HOSTILE[0]
    page = visit(bake('rule = [{name = "<b id=x>", expect = "hidden", from = "*", to = "*"}]').folder / "report.html")
    assert set(column(page, "markers", 1)) >= set(HOSTILE)
    assert page.title().startswith(HOSTILE[0])
    assert page.locator("#x").count() == 0


def test_an_empty_scene_has_a_page(stage, bake, visit):
    expect(visit(bake(maps=True).folder / "report.html").locator("#legend")).to_contain_text("no walkable floor")


def test_a_table_of_100_000_rows_keeps_few_in_the_document_and_reaches_the_last(post, result, tmp_path, visit):
    baked, count = result(), 1000
    observers = tuple(Observer(f"Guard {n:03}", (n / 10, 0, 0), senses=(Cone(range=1),)) for n in range(100))
    targets = tuple(Target(f"Target {n:03}", (n / 100, 5, 0)) for n in range(count))
    columns = (np.arange(count), np.full(count, OCCLUDED), np.linspace(1, 9, count), np.zeros(count))
    rest = (np.full(count, "Screen", object), np.full(count, np.nan), np.zeros(count, bool))
    senses = tuple(SenseResult(observer, observer.senses[0], *columns, *rest) for observer in observers)
    snapshot = replace(baked.snapshot, frames=(Frame(1, observers, targets),))
    write_report(replace(baked, snapshot=snapshot, answers={**baked.answers, "sight": senses, "hearing": ()}), tmp_path)
    assert (tmp_path / "report.html").stat().st_size < 1_000_000
    page = visit(tmp_path / "report.html")
    expect(page.locator("#detections .count")).to_have_text("100,000")
    page.locator("#detections .scroller").evaluate("(node) => (node.scrollTop = node.scrollHeight)")
    expect(page.locator("#detections tbody")).to_contain_text(re.compile("Guard 099.*Target 999"))
    assert page.locator("tr").count() < 200
    page.get_by_label("Filter Detections").fill("777")
    expect(page.locator("#detections .count")).to_have_text("100 of 100,000")


def test_teams_have_their_tables_their_map_and_a_slider(spawns, bake, visit):
    bpy.data.objects["Red"]["sightline_team"] = HOSTILE[0]
    page = visit(bake().folder / "report.html")
    expect(page.locator("#legend")).to_contain_text("Teams meet")
    expect(page.locator("#arrivals")).to_contain_text(HOSTILE[0])
    page.locator("#contacts").get_by_text("and Blue").first.click()
    expect(page.locator("#caption")).to_contain_text("First contact")
    assert not page.locator("#x").count()
    page.select_option("#floor-view", "reached")
    page.locator("#map-seconds").fill("0.5")
    expect(page.locator("#legend")).to_contain_text(re.compile(r"Reached after 0.5 s.*More than one team0 m²"))
    early = pixels(page)
    page.locator("#map-seconds").fill("5")
    expect(page.locator("#legend")).not_to_contain_text("More than one team0 m²")
    assert (pixels(page) != early).any(axis=2).mean() > 0.1
