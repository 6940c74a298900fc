"""Starts a sample's file, and leaves it ready to be opened."""

import math
from pathlib import Path

import bpy
from mathutils import Euler

from .modelling import Point


def start(name: str) -> None:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.context.scene.name = name
    bpy.context.scene.render.filepath = "//"


def select(name: str) -> None:
    view_layer, chosen = bpy.context.view_layer, bpy.data.objects[name]
    view_layer.objects.active = chosen
    view_layer.active_layer_collection = view_layer.layer_collection.children[chosen.users_collection[0].name]
    chosen.select_set(True)


def set_view(centre: Point, distance: float, heading: float, pitch: float) -> None:
    """The view that the file opens with, the sidebar showing. `pitch` is in degrees below the horizon."""
    (area,) = (area for area in bpy.data.screens["Layout"].areas if area.type == "VIEW_3D")
    space = area.spaces.active
    assert isinstance(space, bpy.types.SpaceView3D)
    view = space.region_3d
    view.view_location, view.view_distance = centre, distance
    view.view_rotation = Euler((math.radians(90 - pitch), 0, math.radians(-heading))).to_quaternion()
    space.show_region_ui = True
    space.clip_start = 0.1
    shading, overlay = space.shading, space.overlay
    shading.show_shadows = shading.show_cavity = True
    shading.studio_light, shading.shadow_intensity = "paint.sl", 0.35
    bpy.context.scene.display.light_direction = (0.45, 0.75, 0.5)
    overlay.show_floor = overlay.show_axis_x = overlay.show_axis_y = False
    overlay.show_cursor = overlay.show_relationship_lines = False


def save(path: Path) -> None:
    bpy.data.batch_remove([workspace for workspace in bpy.data.workspaces if workspace.name != "Layout"])
    bpy.context.preferences.filepaths.save_version = 0
    bpy.ops.wm.save_as_mainfile(filepath=str(path), compress=True)
