"""What report.html says of its map is true of the frame, the observers and the storey on show. In real Chromium."""

import bpy
import numpy as np
import pytest
from playwright.sync_api import expect

from addon.report.floor_maps import floor_map_of
from addon.report.formats.html import ground
from support.pages import legend_areas, painted, pixels, place_of, written_texts


def move(name, *keys):
    placed = bpy.data.objects[name]
    for frame, x in keys:
        placed.location.x = x
        placed.keyframe_insert("location", frame=frame)


def choose(page, *names):
    page.evaluate("(hash) => (location.hash = hash)", "&".join([f"view={page.input_value('#floor-view')}", *names]))


def test_a_caption_and_the_notes_follow_the_frame(post, bake, visit):
    move("Screen", (1, 0), (5, -6))
    rule = 'rule = [{name = "Cover", expect = "hidden", from = "Guard", to = "Runner"}]'
    report = bake(rule, frames=range(1, 6), maps=True)
    page = visit(report.folder / "report.html")
    caption, written, notes = page.locator("#caption"), written_texts(page), page.locator("#map-notes")
    expect(page.locator("#legend")).to_contain_text("Exposure in any of frames 1 to 5")
    page.locator("#detections").get_by_text("Occluded by Screen").click()
    expect(caption).to_contain_text("Occluded by Screen in frame 1.")
    assert "Screen" in written()
    expect(notes).to_be_empty()

    page.locator("#frame").press("End")
    expect(caption).to_contain_text("Runner: Seen in frame 5.")
    expect(caption).not_to_contain_text("Occluded")
    expect(notes).to_contain_text("Drawn as in frame 1: hearing.")
    frame = report.rule("Cover")["frame"]
    assert f"In frame {frame}" in (texts := written()) and "Screen" not in texts

    page.get_by_role("button", name="Show on map").click()
    expect(caption).not_to_contain_text("the map shows")
    page.keyboard.press(",")
    expect(caption).to_contain_text(f"That is in frame {frame}; the map shows frame {frame - 1}.")
    page.locator("#timeline tr", has_text="Runner").locator(".spans").click()
    page.locator("#frame").press("Home")
    expect(caption).to_contain_text("Not detected in frame 1.")
    page.select_option("#floor-view", "openness")
    expect(page.locator("#legend")).to_contain_text("Openness in frame 1")


def test_the_page_claims_nothing_of_frames_that_were_not_baked(post, bake, visit):
    move("Screen", (1, 0), (21, 0.1))
    post.target("Bystander", (-5, 6, 0))
    rules = [
        f'{{name = "{name}", expect = "hidden", from = "Guard", to = "{name}"}}' for name in ("Landmark", "Bystander")
    ]
    report = bake(f"rule = [{', '.join(rules)}]", frames=range(1, 22, 10), maps=True)
    page = visit(report.folder / "report.html", "#table=detections&row=Guard&row=cone&row=Runner&frame=11&hide=hearing")
    expect(page.locator("#legend")).to_contain_text("Exposure in any of 3 frames from 1 to 21")
    expect(page.locator("#caption")).to_contain_text("Not detected in frame 11. Nor in any other baked frame.")
    # A picked observer has its outline although the layer is off.
    expect(page.locator("#map-notes")).to_contain_text("Drawn as in frame 1: hearing.")
    written = written_texts(page)
    page.select_option("#floor-view", "height")
    expect(page.locator("#legend")).to_contain_text("Height in frame 1")
    assert written().count("In frame 1") == 1
    page.locator("#timeline tr", has_text="Landmark").locator(".spans").click()
    expect(page.locator("#caption")).to_contain_text("Detected in frames 1–21, baked 10 apart.")


