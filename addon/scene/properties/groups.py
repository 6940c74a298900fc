"""The panel's properties, made from the settings table. Their names and enum numbers are the .blend format.

They hold metres and degrees whatever the scene's units. Beside each is a display property, `shown_<name>`, that stores
nothing: it reads the value in force, in the scene's units, and writes the real property. `shown` picks which to draw.
"""

import math
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import bpy

from ...core.limits import MAX_COORDINATE
from ...core.settings import patrols, table
from ...core.settings.setting import Setting, SettingTable
from . import keys, row_names
from .overrides import is_linked_sense, reference_of
from .values import (
    GROUP,
    GROUP_IS_SEPARATE,
    RULE_ROW,
    SENSE_ROW,
    custom_property_senses,
    default_of,
    has_fallback,
    metres_per_unit,
    own_holders,
    remove,
    stored_value,
    value_in_force,
)

# Each is called with the object, material, collection or scene whose setting was written.
# Blender sends no depsgraph update for that.
listeners: list[Callable[[Any], None]] = []
_muted = ContextVar("muted", default=False)

# The stubs say that these return nothing.
props: Any = bpy.props

# Lets a path property hold `//`, on the versions that ask for that to be declared.
RELATIVE: set[Any] = {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5, 0) else set()

_SHOWN_PREFIX = "shown_"
_UNIT_NAMES = {"°": "degrees", "s": "seconds", "m/s": "metres a second"}
# What a rule in the panel gets if its kind needs a value that it lacks.
_RULE_FALLBACKS = {"limit": 50.0, "route": "*"}
_NOT_KEYED = ("role", "kind", "team")
_registered: list[type] = []
# Blender never lets go of property callbacks, and through their globals they hold `bpy`, which then cannot shut down:
# the process crashes or hangs at exit. Python does empty the globals of a module that is itself still referred to.
_THIS_MODULE = sys.modules[__name__]


def notify(owner: Any) -> None:
    """Tells the listeners that `owner` changed. Call it after what Blender does not report, such as adding a row."""
    # A script's handler may write a setting on a render's thread, which has no context and must not add to the scene.
    on_main_thread = threading.get_ident() == threading.main_thread().ident
    scene: Any = on_main_thread and (owner if owner.id_type == "SCENE" else bpy.context.scene)
    if scene and not scene.library and not scene.sightline.is_property_set("version"):
        scene.sightline.version = table.FORMAT_VERSION
    for listener in () if _muted.get() else listeners:
        listener(owner)


@contextmanager
def listeners_muted() -> Iterator[None]:
    """Keeps the listeners from being told of settings that are written inside it."""
    before = _muted.set(True)
    try:
        yield
    finally:
        _muted.reset(before)


def unset(owner: Any, name: str) -> set[str]:
    """Takes a setting off an object, material or collection, so that the next source in priority decides.

    Its keys and drivers go with it. This and the next three return the remarks of `keys.drop`.
    """
    remarks = keys.drop({owner, *own_holders(owner)}, {name})
    remove(owner, name)
    # An override gets the linked file's value back on opening, so it gets it now.
    if (reference := reference_of(owner)) and reference.sightline.is_property_set(name):
        setattr(owner.sightline, name, getattr(reference.sightline, name))
    notify(owner)
    return remarks


def reset(obj: Any, *names: str) -> set[str]:
    """Gives an object the settings' defaults. Where data that it shares sets or keys one, the panel overrides that."""
    remarks = set()
    for name in names:
        remarks |= unset(obj, name)
        if stored_value(obj, name) not in (None, default := default_of(obj, name)) or keys.animates(obj.data, name):
            setattr(obj.sightline, name, default)
    return remarks


