"""How the overlay marks a stealth route's difficulty."""

from dataclasses import replace

import numpy as np
import pytest

from addon.ui.drawing.marks import Label, Mark
from addon.ui.drawing.routes import position_at, route
from support.stealth_routes import BRAVE, DOOR, END, SNEAK


def drawn(found, *, focused=False, crowded=False):
    drawing = route(found, "{:.1f} m".format, focused, crowded)
    labels = {each.text: each.position for each in drawing if isinstance(each, Label)}
    return labels, [each for each in drawing if isinstance(each, Mark)]


def test_waits_the_tightest_spot_and_the_nearest_guard_are_marked_where_they_are():
    assert drawn(SNEAK)[0] == {
        "Wait 3.0 s for Door": DOOR,
        "Tightest: 1.2 s slack, Door": DOOR,
        "Nearest: Guard, 3.0 m at 8.0 s": (8, 1.5, 0),
        "Sneak: 16.0 m": (0, 0, 0),
    }


def test_next_to_no_slack_is_not_rounded_up():
    assert "Tightest: under 0.1 s slack, Door" in drawn(replace(SNEAK, slack=0.052))[0]


def test_among_many_routes_only_the_one_in_focus_shows_more_than_its_waits():
    assert set(drawn(SNEAK, crowded=True)[0]) == {"Wait 3.0 s for Door", "Sneak: 16.0 m"}
    assert drawn(SNEAK, crowded=True, focused=True)[0] == drawn(SNEAK)[0]


def test_the_least_seen_way_is_drawn_as_a_failure_and_thickest_where_it_is_detected():
    labels, marks = drawn(BRAVE)
    assert set(labels) == {"Brave: no safe route", "At best: detected for 1.5 s by Guard"}
    assert {mark.ink for mark in marks} == {"alert"}
    assert np.allclose(max(marks, key=lambda mark: mark.width).vertices, [DOOR, END], atol=0.1)


def test_a_ride_straight_up_is_drawn_and_is_no_wait():
    top = (8.0, 0.0, 4.0)
    riding = replace(SNEAK, corners=(*SNEAK.corners, top), schedule=(*SNEAK.schedule, (10.0, *top)))
    labels, marks = drawn(riding)
    assert sum(text.startswith("Wait") for text in labels) == 1
    assert max(mark.vertices[:, 2].max() for mark in marks) == pytest.approx(4, abs=0.1)
    assert position_at(riding, 9) == pytest.approx((8, 0, 2))
