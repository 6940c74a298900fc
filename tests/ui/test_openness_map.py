"""The openness map in the viewport."""


def test_the_rough_map_is_baked_too_and_the_fine_one_is_left_on_show(yard, settled):
    assert "rough_openness" not in settled().result.answers
    yard.scene.sightline_view.floor = "openness"
    session = settled()
    assert "rough_openness" in session.result.answers
    assert session.display.picture.layers["floor",].stage == "openness"
    assert session.display.picture.legend.title == "Openness"