def test_time_watched_and_the_baseline_count_the_chosen_observers(post, bake, visit, monkeypatch):
    post.observer("Walker", (-6, -2, 0), cone_range=9)
    post.observer("Rear", (0, -1, 0), facing=(0, -1, 0), cone_range=6)
    move("Walker", (1, -6), (20, 6))
    post.box("Crate", (-1, -3, 0), (1, -2.5, 3))
    before = bake(maps=True, frames=range(1, 21))
    bpy.data.objects["Screen"].location.x = 3
    bpy.data.objects.remove(bpy.data.objects["Crate"])
    report = bake(maps=True, frames=range(1, 21), baseline=before.folder)
    page, result = visit(report.folder / "report.html"), report._findings.result
    # Walker exposes nothing new.
    for view, distinct in (("change", 3), ("watched", 4)):
        page.select_option("#floor-view", view)
        areas = {tuple(legend_areas(page))}
        for names, who in ((["Rear"], "Rear alone"), (["Guard"], "Guard alone"), (["Guard", "Walker"], "2 observers")):
            choose(page, *(f"observer={name}" for name in names))
            expect(page.locator("#legend")).to_contain_text(f"frames 1 to 20: {who}")
            assert legend_areas(page) == pytest.approx(floor_map_of(result, view, frozenset(names)).areas, abs=0.6)
            areas.add(tuple(legend_areas(page)))
        assert len(areas) == distinct
        choose(page)
        expect(page.locator("#observers summary")).to_have_text("All observers")

    # Rear stands still, and has lost its crate: it watches always or never, and exposes only what is behind it.
    watched, change = (floor_map_of(result, view, frozenset(["Rear"])) for view in ("watched", "change"))
    assert set(watched.classes) == {0, 5}
    assert change.grid.points[change.classes == 1, 1].max() < -2 < change.grid.points[change.classes == 3, 1].min()

    monkeypatch.setattr(ground, "_MOST_WATCH_BYTES", 0)
    report.write(report.folder)
    page = visit(report.folder / "report.html", "#view=watched&table=markers&row=Rear")
    expect(page.locator("#legend")).to_contain_text("Time watched over frames 1 to 20: all observers")
    expect(page.locator("#observers summary")).to_have_text("Rear")


def test_heights_are_on_the_storeys_the_line_and_under_the_pointer(stage, bake, visit):
    stage.floor()
    stage.box("Deck", (-10, 4, 3.8), (10, 10, 4))
    stage.observer("Sniper", (0, 4.5, 4), facing=(0, -1, -0.3), cone_range=30)
    stage.target("Scout", (0, -7, 0))
    report = bake('rule = [{name = "Cover", expect = "hidden", from = "Sniper", to = "Scout"}]')
    page = visit(report.folder / "report.html", "#storey=1")
    expect(page.get_by_role("button", name="Storey 2, 4.0 m")).to_be_visible()
    box, readout, written = page.locator("#map").bounding_box(), page.locator("#readout"), written_texts(page)
    page.mouse.move(box["x"] + box["width"] / 3, box["y"] + box["height"] / 2 - 0.35 * min(box["width"], box["height"]))
    expect(readout).to_contain_text("Z 0.0 m")
    page.keyboard.press("]")
    expect(readout).to_contain_text("Z 4.0 m")
    page.mouse.move(box["x"] + box["width"] / 3, box["y"] + box["height"] * 0.7)
    expect(readout).to_contain_text("Storey 1 · Z 0.0 m")
    page.mouse.move(box["x"] + 3, box["y"] + box["height"] / 2)
    expect(readout).to_contain_text("No floor")

    page.get_by_role("button", name="Show on map").click()
    rise = 5.6 - report.rule("Cover")["witness"]["to"][2]
    expect(page.locator("#caption")).to_contain_text(f"The end at △ is {rise:.1f} m higher.")
    assert "Z 5.6 m" in written()
    page.locator("#detections").get_by_text("Seen").click()
    expect(page.locator("#caption")).to_contain_text("Sniper is 4.0 m higher.")
    page.locator("#markers").get_by_text("Scout").click()
    page.keyboard.press("]")
    expect(page.locator("#caption")).to_contain_text("It is on storey 1, not this one.")


