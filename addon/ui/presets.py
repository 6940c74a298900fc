"""Presets of observers and zones. Each is only a set of ordinary settings."""

from typing import Any, NamedTuple

from ..core.limits import NO_LIMIT
from ..core.settings import table
from ..core.settings.setting import Values
from ..scene.properties import groups


class Preset(NamedTuple):
    """An observer preset. `senses` are its extra senses, and `tilt` how many degrees a new observer looks down."""

    label: str
    tooltip: str
    icon: str
    values: Values
    senses: tuple[Values, ...] = ()
    tilt: float = 0.0


PRESETS = {
    "guard": Preset(
        "Guard",
        "A 90° cone of 15 m, and hearing out to a walk of 10 m",
        "HIDE_OFF",
        {"cone_range": 15, "cone_angle": 90, "hearing_range": 10},
    ),
    "camera": Preset(
        "Camera",
        "A narrow cone that looks down from 3 m up, and hears nothing",
        "CAMERA_DATA",
        {"cone_range": 12, "cone_angle": 50, "eye_height": 3},
        tilt=25,
    ),
    "sniper": Preset(
        "Sniper",
        "A strip of 60 m by 2 m, and a short cone for what comes close",
        "PIVOT_CURSOR",
        {"strip_range": 60, "strip_width": 2, "cone_range": 5, "cone_angle": 120},
    ),
    "turret": Preset(
        "Turret",
        "Sees all round for 12 m, but not far up or down",
        "ORIENTATION_GIMBAL",
        {"cone_range": 12, "cone_angle": 360, "cone_vertical_angle": 60, "eye_height": 1},
    ),
    "thief": Preset(
        "Thief-Style Guard",
        "Nested cones: long and narrow ahead, short and wide to the sides, and a sixth sense close behind",
        "MOD_MASK",
        {"cone_range": 12, "cone_angle": 90, "hearing_range": 12},
        senses=(
            {"name": "focus", "kind": "cone", "range": 22, "angle": 30},
            {"name": "peripheral", "kind": "cone", "range": 5, "angle": 190, "vertical_angle": 90},
            {"name": "sixth sense", "kind": "cone", "range": 1.5, "angle": 360},
        ),
    ),
    "unreal": Preset(
        "Unreal Defaults",
        "Unreal's shape: 30 m, lost at 35 m, and a half angle of 90°. Unreal looks for one point of a target only",
        "SYSTEM",
        {"cone_range": 30, "cone_angle": 180, "cone_lose_range": 35},
    ),
    "player": Preset(
        "Player",
        "Sees all round with no limit: all that someone who stands here could see",
        "USER",
        {"cone_range": NO_LIMIT, "cone_angle": 360},
    ),
}
ITEMS = [(key, preset.label, preset.tooltip, preset.icon, at) for at, (key, preset) in enumerate(PRESETS.items())]


class ZonePreset(NamedTuple):
    """A zone preset. Its box is `width` metres square, and reaches `height` above the floor."""

    label: str
    tooltip: str
    icon: str
    values: Values
    width: float = 4.0
    height: float = 2.2


ZONE_PRESETS = {
    "zone": ZonePreset(
        "Zone", "a box that stands for every place on its floor, such as a spawn, for use in rules", "MESH_CUBE", {}
    ),
    "shadow": ZonePreset(
        "Shadow", "a zone in which a target is seen only from a quarter as far", "LIGHT", {"visibility": 0.25}
    ),
    "bush": ZonePreset(
        "Bush", "a zone that hides a crouch, but not someone standing", "STRANDS", {"crouch_visibility": 0}, 2.0, 1.1
    ),
    "loud_floor": ZonePreset(
        "Loud Floor", "a zone in which a runner is heard twice as far", "SPEAKER", {"noise": 2}, height=0.3
    ),
}


def apply(observer: Any, preset: Preset) -> set[str]:
    """Makes an object an observer with the preset's senses, in place of its own. Returns remarks on their keys.

    The eye's height stays unless the preset has one, and always for a camera or light.
    """
    remarks = groups.reset(observer, *table.SHORTHAND) | groups.clear_senses(observer)
    own_eye = "eye_height" in table.DEFAULTS_BY_TYPE.get(observer.type, {})
    values = {name: value for name, value in preset.values.items() if name != "eye_height" or not own_eye}
    remarks |= groups.reset(observer, *values)
    fill(observer.sightline, values)
    for sense in preset.senses:
        fill(groups.new_sense(observer, sense["name"]), sense)
    observer.sightline.role = "observer"
    return remarks


def fill(group: Any, values: Values) -> None:
    """Sets each of `values` on a property group."""
    for name, value in values.items():
        setattr(group, name, value)
