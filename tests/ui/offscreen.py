"""Run as a script: paints the overlay of a level from above, without a window, and saves the pixels."""

import os
import sys

import bpy
import gpu
import numpy as np
from mathutils import Matrix

from addon import extension
from addon.ui.live import scheduler
from addon.ui.viewport import overlay

SIZE, METRES = 400, 20


def start_gpu():
    if hasattr(gpu, "init"):
        gpu.init()
        return
    scene = bpy.context.scene  # Before Blender 5, only a render starts it.
    scene.render.engine, scene.render.resolution_x, scene.render.resolution_y = "BLENDER_WORKBENCH", 4, 4
    bpy.ops.render.render()


def paint(scene):
    scheduler.session_of(scene).finish(scene)
    with gpu.types.GPUOffScreen(SIZE, SIZE).bind():
        target = gpu.state.active_framebuffer_get()
        gpu.state.depth_mask_set(True)
        gpu.state.color_mask_set(True, True, True, True)
        target.clear(color=(0, 0, 0, 1), depth=1.0)
        gpu.matrix.load_matrix(Matrix())
        gpu.matrix.load_projection_matrix(Matrix.Diagonal((2 / METRES, 2 / METRES, -0.02, 1)))
        overlay.paint_scene(scene)
        return np.array(target.read_color(0, 0, SIZE, SIZE, 4, 0, "FLOAT").to_list())[..., :3]


def main(level, out):
    start_gpu()
    extension.register()
    bpy.ops.wm.open_mainfile(filepath=level)
    scene, pictures = bpy.context.scene, {}
    pictures["fresh"] = paint(scene)
    scene.sightline_view.colour_cone = (0, 1, 0)
    pictures["green"] = paint(scene)
    scene.sightline_view.live = False
    bpy.data.objects["Player"].location.x += 1
    pictures["stale"] = paint(scene)
    np.savez(out, **pictures)
    os._exit(0)  # `bpy` can crash while it shuts its GPU down.


if __name__ == "__main__":
    main(*sys.argv[1:])
