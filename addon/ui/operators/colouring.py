"""Writing the overlay's colours to the objects, for renders, and taking them off again."""

from typing import Any

from mathutils import Color

from ...core.wording import plural
from ..live import scheduler
from .base import EDITS, Operator

# A custom property, so that it follows renaming, saving and undo. Blender hides one that starts with an underscore.
SAVED_COLOUR = "_colour_before_sightline"


def _coloured(context: Any) -> list[Any]:
    return [owner for owner in context.scene.objects if SAVED_COLOUR in owner and not owner.library]


def _restore(context: Any) -> int:
    coloured = _coloured(context)
    for owner in coloured:
        owner.color = owner[SAVED_COLOUR]
        del owner[SAVED_COLOUR]
    return len(coloured)


class SIGHTLINE_OT_write_colours(Operator):
    """Set each detected target's object colour to that of the sense that found it, for renders. Materials stay"""

    bl_idname, bl_label, bl_options = "sightline.write_colours", "Write Object Colours", EDITS

    def run(self, context: Any) -> str:
        from ..drawing.figures import KINDS, targets_by_ink

        scene, session = context.scene, scheduler.session_of(context.scene)
        result = session.now(scene)
        targets = result.snapshot.targets
        found = targets_by_ink(result.senses, len(targets))
        _restore(context)
        for kind in KINDS:
            colour = Color(scene.sightline_view.colour_of(kind)).from_srgb_to_scene_linear()
            for index in found[kind]:
                if target := scene.objects.get(session.owners.get(targets[index].name, "")):
                    for owner in (target, *target.children_recursive):
                        _paint(owner, colour)
        return f"Coloured {plural(len(_coloured(context)), 'object')}. Set the shading's Color to Object to see them"


class SIGHTLINE_OT_restore_colours(Operator):
    """Give back the object colours that Write Object Colours replaced"""

    bl_idname, bl_label, bl_options = "sightline.restore_colours", "Restore Object Colours", EDITS

    def run(self, context: Any) -> str:
        return f"Restored {plural(_restore(context), 'colour')}"


def _paint(owner: Any, colour: Color) -> None:
    if not owner.library and SAVED_COLOUR not in owner:
        owner[SAVED_COLOUR] = owner.color[:]
        owner.color[:3] = colour


CLASSES = (SIGHTLINE_OT_write_colours, SIGHTLINE_OT_restore_colours)
