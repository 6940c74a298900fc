"""Remakes the pictures of the viewport in docs/images: `python -m tools.screenshots [BLENDER]`."""

import math
import subprocess
import sys
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from tools.window import ROOT, Steps, Window, run

SCREEN = (1700, 960)
TUTORIAL, TUTORIAL_SCREEN = f"{ROOT / 'tests' / 'ui' / 'tutorial_steps.py'}:follow", (1280, 860)
# On the demo's wall, which a player gets onto from the terrace.
OVER_THE_GATE = (-2.2, -12, 3.3)
# What is added to the demo for it to guess at: each box's centre and size.
HELPERS = {
    "Trigger_Alarm": ((0, -8, 1.25), (5, 4, 2.5)),
    "PlayerClip": ((-7, -13, 1.5), (7, 0.3, 3)),
    "Navmesh": ((8, -14, 0.05), (3, 2, 0.1)),
}


def main(blender: str = str(ROOT / "tools" / "blender")) -> None:
    for scenario, screen in ((f"{Path(__file__).resolve()}:pose", SCREEN), (TUTORIAL, TUTORIAL_SCREEN)):
        with TemporaryDirectory() as folder:
            run(blender, scenario, Path(folder), screen, timeout=1200)
            for picture in Path(folder).rglob("*.ppm"):
                path = ROOT / "docs" / "images" / picture.relative_to(folder).with_suffix(".png")
                subprocess.run(["convert", picture, "+dither", "-colors", "255", "-strip", f"PNG8:{path}"], check=True)


def pose(window: Window) -> Steps:
    bpy: Any = import_module("bpy")

    def photograph(
        name: str, centre: tuple[float, ...] = (), distance: float = 0, pitch: float = 50, turn: float = 0.2
    ) -> Steps:
        if centre:
            view = window.space.region_3d
            view.view_location, view.view_distance = centre, distance
            view.view_rotation = import_module("mathutils").Euler((math.radians(90 - pitch), 0, turn)).to_quaternion()
        window.space.show_region_toolbar = window.space.show_region_tool_header = False
        window.space.overlay.show_text = window.space.show_gizmo_navigate = False
        yield from window.settle()
        window.photograph(name, window.place["area"])

    def toggle(*panels: str) -> Steps:
        for panel in panels:
            yield from window.click((yield from window.scroll_to(panel)))
            yield from window.settle()

    def show_only(*layers: str, floor: str = "none") -> None:
        settings = bpy.context.scene.sightline_view
        settings.floor = floor
        for name in ("shapes", "footprints", "hearing", "rays", "targets", "routes", "handles"):
            setattr(settings, f"show_{name}", name in layers)

    bpy.ops.sightline.open_demo()
    yield from window.settle()
    yield from photograph("viewport", (4.4, -3.0, 0), 42, 46)
    bpy.ops.sightline.show(kind="pair", name="Gate Guard", sense="cone", target="Lookout")
    yield from window.scroll_to_top("Guards and Stealth")
    yield from photograph("why")
    bpy.ops.sightline.show(kind="none")

    window.space.show_region_ui = False
    bpy.context.object.select_set(False)
    show_only("shapes", "targets", floor="exposure")
    yield from photograph("exposure", (0.5, -2.5, 0), 45, 58)
    show_only(floor="navmesh")
    bpy.context.scene.sightline_view.floor_by_island = True
    yield from photograph("navmesh")
    bpy.context.scene.sightline_view.floor_by_island = False
    show_only("shapes", "footprints", "routes", "targets")
    stealth = next(route for route in window.session.overall_result.routes if route.schedule)
    bpy.context.scene.frame_set(round(0.63 * stealth.seconds * bpy.context.scene.render.fps))
    yield from photograph("stealth", (-3, -2.2, 1), 28, 42, turn=0.85)

    bpy.context.scene.frame_set(1)
    show_only(floor="navmesh")
    bpy.context.view_layer.objects.active = None
    bpy.ops.sightline.show_way(location=OVER_THE_GATE)
    yield from window.open_tab()
    yield from toggle("Guards and Stealth")
    yield from window.scroll_to("Add Observer")
    yield from photograph("way", (4.4, -3.0, 0), 42, 46)
    bpy.ops.sightline.show(kind="none")

    show_only("targets", floor="exposure")
    bpy.ops.sightline.slice_storey(action="toggle")
    window.space.shading.show_shadows = False  # What is cut away would still cast them.
    yield from toggle("Slice Storey")
    yield from photograph("slicer", (4.4, -2.5, 0), 42, 58)
    window.space.shading.show_shadows = True
    yield from toggle("Slice Storey")
    bpy.ops.sightline.slice_storey(action="toggle")

    show_only()
    bpy.context.scene.sightline.use_frames = False
    for name, (centre, size) in HELPERS.items():
        bpy.ops.mesh.primitive_cube_add(size=1, location=centre, scale=size)
        bpy.context.object.name, bpy.context.object.display_type = name, "SOLID" if name == "Navmesh" else "WIRE"
    bpy.context.object.select_set(False)
    bpy.context.view_layer.objects.active = None
    bpy.context.scene.sightline_view.show_blocking = True
    yield from window.open_tab()
    yield from toggle("Map Review", "Guesses")
    yield from photograph("blocking", (4.4, -3.0, 0), 42, 46)

    bpy.ops.wm.open_mainfile(filepath=str(ROOT / "samples" / "arena.blend"))
    yield
    window.space.show_region_tool_header = False
    yield from window.open_tab()
    bpy.context.view_layer.objects.active = None
    yield from window.settle()
    failed = next(rule.name for rule in window.session.overall_result.rules if not rule.passed)
    bpy.context.scene.sightline.active_rule = bpy.context.scene.sightline.rules.find(failed)
    yield from toggle("Guards and Stealth", "Map Review", "Gating")
    bpy.ops.sightline.show(kind="rule", name=failed)
    yield from photograph("witness", (5.5, -1.5, 0), 47, 55)

    bpy.ops.sightline.show(kind="none")
    show_only(floor="arrival")
    settings = bpy.context.scene.sightline_view
    settings.show_witnesses, settings.show_arrivals, settings.show_contacts = False, True, True
    yield from toggle("Gating", "Map Review", "Teams")
    yield from photograph("teams", (6.5, -1.5, 0), 50, 72)


if __name__ == "__main__":
    main(*sys.argv[1:])
