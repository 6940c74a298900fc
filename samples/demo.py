"""The demo: who stands where in the compound, how they move, and what must hold."""

import math
from pathlib import Path

import bpy

from . import compound, file, furnishing
from .compound import STOREY, TOWER_DECK
from .markers import configure, link, observer, route, rule, target, zone
from .modelling import Model, Paint, Point, begin_collection, place

PATH = Path(__file__).resolve().parent.parent / "addon" / "samples" / "demo.blend"
LAST_FRAME = 289  # Twelve seconds after the first, when every patrol is back where it began.
BUSH = (5.9, -7.1, 0)


def build() -> None:
    file.start("Compound")
    begin_collection("Guards")
    _sentries()
    _patrols()
    begin_collection("Intruders")
    _intruders()
    compound.build()
    begin_collection("Stealth")
    _yard_door()
    _hiding_places()
    configure(Paint.GLASS.material(), blocks_sight=False)
    _routes_and_rules()
    scene = bpy.context.scene
    scene.frame_end = LAST_FRAME
    configure(scene, use_frames=True, frame_start=1, frame_end=LAST_FRAME, frame_step=2)
    file.select("Gate Guard")
    file.set_view(centre=(4.2, -2.6, 0), distance=45, heading=-10, pitch=54)


def _intruders() -> None:
    # In pairs: a sense detects the first, and misses the second.
    target("Thief", (0.4, -6, 0), 20)
    target("Lookout", (4.9, -9.3, 0), 270, stance="crouch")
    target("Scout", (12.6, -4.5, 0), 0)
    target("Saboteur", (14.9, -7.4, 0), 300, stance="crouch")
    target("Runner", (-5.2, -14, 0), 90, running=True)
    target("Courier", (-10.9, -9.6, 0), 0, running=True)

    target("Porter", (-10.2, -3.6, 0), 340, running=True)
    target("Spy", BUSH, 250, stance="crouch")
    target("Player", (-15.2, -6.4, 0), 75)
    configure(furnishing.radio().place("Radio", (-3.6, 8.6, STOREY)), role="target")


def _sentries() -> None:
    guard = furnishing.guard
    observer("Gate Guard", guard(), (-3.6, -9.2, 0), 68, cone_range=11, cone_angle=75, hearing_range=10)
    observer("Sniper", guard(), (13.7, 8.3, TOWER_DECK), 180, pitch=24, strip_range=22, strip_width=3, strip_height=5)
    link("Ladder", (11.9, 9, 0), (13.2, 9, TOWER_DECK))


def _patrols() -> None:
    walker = observer("Yard Guard", furnishing.guard(), (0, 0, 0), 0, cone_range=6, cone_angle=70)
    _walk_round(walker, centre=(4, -3, 0.05), radius=2.7)

    pacer = observer("Balcony Guard", furnishing.guard(), (2, 2.8, STOREY), 90, cone_range=8, cone_angle=80)
    for frame, x, heading in (
        (1, 2, 90),
        (65, 6.5, 90),
        (81, 6.5, 180),
        (129, 6.5, 180),
        (145, 6.5, 270),
        (209, 2, 270),
        (225, 2, 180),
        (273, 2, 180),
        (LAST_FRAME, 2, 90),
    ):
        pacer.location.x = x
        _key(pacer, frame, heading)

    model = furnishing.security_camera()
    camera = observer("Camera", model, (-3.5, -0.3, 3.6), 0, pitch=28, eye_height=0, cone_range=9, cone_angle=50)
    # It starts turned away from the yard door, so that the rules also hold in a bake of the first frame alone.
    for frame, heading in ((1, 175), (37, 225), (97, 225), (157, 145), (253, 145), (LAST_FRAME, 175)):
        _key(camera, frame, heading)
    bpy.context.scene.frame_set(1)


def _yard_door() -> None:
    door = furnishing.sliding_door().place("Yard Door", (-7.76, 0, 0))
    opened, shut = -6.5, -5
    # It starts open, so that the rules also hold in a bake of the first frame alone.
    for frames, y in (((1, 13), opened), ((25, 65), shut), ((77, 97), opened), ((109, 265), shut), ((277,), opened)):
        door.location.y = y
        for frame in frames:
            door.keyframe_insert("location", index=1, frame=frame)
    bpy.context.scene.frame_set(1)


def _hiding_places() -> None:
    # Only the feet count, so it can be low. It takes in both sides of the door.
    zone("Dark Corner", Model().block(Paint.METAL, 2.8, 8, (-0.1, 0.25)), (-7.4, -7.85, 0), visibility=0.25)
    zone("Bush", Model().block(Paint.LEAVES, 2, 2, (-0.1, 1.1)), BUSH, crouch_visibility=0)
    # The zone does the hiding. The leaves are only for show.
    configure(furnishing.shrubs().place("Bush Leaves", BUSH), blocks_sight=False, blocks_movement=False)


def _key(marker: bpy.types.Object, frame: int, heading: float) -> None:
    marker.rotation_euler.z = math.radians(-heading)
    marker.keyframe_insert("rotation_euler", index=2, frame=frame)
    marker.keyframe_insert("location", frame=frame)


def _walk_round(marker: bpy.types.Object, centre: Point, radius: float) -> None:
    """One lap of a circle, by a Follow Path constraint."""
    curve = bpy.data.curves.new(f"{marker.name} Beat", "CURVE")
    curve.dimensions = "3D"
    spline, corners = curve.splines.new("POLY"), 24
    spline.use_cyclic_u = True
    spline.points.add(corners - 1)
    for corner, point in enumerate(spline.points):
        angle = math.tau * corner / corners
        point.co = (radius * math.cos(angle), radius * math.sin(angle), 0, 1)
    follow = marker.constraints.new("FOLLOW_PATH")
    assert isinstance(follow, bpy.types.FollowPathConstraint)
    follow.target, follow.use_curve_follow = place(curve.name, curve, centre), True
    with bpy.context.temp_override(object=marker):
        bpy.ops.constraint.followpath_path_animate(constraint=follow.name, frame_start=1, length=LAST_FRAME - 1)


def _routes_and_rules() -> None:
    route("Sneak to the radio", "Player", "Radio", stealth=True)
    route("Rush the tower", "Scout", "Sniper")
    # Not "*", which would also look from the bush and the dark corner.
    rule("The player starts unseen", "hidden", "*Guard", "Player")
    rule("The camera misses the player's start", "hidden", "Camera", "Player")
    rule("The bush hides the spy", "hidden", "*Guard", "Spy")
    rule("The crates hide the lookout from the gate", "hidden", "Gate Guard", "Lookout")
    rule("The sniper covers the lane", "seen", "Sniper", "Scout")
    rule("Running past the gate is heard", "heard", "Gate Guard", "Runner")
    rule("The service yard is out of earshot", "unheard", "Gate Guard", "Courier")
    rule("The sniper can back up the gate", "reachable", "Sniper", "Gate Guard", limit=35)
    rule("The radio can be reached unseen", "stealth_route", route="Sneak to the radio")
