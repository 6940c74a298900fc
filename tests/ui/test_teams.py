"""Teams as a designer sets them up in the panel."""

import bpy
import pytest


@pytest.fixture
def teams(stage):
    """Two spawns and a site, placed as the Map Review panel's buttons do."""
    stage.floor()
    stage.box("Wall", (-0.1, -10, 0), (0.1, 6, 3))
    bpy.ops.sightline.add_zone(team="Red", location=(-7, 0, 0))
    bpy.ops.sightline.add_zone(team="Blue", location=(7, -5, 0))
    bpy.ops.sightline.add_zone(name="Site A", location=(-6, 8, 0))
    return stage


def test_adding_spawns_shows_the_map_the_times_and_the_first_contact_and_a_drag_updates_them(teams, settled):
    display = settled().display
    assert [swatch.text for swatch in display.picture.legend.swatches][1:] == ["Blue", "Red", "Every 1 s", "Teams meet"]
    (row,) = display.sections["arrivals"].rows
    assert (row.cells[0], row.cells[2]) == ("Site A", pytest.approx(1, abs=0.02))
    assert display.sections["contacts"].rows[0].label.startswith("First contact")
    assert all(display.picture.layers["section", stage].marks for stage in ("arrivals", "contacts"))
    floor = display.picture.layers["floor",]
    bpy.data.objects["Red Spawn"].location.y = -4
    display = settled().display
    assert display.sections["arrivals"].rows[0].cells[2] == pytest.approx(2, abs=0.02)
    assert display.picture.layers["floor",] is not floor


def test_the_slider_shows_more_floor_as_time_passes_and_so_does_its_export(teams, settled):
    view, shown, files = teams.scene.sightline_view, [], []
    view.floor = "reached"
    for view.seconds in (0.0, 1.0):
        shown.append(settled().display.picture.legend)
        bpy.ops.sightline.export_map(folder=str(teams.folder))
        files.append((teams.folder / "reached-storey-1.png").read_bytes())
    assert (shown[0].title, shown[0].swatches[1].value) == ("Reached after 0.0 s", "16 m²")
    assert int(shown[1].swatches[1].value.split()[0]) > 60
    assert files[0] != files[1]


def test_a_picked_contact_is_drawn_with_both_ways_until_it_is_picked_again(teams, settled):
    settled()
    bpy.ops.sightline.show_row(stage="contacts", rank=1)
    display = settled().display
    assert len(display.explanation.row.strokes) == 2 and display.picture.layers["row",].marks
    bpy.ops.sightline.show_row(stage="contacts", rank=0)
    assert ("row",) not in settled().display.picture.layers


def test_a_team_can_be_emptied_again_and_a_rule_on_time_starts_with_a_limit_in_seconds(teams, settled):
    bpy.ops.sightline.add_rule(expect="first_contact")
    rule = teams.scene.sightline.rules[0]
    assert (rule.shown_seconds, settled().result.rules[0].outcome) == (10, "fails")
    rule.shown_seconds = 0.25
    assert (rule.limit, settled().result.rules[0].outcome) == (0.25, "holds")
    bpy.data.objects["Blue Spawn"].sightline.team = ""
    assert settled().result.rules[0].outcome == "unchecked"
    assert [row.cells[0] for row in settled().display.sections["arrivals"].rows] == ["Blue Spawn", "Site A"]
