"""Rules from a zone agree with an observer who stands in it."""

import pytest
from scene.building import mesh
from scene.reading import reopened
from scene.test_large_targets import bake, screen

RULES = "".join(
    f'[[rule]]\nname = "{who}"\nexpect = "hidden"\nfrom = "{who}"\nto = "It"\n' for who in ("Guard", "Post")
)


@pytest.fixture
def hidden(stage):
    """Whether "It" is hidden from the guard, and from a zone round the guard."""
    stage.floor(60)
    stage.observer(cone_range=500)
    stage.box("Post", (-0.3, -0.3, -1), (0.3, 0.3, 2), role="zone")
    return lambda: [rule.passed for rule in bake(reopened(stage, RULES)).rules]


@pytest.mark.parametrize("cover", [False, True])
@pytest.mark.parametrize(
    "box", [((-37, 11, 0), (63, 26, 12)), ((-4, 11, 0), (6, 21, 100)), ((-400, 11, 0), (600, 12, 9))]
)
def test_a_large_target_through_a_window(stage, hidden, box, cover):
    screen(stage, (-0.15, 0.15), (1.35, 1.65))
    stage.box("It", *box, role="target", blocks_sight=cover)
    assert hidden() == [False, False]


def test_a_large_target_behind_a_whole_wall(stage, hidden):
    stage.box("Wall", (-300, 10, -1), (300, 10.1, 300))
    stage.box("It", (-37, 10.1, 0), (63, 26, 12), role="target", blocks_sight=True)
    assert hidden() == [True, True]


@pytest.mark.parametrize("role", ["target", "zone"])
@pytest.mark.parametrize("faces_the_guard", [True, False])
def test_a_one_sided_face(stage, hidden, role, faces_the_guard):
    corners = [(-30, 5, -1), (30, 5, -1), (30, 5, 9), (-30, 5, 9)]
    mesh(stage, "Mirror", corners, [(0, 1, 2, 3) if faces_the_guard else (3, 2, 1, 0)], one_sided=True)
    stage.box("It", (-0.5, 9, -0.1), (0.5, 10, 1), role=role)
    assert hidden() == [faces_the_guard] * 2
