"""The settings table. A default that the snapshot's classes already state is taken from there."""

from dataclasses import MISSING, fields, replace
from typing import Any

from ..snapshot import Agent, BakeOptions, Cone, Hearing, Link, Observer, Route, Strip, Surface, Target
from .setting import Setting, SettingTable

# The version of a .blend's settings and of the config file. Raise it when an older Sightline would misread either.
FORMAT_VERSION = 1

NO_ROLE = "none"
ROLES = (NO_ROLE, "observer", "target", "zone", "navmesh", "link", "ignore")
MARKER_ROLES = ("observer", "target", "zone", "link")
# The meshes parented to one of these are its figure, and block nothing.
ROLES_WITH_BODY = ("observer", "target")
AXES = ("+X", "+Y", "+Z", "-X", "-Y", "-Z")
SENSE_TYPES: dict[str, type[Cone] | type[Strip] | type[Hearing]] = {"cone": Cone, "strip": Strip, "hearing": Hearing}


def table_of(*settings: Setting, defaults: Any = None) -> SettingTable:
    stated = {f.name: f.default for f in fields(defaults) if f.default is not MISSING} if defaults else {}
    return {
        s.name: replace(s, default=stated[s.name]) if s.default is None and s.name in stated else s for s in settings
    }


def _length(name: str, label: str, help: str, **limits: Any) -> Setting:
    return Setting(name, "number", label, help, unit="m", **limits)


def _angle(name: str, label: str, help: str, high: float) -> Setting:
    return Setting(name, "number", label, help, unit="°", high=high)


_OCCLUSION = Setting("occlusion", "switch", "Blocked by Walls", "Test the line of sight. Off: test the shape only")
_REACTION_TIME = Setting(
    "reaction_time", "number", "Reaction Time", "Over frames, a detection shorter than this does not count",
    unit="s", high=3600,
)  # fmt: skip
_LOSE_RANGE = _length("lose_range", "Lose Range", "Over frames, a target once seen stays seen out to here. 0 is off")

CONE = table_of(
    _length("range", "Range", "How far the cone reaches from the eye. 0 turns it off"),
    _length("crouch_range", "Crouch Range", "A crouch is seen only this far. 0 is the whole range"),
    _angle("angle", "Angle", "The full angle of the cone, from edge to edge", 360),
    _angle("vertical_angle", "Vertical Angle", "The full angle from top to bottom. 0 gives a round cone", 360),
    _length("near", "Near", "Nothing nearer than this is seen"),
    Setting("min_visibility", "number", "Min Visibility", "Share of body points that must be seen. 0 is any", high=1),
    _OCCLUSION,
    _REACTION_TIME,
    _LOSE_RANGE,
    defaults=Cone,
)
STRIP = table_of(
    _length("range", "Range", "How far the strip reaches ahead of the eye. 0 turns it off"),
    _length("width", "Width", "The full width of the strip"),
    _length("height", "Height", "The full height of the strip, centred on the eye"),
    Setting("shape", "word", "Shape", "A box, or a cylinder whose diameter is the width", choices=("box", "round")),
    _OCCLUSION,
    _REACTION_TIME,
    _LOSE_RANGE,
    defaults=Strip,
)
HEARING = table_of(
    _length("range", "Range", "How far away a running target of loudness 1 is heard. 0 turns it off"),
    Setting(
        "mode", "word", "Mode", "Measure the walk between the two, or the straight distance as Unreal does",
        choices=("path", "straight"),
    ),
    _REACTION_TIME,
    defaults=Hearing,
)  # fmt: skip
SENSES = {"cone": CONE, "strip": STRIP, "hearing": HEARING}
SENSE_KIND = Setting("kind", "word", "Kind", "How this sense detects", "cone", choices=tuple(SENSES))

ROLE = Setting(
    "role", "word", "Role", "What the object stands for. An object with a role blocks neither sight nor movement",
    NO_ROLE, choices=ROLES,
)  # fmt: skip
OBSERVER = table_of(
    Setting("forward", "word", "Forward", "The local axis that it faces", "+Y", choices=AXES),
    _length(
        "eye_height",
        "Eye Height",
        "How far above the origin the eye is. Unset: above a body's feet",
        low=-1000,
        high=1000,
    ),
    defaults=Observer,
)
# One sense of each kind, under flat names such as `cone_range`.
SHORTHAND = table_of(*(replace(s, name=f"{kind}_{s.name}") for kind, table in SENSES.items() for s in table.values()))
_TEAM = Setting("team", "text", "Team", "The team that sets out from here. Empty: a place to arrive at", "")
_NOISE = Setting("noise", "number", "Noise", "Multiplies the loudness of a runner there. 0 is silent", 1.0, high=100)
ZONE = table_of(
    _TEAM,
    Setting(
        "visibility", "number", "Visibility",
        "Multiplies every sight range against a target whose feet are in it: 0.5 for dusk, 0 for dark", 1.0, high=10,
    ),
    Setting(
        "crouch_visibility", "number", "Crouch Visibility",
        "The same for a crouch: 0 for a bush. Unset: the zone's visibility", 1.0, high=10,
    ),
    _NOISE,
)  # fmt: skip
TARGET = table_of(
    Setting(
        "stance", "word", "Stance", "Where its body points are: standing, crouched, at its origin, or over its mesh",
        choices=("stand", "crouch", "point", "surface"),
    ),
    Setting("running", "switch", "Running", "Only a running target is heard"),
    Setting("loudness", "number", "Loudness", "Multiplies the range at which it is heard", high=1000),
    _TEAM,
    defaults=Target,
)  # fmt: skip
LINK = table_of(
    Setting("two_way", "switch", "Two Way", "It can be crossed in both directions. Off for a drop"),
    Setting("sound_only", "switch", "Sound Only", "Sound passes but feet do not, as at a vent or an open window"),
    defaults=Link,
)
SURFACE = table_of(
    Setting("blocks_sight", "switch", "Blocks Sight", "Its faces stop lines of sight"),
    Setting("blocks_movement", "switch", "Blocks Movement", "Its faces are walked on or walked round"),
    Setting("one_sided", "switch", "One-Sided", "Its faces stop sight only from their front"),
    _NOISE,
    defaults=Surface,
)

