import bpy
import pytest

from addon import extension
from addon.ui.live import scheduler


@pytest.fixture(autouse=True)
def enabled():
    extension.register()
    yield
    extension.unregister()


@pytest.fixture
def yard(stage):
    """A guard that faces a player in the open, a lurker behind a wall, and a runner at its back."""
    stage.floor()
    stage.box("Wall", (1.5, 3, 0), (5, 3.2, 3))
    stage.observer("Guard", cone_range=9, cone_angle=120, hearing_range=6)
    stage.target("Player", (-2, 5, 0))
    stage.target("Lurker", (4, 5, 0))
    stage.target("Runner", (0, -4, 0), running=True)
    return stage


@pytest.fixture
def settled():
    """Does what the timer would do, and returns the scene's session."""

    def settle():
        session = scheduler.session_of(bpy.context.scene)
        session.finish(bpy.context.scene)
        return session

    return settle


@pytest.fixture
def overlay(settled):
    """The overlay's layers by name, once the session has settled."""
    return lambda: settled().display.picture.layers


@pytest.fixture
def detected(settled):
    """By target, the kind of sense that the live bake says detects it."""
    return lambda: {row.target: row.kind for row in settled().result.detections() if row.detected}


@pytest.fixture
def select():
    """Selects objects by name, the last as the active one."""

    def choose(*names):
        layer = bpy.context.view_layer
        layer.update()
        for owner in layer.objects:
            owner.select_set(owner.name in names)
        layer.objects.active = bpy.data.objects[names[-1]]
        return layer.objects.active

    return choose
