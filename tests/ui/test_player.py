"""Where the player can go: the navmesh view, the moves, the guess, and the way to a spot."""

import bpy
import numpy as np
import pytest

from addon.core.result import Move
from addon.core.snapshot import Agent
from addon.ui.drawing import moves
from addon.ui.drawing.palette import CROUCH_HIGH, ISLANDS, MOVES, PERCH, PLAYABLE, UNPLAYABLE
from addon.ui.live import scheduler
from addon.ui.presets import fill

ops = bpy.ops.sightline
ON_DECK, ON_TOWER = (5, 0, 0.9), (-6, 6, 5)


@pytest.fixture
def level(stage):
    """No markers: a deck to jump onto, a tower that is too high, a barrel, and a shelf to crouch under."""
    stage.floor()
    stage.box("Deck", (3, -2, 0), (7, 2, 0.9))
    stage.box("Tower", (-8, 4, 0), (-4, 8, 5))
    stage.box("Barrel", (0, 6, 0), (0.5, 6.5, 0.8))
    stage.box("Shelf", (-8, -8, 1.3), (-4, -4, 6))
    return stage


@pytest.fixture
def marked(level):
    level.target("Player", (0, 0, 0))
    return level


def drawn(layer, ink, primitive="TRIS"):
    own = [mark.vertices for mark in layer.marks if (mark.ink, mark.primitive) == (ink, primitive)]
    return np.concatenate([np.zeros((0, 3)), *own])


def area(vertices):
    a, b, c = vertices.reshape(-1, 3, 3).swapaxes(0, 1)
    return np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2


def legend(found):
    return {swatch.text: swatch.value for swatch in found.swatches}


def inside(points, low, high):
    return ((points > low) & (points < high)).all(axis=-1)


def test_the_navmesh_view_draws_the_playable_area_and_tells_it_from_the_rest(marked, settled, overlay):
    marked.scene.sightline_view.floor = "navmesh"
    layer, floor = overlay()["floor",], settled().result.playable
    standing, low, perches, rest = (drawn(layer, ink) for ink in (PLAYABLE, CROUCH_HIGH, PERCH, UNPLAYABLE))
    assert area(standing) + area(low) == pytest.approx(floor.area, rel=1e-3)
    assert standing[:, 2].max() == pytest.approx(0.9, abs=0.1) and rest[:, 2].min() > 4.9
    assert area(low) > 12 and inside(low, (-8.6, -8.6, -0.1), (-3.4, -3.4, 0.2)).all()
    assert len(perches) and inside(perches, (-0.4, 5.6, 0.7), (0.9, 6.9, 1.1)).all()
    rows = legend(settled().display.picture.legend)
    assert list(rows) == ["Playable", "Of that, crouch-high", "Perch", "Out of reach"]
    assert rows["Playable"] == f"{floor.area:.0f} m²"


def test_playable_floor_and_its_moves_show_through_a_roof_and_the_rest_does_not(marked, overlay):
    marked.scene.sightline_view.floor, marked.scene.sightline_view.show_moves = "navmesh", True
    marks = [*overlay()["floor",].marks, *overlay()["moves",].marks]
    assert {mark.ink for mark in marks if not mark.through} == {UNPLAYABLE}


def test_the_navmesh_can_be_coloured_by_island(marked, settled, overlay):
    view = marked.scene.sightline_view
    view.floor = "navmesh"
    settled()
    view.floor_by_island = True
    assert drawn(overlay()["floor",], ISLANDS[0])[:, 2].max() < 0.2
    assert "Island 2" in legend(settled().display.picture.legend)


@pytest.mark.parametrize("by_island", [False, True])
def test_a_level_with_no_floor_has_no_navmesh_moves_or_way_and_says_so(stage, settled, by_island):
    view = stage.scene.sightline_view
    view.floor, view.floor_by_island, view.show_moves = "navmesh", by_island, True
    ops.show_way()
    display = settled().display
    assert display.picture.legend.why_empty and not display.picture.layers["moves",].marks
    assert display.explanation.way.message and not display.explanation.way.corners


