"""Keeps the keys of a scene's patrols in step with their points and with the level."""

from collections.abc import Mapping
from typing import Any

import bpy
from mathutils import Matrix

from ...core.analyses.patrols import PatrolPlan
from ...core.arrays import vec3
from ...core.result import Result
from ...scene.index.objects import Uid
from ...scene.patrols.design import is_close, parent_matrix, plan_to_world, points_of, rows_of, world_matrix
from ...scene.patrols.finder import FoundPatrol, PatrolFinder
from ...scene.properties.overrides import is_editable
from ...scene.properties.values import metres_per_unit
from ..drawing.patrols import ShownPatrol
from ..patrols import keys
from ..patrols.schedule import straight_walks, timed
from ..patrols.upkeep import PatrolUpkeep

_HANDS_ON = ("TRANSFORM_OT_", "OBJECT_OT_duplicate_move", "SIGHTLINE_OT_lay_patrol")


class PatrolKeeper:
    """Keys the patrols whose plan has changed, and says what to show of each.

    It writes no undo step. After an undo, it only has to bring the keys in step again.
    """

    def __init__(self) -> None:
        self.upkeep = PatrolUpkeep()
        self._waiting, self._followed_at = False, 0
        # The plans that are not keyed unasked, such as those that a file was opened with. None until the first look.
        self._held: dict[Uid, object] | None = None

    def poll_drag(self) -> bool:
        """Whether keys were waiting for a drag that has now ended. It says so once."""
        if ended := self._waiting and not _hands_on():
            self._waiting = False
        return ended

    def follow(self, scene: Any, finder: PatrolFinder, result: Result, revision: int, *, asked: bool) -> bool:
        """Keys what is out of date by a result of the scene as it is at `revision`. True if anything was."""
        if revision == self._followed_at:
            return False
        self._followed_at = revision
        opening, self._waiting, changed = self._held is None, False, False
        held = self._held = {} if asked or self._held is None else self._held
        for found in finder.patrols(scene) if result.snapshot.patrols else ():
            plan, uid = result.answers["patrols"].get(found.walker.name), found.walker.session_uid
            if not plan or plan.problem or (found.is_as_recorded and plan.as_keyed):
                continue
            if not asked and (opening or _is_kept_elsewhere(found.walker, scene)):
                held[uid] = found.design, plan.walks
            if is_close(held.get(uid), (found.design, plan.walks)):
                continue
            held.pop(uid, None)
            if found.has_own_keys or not is_editable(found.walker):
                continue
            if not asked and _hands_on():
                self._waiting = True
                continue
            keys.rekey(found, plan.walks, scene, result.snapshot)
            changed = True
        return changed

    def shown(self, scene: Any, finder: PatrolFinder, result: Result, *, is_current: bool) -> tuple[ShownPatrol, ...]:
        """What to show of each patrol. `is_current` is whether `result` keeps up with the scene."""
        plans: Mapping[str, PatrolPlan] = result.answers.get("patrols", {}) if is_current else {}
        return tuple(self._shown(found, scene, plans.get(found.walker.name), result) for found in finder.patrols(scene))

    def _shown(self, found: FoundPatrol, scene: Any, plan: PatrolPlan | None, result: Result) -> ShownPatrol:
        walker, design, record = found
        count = len(design.order) - 1
        if plan and design.on_floor and len(plan.walks) == count and not (plan.as_keyed and found.is_as_recorded):
            walks = plan.walks
        elif design.on_floor and record and len(record.walks) == count:
            walks = record.walks
        else:
            walks = straight_walks(design)
        outdated = not found.is_as_recorded or bool(plan and not plan.as_keyed)
        held = not plan or walker.session_uid in (self._held or ()) or not is_editable(walker)
        state = "own_keys" if found.has_own_keys else "outdated" if outdated and held else ""
        own, aim = points_of(walker), None
        if design.sweep and record:
            ahead = parent_matrix(walker).to_3x3() @ Matrix(record.rest) @ (keys.forward_axis(walker) * walker.scale)
            observer = next((each for each in result.snapshot.observers if each.name == walker.name), None)
            eye = observer.eye if observer else world_matrix(walker).translation * metres_per_unit(scene)
            aim = vec3(eye), vec3(ahead.normalized())
        return ShownPatrol(
            walker.name,
            tuple(point.name for point in own),
            design,
            walks,
            rows_of(plan_to_world(walker, scene, rides=design.rides)),
            timed(design, walks) if all(walks) else None,
            aim,
            plan.problem if plan else "",
            state,
            selected=frozenset(each.name for each in (walker, *own) if each.select_get()),
            hidden=not walker.visible_get(),
        )


def _is_kept_elsewhere(walker: Any, scene: Any) -> bool:
    """Whether an earlier window shows the walker in another scene. The two would key it by turns for ever."""
    manager: Any = bpy.context.window_manager
    showing = (window.scene for window in manager.windows if window.scene.objects.get(walker.name))
    return bool(next(showing, scene) != scene)


def _hands_on() -> bool:
    """Whether something is being moved or laid, which Esc may yet take back."""
    manager: Any = bpy.context.window_manager
    running = (operator for window in manager.windows for operator in window.modal_operators)
    return any(operator.bl_idname.startswith(_HANDS_ON) for operator in running)
