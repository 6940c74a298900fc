from scene.conftest import panel_properties  # noqa: F401 (a fixture)
