"""Where the viewport's labels go."""

import pytest

from addon.ui.viewport.label_places import place, stem


@pytest.mark.parametrize(("x", "left"), [(400, 300), (790, 600), (10, 0)])
def test_a_label_is_centred_on_its_spot_unless_an_edge_or_the_sidebar_would_cut_it_off(x, left):
    assert place((x, 100), 200, 20, 800, []) == (left, 112, left + 200, 132)


def test_a_spot_under_the_sidebar_has_no_label():
    assert place((810, 100), 200, 20, 800, []) is None


def test_labels_of_one_spot_stack_and_those_that_moved_are_joined_to_it():
    spot, taken = (400, 100), []
    while box := place(spot, 200, 20, 800, taken):
        assert not taken or box[1] >= taken[-1][3]
        taken.append(box)
    assert len(taken) == 4 and stem(spot, taken[0]) is None
    for box in taken[1:]:
        assert stem(spot, box) == pytest.approx((400, 100, 400, box[1]), abs=1)
