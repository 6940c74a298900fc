"""A drag is answered in order of need, and what lags is never shown as current."""

import bpy
import numpy as np
import pytest

from addon.ui.live import current_frame, drag, scheduler

FOOTPRINT, OUTLINE = ("footprint", "Guard", "cone"), ("hearing_outline", "Guard", "hearing")


def one_step(name, position):
    """Moves an object, and gives the session the one step that the timer has before the next move."""
    bpy.data.objects[name].location = position
    session = scheduler.session_of(bpy.context.scene)
    session.step(bpy.context.scene, 0)
    return session


def catch_up(session):
    while session.busy:
        session.step(bpy.context.scene, 0)


def inks(session):
    """By target, its ink and whether it is faint."""
    layers = session.display.picture.layers.items()
    return {t.name: (at[1], session.display.fades(at)) for at, own in layers if at[0] == "targets" for t in own.key[0]}


def faint(session):
    return set(filter(session.display.fades, session.display.picture.layers))


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    """Keeps a slow machine from cutting the first step short."""
    for module in ("current_frame", "display", "session"):
        monkeypatch.setattr(f"addon.ui.live.{module}.FIRST_ANSWER", 60)


def test_the_first_step_gives_colours_and_shapes_and_fades_the_rest(yard, settled):
    yard.observer("Sentry", (-8, -8, 0), cone_range=2, hearing_range=2)
    before = dict(settled().display.picture.layers)
    session = one_step("Guard", (7, 6, 0))
    layers = session.display.picture.layers
    assert layers["shape", "Guard", "cone"] is not before["shape", "Guard", "cone"]
    assert layers[FOOTPRINT] is before[FOOTPRINT] and "hearing" in session.result.pending
    assert inks(session) == {
        "Player": ("undetected", False),
        "Lurker": ("undetected", False),
        "Runner": ("hearing", True),
    }
    assert faint(session) == {FOOTPRINT, OUTLINE, ("paths", "Guard", "hearing"), ("targets", "hearing", "unheard")}
    catch_up(session)
    assert inks(session)["Runner"] == ("undetected", False) and not faint(session)


def test_what_lags_stays_faint_between_the_steps_of_a_drag_until_it_ends(yard, settled, monkeypatch):
    settled()
    catch_up(one_step("Guard", (0, 0.1, 0)))
    for y in (0.2, 0.3):
        session = one_step("Guard", (0, y, 0))
        early = inks(session), faint(session)
        catch_up(session)
        assert (inks(session), faint(session)) == early and FOOTPRINT in faint(session)
    monkeypatch.setattr(drag, "REST", -1)
    session.poll_drag()
    catch_up(session)
    assert inks(session)["Runner"] == ("hearing", False) and not faint(session)


def test_a_stage_that_a_long_drag_never_reaches_turns_grey(yard, settled, monkeypatch):
    bpy.ops.sightline.add_route(start="Player", end="Lurker")
    settled()
    monkeypatch.setattr(current_frame, "GRACE", -1)
    monkeypatch.setattr("addon.ui.live.job.GRACE", 60)
    session = one_step("Guard", (0, 0.1, 0))
    assert session.is_stale("routes") and not (session.is_stale("sight") or session.is_stale("navmesh"))
    catch_up(session)
    assert not session.is_stale("routes")


@pytest.mark.one_blender
def test_at_every_step_a_colour_that_is_not_faint_is_the_final_one(yard, settled):
    random = np.random.default_rng(0)
    yard.observer("Sentry", (-4, -4, 0), hearing_range=4)
    for number in range(12):
        yard.target(f"Runner {number}", (*random.uniform(-8, 8, 2), 0), running=True, loudness=random.uniform(0.5, 1.5))
    settled()
    changed = 0
    for name in ("Guard", "Sentry", "Wall", "Runner") * 3:
        session = one_step(name, (*random.uniform(-6, 6, 2), bpy.data.objects[name].location.z))
        early = inks(session)
        final = inks(settled())
        assert all(is_faint or final[target] == (ink, False) for target, (ink, is_faint) in early.items())
        changed += sum(final[target][0] != ink for target, (ink, _) in early.items())
    assert changed > 5
