import pytest

from addon.scene.properties import groups


@pytest.fixture(autouse=True)
def panel_properties():
    """Registered for one test at a time, so that the extension's own tests start clean."""
    groups.register()
    yield
    groups.unregister()
