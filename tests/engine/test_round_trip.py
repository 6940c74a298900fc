"""Baking an export gives the level's own answers."""

import pytest
from engine.exporting import assert_alike, export, level_in
from engine.levels import random_level

from addon import bake
from support.variants import first_everywhere

ANSWERS = ("passed", "frames", "agent", "markers", "detections", "timeline")


def assert_same_bake(level, **options):
    own, again = bake(level, **options), bake(export(level, **options))
    assert_alike(*(level_in(report._findings.result.snapshot) for report in (again, own)), 1e-4)
    ours, theirs = (
        {
            **{name: report.data[name] for name in ANSWERS},
            "markers": [{**one, "senses": len(one.get("senses", ()))} for one in report.data["markers"]],
            "arrivals": [[one["team"], one["to"], one["seconds"]] for one in report.data["arrivals"]],
            "rules": {rule["name"]: rule["outcome"] for rule in report.data["rules"]},
            "routes": [[route[name] for name in ("status", "length", "seconds")] for route in report.data["routes"]],
        }
        for report in (again, own)
    )
    assert_alike(ours, theirs, 0.02)
    return own, again


@pytest.mark.parametrize("seed", first_everywhere(range(6)))
def test_a_random_level_bakes_the_same_after_an_export(stage, seed):
    assert_same_bake(random_level(stage, seed))
