"""The default agents of other tools, so that a bake can match the engine that the level is for."""

from typing import NamedTuple

from .setting import Values


class AgentPreset(NamedTuple):
    """Another tool's default agent settings. `source` says where the values come from."""

    label: str
    source: str
    values: Values


AGENT_PRESETS = {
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
}
