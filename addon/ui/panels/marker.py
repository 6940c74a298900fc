"""The active object's panel: its role, and the settings that go with that."""

import math
from collections.abc import Iterable
from typing import Any

from ...core.limits import NO_LIMIT
from ...core.settings import table
from ...core.settings.setting import Values
from ...core.snapshot import PATROL_WARNING
from ...scene.patrols.design import kind_of
from ...scene.properties import keys
from ...scene.properties.overrides import is_linked_sense
from ...scene.properties.values import can_remove, custom_property_senses, stored_value, value_in_force
from ..live import scheduler
from ..operators.base import role_in_force
from ..operators.editing import ROLES, SENSE_ICONS
from ..units import Units
from ..viewport import camera
from ..wording import blocking_words
from .guesses import MOST_GUESSES, draw_guesses
from .patrol import draw_patrol
from .widgets import Panel, baked, button, form, pair, paragraph, setting, side_by_side

# The settings of a sense that are always in view. The rest are folded away.
_MAIN = ("range", "angle", "width")
_SETTINGS = {"target": table.TARGET, "zone": table.ZONE, "link": table.LINK}
# Metres. An eye further than this from above the feet is outside the body.
_BESIDE = 0.5


class SIGHTLINE_PT_marker(Panel):
    bl_label = ""

    @classmethod
    def poll(cls, context: Any) -> bool:
        return super().poll(context) and bool(context.object or camera.looking_through())

    def draw_header(self, context: Any) -> None:
        layout: Any = self.layout
        role = context.object and role_in_force(context, context.object)
        icon = ROLES[role][2] if role and role != table.NO_ROLE else "OBJECT_DATA"
        layout.label(text=context.object.name if context.object else "View", icon=icon, translate=False)

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        owner, session = context.object, scheduler.existing_session(context.scene)
        if watched := camera.looking_through():
            layout.operator("sightline.look_through", text=f"Back from {watched}", icon="LOOP_BACK", depress=True)
        if not owner:
            return
        overridden = session.configured(owner) if session else {}
        role = role_in_force(context, owner) or table.NO_ROLE
        if kind_of(owner) == "point":
            draw_patrol(layout, context, owner)
            return
        _role(layout, owner, role, overridden)
        if role in table.ROLES_WITH_BODY or kind_of(owner):
            draw_patrol(layout, context, owner)
        if role == "observer":
            _observer(layout, context, owner, overridden)
        elif role == table.NO_ROLE:
            # It may instance a collection that has an observer inside.
            if session and session.observer_of(owner.name) and not watched:
                button(layout, "look_through")
            _geometry(layout, context, owner, overridden)
        elif role in _SETTINGS:
            column = form(layout, keyable=role != "link")
            for name in _SETTINGS[role]:
                setting(column, owner.sightline, name, overridden)
                if name == "crouch_visibility" and can_remove(owner, name) and name not in overridden:
                    button(pair(column, ""), "reset_setting", "Same as Standing", "LOOP_BACK", setting=name)
        elif role in ("navmesh", "ignore"):
            _blocking(layout, owner, overridden, ("noise",))
        if role in ("zone", "link", "navmesh", "ignore"):
            paragraph(layout, f"{ROLES[role][1]}.", quiet=True)
        warnings = [each for each, of_range in session.display.warnings if not of_range] if session else []
        for warning in (each for each in warnings if each.object == owner.name and each.code != PATROL_WARNING):
            paragraph(layout.box(), warning.message, "ERROR")


def _role(layout: Any, owner: Any, role: str, overridden: Values) -> None:
    if "role" in overridden:
        setting(layout, owner.sightline, "role", overridden)
        return
    row = layout.row(align=True)
    row.operator_menu_enum("sightline.set_role", "role", text="Give Role" if role == table.NO_ROLE else ROLES[role][0])
    if role == "observer":
        row.operator_menu_enum("sightline.apply_preset", "preset", text="", icon="PRESET")
    button(row, "copy_settings", "", "COPYDOWN")


def _observer(layout: Any, context: Any, owner: Any, overridden: Values) -> None:
    settings = owner.sightline
    for kind in table.SENSES:
        name = f"{kind}_range"
        # One that is dragged or keyed through zero stays in view. On an override, zero is how one is removed.
        stays = settings.is_property_set(name) and (not owner.override_library or keys.animates(owner, name))
        if name in overridden or stays or value_in_force(settings, name):
            _sense(layout, settings, kind, overridden, index=-1)
    for index, sense in enumerate(settings.senses):
        if sense.range or not is_linked_sense(sense) or keys.animates(owner, "senses"):
            _sense(layout, sense, sense.kind, {}, index)
    for source, senses in (
        ("custom property", custom_property_senses(owner)),
        ("config", overridden.get("senses", ())),
    ):
        for sense in senses:
            layout.label(text=f"{sense.get('name', sense['kind'])}, by {source}", icon="LOCKED")
    column = form(layout, keyable=True)
    for name in table.OBSERVER:
        if name == "eye_height":
            _eye_height(column, context, owner, overridden)
        else:
            setting(column, settings, name, overridden)
    row = side_by_side(layout)
    row.operator_menu_enum("sightline.add_sense", "kind", text="Add Sense")
    if not camera.looking_through():
        button(row, "look_through")


