"""The default agents of other tools, so that a bake can match the engine that the level is for."""

from typing import NamedTuple

from .setting import Values
from .table import AGENT


class AgentPreset(NamedTuple):
    """Another tool's default agent settings. `source` says where the values come from.

    It has no value for what its source does not give. Those settings stay as they are, and are not turned off:
    a player with no moves has too little floor, and rules would pass that should not.
    """

    label: str
    source: str
    values: Values

    @property
    def lacks(self) -> list[str]:
        """The names of the moves' settings that it does not give."""
        return [name for name in ("jump", "drop", "leap", "crouch_height") if name not in self.values]


# A script may give a preset by its position, so only ever append.
AGENT_PRESETS = {
    "sightline": AgentPreset(
        "Sightline",
        "Sightline's own defaults",
        {name: setting.default for name, setting in AGENT.items() if name != "cell_size"},
    ),
    # Its `ledgeDropHeight` and `maxJumpAcrossDistance` are 0. That turns links off, and says nothing of a player.
    "unity": AgentPreset(
        "Unity Humanoid",
        "ProjectSettings/NavMeshAreas.asset in public Unity projects",
        {"radius": 0.5, "height": 2.0, "climb": 0.75, "slope": 45.0},
    ),
    "godot": AgentPreset(
        "Godot",
        "Godot's NavigationMesh class reference",
        {"radius": 0.5, "height": 1.5, "climb": 0.25, "slope": 45.0},
    ),
    "recast": AgentPreset(
        "Recast Demo",
        "Sample.cpp in RecastDemo",
        {"radius": 0.6, "height": 2.0, "climb": 0.9, "slope": 45.0},
    ),
    # A jump starts at 4.2 m/s against a gravity of 9.8 m/s²: it rises 0.9 m, and at a run it lands 5.14 m away.
    "unreal": AgentPreset(
        "Unreal Character",
        "the defaults of Unreal's Character and CharacterMovementComponent",
        {"radius": 0.34, "height": 1.76, "climb": 0.45, "slope": 44.8, "speed": 6.0}
        | {"jump": 0.9, "leap": 5.14, "crouch_height": 0.8, "crouch_speed": 3.0},
    ),
    # In units of 0.0254 m: a body of 16 by 71, or 55 crouched, a step of 18, a crouched jump of 58 and a drop of 200.
    "source": AgentPreset(
        "Source (Counter-Strike)",
        "nav.h and nav_generate.cpp in Source SDK 2013",
        {"radius": 0.406, "height": 1.803, "climb": 0.457, "slope": 45.6}
        | {"jump": 1.473, "drop": 5.08, "crouch_height": 1.397},
    ),
}
