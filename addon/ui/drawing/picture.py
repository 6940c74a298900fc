"""The whole overlay as layers, each rebuilt only when something that it shows has changed."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np

from ...core.analyses.section import Section, SectionRow
from ...core.arrays import Vec3
from ...core.progress import Progress, Work
from ...core.result import Result, RouteResult, SenseResult
from ...core.senses.floor_noise import with_noise
from ...core.senses.shapes import reach
from ...core.senses.surroundings import Surroundings
from ...core.senses.zone_effects import ZoneEffects
from ...core.snapshot import Hearing, Part
from ...report.floor_maps import BASELINE, FLOOR_MAPS
from . import blocking, figures, fixes, floors, moves, patrols, routes, sections, senses, wall_outlines, zones
from .floor_in_view import FloorInView, floors_out_of_view
from .marks import Drawing, Label, Legend, Mark
from .options import Detail, DisplayOptions
from .palette import Ink

# The layers that are rebuilt last, in this order, so that the rest keep up with a drag.
_SLOW = {"footprint": 1, "paths": 2, "hearing_outline": 3, "blocking": 4, "walls": 4}
# With more stealth routes than this, only the one in focus shows all its difficulty.
_MOST_STEALTH_ROUTES = 2


@dataclass(frozen=True, eq=False)
class PictureContent:
    """What there is to draw. `now` is for the current frame; `overall` is the frame range's, or else `now` again.

    `compared` is the bake that was last compared with a baseline. `sections` are those that are switched on, by stage.
    `witness` is the line in focus, with its caption, drawn in `ink`. `blocker` is the name and bounds of what blocks
    or blocked it. `skipped` are the meshes that block nothing, which a snapshot leaves out. `way` is how a player
    gets to the spot in focus, and `row` is that of a section.
    """

    now: Result
    overall: Result
    compared: Result | None = None
    sections: Mapping[str, Section] = field(default_factory=dict)
    witness: tuple[Vec3, Vec3, str] | None = None
    blocker: tuple[str, Vec3, Vec3] | None = None
    ink: Ink = "alert"
    skipped: tuple[Part, ...] = ()
    way: RouteResult | None = None
    row: SectionRow | None = None
    shown_patrols: Sequence[patrols.ShownPatrol] = ()


class Layer(NamedTuple):
    """A part of the picture that is rebuilt as a whole when its `key` changes.

    `stage` is the stage of the bake that the layer shows, so that it can be greyed while that is out of date.
    """

    stage: str
    key: object
    marks: list[Mark]
    labels: list[Label]


class _LayerRecipe(NamedTuple):
    """How to build one layer. `key` holds all that its drawing depends on. `unheard` is whether it awaits hearing."""

    name: tuple[str, ...]
    stage: str
    key: object
    build: Callable[[], Drawing]
    unheard: bool = False


class Picture:
    """The overlay's layers by name, and their legends.

    `behind` names the layers that are yet to be rebuilt, or that await hearing. `only_slow_left` is whether all that
    must keep up with a drag has been rebuilt.
    """

    def __init__(self) -> None:
        self.layers: dict[tuple[str, ...], Layer] = {}
        self.behind: set[tuple[str, ...]] = set()
        self.only_slow_left = True
        self.legend = self.blocking_legend = self.moves_legend = Legend()
        self._grouped: dict[str, tuple[object, dict[int, list[Part]], Legend]] = {}
        self._in_view: tuple[object, FloorInView] | None = None
        self._parts: Sequence[Part] = ()
        self._noisy: list[Part] = []
        self._geometry = 0

    def update(self, content: PictureContent, options: DisplayOptions, like: "Picture | None" = None) -> Work[None]:
        """Rebuilds the layers whose keys have changed, and yields before each. Those of a picture `like` it may serve.

        The picture can be painted, and the work dropped, at any yield.
        """
        if (parts := content.now.snapshot.parts) is not self._parts:
            self._geometry += parts != self._parts
            self._parts, self._noisy = parts, with_noise(parts)
        if like:
            self._geometry = like._geometry
        recipes = [
            *_sense_recipes(content.now, options, self._geometry, self._noisy),
            *_marker_recipes(content, options),
        ]
        recipes += [*_focus_recipes(content, options, self._geometry), *_level_recipes(content, options)]
        recipes += [self._floor_recipe(content, options), *self._blocking_recipes(content, options)]
        recipes += self._wall_recipes(options)
        recipes += [*self._move_recipes(content.now, options), *_patrol_recipes(content.shown_patrols, options)]
        noisy = [part for part in self._noisy if part.name not in options.out_of_view]
        if "zones" in options.layers and noisy:
            recipes.append(_LayerRecipe(("noise",), "sight", noisy, partial(zones.noisy_floors, noisy)))
        self.layers = {recipe.name: self.layers[recipe.name] for recipe in recipes if recipe.name in self.layers}
        if like:
            self._take_layers(like, recipes)
        due = [
            recipe for recipe in recipes if recipe.name not in self.layers or self.layers[recipe.name].key != recipe.key
        ]
        # `Queries` cannot answer for hearing until that stage has run; till then the old layer stays.
        due = [recipe for recipe in due if recipe.stage != "hearing" or recipe.stage not in content.now.pending]
        due.sort(key=lambda recipe: _SLOW.get(recipe.name[0], 0))
        quick = sum(recipe.name[0] not in _SLOW for recipe in due)
        # A tint that is yet to be rebuilt is mostly right, and would flicker if it were faded.
        self.behind = {recipe.name for recipe in due if recipe.name[0] not in ("blocking", "walls")}
        self.behind |= {recipe.name for recipe in recipes if recipe.unheard}
        for done, (name, stage, key, build, unheard) in enumerate(due):
            self.only_slow_left = done >= quick
            yield Progress(done / len(due))
            drawing = build()
            marks = [mark for mark in drawing if isinstance(mark, Mark) and len(mark.vertices)]
            self.layers[name] = Layer(stage, key, marks, [label for label in drawing if isinstance(label, Label)])
            if not unheard:
                self.behind.discard(name)
        self.only_slow_left = True

    def _take_layers(self, other: "Picture", recipes: Sequence[_LayerRecipe]) -> None:
        """Takes those that it would build the same, but for the floor's, which comes with a legend of its own."""
        for name, _, key, *_ in recipes:
            if name != ("floor",) and name in other.layers and other.layers[name].key == key:
                self.layers[name] = other.layers[name]

    def _blocking_recipes(self, content: PictureContent, options: DisplayOptions) -> list[_LayerRecipe]:
        if "blocking" not in options.layers:
            self._grouped.pop("blocking", None)
            self.blocking_legend = Legend()
            return []
        # What is hidden still blocks, and so is tinted.
        left_out = options.out_of_view if options.is_local else frozenset()
        groups, self.blocking_legend = self._groups("blocking", content.skipped, left_out)
        return [
            _LayerRecipe(("blocking", str(number)), "sight", group, partial(blocking.tints, group))
            for number, group in groups.items()
        ]

    def _wall_recipes(self, options: DisplayOptions) -> list[_LayerRecipe]:
        if not (band := options.band):
            self._grouped.pop("walls", None)
            return []
        return [
            _LayerRecipe(("walls", str(number)), "sight", (group, band), partial(wall_outlines.outlines, group, *band))
            for number, group in self._groups("walls", (), options.out_of_view)[0].items()
        ]

    def _groups(self, use: str, more: Sequence[Part], left_out: frozenset[str]) -> tuple[dict[int, list[Part]], Legend]:
        """The level's parts and `more`, in groups that are drawn apart, and the legend of their tints."""
        key = (self._geometry, more, left_out)
        if use not in self._grouped or self._grouped[use][0] != key:
            parts = [part for part in (*self._parts, *more) if part.name not in left_out]
            self._grouped[use] = (key, *blocking.grouped(parts))
        return self._grouped[use][1:]

    def _move_recipes(self, result: Result, options: DisplayOptions) -> list[_LayerRecipe]:
        if "moves" not in options.layers:
            self.moves_legend = Legend()
            return []

        def build() -> Drawing:
            drawing, self.moves_legend = moves.all_moves(result.playable)
            return drawing

        return [_LayerRecipe(("moves",), "playable", result.playable, build)]

    def _floor_recipe(self, content: PictureContent, options: DisplayOptions) -> _LayerRecipe:
        kind = FLOOR_MAPS.get(options.floor)
        result = content.now
        stage = kind.stage_shown(result) if kind else "navmesh" if options.floor_by_island else "playable"
        if stage == BASELINE:
            result = content.compared or result
        elif kind and kind.over_time:
            result = content.overall
        out_of_view = frozenset() if options.floor == "none" else floors_out_of_view(self._parts, options)
        if not (self._in_view and self._in_view[0] == (out_of_view, self._geometry)):
            self._in_view = (out_of_view, self._geometry), FloorInView(content.now.queries, out_of_view)
        in_view = self._in_view[1]

        def build() -> Drawing:
            drawing, self.legend = floors.floor(result, options, in_view)
            return drawing

        key = (
            stage,
            stage in result.answers,
            result.answers.get(stage),
            options.floor,
            options.floor_choice,
            out_of_view,
        )
        # The frame range's map is out of date when its timeline is.
        return _LayerRecipe(("floor",), "timeline" if kind and kind.over_time else stage, key, build)


