import pytest

from addon.scene import properties


@pytest.fixture(autouse=True)
def panel_properties():
    """Registered for one test at a time, so that the extension's own tests start clean."""
    properties.register()
    yield
    properties.unregister()
