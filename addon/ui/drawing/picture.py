"""The whole overlay as layers, each rebuilt only when something that it shows has changed."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from ...core.arrays import Vec3
from ...core.progress import Progress, Work
from ...core.result import Result, SenseResult
from ...core.snapshot import Hearing, Part
from ...report.document.exposure_grid import FloorChange
from . import figures, floors, routes, senses
from .marks import Drawing, Label, Mark
from .options import Detail, View

# The layers that are rebuilt last, in this order, so that the rest keep up with a drag.
_SLOW = {"footprint": 1, "earshot": 2}
_FLOOR_STAGES = {"navmesh": "navmesh", "openness": "sightlines", "watched": "timeline", "change": "baseline"}


@dataclass(frozen=True, eq=False)
class Subject:
    """What there is to draw. `now` is for the current frame; `whole` is the bake over time, or else `now` again.

    `bodies` are the targets' meshes. `witness` is the line that the focus points at, with its caption,
    and `blocker` the name and bounds of what stood in it.
    `floor_change` is how a bake's floor differs from the baseline's.
    """

    now: Result
    whole: Result
    bodies: Mapping[str, Sequence[Part]] = field(default_factory=dict)
    witness: tuple[Vec3, Vec3, str] | None = None
    blocker: tuple[str, Vec3, Vec3] | None = None
    floor_change: tuple[Result, FloorChange] | None = None

    def floor_result(self, floor: str) -> Result:
        """The bake that a floor map comes from."""
        if floor == "change" and self.floor_change:
            return self.floor_change[0]
        return self.whole if floor == "watched" else self.now


class Layer(NamedTuple):
    """`stage` is the stage of the bake that the layer shows, so that it can fade while that is out of date."""

    stage: str
    key: object
    marks: list[Mark]
    labels: list[Label]


class _Plan(NamedTuple):
    name: tuple[str, ...]
    stage: str
    key: object
    build: Callable[[], Drawing]


class Picture:
    """`behind` names the layers that still show an earlier state, since there has been no time to rebuild them."""

    def __init__(self) -> None:
        self.layers: dict[tuple[str, ...], Layer] = {}
        self.behind: set[tuple[str, ...]] = set()
        self.legend = floors.NO_LEGEND
        self._parts: Sequence[Part] = ()
        self._geometry = 0

    def update(self, subject: Subject, view: View) -> Work[None]:
        """Yields after each layer that it rebuilds. The picture can be painted, and the work dropped, at any yield."""
        if (parts := subject.now.snapshot.parts) is not self._parts:
            self._geometry += parts != self._parts
            self._parts = parts
        plans = [*_sense_plans(subject.now, view, self._geometry), *_marker_plans(subject, view)]
        plans += [*_focus_plans(subject, view, self._geometry), *_level_plans(subject, view)]
        plans.append(self._floor_plan(subject, view))
        self.layers = {plan.name: self.layers[plan.name] for plan in plans if plan.name in self.layers}
        due = [plan for plan in plans if plan.name not in self.layers or self.layers[plan.name].key != plan.key]
        # The probe cannot answer for hearing until that stage has run; till then the old layer stays.
        due = [plan for plan in due if plan.stage != "hearing" or plan.stage not in subject.now.pending]
        self.behind = {plan.name for plan in due}
        for done, (name, stage, key, build) in enumerate(sorted(due, key=lambda plan: _SLOW.get(plan.name[0], 0))):
            drawing = build()
            marks = [mark for mark in drawing if isinstance(mark, Mark) and len(mark.vertices)]
            self.layers[name] = Layer(stage, key, marks, [label for label in drawing if isinstance(label, Label)])
            self.behind.remove(name)
            yield Progress("drawing", done / len(due))

    def _floor_plan(self, subject: Subject, view: View) -> _Plan:
        result = subject.floor_result(view.floor)

        def build() -> Drawing:
            drawing, self.legend = floors.floor(result, view, subject.floor_change and subject.floor_change[1])
            return drawing

        stage = _FLOOR_STAGES.get(view.floor, "exposure")
        shown = {"navmesh": result.floor, "openness": result.openness}.get(view.floor, result.exposure)
        return _Plan(("floor",), stage, (shown, view.floor, view.floor_observers, subject.floor_change), build)


def _sense_plans(result: Result, view: View, geometry: int) -> Iterator[_Plan]:
    count = len(result.snapshot.observers)
    for found in (found for found in result.senses if found.observer.name not in view.hidden):
        detail = view.detail_of(found.observer.name, count)
        if isinstance(found.sense, Hearing):
            yield from _hearing_plans(result, found, view, detail)
        else:
            yield from _sight_plans(result, found, view, detail, geometry)


def _sight_plans(result: Result, found: SenseResult, view: View, detail: Detail, geometry: int) -> Iterator[_Plan]:
    observer, sight, probe = found.observer, found.sense, result.probe
    assert not isinstance(sight, Hearing)
    names, key = (observer.name, sight.name), (observer, sight, geometry)
    on_floor = "footprints" in view.layers and detail >= Detail.FOOTPRINT
    if "shapes" in view.layers and observer.name != view.looking_through:
        shape = senses.full_shape if detail is Detail.FULL else senses.quiet_shape if on_floor else senses.outline_shape
        yield _Plan(("shape", *names), "sight", (*key, shape), partial(shape, observer, sight, probe))
    if on_floor:
        filled = view.floor == "none"
        build = partial(senses.lit_floor, observer, sight, probe, detail, filled)
        yield _Plan(("footprint", *names), "sight", (*key, detail, filled), build)
    if "rays" in view.layers and detail >= Detail.FOOTPRINT and not _explains(view, found):
        yield _Plan(("rays", *names), "sight", found, partial(senses.sight_rays, found, result.snapshot.targets))


def _hearing_plans(result: Result, found: SenseResult, view: View, detail: Detail) -> Iterator[_Plan]:
    observer, hearing, probe = found.observer, found.sense, result.probe
    assert isinstance(hearing, Hearing)
    names = (observer.name, hearing.name)
    if "hearing" not in view.layers:
        return
    if detail is Detail.OUTLINE:
        yield _Plan(("earshot", *names), "sight", observer, partial(senses.quiet_earshot, observer))
        return
    key = (observer, hearing, result.floor, result.snapshot.links, detail)
    yield _Plan(("earshot", *names), "hearing", key, partial(senses.earshot, observer, hearing, probe, detail))
    if not _explains(view, found):
        build = partial(senses.heard_paths, found, result.snapshot.targets, probe, view.length, detail)
        yield _Plan(("paths", *names), "hearing", (found, view.length, detail), build)


def _explains(view: View, found: SenseResult) -> bool:
    return view.focus is not None and view.focus.is_pair_of(found.observer.name, found.sense.name)


def _marker_plans(subject: Subject, view: View) -> Iterator[_Plan]:
    snapshot = subject.now.snapshot
    unshown = {view.looking_through, *view.hidden}
    observers = [observer for observer in snapshot.observers if observer.name not in unshown]
    if "shapes" in view.layers:
        yield _Plan(("observers",), "sight", observers, partial(figures.observer_figures, observers))
    if "targets" in view.layers:
        for ink, indices in figures.finders(subject.now.senses, len(snapshot.targets)).items():
            targets = [snapshot.targets[index] for index in indices if snapshot.targets[index].name not in unshown]
            key = (targets, [subject.bodies.get(target.name) for target in targets])
            yield _Plan(("targets", ink), "sight", key, partial(figures.target_figures, targets, subject.bodies, ink))
    if "names" in view.layers:
        labels: Drawing = [Label(observer.eye, observer.name) for observer in observers]
        labels += [Label(senses.head(target), target.name) for target in snapshot.targets if target.name not in unshown]
        yield _Plan(("names",), "sight", labels, labels.copy)


def _focus_plans(subject: Subject, view: View, geometry: int) -> Iterator[_Plan]:
    result = subject.now
    if subject.witness:
        start, end, caption = subject.witness
        yield _Plan(("witness",), "rules", subject.witness, partial(routes.witness, start, end, "alert", caption, 4.0))
    if subject.blocker:
        yield _Plan(("blocker",), "baseline", subject.blocker, partial(routes.box, *subject.blocker))
    for found in filter(partial(_explains, view), result.senses):
        assert view.focus
        name, targets, probe = view.focus.names[2], result.snapshot.targets, result.probe
        if isinstance(found.sense, Hearing):
            build = partial(senses.heard_paths, found, targets, probe, view.length, Detail.FULL, name)
            yield _Plan(("why",), "hearing", (found, name, view.length), build)
        elif target := next((target for target in targets if target.name == name), None):
            build = partial(senses.explained_rays, found.observer, found.sense, target, probe)
            yield _Plan(("why",), "sight", (found, target, geometry), build)


def _level_plans(subject: Subject, view: View) -> Iterator[_Plan]:
    snapshot, whole = subject.now.snapshot, subject.whole
    if "zones" in view.layers:
        zones = tuple(zone for zone in snapshot.zones if zone.name not in view.hidden)
        yield _Plan(("zones",), "sight", zones, partial(routes.zones, zones))
    if "witnesses" in view.layers:
        failed = [rule for rule in whole.rules if not rule.passed and view.focus != ("rule", (rule.name,))]
        # A witness is a line between where things are in one frame.
        failed = [rule for rule in failed if rule.frame in (None, round(view.frame))]
        yield _Plan(("failures",), "rules", failed, partial(routes.failures, failed))
    if "lanes" in view.layers:
        lanes = subject.now.sightlines
        yield _Plan(("lanes",), "sightlines", (lanes, view.length), partial(routes.lanes, lanes, view.length))
    if "routes" not in view.layers:
        return
    yield _Plan(("links",), "sight", snapshot.links, partial(routes.links, snapshot.links))
    seconds = (view.frame - whole.snapshot.frames[0].number) / whole.snapshot.fps
    stances = {route.name: route.stance for route in whole.snapshot.routes}
    for found in whole.routes:
        focused = view.focus == ("route", (found.name,))
        build = partial(routes.route, found, view.length, focused)
        yield _Plan(("route", found.name), "routes", (found, view.length, focused), build)
        if found.schedule and len(whole.snapshot.frames) > 1:
            ghost = partial(figures.ghost, routes.place_at(found, seconds), stances.get(found.name, "stand"))
            yield _Plan(("ghost", found.name), "routes", (found, seconds), ghost)
