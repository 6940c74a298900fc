"""The operators that lay and edit a patrol, and that give a sweep."""

import math
from typing import Any

from bpy import props
from mathutils import Matrix, Vector

from ...core.arrays import vec3
from ...core.errors import SightlineError
from ...core.settings.patrols import POINT, SWEEP
from ...scene.patrols.design import kind_of, points_of, world_matrix
from ...scene.patrols.finder import PatrolFinder
from ...scene.properties.groups import operator_property
from ...scene.properties.overrides import is_editable
from ...scene.properties.values import metres_per_unit
from ..drawing.marks import halfway
from ..live import scheduler
from ..patrols import keys, points
from ..viewport import picking
from .base import EDITS, Operator, editable_scene, object_mode, role_in_force, select_only

# Pixels within which a click is on a point.
_ON_POINT = 14
_HINT = "Click the floor for a point, and drag to face.   Backspace: back.   Enter or right-click: done.   Esc: cancel"


def _walker(context: Any) -> Any:
    """The active object, or the walker of which it is a point."""
    active = context.object
    if not active or kind_of(active) != "point":
        return active
    session = scheduler.existing_session(context.scene)
    finder = session.patrol_finder if session else PatrolFinder()
    return next((walker for walker in finder.objects(context.scene, "walk") if active in points_of(walker)), None)


def _marker(context: Any) -> str | None:
    walker = _walker(context)
    if not walker or not (kind_of(walker) or role_in_force(context, walker) in ("observer", "target")):
        return "Select an observer, a target or a point of a patrol first"
    return None if is_editable(walker) else f'"{walker.name}" is linked from another file'


def _own_list(context: Any) -> str | None:
    walker = _walker(context)
    return None if points.is_local(walker) else f'"{walker.name}" is an override: change this in its own file'


def _not_sweeping(context: Any) -> str | None:
    return "It has a sweep. Remove that first" if kind_of(_walker(context)) == "sweep" else None


def _not_walking(context: Any) -> str | None:
    return "It has a patrol. Remove that first" if kind_of(_walker(context)) == "walk" else None


def _has_patrol(context: Any) -> str | None:
    return None if kind_of(_walker(context)) else "It has no patrol or sweep"


def _active_point(context: Any) -> str | None:
    return None if kind_of(context.object) == "point" else "Select a point of a patrol first"


_NEEDS = (object_mode, editable_scene, _marker)


def _begin(context: Any, walker: Any) -> list[Any]:
    """Gives a walker a patrol whose first point is where it stands, unless it has one. Returns any new point."""
    if kind_of(walker) == "walk" and points_of(walker):
        return []
    keys.refuse_steered(walker)
    scene = context.scene
    feet = keys.feet_of(walker, scheduler.session_of(scene).now(scene).snapshot)
    location = Vector(feet) / metres_per_unit(scene) if feet else world_matrix(walker).translation
    walker.sightline.patrol.points.clear()
    walker.sightline.patrol.kind = "walk"
    return [points.add(walker, scene, location, 0)]


def _next_index(context: Any, walker: Any) -> int:
    """Where a new point goes: after the active one, or else last."""
    listed = [row.object for row in walker.sightline.patrol.points]
    return listed.index(context.object) + 1 if context.object in listed else len(listed)


def _face(point: Any, heading: float) -> None:
    points.place(point, Matrix.Translation(world_matrix(point).translation) @ Matrix.Rotation(heading, 4, "Z"))
    point.sightline.patrol_point.use_facing = True


def _key(operator: Any, context: Any, walker: Any, *, replace: bool = False) -> str | None:
    """Keys the patrol at once, so that the operator's undo step has the keys. Returns a sentence for the status bar."""
    scene = context.scene
    session = scheduler.session_of(scene)
    result = session.now(scene)
    found, plan = session.patrol_finder.patrol_of(walker, scene), result.answers["patrols"].get(walker.name)
    if not plan:
        return None
    if plan.problem and replace:
        raise SightlineError(plan.problem)
    if plan.problem or (found.has_own_keys and not replace):
        operator.report({"WARNING"}, plan.problem or f'"{walker.name}" keeps its keys until you click Replace Keys')
        return None
    record = keys.rekey(found, plan.walks, scene, result.snapshot, afresh=replace)
    first, last = record.design.start, keys.last_frame(record)
    return f'"{walker.name}" loops every {(last - first) / record.design.fps:.1f} s, from frame {first} to {last}'


