"""The operators that add the navmesh to the scene as an ordinary mesh."""

from typing import Any

from bpy import props

from ...core.errors import SightlineError
from ...scene.properties.values import metres_per_unit
from ..live import scheduler
from .baking import floor_map_chosen
from .base import EDITS, Operator, editable_scene, new_object, object_mode, select_only

_NO_FLOOR = "The level has no walkable floor. Check the agent's size and the scene's unit scale."


def _add(context: Any, mesh: Any, role: str) -> None:
    made = new_object(context, mesh.name, mesh)
    made.sightline.role = role
    select_only(context, made)


class SIGHTLINE_OT_make_navmesh(Operator):
    """Add the navmesh to the scene as an ordinary mesh, to edit or to export to an engine"""

    bl_idname, bl_label, bl_options = "sightline.make_navmesh", "Make Navmesh Object", EDITS
    needs = (object_mode, editable_scene)
    use_as_navmesh: props.BoolProperty(
        name="Use as the Navmesh", description="Walk on this mesh from now on, edits and all, instead of baking one"
    )

    def run(self, context: Any) -> str:
        from .floor_meshes import navmesh

        data = scheduler.session_of(context.scene).now(context.scene).navmesh
        if not data or not len(data.triangles):
            raise SightlineError(_NO_FLOOR)
        _add(context, navmesh(data, metres_per_unit(context.scene)), "navmesh" if self.use_as_navmesh else "ignore")
        return f"Made a navmesh of {len(data.triangles):,} triangles"


class SIGHTLINE_OT_make_map_mesh(Operator):
    """Add the navmesh to the scene, cut into the map's squares, with the floor map as a colour attribute"""

    bl_idname, bl_label, bl_options = "sightline.make_map_mesh", "Make Coloured Navmesh", EDITS
    needs = (object_mode, editable_scene, floor_map_chosen)

    def run(self, context: Any) -> str:
        from ...report.floor_maps import floor_map_of
        from ..drawing.floors import map_inks
        from ..drawing.marks import MAP_LIFT
        from .floor_meshes import coloured_navmesh

        scene = context.scene
        result, options = scheduler.session_of(scene).fresh_floor_map(scene)
        found = floor_map_of(result, options.floor, *options.floor_choice)
        if isinstance(found, str):
            raise SightlineError(f"This bake has no {options.floor} map. {found}")
        assert result.navmesh
        colours = [scene.sightline_view.colour_of(ink) for ink in map_inks(found)]
        _add(context, coloured_navmesh(result.navmesh, options.floor, found, colours, metres_per_unit(scene)), "ignore")
        context.object.location.z = MAP_LIFT[2] / metres_per_unit(scene)
        return f'The colour attribute "{options.floor}" holds the map. Set the shading\'s Color to Attribute to see it'


CLASSES = (SIGHTLINE_OT_make_navmesh, SIGHTLINE_OT_make_map_mesh)
