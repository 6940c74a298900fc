import itertools
from dataclasses import replace

import pytest
from playwright.sync_api import expect, sync_playwright

import addon
from addon.core.bake import Baker
from addon.core.progress import finish
from addon.core.snapshot import BakeOptions
from addon.samples import demo_path
from support.stage import Stage


@pytest.fixture
def post(stage):
    """A guard, a runner behind a screen, and a landmark in the open."""
    stage.floor()
    stage.observer("Guard", cone_range=12, hearing_range=4)
    stage.box("Screen", (-1, 2, 0), (1, 2.1, 3))
    stage.target("Runner", (0, 5, 0), running=True)
    stage.target("Landmark", (5, 6, 0))
    return stage


@pytest.fixture
def course(stage):
    """A crate and two decks to cross, a plinth that is too high to jump onto, and a tower. Gives the config's text."""
    stage.floor()
    stage.box("Crate", (-6, -1, 0), (-3, 2, 0.9))
    stage.box("Deck", (-3, -2, 0), (1, 3, 1.8))
    stage.box("Far Deck", (2.5, -2, 0), (6, 3, 1.8))
    stage.box("Plinth", (-8, 6, 0), (-4, 9, 1.3))
    stage.box("Tower", (4, 6, 0), (9, 9, 8))
    return """route = [
      {name = "Over", from = [-9, 0, 0], to = [4, 0, 1.8], jumps = true},
      {name = "Climb", from = [-9, 0, 0], to = [-6, 7.5, 1.3], jumps = true},
      {name = "Walk", from = [-9, 0, 0], to = [-9, -9, 0]},
    ]"""


@pytest.fixture
def spawns(stage):
    """Two teams on either side of a wall, and a flag past its end."""
    stage.floor()
    stage.box("Wall", (-0.1, -10, 0), (0.1, 6, 3))
    stage.target("Red", (-5, 0, 0), team="Red")
    stage.box("Blue", (6, -1, -1), (8, 1, 2), role="zone", team=" Blue ")
    stage.target("Flag", (0, 8, 0))
    return stage


@pytest.fixture
def bake(tmp_path):
    """Bakes the open scene with a config file's text. The report's `folder` holds its files."""
    numbers = itertools.count()

    def bake(config="", *, maps=False, images=False, **options):
        folder = tmp_path / f"bake-{next(numbers)}"
        file = folder.with_suffix(".toml")
        file.write_text(
            f"{config}\n[bake]\nexposure = {str(maps).lower()}\nsightlines = {3 * maps}\nangles = {3 * maps}",
            encoding="utf-8",
        )
        report = addon.bake(config=file, **options)
        report.write(folder, images=images)
        report.folder = folder
        return report

    return bake


@pytest.fixture
def result(stage):
    """Bakes the open scene to a `Result`, as the panel does."""
    from addon.rays.backend import blender_backend
    from addon.scene.properties import groups
    from addon.scene.reader import ReadOptions, SceneReader

    def result(exposure=False):
        groups.register()
        snapshot = finish(SceneReader().read(stage.scene, ReadOptions()))
        options = BakeOptions(exposure=exposure, sightlines=0)
        return finish(Baker(blender_backend()).bake(replace(snapshot, options=options)))

    return result


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The folder of the demo's report, over time."""
    folder = tmp_path_factory.mktemp("demo")
    addon.bake(demo_path(), frames=range(1, 290, 4)).write(folder)
    return folder


@pytest.fixture(scope="session")
def crowd(tmp_path_factory):
    """The folder of a report in which each of 12 guards sees each of 8 thieves, and one is called just "Guard"."""
    stage = Stage(tmp_path_factory.mktemp("crowd"))
    stage.floor()
    for number, name in enumerate(["Guard", "Gate Guard", *(f"Guard {n}" for n in range(1, 11))]):
        stage.observer(name, (number / 2 - 3, 0, 0), cone_range=15)
    for number in range(1, 9):
        stage.target({6: "Thief O'Neil", 8: 'The "Boss"'}.get(number, f"Thief {number}"), (number / 2 - 2, 8, 0))
    rule = 'rule = [{name = "Cover & 100%", expect = "hidden", from = "Guard 10", to = "Thief 1"}]'
    addon.bake(stage.save(config=f"{rule}\n[bake]\nsightlines = 0\nangles = 0")).write(stage.folder / "report")
    return stage.folder / "report"


@pytest.fixture(scope="module")
def browser(chromium):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser):
    """Opens a page in Chromium. The test fails if it logs anything, or makes a request."""
    faults, contexts = [], []

    def visit(path, address="", **options):
        contexts.append(browser.new_context(**{"viewport": {"width": 1400, "height": 900}, **options}))
        page = contexts[-1].new_page()
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("request", lambda request: request.is_navigation_request() or faults.append(request.url))
        page.goto(path.as_uri() + address)
        if options.get("java_script_enabled", True):
            expect(page.locator("#plain")).to_have_count(0, timeout=30_000)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def page(visit, demo):
    return visit(demo / "report.html")