@pytest.mark.parametrize(
    ("first", "second", "view"),
    [
        (((-10, 0, 0), (0.5, 0.1, 4)), ((0.54, 0, 0), (10, 0.1, 4)), "above"),
        (((-10, 0, 0), (10, 0.1, 1.2)), ((-10, 0, 1.24), (10, 0.1, 4)), "the side"),
    ],
)
def test_a_leak_has_a_close_up_and_the_saved_picture_its_caption_and_key(stage, bake, visit, first, second, view):
    stage.floor()
    stage.box("One", *first)
    stage.box("The Other Wall 2", *second)
    for name, y in (("Red", -8), ("Blue", 6)):
        stage.box(name, (-2, y, -1), (2, y + 2, 2), role="zone")
    report = bake('rule = [{name = "Apart", expect = "hidden", from = "Red", to = "Blue"}]')
    assert report.rule("Apart")["gap"]["width"] == pytest.approx(0.04, abs=0.001)
    page = visit(report.folder / "report.html", "#table=rules&row=Apart")
    expect(page.locator("#caption")).to_contain_text("The gap is 4 cm wide")

    # The close-up is 0.92 m across, so the walls stand 4 cm of that apart.
    ink = painted(page, "walls")
    side = round(min(0.42 * min(ink.shape), 250))
    inset = ink[-side - 34 : -34, -side - 8 : -8]
    middle = (inset if view == "above" else inset.T)[side // 2 + 9, side // 2 - 15 : side // 2 + 15]
    assert np.ptp(np.flatnonzero(middle)) == pytest.approx(side * 0.04 / 0.92, abs=2)

    written = written_texts(page)
    with page.expect_download():
        page.get_by_role("button", name="PNG").click()
    # In the close-up, a long name keeps to its own side of the gap.
    left = page.evaluate("written.findLast(({text}) => text === 'The Other Wall 2').left")
    assert left > side / 2 or view != "above"
    words = " ".join(written())
    for said in (page.inner_text("#caption"), f"4 cm, from {view}", "Storey 1, 0.0 m", "Height", "Walls", "Failures"):
        assert said in words


def test_patrols_and_noisy_floors_are_drawn_where_they_are(post, bake, visit):
    post.observer("Walker", (-8, -6, 0), cone_range=1)
    move("Walker", (1, -8), (5, -2))
    post.box("Gravel", (4, -8, 0), (8, -4, 0.02), noise=2.0)
    page = visit(bake(frames=range(1, 6)).folder / "report.html", "#hide=names&hide=markers&hide=cone")
    for layer, place in (("patrols", (-5, -6)), ("noisy", (6, -6))):
        before = pixels(page)
        page.uncheck(f"#layers [name={layer}]")
        assert place_of(page, (pixels(page) != before).any(axis=2)) == pytest.approx(place, abs=0.3)


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_a_route_stands_out_on_every_map_and_unwatched_floor_from_no_floor(visit, demo, theme):
    def brightness(colours):
        return colours @ (0.3, 0.59, 0.11)

    page = visit(demo / "report.html", color_scheme=theme)
    others = page.locator("#layers input:not([name=routes], [name=navmesh])").evaluate_all(
        "(all) => all.map((n) => n.name)"
    )
    for view in ("watched", "openness"):
        page.evaluate("(hash) => (location.hash = hash)", f"view={view}&storey=1&hide={'&hide='.join(others)}")
        expect(page.locator("#floor-view")).to_have_value(view)
        picture = brightness(pixels(page))
        rows, columns = np.nonzero(
            painted(page, "route") & (abs(picture - np.median(picture[painted(page, "route")])) < 3)
        )
        round_it = np.stack([picture[rows + down, columns + right] for down in range(-3, 4) for right in range(-3, 4)])
        assert len(rows) > 100 and np.quantile(np.ptp(round_it, axis=0), 0.1) > 100
        if view == "watched":
            # The ground outside the compound, which nobody watches, beside the page's own background.
            row = picture[len(picture) // 2]
            edge = np.flatnonzero(row != row[0])[0]
            assert abs(row[edge + 6] - row[0]) > 30