class SIGHTLINE_OT_lay_patrol(Operator):
    """Click points on the floor for it to walk between, for ever. They go after the selected point, or else last"""

    bl_idname, bl_label, bl_options = "sightline.lay_patrol", "Lay Patrol", {"UNDO"}
    needs = (*_NEEDS, _own_list, _not_sweeping)

    def run(self, context: Any) -> None:
        if not (context.area and context.area.type == "VIEW_3D" and self.options.is_invoke):
            raise SightlineError("Lay Patrol needs the mouse. A script can use add_patrol_point.")
        self._walker = _walker(context)
        self._first = _begin(context, self._walker)
        self._index = _next_index(context, self._walker)

    def invoke(self, context: Any, _event: Any) -> Any:
        if "FINISHED" not in self.execute(context):
            return {"CANCELLED"}
        self._added: list[Any] = []
        self._pressed_at: Vector | None = None
        picking.begin(context, self, _HINT)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> Any:
        region, pressed = picking.region_under(context, event), event.value == "PRESS"
        pixel = picking.mouse_pixel(region, event)
        if picking.is_navigation(event):
            return {"PASS_THROUGH"}
        if pressed and event.type == "ESC":
            return self._take_back(context)
        if pressed and event.type in (*picking.CONFIRM_KEYS, "RIGHTMOUSE"):
            return self._finish(context)
        if self._pressed_at is not None:
            self._aim(region, pixel, self._pressed_at)
            if event.type == "LEFTMOUSE" and event.value == "RELEASE":
                self._pressed_at = None
        elif pressed and self._added and (event.type == "BACK_SPACE" or (event.type == "Z" and event.ctrl)):
            self._remove([self._added.pop()])
        elif pressed and event.type == "LEFTMOUSE":
            if not picking.is_over_scene(context, event):  # The designer has gone on to the next button.
                return self._finish(context) | {"PASS_THROUGH"}
            start = picking.pixel_of(region, world_matrix(points_of(self._walker)[0]).translation)
            if start and (start - pixel).length < _ON_POINT * context.preferences.system.ui_scale:
                return self._finish(context) if self._added else {"RUNNING_MODAL"}
            if floor := self._floor_at(context, region, pixel):
                self._added.append(points.add(self._walker, context.scene, floor, self._index + len(self._added)))
                self._pressed_at = pixel
        return {"RUNNING_MODAL"}

    def cancel(self, context: Any) -> None:
        picking.end(context)

    def _floor_at(self, context: Any, region: Any, pixel: Vector) -> Vector | None:
        """Of the floors under a pixel, the first that can be walked to, so that a click passes through a roof."""
        floors = [*filter(None, [picking.under_pixel(context, region, pixel[:])])]
        floors += picking.floors_under_pixel(context, region, pixel[:])
        last = world_matrix(points_of(self._walker)[self._index + len(self._added) - 1]).translation
        scale, result = metres_per_unit(context.scene), scheduler.session_of(context.scene).result
        if self._walker.sightline.patrol.straight:
            return next(iter(floors), None)
        joined = (at for at in floors if result and result.queries.walk(vec3(last * scale), vec3(at * scale)).corners)
        # A shut door may be all that is in the way.
        return next(joined, None) or min(floors, key=lambda at: round(abs(at.z - last.z) * scale), default=None)

    def _aim(self, region: Any, pixel: Vector, pressed_at: Vector) -> None:
        at = world_matrix(self._added[-1]).translation
        if (aim := picking.dragged_to(region, pressed_at, pixel, at)) is not None:
            _face(self._added[-1], picking.heading_towards(at, aim))

    def _finish(self, context: Any) -> set[str]:
        if not self._added:
            return self._take_back(context)
        self.cancel(context)
        try:
            if message := _key(self, context, self._walker):
                self.report({"INFO"}, message)
        except SightlineError as error:  # The points stay, and are keyed once the level can be baked.
            self.report({"WARNING"}, str(error))
        return {"FINISHED"}

    def _take_back(self, context: Any) -> set[str]:
        self.cancel(context)
        self._remove([*self._first, *self._added])
        if self._first:
            self._walker.sightline.patrol.kind = "none"
        return {"CANCELLED"}

    def _remove(self, made: list[Any]) -> None:
        points.set_points(self._walker, [point for point in points_of(self._walker) if point not in made])
        points.delete(made)


class SIGHTLINE_OT_add_patrol_point(Operator):
    """Add a point after the selected one, half way to the next"""

    bl_idname, bl_label, bl_options = "sightline.add_patrol_point", "Insert Patrol Point", EDITS
    needs = (*_NEEDS, _own_list, _not_sweeping)
    location: props.FloatVectorProperty(
        name="Location", description="Unset: half way to the next point", subtype="TRANSLATION", options={"SKIP_SAVE"}
    )
    wait: operator_property(POINT["wait"])
    facing: props.FloatProperty(
        name="Facing", description="A turn about Z from +Y. Unset: the way that it walks", subtype="ANGLE",
        options={"SKIP_SAVE"},
    )  # fmt: skip

    def run(self, context: Any) -> str | None:
        walker, given = _walker(context), self.properties.is_property_set
        if not all(map(math.isfinite, (*self.location, self.facing))):
            raise SightlineError("location and facing must be real numbers.")
        if not (given("location") or kind_of(walker)):
            raise SightlineError(f'"{walker.name}" has no patrol yet: give a location.')
        _begin(context, walker)
        index = _next_index(context, walker)
        if not given("location"):
            self.location = _half_way(context, walker, index)
        point = points.add(walker, context.scene, self.location, index)
        point.sightline.patrol_point.wait = self.wait
        if given("facing"):
            _face(point, self.facing)
        if kind_of(context.object) == "point":
            context.view_layer.update()
            select_only(context, point)
        return _key(self, context, walker)