def clear_senses(obj: Any) -> set[str]:
    """Leaves an object with no extra senses, in the panel's list or in custom properties.

    An override cannot lose the linked file's rows, so those are turned off.
    """
    remarks = keys.drop({obj, *own_holders(obj)}, {"senses"})
    obj.sightline.senses.clear()
    for row in obj.sightline.senses:
        row.range = 0
    if reference_of(obj) and custom_property_senses(obj):
        remarks.add(f'"{obj.name}" keeps the senses that custom properties give it: they are in a linked file')
    elif custom_property_senses(obj):
        remove(obj, "senses")
        # A list that has been added to is stored even when empty, and then overrides that of shared data.
        obj.sightline.senses.add()
        obj.sightline.senses.clear()
    notify(obj)
    return remarks


def new_sense(obj: Any, name: str) -> Any:
    """A row for an extra sense, with the defaults. A linked file's row of this name that is off is used again."""
    rows = obj.sightline.senses
    row = next((row for row in rows if row.name == name and is_linked_sense(row) and not row.range), None)
    if row is None:
        return rows.add()
    for setting in filter(row.is_property_set, SENSE_ROW):
        setattr(row, setting, SENSE_ROW[setting].default or row.bl_rna.properties[setting].default)
    return row


def drop_stray_keys(obj: Any) -> set[str]:
    """Removes the keys of extra senses that are gone, and of settings that a sense's kind does not have."""
    return keys.trim_senses(obj, lambda row: table.SENSES[row.kind])


def shown(group: Any, name: str) -> str:
    """The property to draw for a setting: itself, which can be keyed, unless it would display a wrong value.

    The choice does not hang on whether the setting is set, since a button that is swapped in mid-drag lets go.
    """
    if not hasattr(group, _SHOWN_PREFIX + name):
        return name
    in_other_units = group.bl_rna.properties[name].unit == "LENGTH" and metres_per_unit(bpy.context.scene) != 1
    return _SHOWN_PREFIX + name if in_other_units or has_fallback(group, name) else name


def frame_range(scene: Any) -> range | None:
    """The frame range saved in the panel, if it is switched on. `SceneReader.frame_range` has the one in force."""
    if not scene.is_property_set(GROUP) or not scene.sightline.use_frames:
        return None
    settings = scene.sightline
    return range(settings.frame_start, max(settings.frame_end, settings.frame_start) + 1, settings.frame_step)


def operator_property(setting: Setting) -> Any:
    """A setting as an argument of an operator."""
    return _property(setting, default=setting.default)


def register() -> None:
    """Registers the property groups, unless they exist, as when the wheel runs beside the enabled extension."""
    if hasattr(bpy.types.Object, GROUP):
        return
    faces = _group("SightlineFaces", table.FACES)
    groups = {"Object": _object_group(), "Material": faces, "Collection": faces, "Scene": _scene_group()}
    for type_name, group in groups.items():
        setattr(
            getattr(bpy.types, type_name), GROUP, props.PointerProperty(type=group, override={"LIBRARY_OVERRIDABLE"})
        )
    bpy.app.handlers.load_post.append(bpy.app.handlers.persistent(_drop_stale_copies))


def unregister() -> None:
    if not _registered:
        return
    bpy.app.handlers.load_post.remove(_drop_stale_copies)
    for type_name in ("Object", "Material", "Collection", "Scene"):
        delattr(getattr(bpy.types, type_name), GROUP)
    while _registered:
        bpy.utils.unregister_class(_registered.pop())


def _object_group() -> Any:
    name = _text("Name", "What the report calls this sense", override={"LIBRARY_OVERRIDABLE"})
    sense = _group("SightlineSense", SENSE_ROW, keyed=True, name=name)
    return _group("SightlineObject", table.OBJECT, keyed=True, **_list("sense", sense), **_patrol_groups())


def _patrol_groups() -> dict[str, Any]:
    """What a walker and each of its points store. `scene.patrols` reads it."""
    overridable = {"override": {"LIBRARY_OVERRIDABLE"}}
    row = _group("SightlinePatrolRow", {}, object=props.PointerProperty(type=bpy.types.Object, **overridable))
    patrol = _group(
        "SightlinePatrol",
        patrols.PATROL,
        points=props.CollectionProperty(type=row, **overridable),
        was_keyed=props.BoolProperty(options={"HIDDEN"}, **overridable),
    )
    point = _group("SightlinePatrolPoint", patrols.POINT, tag=props.StringProperty(options={"HIDDEN"}))
    return {
        "patrol": props.PointerProperty(type=patrol, **overridable),
        "patrol_point": props.PointerProperty(type=point, **overridable),
    }


