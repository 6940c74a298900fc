"""The operators that add and remove the scene's routes and rules."""

from typing import Any

from bpy import props

from ...core.settings import table
from ...core.settings.senses import unused_name
from ...scene.properties import groups
from .. import presets
from ..live import scheduler
from .base import Need, Operator, editable_scene, role_in_force

_MARKER_ROLES = ("observer", "target", "zone")


def _selected_markers(context: Any) -> list[tuple[str, str]]:
    """The name and role of each selected observer, target and zone, the active one last."""
    selected = sorted(context.selected_objects, key=lambda owner: owner == context.object)
    return [(owner.name, role) for owner in selected if (role := role_in_force(context, owner)) in _MARKER_ROLES]


def _auto_name() -> Any:
    """Off unless a button asks for it, since a script may go on to look its row up by the plain name."""
    return props.BoolProperty(
        name="Automatic Name", description="Name it after what it says, as that changes", options={"SKIP_SAVE"}
    )


def _add(context: Any, noun: str, name: str, values: dict[str, object], auto_name: bool) -> None:
    settings = context.scene.sightline
    rows = getattr(settings, f"{noun}s")
    naming = {"auto_name": True} if auto_name else {"name": unused_name(name, {row.name for row in rows})}
    presets.fill(rows.add(), values | naming)
    setattr(settings, f"active_{noun}", len(rows) - 1)
    scheduler.session_of(context.scene)


def _active_row(noun: str) -> Need:
    def need(context: Any) -> str | None:
        settings = context.scene.sightline
        exists = 0 <= getattr(settings, f"active_{noun}") < len(getattr(settings, f"{noun}s"))
        return None if exists else f"Choose a {noun} in the list first"

    return need


def _remove(context: Any, noun: str) -> None:
    settings = context.scene.sightline
    rows, index = getattr(settings, f"{noun}s"), getattr(settings, f"active_{noun}")
    rows.remove(index)
    setattr(settings, f"active_{noun}", max(0, min(index, len(rows) - 1)))
    groups.notify(context.scene)


class SIGHTLINE_OT_add_route(Operator):
    """Add a route. With two markers selected, it ends at the active one"""

    bl_idname, bl_label, bl_options = "sightline.add_route", "Add Route", {"UNDO"}
    needs = (editable_scene,)
    start: props.StringProperty(name="From", description="A marker's name", options={"SKIP_SAVE"})
    end: props.StringProperty(name="To", description="A marker's name", options={"SKIP_SAVE"})
    stealth: props.BoolProperty(name="Stealth", description=table.ROUTE["stealth"].help, options={"SKIP_SAVE"})
    auto_name: _auto_name()

    def run(self, context: Any) -> None:
        names = [name for name, _ in _selected_markers(context)]
        start = self.start or (names[0] if names else "")
        end = self.end or (names[-1] if len(names) > 1 else "")
        cursor = context.scene.cursor.location
        values = {"start": start, "end": end, "start_point": cursor, "end_point": cursor, "stealth": self.stealth}
        _add(context, "route", f"{start} to {end}" if start and end else "Route", values, self.auto_name)


class SIGHTLINE_OT_add_rule(Operator):
    """Add a rule that every bake must keep. Two selected markers become its ends"""

    bl_idname, bl_label, bl_options = "sightline.add_rule", "Add Rule", {"UNDO"}
    needs = (editable_scene,)
    expect: props.EnumProperty(
        name="Expect", items=[(word, word.replace("_", " ").title(), "") for word in table.EXPECTATIONS],
        options={"SKIP_SAVE"},
    )  # fmt: skip
    start: props.StringProperty(name="From", description=table.RULE["from"].help, options={"SKIP_SAVE"})
    end: props.StringProperty(name="To", description=table.RULE["to"].help, options={"SKIP_SAVE"})
    auto_name: _auto_name()

    def run(self, context: Any) -> None:
        markers = _selected_markers(context)
        start = self.start or next((name for name, role in markers if role == "observer"), "")
        start = start or next((name for name, role in markers if role == "zone"), "")
        end = self.end or next((name for name, role in markers[::-1] if role != "observer" and name != start), "")
        route = next((route.name for route in context.scene.sightline.routes if route.stealth), "")
        values = {"expect": self.expect, "start": start or "*", "end": end or "*", "route": route}
        _add(context, "rule", "Rule", values, self.auto_name)


class SIGHTLINE_OT_remove_route(Operator):
    """Remove the route that is chosen in the list"""

    bl_idname, bl_label, bl_options = "sightline.remove_route", "Remove Route", {"UNDO"}
    needs = (editable_scene, _active_row("route"))

    def run(self, context: Any) -> None:
        _remove(context, "route")


class SIGHTLINE_OT_remove_rule(Operator):
    """Remove the rule that is chosen in the list"""

    bl_idname, bl_label, bl_options = "sightline.remove_rule", "Remove Rule", {"UNDO"}
    needs = (editable_scene, _active_row("rule"))

    def run(self, context: Any) -> None:
        _remove(context, "rule")


CLASSES = (SIGHTLINE_OT_add_route, SIGHTLINE_OT_add_rule, SIGHTLINE_OT_remove_route, SIGHTLINE_OT_remove_rule)