def _eye_height(layout: Any, context: Any, owner: Any, overridden: Values) -> None:
    """Draws the eye's height, and what it counts from if the observer does not stand at its origin."""
    session, units = baked(context), Units.of(context.scene)
    observer = session and session.observer_of(owner.name)
    is_set = "eye_height" in overridden or stored_value(owner, "eye_height") is not None
    origin = owner.matrix_world.translation * units.scale
    if observer and observer.origin:
        setting(layout, owner.sightline, "eye_height", overridden)
        above, aside = observer.eye[2] - observer.position[2], math.dist(observer.eye[:2], observer.position[:2])
        paragraph(layout, f"From the origin: {units.exactly(round(above, 2))} above the feet.")
        if aside > _BESIDE:
            paragraph(layout, f"The eye is over the origin, {units(aside)} from the body.", "ERROR")
        if can_remove(owner, "eye_height") and "eye_height" not in overridden:
            button(layout, "switch_eye_height", "Unset Eye Height", "LOOP_BACK")
    elif observer and not is_set and math.dist(origin, observer.position) > 0.01:
        row = pair(layout, table.OBSERVER["eye_height"].label)
        row.label(text=f"Feet + {units(observer.eye_height)}")
        button(row, "switch_eye_height", "", "GREASEPENCIL")
    else:
        setting(layout, owner.sightline, "eye_height", overridden)


def _sense(layout: Any, group: Any, kind: str, overridden: Values, index: int) -> None:
    """Draws one sense's box. `index` is -1 for the main sense of a kind, whose settings are `cone_range` and so on."""
    prefix = f"{kind}_" if index < 0 else ""
    box = layout.box()
    header, details = box.panel(f"sightline_{kind}_{index}", default_closed=True)
    if index < 0:
        header.label(text=kind.capitalize(), icon=SENSE_ICONS[kind])
    elif is_linked_sense(group):  # An override finds it by its name.
        header.label(text=group.name, icon=SENSE_ICONS[kind], translate=False)
    else:
        header.prop(group, "name", text="", icon=SENSE_ICONS[kind], emboss=False)
    remove = header.operator("sightline.remove_sense", text="", icon="X", emboss=False)
    remove.kind, remove.index = kind, index
    column = form(details or box, keyable=True)
    for name in table.SENSES[kind]:
        if details or name in _MAIN:
            setting(column, group, prefix + name, overridden)
        if name == "range" and value_in_force(group, prefix + name) >= NO_LIMIT and prefix + name not in overridden:
            pair(column, "").label(text="No limit")
        if name == "angle":
            angle = overridden.get(prefix + name, value_in_force(group, prefix + name))
            half = pair(column, "Half Angle")
            half.label(text=f"{angle / 2:.4g}°")


def _geometry(layout: Any, context: Any, owner: Any, overridden: Values) -> None:
    session = baked(context)
    if entry := session and session.display.listing.intake_of.get(owner.name):
        paragraph(layout, f"{blocking_words(entry)}: {entry.why}.", quiet=True)
    for row in session.display.listing.guesses.by_object.get(owner.name, ())[:MOST_GUESSES] if session else ():
        draw_guesses(layout.box(), [row])
    _blocking(layout, owner, overridden)
    holders = [owner.active_material, *(each for each in owner.users_collection if not each.is_embedded_data)]
    for holder in filter(None, holders):
        header, body = layout.panel(f"sightline_{holder.id_type}", default_closed=True)
        header.label(text=holder.name, icon="MATERIAL" if holder.id_type == "MATERIAL" else "OUTLINER_COLLECTION")
        if body:
            _blocking(body, holder, session.configured(holder) if session else {})


def _blocking(layout: Any, holder: Any, overridden: Values, names: Iterable[str] = table.SURFACE) -> None:
    """Draws how an object's, material's or collection's faces count. What is unset is dimmed: another decides."""
    column = layout.column(align=True)
    column.context_pointer_set("sightline_owner", holder)
    for name in names:
        row = column.row(align=True)
        row.active = stored_value(holder, name) is not None
        setting(row, holder.sightline, name, overridden)
        if can_remove(holder, name) and not holder.library:
            row.operator("sightline.reset_setting", text="", icon="LOOP_BACK", emboss=False).setting = name


CLASSES = (SIGHTLINE_PT_marker,)