def _scene_group() -> Any:
    row = {
        "name": props.StringProperty(name="Name", description="What the report calls it", update=_name_written),
        "auto_name": _switch("Automatic Name", "Name it after what it says, as that changes. Typing ends this", False),
        "made_name": props.StringProperty(name="Last Automatic Name", options={"HIDDEN"}),
        "enabled": _switch("Enabled", "Bake it", True),
    }
    route = _group(
        "SightlineRoute",
        table.ROUTE,
        start=_text("From", "The marker that it starts at. Leave empty to use a point"),
        end=_text("To", "The marker that it ends at. Leave empty to use a point"),
        start_point=_point("From Point", "Where it starts, if no marker is named"),
        end_point=_point("To Point", "Where it ends, if no marker is named"),
        **row,
    )
    rule = _group(
        "SightlineRule",
        RULE_ROW,
        start=_text("From", table.RULE["from"].help),
        end=_text("To", table.RULE["to"].help),
        shown_seconds=props.FloatProperty(
            name="Limit",
            unit="TIME_ABSOLUTE",
            description="The most that the teams' arrivals may differ, or the soonest that they may see each other",
            min=0.01,
            get=lambda rule: rule.limit,
            set=lambda rule, seconds: setattr(rule, "limit", seconds),
            step=10,
            precision=1,
            options=set(),
        ),
        **row,
    )
    return _group(
        "SightlineScene",
        {},
        version=props.IntProperty(default=table.FORMAT_VERSION, options={"HIDDEN"}),
        imported_from=props.StringProperty(options={"HIDDEN"}),
        import_warnings=props.StringProperty(options={"HIDDEN"}),
        agent=props.PointerProperty(type=_group("SightlineAgent", table.AGENT)),
        bake=props.PointerProperty(type=_group("SightlineBake", table.BAKE)),
        config=_text(
            "Config File",
            "Its settings win over the panel's. Leave empty to use <level>.sightline.toml beside the level",
            subtype="FILE_PATH",
            options=RELATIVE,
        ),
        use_frames=_switch("Frame Range", "Bake a range of frames, and not only the current one", False),
        frame_start=_frame("Start", "The first frame to bake", default=1),
        frame_end=_frame("End", "The last frame to bake", default=250),
        frame_step=_frame("Step", "Bake every so many frames", default=1, min=1),
        **_list("route", route),
        **_list("rule", rule),
    )


def _group(type_name: str, settings: SettingTable, /, keyed: bool = False, **extra: Any) -> Any:
    properties = dict(extra)
    for name, setting in settings.items():
        options = {"ANIMATABLE"} if keyed and name not in _NOT_KEYED else set()
        default = {} if setting.default is None else {"default": setting.default}
        update = _kind_written if setting is table.SENSE_KIND else _written
        properties[name] = _property(
            setting, update=update, options=options, override={"LIBRARY_OVERRIDABLE"}, **default
        )
        if setting.kind != "text" or setting.default is not None:
            properties[_SHOWN_PREFIX + name] = _shown_property(setting)
    group = type(type_name, (bpy.types.PropertyGroup,), {"__annotations__": properties, "settings": settings})
    bpy.utils.register_class(group)
    _registered.append(group)
    return group


def _property(setting: Setting, **options: Any) -> Any:
    unit = _UNIT_NAMES.get(setting.unit)
    options |= {"name": setting.label, "description": f"{setting.help} ({unit})" if unit else setting.help}
    match setting.kind:
        case "switch":
            return props.BoolProperty(**options)
        case "count":
            return props.IntProperty(min=int(setting.low), max=int(setting.high), **options)
        case "word":
            items = [(word, word.replace("_", " ").title(), "", at) for at, word in enumerate(setting.choices)]
            return props.EnumProperty(items=items, **options)
        case "number":
            return props.FloatProperty(**{"min": setting.low, "max": setting.high, **_display(setting), **options})
    return props.StringProperty(**options)


