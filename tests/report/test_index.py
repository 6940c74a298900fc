"""A batch's index.html, and how its pages are told apart."""

import bpy
from playwright.sync_api import expect

import addon
from addon.report.formats.html.batch_index import Outcome, link_to_index, write_index
from support.pages import HOSTILE


def test_the_worst_level_comes_first_without_scripts(post, bake, tmp_path, visit):
    def outcome(name, *targets, lacks_baseline=False):
        rules = [f'{{name = "{n}", expect = "hidden", from = "Guard", to = "{to}"}}' for n, to in enumerate(targets)]
        return Outcome.baked(name, bake(f"rule = [{', '.join(rules)}]").data, lacks_baseline=lacks_baseline)

    outcomes = [
        outcome("a passes", "Runner"),
        outcome("c has no rule"),
        outcome("d is amber", "Runner", lacks_baseline=True),
        outcome("e fails once", "Landmark", "Runner", "Runner"),
        outcome("f fails twice", "Landmark", "Landmark"),
        Outcome.broken(HOSTILE[1], HOSTILE[0]),
    ]
    post.observer("Blind", (9, -9, 0))
    outcomes.insert(1, outcome("b has a warning", "Runner"))
    write_index(outcomes, tmp_path)
    page = visit(tmp_path / "index.html", java_script_enabled=False, viewport={"width": 390, "height": 800})
    assert page.get_by_role("link").all_inner_texts() == [own.name for own in outcomes[-2::-1]]
    expect(page.locator(".level").first).to_contain_text(f"{HOSTILE[1]} Could not be baked.{HOSTILE[0]}")
    assert page.locator("#x").count() == 0


def test_a_level_and_the_index_link_to_each_other(post, bake, tmp_path, visit):
    post.scene.name = HOSTILE[0]
    report, folder = bake(), tmp_path / "dock #1 & 100%"
    assert visit(report.folder / "report.html").locator("#index").count() == 0
    link_to_index(report.folder.rename(folder), report.data["level"])
    write_index([Outcome.baked(folder.name, report.data, lacks_baseline=False)], tmp_path)
    page = visit(tmp_path / "index.html")
    page.get_by_role("link").click()
    expect(page.locator("#detections")).to_contain_text("Landmark")
    assert page.title() == f"{folder.name} · Sightline"
    page.get_by_role("link", name="All levels").click()
    expect(page.locator("h1")).to_contain_text("1 level")


def test_two_files_of_one_name_have_different_titles_and_the_same_json(post, tmp_path, visit):
    titles, contents = set(), set()
    for game in ("dock", "yard"):
        (tmp_path / game / "maps").mkdir(parents=True)
        addon.bake(post.save(f"{game}/maps/level", "[bake]\nsightlines = 0\nangles = 0")).write(tmp_path / game)
        titles.add(visit(tmp_path / game / "report.html").title())
        contents.add((tmp_path / game / "report.json").read_bytes())
    assert titles == {f"level · {game}/maps/level.blend · Sightline" for game in ("dock", "yard")}
    assert len(contents) == 1


def test_two_scenes_of_one_file_have_different_titles(post, tmp_path):
    post.scene.name = "Day"
    bpy.data.scenes.new("Night")
    level = post.save(config="[bake]\nsightlines = 0\nangles = 0\nexposure = false")
    for scene in ("Day", "Night"):
        addon.bake(level, scene=scene).write(tmp_path / scene)
        assert f"level.blend, scene {scene} · Sightline</title>" in (tmp_path / scene / "report.html").read_text(
            "utf-8"
        )