def _sense_recipes(
    result: Result, options: DisplayOptions, geometry: int, noisy: Sequence[Part]
) -> Iterator[_LayerRecipe]:
    count, effects = len(result.snapshot.observers), Surroundings.for_sight(result.snapshot).zones_at(0)
    noise = [*noisy, *(zone for zone in result.snapshot.zones if zone.noise != 1)]
    for found in (found for found in result.senses if found.observer.name not in options.hidden):
        detail = options.detail_of(found.observer.name, count)
        if isinstance(found.sense, Hearing):
            yield from _hearing_recipes(result, found, options, detail, noise)
        else:
            yield from _sight_recipes(result, found, options, detail, geometry, effects)


def _sight_recipes(
    result: Result, found: SenseResult, options: DisplayOptions, detail: Detail, geometry: int, effects: ZoneEffects
) -> Iterator[_LayerRecipe]:
    observer, sight, queries = found.observer, found.sense, result.queries
    assert not isinstance(sight, Hearing)
    names, key = (observer.name, sight.name), (observer, sight, geometry)
    on_floor = "footprints" in options.layers and detail >= Detail.FOOTPRINT
    if "shapes" in options.layers and observer.name != options.looking_through:
        shape = senses.full_shape if detail is Detail.FULL else senses.quiet_shape if on_floor else senses.outline_shape
        yield _LayerRecipe(("shape", *names), "sight", (*key, shape), partial(shape, observer, sight, queries))
    if on_floor:
        filled = options.floor == "none"
        around = reach(sight) * effects.most_visibility
        effects = effects.within(np.subtract(observer.eye, around), np.add(observer.eye, around))
        build = partial(senses.footprint_marks, observer, sight, queries, effects, detail, filled)
        yield _LayerRecipe(("footprint", *names), "sight", (*key, effects, detail, filled), build)
    if "rays" in options.layers and detail >= Detail.FOOTPRINT and not _is_in_focus(options, found):
        yield _LayerRecipe(("rays", *names), "sight", found, partial(senses.sight_rays, found, result.snapshot.targets))