def _display(setting: Setting) -> dict[str, Any]:
    if setting.unit == "m":
        return {"unit": "LENGTH", "step": 10 if setting.high >= MAX_COORDINATE else 1}
    if setting.unit == "s":
        return {"unit": "TIME_ABSOLUTE", "step": 10}
    if setting.unit == "°":
        return {"step": 100, "precision": 1}
    return {"subtype": "FACTOR"} if setting.high == 1 else {"step": 10}


def _shown_property(setting: Setting) -> Any:
    """The `shown_<name>` display property of a setting."""
    name, choices, is_length = setting.name, setting.choices, setting.unit == "m"

    def read(group: Any) -> Any:
        value = value_in_force(group, name)
        if choices:
            return choices.index(value)
        return value / metres_per_unit(bpy.context.scene) if is_length else value

    def write(group: Any, value: Any) -> None:
        # Blender records an override of this beside that of the real property, and writes both when a file opens.
        if group.id_data.override_library and (value == read(group) or _nearly(value, read(group))):
            return
        if is_length:
            value *= metres_per_unit(bpy.context.scene)
        setattr(group, name, choices[value] if choices else value)

    # In scene units the range is unknown; the real property holds the value to it.
    unbounded = {"min": -1e12 if setting.low < 0 else 0.0, "max": 1e12} if is_length else {}
    return _property(setting, get=read, set=write, options=set(), override={"LIBRARY_OVERRIDABLE"}, **unbounded)


def _nearly(value: Any, other: Any) -> bool:
    """Whether two values are the same number, as far as 32 bits tell."""
    return isinstance(value, float) and math.isclose(value, other, rel_tol=1e-6)


def _list(noun: str, row: Any) -> dict[str, Any]:
    return {
        f"{noun}s": props.CollectionProperty(type=row, override={"LIBRARY_OVERRIDABLE", "USE_INSERTION"}),
        f"active_{noun}": props.IntProperty(name=f"Active {noun.title()}", options=set()),
    }


def _text(label: str, help: str, **options: Any) -> Any:
    return props.StringProperty(name=label, description=help, update=_written, **options)


def _switch(label: str, help: str, default: bool) -> Any:
    return props.BoolProperty(name=label, description=help, default=default, update=_written, options=set())


def _frame(label: str, help: str, **options: Any) -> Any:
    return props.IntProperty(name=label, description=help, update=_written, options=set(), **options)


def _point(label: str, help: str) -> Any:
    return props.FloatVectorProperty(
        name=label, description=help, subtype="TRANSLATION", update=_written, options=set()
    )


def _written(group: Any, _context: Any) -> None:
    """The update callback of every setting. It fills in the fields that a rule needs, then tells the listeners."""
    if hasattr(group, "expect"):
        if group.expect in table.TIME_LIMITS and not group.limit:
            group.limit = table.TIME_LIMITS[group.expect]
        for name in _RULE_FALLBACKS.keys() & table.RULE_FIELDS[group.expect][0]:
            if not getattr(group, name):
                setattr(group, name, _RULE_FALLBACKS[name])
    if hasattr(group, "auto_name"):
        row_names.refresh(group)
    notify(group.id_data)


def _name_written(row: Any, context: Any) -> None:
    row_names.note_typed(row)
    _written(row, context)


def _kind_written(sense: Any, context: Any) -> None:
    drop_stray_keys(sense.id_data)
    _written(sense, context)


def _drop_stale_copies(*_: object) -> None:
    """Deletes the copy of a 4.x file's groups that Blender 5 leaves in custom properties, which glTF would export."""
    data: Any = bpy.data
    if GROUP_IS_SEPARATE and tuple(data.version) < (5, 0):
        for owner in (*data.objects, *data.materials, *data.collections, *data.scenes):
            if GROUP in owner and owner.is_property_set(GROUP) and not owner.library:
                del owner[GROUP]
