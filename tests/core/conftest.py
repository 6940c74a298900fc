import pytest

from support.sketch import Sketch, turned


@pytest.fixture(
    params=[pytest.param((0, (0, 0, 0)), marks=pytest.mark.one_blender), (37, (120.3, -45.1, 8))],
    ids=["square", "turned"],
)
def level(request):
    """An empty sketch, once on the world's axes and once turned and moved: no answer may differ."""
    return Sketch(turned(*request.param))


@pytest.fixture
def yard(level):
    """20 m square."""
    return level.floor()
