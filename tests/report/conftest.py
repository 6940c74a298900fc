import itertools
from dataclasses import replace

import pytest

import addon
from addon.core.bake import Baker
from addon.core.progress import finish
from addon.core.snapshot import BakeOptions
from addon.samples import demo_path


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
