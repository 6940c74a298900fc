"""The operators' base class, the conditions that they need to run, and helpers for objects."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar

import bpy

from ...core.wording import listed
from ...scene.properties import keys
from ...scene.properties.values import newer_format, role_of
from .. import errors
from ..live import blender_jobs, scheduler

if TYPE_CHECKING:
    from ...core.result import Result

# Gives the reason why an operator cannot run, or None if it can.
Need = Callable[[Any], str | None]
EDITS: Any = {"REGISTER", "UNDO"}


class Operator(bpy.types.Operator):
    """An operator whose disabled button says why, and whose exceptions become error messages.

    A subclass lists its `needs` and implements `run`, which may return a sentence for the status bar.
    """

    needs: ClassVar[tuple[Need, ...]] = ()

    @classmethod
    def poll(cls, context: Any) -> bool:
        reason = blender_jobs.WAITING if blender_jobs.running() else newer_format(context.scene)
        reason = reason or next(filter(None, (need(context) for need in cls.needs)), None)
        if reason:
            cls.poll_message_set(reason)
        return not reason

    def execute(self, context: Any) -> Any:
        try:
            message = self.run(context)
        except Exception as error:
            self.report({"ERROR"}, errors.sentence(error))
            return {"CANCELLED"}
        if message:
            self.report({"INFO"}, message)
        scheduler.redraw()
        return {"FINISHED"}

    def run(self, context: Any) -> str | None:
        raise NotImplementedError

    def report_keys(self, remarks: set[str]) -> None:
        """Tells the user what became of the keys and drivers of the settings that were removed."""
        for remark in sorted(remarks, key=lambda remark: remark != keys.REMOVED):
            self.report({"INFO" if remark == keys.REMOVED else "WARNING"}, remark)

    def editable_selected(self, context: Any) -> list[Any]:
        """The selected objects that can be edited. It warns of the others, but for the active one."""
        if linked := [each.name for each in context.selected_objects if each.library and each != context.object]:
            self.report({"WARNING"}, f"Linked from another file, and left as before: {listed(linked)}")
        return list(context.selected_editable_objects)

    def with_whole_bake(self, context: Any, use: "Callable[[Result], str]") -> str | None:
        """Hands `use` the bake that the command line would give, and returns a sentence for the status bar.

        A script waits for the bake. After a click, it runs from the timer.
        """
        session = scheduler.session_of(context.scene)
        session.request(context.scene, use)
        if self.options.is_invoke and not bpy.app.background:
            return "Baking. The Sightline tab shows the outcome"
        session.finish(context.scene)
        return session.notice


def object_mode(context: Any) -> str | None:
    return None if context.mode == "OBJECT" else "Switch to Object Mode first"


def editable_scene(context: Any) -> str | None:
    if context.scene.override_library:
        return "The scene is an override: change this in its own file"
    return "The scene is linked from another file" if context.scene.library else None


def editable_selection(context: Any) -> str | None:
    if not context.selected_objects:
        return "Select an object first"
    return None if context.selected_editable_objects else "The selection is linked from another file"


def editable_object(context: Any) -> str | None:
    if not context.object:
        return "Select an object first"
    return f'"{context.object.name}" is linked from another file' if context.object.library else None


def active_observer(context: Any) -> str | None:
    return (
        None if context.object and role_in_force(context, context.object) == "observer" else "Select an observer first"
    )


def role_in_force(context: Any, owner: Any) -> str | None:
    """An object's role, or None. The config file's wins, once the scene has been read."""
    session = scheduler.existing_session(context.scene)
    return (session.configured(owner).get("role") if session else None) or role_of(owner)


def select_only(context: Any, owner: Any) -> None:
    for other in context.selected_objects:
        other.select_set(False)
    owner.select_set(True)
    context.view_layer.objects.active = owner


def new_object(context: Any, name: str, data: Any) -> Any:
    """Adds an object to the active collection, or the scene's if that is linked or hidden, and to any local view."""
    made: Any = bpy.data.objects.new(name, data)
    active = context.view_layer.active_layer_collection
    usable = active.is_visible and not (active.collection.library or active.collection.override_library)
    (active.collection if usable else context.scene.collection).objects.link(made)
    if getattr(context.space_data, "local_view", None):
        context.view_layer.update()
        made.local_view_set(context.space_data, True)
    return made