def test_all_moves_are_drawn_by_kind_and_follow_the_agent(marked, settled, overlay):
    marked.box("Far Bank", (11.5, -3, -0.2), (15, 3, 0))
    assert ("moves",) not in overlay()
    marked.scene.sightline_view.show_moves = True
    jumps, drops, leaps = (drawn(overlay()["moves",], ink, "LINES") for ink in MOVES)
    assert jumps[0, 2] < 0.2 < 0.7 < drops[0, 2] and (leaps[:, 0] > 11.5).any()
    counts = legend(settled().display.picture.moves_legend).values()
    assert sum(map(int, counts)) == len(settled().result.playable.moves)
    marked.scene.sightline.agent.leap = 0
    assert not len(drawn(overlay()["moves",], MOVES[2], "LINES"))


@pytest.mark.parametrize(
    ("move", "obstacle"),
    [
        (Move("jump", (-0.3, 0, 0), (0.3, 0, 1), 1, 1), ((0, -1, -1), (9, 1, 1))),
        (Move("drop", (-0.3, 0, 4), (0.3, 0, 0), 4, 4), ((-9, -1, -1), (0, 1, 4))),
        (Move("jump", (-0.4, 0, 0), (0.4, 0, 0), 0.9, 0.9), ((-0.1, -1, -1), (0.1, 1, 0.9))),
    ],
)
def test_an_arc_joins_its_ends_and_just_clears_what_it_crosses(move, obstacle):
    points = moves.on_arc(move, np.linspace(0, 1, 200))
    assert np.allclose(points[[0, -1]], [move.start, move.end])
    assert not inside(points, *obstacle).any() and points[:, 2].max() < move.top + 0.6
    barbs = moves.arrow_heads([move], 0.2)[0]
    assert (barbs[:, 1] - barbs[:, 0]).mean(axis=0)[0] > 0


def test_a_stretch_or_a_point_on_a_move_lies_on_its_arc_and_the_rest_stays():
    leap = Move("leap", (0, 0, 0), (2, 0, 0), 1.4, 0)
    apex = moves.on_arc(leap, [0.5])[0]
    segments = moves.arched([(-3, 0, 0), (0, 0, 0), (1, 0, 0)], [leap])
    assert np.allclose(segments[0], [(-3, 0, 0), (0, 0, 0)]) and np.allclose(segments[-1, 1], apex) and apex[2] > 0.2
    assert np.allclose(moves.lifted(np.array([1.0, 0, 0]), [leap]), apex)
    assert np.allclose(moves.lifted(np.array([3.0, 0, 0]), [leap]), (3, 0, 0))


def test_a_route_jumps_only_if_told_to_and_draws_an_arc(marked, settled, overlay):
    marked.target("Prize", ON_DECK)
    ops.add_route(start="Player", end="Prize")
    (route,) = settled().result.routes
    assert route.status == "unreachable" and "jump" in route.message
    assert overlay()["route", route.name].labels[0].text == "Player to Prize: needs a jump of 0.9 m"
    marked.scene.sightline.routes[0].jumps = True
    line = drawn(overlay()["route", route.name], "route", "LINES")
    assert line[:, 2].max() > 1.1 and not inside(line, (3, -2, 0), (7, 2, 0.9)).any()
    ops.show(kind="route", name=route.name)
    assert "1. Jump 0.9 m" in [label.text for label in overlay()["route", route.name].labels]


@pytest.mark.parametrize(("spot", "name", "value"), [(ON_DECK, "jumps", True), ((-6, -6, 0), "stance", "crouch")])
def test_a_rule_in_the_panel_takes_jumps_and_a_stance_and_saves_them(marked, settled, spot, name, value):
    marked.target("Prize", spot, stance="crouch")
    ops.add_rule(expect="reachable", start="Player", end="Prize")
    assert not settled().result.rules[0].passed
    setattr(marked.scene.sightline.rules[0], name, value)
    bpy.ops.wm.open_mainfile(filepath=str(marked.save()))
    assert settled().result.rules[0].passed
    marked.scene.sightline.rules[0].expect = "unreachable"
    assert settled().result.rules[0].outcome == "fails"


