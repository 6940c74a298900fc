"""The operators that change the settings of objects and of the agent."""

from typing import Any

from bpy import props

from ...core.errors import SightlineError
from ...core.settings import table
from ...core.settings.presets import AGENT_PRESETS, AgentPreset
from ...core.settings.senses import senses_of, unused_name
from ...core.wording import series
from ...scene.properties import groups, keys
from ...scene.properties.overrides import is_linked_sense
from ...scene.properties.values import (
    custom_property_senses,
    own_holders,
    role_of,
    senses_from_data,
    stored_values,
    value_in_force,
)
from .. import keyframes, presets
from ..live import scheduler
from ..units import Units
from .base import EDITS, Operator, active_observer, editable_object, editable_scene, editable_selection, role_in_force
from .facing import store_forward

# Role: label, tooltip, icon.
ROLES = {
    "observer": ("Observer", "It sees or hears", "HIDE_OFF"),
    "target": ("Target", "It can be seen or heard", "USER"),
    "zone": ("Zone", "Its bounding box stands for every place on the floor inside it", "MESH_CUBE"),
    "link": ("Link", "A jump, ladder, drop or vent, from it to its child", "LINKED"),
    "navmesh": ("Navmesh", "Its faces are the walkable surface, in place of a baked one", "MESH_GRID"),
    "ignore": ("Ignore", "It blocks neither sight nor movement", "GHOST_DISABLED"),
    table.NO_ROLE: ("No Role", "Ordinary level geometry", "X"),
}
SENSE_ICONS = {"cone": "CONE", "strip": "MOD_LENGTH", "hearing": "SPEAKER"}
# Metres: the range of a sense that has just been added.
FIRST_RANGES = {"cone": 15.0, "strip": 30.0, "hearing": 10.0}
_SETTINGS_OF_ROLE = {
    "observer": {*table.OBSERVER, *table.SHORTHAND, "senses"},
    "target": set(table.TARGET),
    "zone": set(table.ZONE),
    "link": set(table.LINK),
}


def _another_selected(context: Any) -> str | None:
    others = [other for other in context.selected_editable_objects if other != context.object]
    return None if context.object and others else "Select the objects to copy to, and last the one to copy from"


def _is_keyed(owner: Any, kind: str) -> bool:
    """Whether the main sense of a kind has a keyed range, and so is there even in a frame where it is off."""
    return any(keys.animates(block, f"{kind}_range") for block in (owner, owner.data))


class SIGHTLINE_OT_set_role(Operator):
    """Give the selected objects a role. One with a role blocks neither sight nor movement"""

    bl_idname, bl_label, bl_options = "sightline.set_role", "Give Role", EDITS
    needs = (editable_selection,)
    role: props.EnumProperty(name="Role", items=[(role, *about, at) for at, (role, about) in enumerate(ROLES.items())])

    def run(self, context: Any) -> None:
        remarks = set()
        for owner in self.editable_selected(context):
            left = _SETTINGS_OF_ROLE.get(role_of(owner) or "", set()) - _SETTINGS_OF_ROLE.get(self.role, set())
            remarks |= keys.drop({owner, *own_holders(owner)}, left)
            if self.role == table.NO_ROLE:
                remarks |= groups.reset(owner, "role")
                continue
            keyed = any(_is_keyed(owner, kind) for kind in table.SENSES)
            if self.role == "observer" and not (keyed or senses_of(stored_values(owner))):
                presets.fill(owner.sightline, presets.PRESETS["guard"].values)
            if self.role == "observer":
                store_forward(owner)
            owner.sightline.role = self.role
        self.report_keys(remarks)
        scheduler.session_of(context.scene)


class SIGHTLINE_OT_apply_preset(Operator):
    """Replace the senses of the selected observers with those of a preset"""

    bl_idname, bl_label, bl_options = "sightline.apply_preset", "Apply Preset", EDITS
    needs = (active_observer, editable_object)
    preset: props.EnumProperty(name="Preset", items=presets.ITEMS)

    def run(self, context: Any) -> None:
        remarks = set()
        for owner in {context.object, *self.editable_selected(context)}:
            if role_in_force(context, owner) == "observer":
                remarks |= presets.apply(owner, presets.PRESETS[self.preset])
        self.report_keys(remarks)


class SIGHTLINE_OT_copy_settings(Operator):
    """Give the other selected objects the active one's role and settings, in place of their own"""

    bl_idname, bl_label, bl_options = "sightline.copy_settings", "Copy to Selected", EDITS
    needs = (_another_selected,)

    def run(self, context: Any) -> None:
        source = context.object
        values = dict(stored_values(source))
        senses = values.pop("senses", ())
        others = [other for other in self.editable_selected(context) if other != source]
        remarks = set()
        for other in others:
            remarks |= groups.clear_senses(other) | groups.reset(other, *table.OBJECT)
            presets.fill(other.sightline, values)
            for sense in senses:
                presets.fill(groups.new_sense(other, sense.get("name", "")), sense)
        self.report({"INFO"}, f'Copied the settings of "{source.name}" to {len(others)} more')
        self.report_keys(remarks)