def _hearing_recipes(
    result: Result, found: SenseResult, options: DisplayOptions, detail: Detail, noise: object
) -> Iterator[_LayerRecipe]:
    observer, hearing, queries = found.observer, found.sense, result.queries
    assert isinstance(hearing, Hearing)
    names, unheard = (observer.name, hearing.name), observer.name in options.unheard
    if "hearing" not in options.layers:
        return
    if detail is Detail.OUTLINE:
        yield _LayerRecipe(
            ("hearing_outline", *names), "sight", observer, partial(senses.hearing_ring, observer), unheard
        )
        return
    key = (observer, hearing, result.navmesh, result.snapshot.links, noise, detail)
    build = partial(senses.hearing_outline, observer, hearing, queries, detail)
    yield _LayerRecipe(("hearing_outline", *names), "hearing", key, build, unheard)
    if not _is_in_focus(options, found):
        build = partial(senses.heard_paths, found, result.snapshot.targets, queries, options.length, detail)
        yield _LayerRecipe(("paths", *names), "hearing", (found, options.length, detail), build, unheard)


def _is_in_focus(options: DisplayOptions, found: SenseResult) -> bool:
    return options.focus is not None and options.focus.is_pair_of(found.observer.name, found.sense.name)


def _marker_recipes(content: PictureContent, options: DisplayOptions) -> Iterator[_LayerRecipe]:
    snapshot = content.now.snapshot
    unshown = {options.looking_through, *options.hidden}
    observers = [observer for observer in snapshot.observers if observer.name not in unshown]
    if "shapes" in options.layers:
        yield _LayerRecipe(("observers",), "sight", observers, partial(figures.observer_figures, observers))
    if "targets" in options.layers:
        yield from _target_recipes(content.now, options.unheard, unshown)
    if "names" in options.layers:
        heads = [(observer.name, observer.position, observer.eye) for observer in observers]
        heads += [
            (each.name, each.position, senses.head(each)) for each in snapshot.targets if each.name not in unshown
        ]
        labels: Drawing = [Label(head, name, sink=head[2] - feet[2]) for name, feet, head in heads]
        yield _LayerRecipe(("names",), "sight", labels, labels.copy)


def _target_recipes(result: Result, unheard: frozenset[str], unshown: set[str | None]) -> Iterator[_LayerRecipe]:
    """A layer for the targets of each ink, and one more for those of them whose ink awaits hearing."""
    snapshot, every, waiting = result.snapshot, result.snapshot.targets, figures.awaiting_hearing(result, unheard)
    for ink, indices in figures.targets_by_ink(result.senses, len(every)).items():
        layers: dict[tuple[str, ...], Sequence[int]] = {("targets", ink): indices}
        if own := sorted(waiting.intersection(indices)):
            layers = {("targets", ink): [at for at in indices if at not in waiting], ("targets", ink, "unheard"): own}
        for name, chosen in layers.items():
            targets = [every[index] for index in chosen]
            targets = [target for target in targets if target.name not in unshown] if any(unshown) else targets
            key = (targets, [snapshot.bodies.get(target.name) for target in targets] if snapshot.bodies else None)
            build = partial(figures.target_figures, targets, snapshot.bodies, ink)
            yield _LayerRecipe(name, "sight", key, build, "unheard" in name)