OBJECT: SettingTable = {"role": ROLE, **OBSERVER, **SHORTHAND, **TARGET, **ZONE, **LINK, **SURFACE}
# For materials and collections, whose roles are those that make sense face by face.
FACE_ROLES = (NO_ROLE, "navmesh", "ignore")
FACES: SettingTable = {"role": replace(ROLE, choices=FACE_ROLES), **SURFACE}

_LENS_DEFAULTS = {"forward": "-Z", "eye_height": 0.0}
DEFAULTS_BY_TYPE: dict[str, dict[str, Any]] = {
    "CAMERA": _LENS_DEFAULTS,
    "LIGHT": _LENS_DEFAULTS,
    "MESH": {"stance": "surface"},
}

AGENT = table_of(
    _length("radius", "Radius", "How far the agent's centre stays from walls and ledges", high=100),
    _length("height", "Height", "The headroom that the agent needs", low=0.01, high=100),
    _length("climb", "Climb", "The highest step that the agent takes. It must be less than the height", high=100),
    _angle("slope", "Slope", "The steepest ground that the agent walks on", 89),
    _length("cell_size", "Cell Size", "The navmesh's resolution. Smaller is finer and slower", low=0.01, high=100),
    Setting("speed", "number", "Speed", "How fast the agent follows a route", unit="m/s", low=0.01, high=1000),
    _length("jump", "Jump", "The highest ledge that the player gets onto. 0 is off", high=100),
    _length("drop", "Drop", "The deepest fall that the player takes on purpose. 0 is off", high=1000),
    _length("leap", "Leap", "The widest gap that the player jumps, from edge to edge. 0 is off", high=20),
    _length("crouch_height", "Crouch Height", "The headroom that a crouch needs. 0 is off", high=100),
    Setting(
        "crouch_speed", "number", "Crouch Speed", "How fast the agent follows a crouched route. 0 is its speed",
        unit="m/s", high=1000,
    ),
    defaults=Agent,
)  # fmt: skip
BAKE = table_of(
    Setting("exposure", "switch", "Exposure Map", "Map where on the floor a target would be seen"),
    _length("exposure_cell", "Map Cell Size", "The spacing of the places on the floor maps", low=0.01, high=100),
    Setting("sightlines", "count", "Sightlines", "How many of the longest sightlines to find. 0 for none", high=1000),
    Setting(
        "collision_sight", "switch", "Sight Uses Collision",
        "Collision meshes block sight in place of the render meshes that they are named after, as for physics rays",
        False,
    ),
    _length("new_lane_limit", "New Lane Limit", "A lane this long that opened since the baseline fails. 0 is off"),
    Setting("angles", "count", "Head-Only Angles", "How many head-only angles to list. 0 for none", high=100),
    Setting("fixes", "switch", "Suggest Fixes", "Look for boxes that make a failed rule hold, by trial bakes"),
    defaults=BakeOptions,
)  # fmt: skip
# In the config file's [bake] only, since the panel has a frame range of its own.
FRAMES = Setting("frames", "frames", "Frames", "The frames to bake, in place of the panel's range")
_JUMPS = Setting("jumps", "switch", "Jumps", "The agent may also jump up, drop down and leap across", False)
ROUTE = table_of(
    Setting("stealth", "switch", "Stealth", "Arrive undetected, starting at the first baked frame"),
    Setting("stance", "word", "Stance", "How the agent moves along it", choices=("stand", "crouch", "point")),
    Setting("running", "switch", "Running", "The agent runs, so a stealth route must also stay unheard"),
    Setting(
        "time_limit", "number", "Time Limit", "A stealth route that has not arrived by then is out of time",
        unit="s", low=0.01, high=3600,
    ),
    _JUMPS,
    defaults=Route,
)  # fmt: skip
# By `expect`: the fields that a kind of rule needs, and those that it may have as well. Only ever append to it.
RULE_FIELDS: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {
    "hidden": (("from", "to"), ()),
    "seen": (("from", "to"), ()),
    "unheard": (("from", "to"), ()),
    "heard": (("from", "to"), ()),
    "reachable": (("from", "to"), ("limit", "jumps", "stance")),
    "unreachable": (("from", "to"), ("jumps", "stance")),
    "max_sightline": (("limit",), ()),
    "stealth_route": (("route",), ()),
    "fair": (("to", "limit"), ()),
    "first_contact": (("limit",), ()),
}
# The kinds whose limit is in seconds, and the limit that the panel starts them with.
TIME_LIMITS = {"fair": 2.0, "first_contact": 10.0}
EXPECTATIONS = tuple(RULE_FIELDS)
RULE = table_of(
    Setting("expect", "word", "Expect", "What must hold for the bake to pass", "hidden", choices=EXPECTATIONS),
    Setting("from", "text", "From", "The markers or zones that it starts from. Wildcards are allowed"),
    Setting("to", "text", "To", "The markers or zones that it ends at. Wildcards are allowed"),
    _length("limit", "Limit", "The longest walk or sightline allowed. In seconds for fair and first_contact"),
    Setting("route", "text", "Route", "The stealth route that must get through"),
    _JUMPS,
    Setting("stance", "word", "Stance", "A crouch may use crouch-high floor", "stand", choices=("stand", "crouch")),
)
