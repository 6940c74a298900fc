"""The arena has one fault, and it is the planted one."""

import bpy
import pytest

from addon import bake
from samples import arena


@pytest.fixture(scope="module")
def report():
    return bake(arena.PATH)


def test_the_spawns_see_each_other_through_the_slit_and_every_other_rule_holds(report):
    (leak,) = (rule for rule in report.data["rules"] if not rule["passed"])
    assert leak["name"] == "The spawns cannot see each other"
    assert {"North Container", "South Container"} <= set(leak["objects"])
    (x0, y0, _), (x1, y1, _) = leak["witness"]["from"], leak["witness"]["to"]
    assert abs(y0 - x0 * (y1 - y0) / (x1 - x0)) <= arena.SLIT / 2


def test_pushing_the_containers_together_mends_it(stage):
    bpy.ops.wm.open_mainfile(filepath=str(arena.PATH))
    bpy.data.objects["South Container"].location.y += arena.SLIT
    assert bake(stage.save()).failures == []


def test_the_teams_tie_at_one_site_blue_leads_at_the_other_and_the_slit_is_their_first_contact(report):
    seconds = {(row["to"], row["team"]): row["seconds"] for row in report.data["arrivals"]}
    assert seconds["Site", "Red"] == pytest.approx(seconds["Site", "Blue"], abs=0.1)
    assert seconds["Hut Site", "Red"] > seconds["Hut Site", "Blue"] + 2
    assert report.data["contacts"][0]["seconds"] < 0.25


def test_the_parapet_gives_a_head_only_angle(report):
    assert "Parapet" in {angle["blocker"] for angle in report.data["angles"]}


def test_each_rush_crosses_a_marksmans_view_and_nothing_needs_a_warning(report):
    assert [report.route(f"Rush {team}")["exposed_length"] > 5 for team in "AB"] == [True, True]
    assert report.data["warnings"] == []