def _half_way(context: Any, walker: Any, index: int) -> Any:
    """The middle of the walk that leads on from the point before `index`, or else of the straight line."""
    scene, own = context.scene, points_of(walker)
    plan = scheduler.session_of(scene).now(scene).answers["patrols"].get(walker.name)
    if plan and plan.walks[index - 1 :] and (walk := plan.walks[index - 1]):
        return Vector(halfway(walk)) / metres_per_unit(scene)
    before, after = (world_matrix(own[at % len(own)]).translation for at in (index - 1, index))
    return (before + after) / 2


class SIGHTLINE_OT_move_patrol_point(Operator):
    """Have the selected point come earlier or later in its patrol"""

    bl_idname, bl_label, bl_options = "sightline.move_patrol_point", "Reorder Patrol Point", EDITS
    needs = (*_NEEDS, _own_list, _active_point)
    by: props.IntProperty(name="By", description="How many places later. Below 0: earlier", default=1)

    @classmethod
    def description(cls, _context: Any, properties: Any) -> str:
        return f"Have the selected point come {'earlier' if properties.by < 0 else 'later'} in its patrol"

    def run(self, context: Any) -> str | None:
        walker = _walker(context)
        own = points_of(walker)
        index = own.index(context.object)
        own.insert((index + self.by) % len(own), own.pop(index))
        points.set_points(walker, own)
        return _key(self, context, walker)


class SIGHTLINE_OT_remove_patrol_point(Operator):
    """Delete the selected point"""

    bl_idname, bl_label, bl_options = "sightline.remove_patrol_point", "Delete Patrol Point", EDITS
    needs = (*_NEEDS, _own_list, _active_point)

    def run(self, context: Any) -> str | None:
        walker, point = _walker(context), context.object
        own = points_of(walker)
        index = own.index(point)
        del own[index]
        points.set_points(walker, own)
        points.delete([point])
        select_only(context, own[max(index - 1, 0)] if own else walker)
        if not own:
            keys.remove(walker)
        return _key(self, context, walker) if own else None


class SIGHTLINE_OT_add_sweep(Operator):
    """Have it turn from side to side, for ever, about the way that it faces now. It keeps its tilt"""

    bl_idname, bl_label, bl_options = "sightline.add_sweep", "Add Sweep", EDITS
    needs = (*_NEEDS, _not_walking)
    angle: operator_property(SWEEP["angle"])
    seconds: operator_property(SWEEP["seconds"])
    pause: operator_property(SWEEP["pause"])

    def run(self, context: Any) -> str | None:
        patrol = context.object.sightline.patrol
        patrol.angle, patrol.seconds, patrol.pause, patrol.kind = self.angle, self.seconds, self.pause, "sweep"
        return _key(self, context, context.object)


class SIGHTLINE_OT_update_patrol(Operator):
    """Key the patrol or sweep afresh. This replaces the keys that it plays now, even those edited by hand"""

    bl_idname, bl_label, bl_options = "sightline.update_patrol", "Update Patrol Keys", EDITS
    needs = (*_NEEDS, _has_patrol)

    def run(self, context: Any) -> str | None:
        return _key(self, context, _walker(context), replace=True)


class SIGHTLINE_OT_remove_patrol(Operator):
    """Delete the patrol or sweep, with its points and its keys. Keys that were edited by hand stay"""

    bl_idname, bl_label, bl_options = "sightline.remove_patrol", "Remove Patrol", EDITS
    needs = (*_NEEDS, _own_list, _has_patrol)

    def run(self, context: Any) -> None:
        walker = _walker(context)
        own = points_of(walker)
        keys.remove(walker)
        if context.object != walker and walker.visible_get():
            select_only(context, walker)
        points.delete(own)


CLASSES = (
    SIGHTLINE_OT_lay_patrol,
    SIGHTLINE_OT_add_patrol_point,
    SIGHTLINE_OT_move_patrol_point,
    SIGHTLINE_OT_remove_patrol_point,
    SIGHTLINE_OT_add_sweep,
    SIGHTLINE_OT_update_patrol,
    SIGHTLINE_OT_remove_patrol,
)