class SIGHTLINE_OT_add_sense(Operator):
    """Give the active observer another cone, strip or hearing"""

    bl_idname, bl_label, bl_options = "sightline.add_sense", "Add Sense", EDITS
    needs = (active_observer, editable_object)
    kind: props.EnumProperty(
        name="Kind",
        items=[
            ("cone", "Cone", "Sees within an angle and a range", SENSE_ICONS["cone"], 0),
            ("strip", "Strip", "Sees down a lane of fixed width", SENSE_ICONS["strip"], 1),
            ("hearing", "Hearing", "Hears runners from any direction, round walls", SENSE_ICONS["hearing"], 2),
        ],
    )

    def run(self, context: Any) -> None:
        settings, first_range = context.object.sightline, FIRST_RANGES[self.kind]
        if not (value_in_force(settings, f"{self.kind}_range") or _is_keyed(context.object, self.kind)):
            setattr(settings, f"{self.kind}_range", first_range)
            return
        self.report_keys(groups.drop_stray_keys(context.object))  # The new row would take them over.
        # The panel's first row would replace them.
        for sense in senses_from_data(context.object):
            presets.fill(settings.senses.add(), sense)
        stored = (sense.get("name", "") for sense in custom_property_senses(context.object))
        name = unused_name(self.kind, {self.kind, *stored, *(sense.name for sense in settings.senses)})
        presets.fill(settings.senses.add(), {"name": name, "kind": self.kind, "range": first_range / 2})


class SIGHTLINE_OT_remove_sense(Operator):
    """Take this sense from the active observer"""

    bl_idname, bl_label, bl_options = "sightline.remove_sense", "Remove Sense", {"UNDO"}
    needs = (active_observer, editable_object)
    kind: props.EnumProperty(name="Kind", items=[(kind, kind.title(), "") for kind in table.SENSES])
    index: props.IntProperty(
        name="Index", description="Its place among the extra senses. -1: the main sense of the kind", default=-1,
        min=-1, options={"SKIP_SAVE"},
    )  # fmt: skip

    def run(self, context: Any) -> None:
        owner = context.object
        if self.index < 0:
            self.report_keys(groups.reset(owner, *(f"{self.kind}_{name}" for name in table.SENSES[self.kind])))
            return
        if self.index >= len(owner.sightline.senses):
            raise SightlineError(f'"{owner.name}" has no extra sense at index {self.index}.')
        rows = owner.sightline.senses
        linked = is_linked_sense(rows[self.index])
        self.report_keys(keys.drop_sense(owner, self.index, row_stays=linked))
        if linked:  # An override cannot lose it.
            rows[self.index].range = 0
        else:
            rows.remove(self.index)
        groups.notify(owner)


class SIGHTLINE_OT_reset_setting(Operator):
    """Unset this, so that the object's name, its collection or the default decides"""

    bl_idname, bl_label, bl_options = "sightline.reset_setting", "Unset", {"UNDO", "INTERNAL"}
    needs = (editable_object,)
    setting: props.EnumProperty(
        items=[(name, each.label, "") for name, each in {**table.SURFACE, **table.ZONE}.items()]
    )

    def run(self, context: Any) -> None:
        self.report_keys(groups.unset(getattr(context, "sightline_owner", context.object), self.setting))


class SIGHTLINE_OT_key_setting(Operator):
    """Keyframe this setting on the current frame, or remove its keyframe"""

    bl_idname, bl_label, bl_options = "sightline.key_setting", "Keyframe Setting", {"UNDO", "INTERNAL"}
    needs = (editable_object,)
    path: props.StringProperty(name="Path", description="The setting's path from the object")

    def run(self, context: Any) -> None:
        owner, (group_path, _, name) = context.object, self.path.rpartition(".")
        if keyframes.state(owner, self.path, context.scene) == "keyed":
            owner.keyframe_delete(self.path)
        else:
            group = owner.path_resolve(group_path)
            setattr(group, name, value_in_force(group, name))
            owner.keyframe_insert(self.path)
        groups.notify(owner)


def _preset_tooltip(preset: AgentPreset) -> str:
    lacking = [table.AGENT[name].label.lower() for name in preset.lacks]
    return f"From {preset.source}" + (f". It gives no {series(lacking, 'or')}, and leaves yours" if lacking else "")


class SIGHTLINE_OT_agent_preset(Operator):
    """Give the agent an engine's default size, and those of its moves that the engine gives"""

    bl_idname, bl_label, bl_options = "sightline.agent_preset", "Agent Preset", EDITS
    needs = (editable_scene,)
    preset: props.EnumProperty(
        name="Preset", items=[(key, preset.label, _preset_tooltip(preset)) for key, preset in AGENT_PRESETS.items()]
    )

    def run(self, context: Any) -> str | None:
        agent, chosen, length = context.scene.sightline.agent, AGENT_PRESETS[self.preset], Units.of(context.scene)
        presets.fill(agent, chosen.values)
        kept = [f"{table.AGENT[name].label.lower()} {length.exactly(getattr(agent, name))}" for name in chosen.lacks]
        return f"Not given by {chosen.label}, and left as before: {', '.join(kept)}" if kept else None


CLASSES = (
    SIGHTLINE_OT_set_role,
    SIGHTLINE_OT_apply_preset,
    SIGHTLINE_OT_copy_settings,
    SIGHTLINE_OT_add_sense,
    SIGHTLINE_OT_remove_sense,
    SIGHTLINE_OT_reset_setting,
    SIGHTLINE_OT_key_setting,
    SIGHTLINE_OT_agent_preset,
)