def _patrol_recipes(every: Sequence[patrols.ShownPatrol], options: DisplayOptions) -> Iterator[_LayerRecipe]:
    for shown in every:
        if "patrols" not in options.layers or shown.hidden or shown.name in options.hidden:
            continue
        detailed = bool(shown.selected) or options.detail == "all"
        detailed |= options.detail == "auto" and len(every) <= patrols.FEW_PATROLS
        build = partial(patrols.patrol, shown, detailed)
        yield _LayerRecipe(("patrol", shown.name), "sight", (shown, detailed), build)


def _focus_recipes(content: PictureContent, options: DisplayOptions, geometry: int) -> Iterator[_LayerRecipe]:
    result = content.now
    # A section's row is of the current frame, and so is not greyed with the frame range.
    stage = options.focus.names[0] if content.row and options.focus else "rules"
    if content.witness:
        start, end, caption = content.witness
        build = partial(routes.witness, start, end, content.ink, caption, 4.0)
        yield _LayerRecipe(("witness",), stage, content.witness, build)
    if row := content.row:
        build = partial(sections.row_in_focus, row, with_strokes=not options.looking_through)
        yield _LayerRecipe(("row",), stage, (row, options.looking_through), build)
    if (focus := options.focus) and focus.kind == "fix":
        boxes = fix.boxes if (fix := content.overall.answers.get("fixes", {}).get(focus.names[0])) else ()
        yield _LayerRecipe(("fix",), "fixes", (boxes, options.length), partial(fixes.ghosts, boxes, options.length))
    if content.way:
        build = partial(routes.way, content.way, options.length)
        yield _LayerRecipe(("way",), "playable", (content.way, options.length), build)
    if content.blocker:
        yield _LayerRecipe(("blocker",), BASELINE, content.blocker, partial(routes.box, *content.blocker))
    for found in filter(partial(_is_in_focus, options), result.senses):
        assert options.focus
        name, targets, queries = options.focus.names[2], result.snapshot.targets, result.queries
        if isinstance(found.sense, Hearing):
            build = partial(senses.heard_paths, found, targets, queries, options.length, Detail.FULL, name)
            yield _LayerRecipe(
                ("why",), "hearing", (found, name, options.length), build, found.observer.name in options.unheard
            )
        elif target := next((target for target in targets if target.name == name), None):
            build = partial(senses.explained_rays, found.observer, found.sense, target, queries)
            yield _LayerRecipe(("why",), "sight", (found, target, geometry), build)


def _level_recipes(content: PictureContent, options: DisplayOptions) -> Iterator[_LayerRecipe]:
    snapshot, overall = content.now.snapshot, content.overall
    if "zones" in options.layers:
        shown = tuple(zone for zone in snapshot.zones if zone.name not in options.hidden)
        yield _LayerRecipe(("zones",), "sight", (shown, options.band), partial(zones.zones, shown, options.band))
    if "witnesses" in options.layers:
        in_focus = options.focus.names if options.focus and options.focus.kind in ("rule", "fix") else ()
        failed = [rule for rule in overall.rules if not rule.passed and rule.name not in in_focus]
        # A witness is a line between where things are in one frame.
        failed = [rule for rule in failed if rule.frame in (None, round(options.frame))]
        yield _LayerRecipe(("failures",), "rules", failed, partial(routes.failures, failed))
    for stage, section in content.sections.items():
        build = partial(sections.all_rows, section, options.length)
        yield _LayerRecipe(("section", stage), stage, (section, options.length), build)
    if "routes" not in options.layers:
        return
    yield _LayerRecipe(("links",), "sight", snapshot.links, partial(routes.links, snapshot.links))
    seconds = (options.frame - overall.snapshot.frames[0].number) / overall.snapshot.fps
    stances = {route.name: route.stance for route in overall.snapshot.routes}
    crowded = sum(route.stealth for route in overall.snapshot.routes) > _MOST_STEALTH_ROUTES
    for found in overall.routes:
        focused = options.focus == ("route", (found.name,))
        build = partial(routes.route, found, options.length, focused, crowded)
        yield _LayerRecipe(("route", found.name), "routes", (found, options.length, focused, crowded), build)
        if found.schedule and len(overall.snapshot.frames) > 1:
            ghost = partial(figures.ghost, routes.position_at(found, seconds), stances.get(found.name, "stand"))
            yield _LayerRecipe(("ghost", found.name), "routes", (found, seconds), ghost)
