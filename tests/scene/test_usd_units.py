"""A USD file has the same size in every Blender, though those before 4.4 ignore its unit."""

import random
from pathlib import Path
from zipfile import ZipFile

import pytest
from scene.reading import box_of, read_file

from addon.core.errors import SightlineError
from addon.scene.files.checks import usd_module
from addon.scene.files.usd_units import metres_per_unit

# `WALL` in centimetres, as USD itself converts it. Blender 4.2 cannot write a unit.
BINARY = Path(__file__).with_name("fixtures") / "centimetres.usdc"
WALL = """#usda 1.0
(
    %s
    upAxis = "Y"
)
def Mesh "Wall" {
    int[] faceVertexCounts = [3]
    int[] faceVertexIndices = [0, 1, 2]
    point3f[] points = [(0, 0, 0), (400, 0, 0), (0, 300, 0)]
}
"""


@pytest.mark.parametrize("suffix", ["usdc", "usd", "usdz"])
def test_a_binary_or_packaged_file_in_centimetres_comes_in_at_its_size(tmp_path, suffix):
    path = tmp_path / f"level.{suffix}"
    if suffix == "usdz":
        with ZipFile(path, "w") as package:
            package.write(BINARY, "level.usdc")
    else:
        path.write_bytes(BINARY.read_bytes())
    assert box_of(read_file(path).parts) == [0, 0, 0, 4, 0, 3]


@pytest.mark.parametrize(
    ("header", "unit"),
    [
        ("", 0.01),
        ("metersPerUnit = 1E-1", 0.1),
        ("# metersPerUnit = 1 )\n metersPerUnit = 0.1", 0.1),
        ('doc = """ ) metersPerUnit = 1\n""" \n metersPerUnit = 0.1', 0.1),
        (f'customLayerData = {{double metersPerUnit = 1\n string a = "{"a" * 9000}"}}\n metersPerUnit = 0.1', 0.1),
    ],
    ids=["none", "exponent", "comment", "string", "long"],
)
def test_a_text_file_has_the_unit_of_its_own_header(tmp_path, header, unit):
    (path := tmp_path / "level.usda").write_text(WALL % header)
    assert metres_per_unit(path) == unit
    assert box_of(read_file(path).parts) == [0, 0, 0, round(400 * unit), 0, round(300 * unit)]


@pytest.mark.skipif(not usd_module("Usd"), reason="this Blender lacks USD's Python modules")
@pytest.mark.parametrize("prims", [1, 30, 3000])
def test_the_unit_is_the_one_that_usd_wrote_last(tmp_path, prims):
    path, draw = tmp_path / "level.usdc", random.Random(prims)
    stage = usd_module("Usd").Stage.CreateNew(str(path))
    for number in range(prims):
        name = "a" * draw.randrange(1, 400) + str(draw.getrandbits(draw.randrange(1, 900)))
        stage.DefinePrim(f"/{name}", "Xform").SetCustomDataByKey("metersPerUnit", number)
    for unit in (1, 0.0254, 0.5, None, 0.001, 1000):
        stage.SetMetadata("metersPerUnit", unit) if unit else stage.ClearMetadata("metersPerUnit")
        stage.Save()
        assert metres_per_unit(path) == usd_module("UsdGeom").GetStageMetersPerUnit(stage) == (unit or 0.01)


def test_a_binary_file_that_is_cut_short_is_refused(tmp_path):
    whole = BINARY.read_bytes()
    for size in range(8, len(whole), 7):
        (path := tmp_path / "level.usdc").write_bytes(whole[:size])
        with pytest.raises(SightlineError, match="cut short"):
            metres_per_unit(path)
