"""The tab says when Embree is there but does not work."""

import sys

import pytest

from addon.rays import backend
from addon.ui.panels.status import message_of


@pytest.fixture
def broken_embree(monkeypatch):
    pytest.importorskip("embreex")
    monkeypatch.delenv("SIGHTLINE_CASTER", raising=False)
    monkeypatch.setitem(sys.modules, "addon.rays.embree", None)
    backend._embree.cache_clear()
    yield
    backend._embree.cache_clear()


@pytest.mark.parametrize("asked_for", [False, True])
def test_the_slow_caster_is_named_unless_it_was_asked_for(broken_embree, yard, settled, monkeypatch, asked_for):
    if asked_for:
        monkeypatch.setenv("SIGHTLINE_CASTER", "bvhtree")
    session = settled()
    assert session.result.caster == "BVHTree"
    assert message_of(session).text.startswith("Bakes are slower, since Embree does not work") != asked_for