def test_the_agents_moves_and_a_routes_jumps_and_stance_are_saved(marked, settled):
    marked.target("Prize", ON_DECK)
    ops.add_route(start="Player", end="Prize")
    panel, own = marked.scene.sightline, {"jump": 1.3, "drop": 0, "leap": 3.5, "crouch_height": 0.9, "crouch_speed": 2}
    panel.routes[0].jumps, panel.routes[0].stance = True, "crouch"
    fill(panel.agent, own)
    bpy.ops.wm.open_mainfile(filepath=str(marked.save()))
    result = settled().result
    (route,) = result.routes
    assert result.snapshot.agent == Agent(**own)
    assert [move.kind for move in route.moves] == ["jump"] and route.seconds == pytest.approx(route.length / 2)


@pytest.mark.parametrize("size", [{"height": 0.8}, {"height": 3, "climb": 1.2}])
def test_an_agent_whose_size_does_not_suit_the_default_moves_still_walks(marked, settled, size):
    marked.target("Prize", (0, -8, 0))
    ops.add_route(start="Player", end="Prize")
    fill(marked.scene.sightline.agent, size)
    assert settled().result.routes[0].length == pytest.approx(8, abs=0.01)


@pytest.mark.parametrize("live", [True, False])
def test_an_unmarked_level_shows_its_floor_as_a_guess(level, settled, live):
    level.scene.sightline_view.live = live
    ops.show_playable_floor()
    assert settled().floor_guessed and "Playable, guessed" in legend(settled().display.picture.legend)


@pytest.mark.parametrize("scale", [1, 0.5])
def test_a_player_start_goes_on_the_guessed_floor_and_ends_the_guess(level, settled, scale):
    level.scene.unit_settings.scale_length, level.scene.cursor.location = scale, (50, 50, 50)
    guess = settled().result.playable
    ops.add_player_start()
    (start,), floor = settled().result.snapshot.targets, settled().result.playable
    assert (start.name, start.stance) == ("Player Start", "stand") and start.position == pytest.approx(guess.start)
    assert bpy.context.selected_objects == [bpy.context.object] == [bpy.data.objects["Player Start"]]
    assert not floor.guessed and floor.area == pytest.approx(guess.area)


def test_a_player_start_in_a_marked_level_goes_to_the_cursor(marked):
    marked.scene.cursor.location = ON_TOWER
    ops.add_player_start()
    assert bpy.context.object.location[:] == ON_TOWER


def test_the_way_to_a_spot_lists_its_moves_and_follows_edits(marked, settled, overlay):
    ops.show_way(location=ON_DECK)
    assert [label.text for label in overlay()["way",].labels] == ["1. Jump 0.9 m", "Start"]
    bpy.data.objects["Player"].location = (0, -3, 0)
    assert settled().display.explanation.way.start == pytest.approx((0, -3, 0), abs=0.1)
    marked.scene.sightline.agent.jump = 0.5
    assert [label.text for label in overlay()["way",].labels] == ["Out of reach"]
    assert "0.9 m" in settled().display.explanation.sentences[0]
    ops.show(kind="none")
    assert ("way",) not in overlay()


def test_the_way_goes_to_the_cursor_in_the_scenes_units(marked, settled):
    marked.scene.unit_settings.scale_length, marked.scene.cursor.location = 0.5, ON_DECK
    ops.show_way()
    assert settled().display.explanation.way.end == pytest.approx(np.multiply(ON_DECK, 0.5), abs=0.1)


def test_the_way_is_not_searched_again_for_a_change_of_view(marked, settled, select):
    ops.show_way(location=ON_DECK)
    before = settled().display.explanation
    select("Deck")
    marked.scene.sightline_view.show_names = True
    assert settled().display.explanation is before


def test_the_way_stays_on_show_in_an_unmarked_level(level, settled):
    ops.show_way(location=ON_TOWER)
    session = settled()
    assert not session.display.explanation.way.corners
    bpy.data.objects["Barrel"].location.x += 1
    bpy.context.view_layer.update()
    assert scheduler.existing_session(level.scene) is session


def test_a_click_for_the_way_bakes_even_with_live_off(marked, settled):
    marked.scene.sightline_view.live = False
    ops.show_way(location=ON_DECK, pick=True)
    assert [move.kind for move in settled().display.explanation.way.moves] == ["jump"]
