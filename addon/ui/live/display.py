"""What the overlay and the panel show of a result: the picture, the lists and the answer in focus."""

from typing import Any, NamedTuple

import bpy

from ...core.analyses.section import Section
from ...core.progress import Work
from ...core.result import Result
from ...core.snapshot import ONE_FRAME_WARNING, PATROL_WARNING, BakeWarning, Part, Snapshot
from ...core.stages import STAGES, section_of
from ...report.baseline.compare import Comparison
from ...report.floor_maps import FLOOR_MAPS
from ..drawing.options import DisplayOptions, Focus, layers_shown, sections_shown, slice_band
from ..drawing.patrols import ShownPatrol
from ..drawing.picture import Layer, Picture, PictureContent
from ..units import Units
from .drag import Drag
from .focus import Explanation, WayFinder, look_up
from .job import FIRST_ANSWER, Job, after
from .listing import Filter, Listing
from .local_views import LocalViews


class Compared(NamedTuple):
    """A comparison with the baseline, the bake that was compared, and the revision at which that was done."""

    comparison: Comparison
    result: Result
    revision: int


class Display:
    """Holds all that is shown, prepared outside the draw calls. `revision` is the one that it was prepared for."""

    def __init__(self) -> None:
        self.revision = 0
        self.picture = Picture()
        self.local_views = LocalViews()
        self.listing = Listing()
        self.sections: dict[str, Section] = {}
        # Each warning, with whether only the frame range gives it.
        self.warnings: list[tuple[BakeWarning, bool]] = []
        # The meshes that block nothing, while the overlay tints them.
        self.skipped: tuple[Part, ...] = ()
        self.drawing: Job[None] = Job()
        self.options = DisplayOptions()
        self.focus: Focus | None = None
        self.explanation: Explanation | None = None
        self.looking_through: str | None = None
        self.compared: Compared | None = None
        self.patrols: tuple[ShownPatrol, ...] = ()
        self.drag = Drag()
        self._ways = WayFinder()

    @property
    def comparison(self) -> Comparison | None:
        return self.compared and self.compared.comparison

    @property
    def map_is_by_observer(self) -> bool:
        """Whether the chosen floor map can be limited to the selected observers."""
        kind = FLOOR_MAPS.get(self.options.floor)
        return bool(kind and kind.by_observer)

    def update(self, scene: Any, now: Result, overall: Result, has_frame_range: bool) -> None:
        """Fills the lists at once, and starts the job `drawing`, which rebuilds the picture."""

        def section(stage: str) -> Section | None:
            return section_of(overall if STAGES[stage].over_time else now, stage)

        settings, options = scene.sightline_view, self.options
        self.sections = {stage: found for stage in sections_shown(settings) if (found := section(stage))}
        if (focus := self.focus) and focus.kind == "way":
            self.explanation = self._ways.look_up(focus, now)
        else:
            self.explanation = focus and look_up(focus, now, overall, section, self.comparison, options.length)
        wanted = Filter(settings.search, settings.detected_only, options.selected if settings.selected_only else None)
        self.listing.update(now, wanted, settings.intake_search, settings.guess_search)
        own = [each for each in now.warnings if not (has_frame_range and each.code == ONE_FRAME_WARNING)]
        known = set(now.warnings)
        self.warnings = [(each, False) for each in own]
        self.warnings += [(each, True) for each in overall.warnings if each not in known]
        # A patrol that is being dragged is out of date until it is let go, which is no cause for a warning.
        fine = {(PATROL_WARNING, each.name) for each in self.patrols if not (each.state or each.problem)}
        self.warnings = [each for each in self.warnings if (each[0].code, each[0].object) not in fine]
        content = PictureContent(
            now,
            overall,
            self.compared and self.compared.result,
            self.sections,
            witness=self.explanation.witness if self.explanation else None,
            ink=self.explanation.ink if self.explanation else "alert",
            blocker=self.explanation.blocker if self.explanation else None,
            skipped=self.skipped,
            shown_patrols=self.patrols,
            way=self.explanation.way if self.explanation else None,
            row=self.explanation.row if self.explanation else None,
        )
        self.drawing.start(self._rebuild(content, options))

    def _rebuild(self, content: PictureContent, options: DisplayOptions) -> Work[None]:
        yield from self.picture.update(content, options)
        yield from self.local_views.update(content, self.picture)

    def picture_in(self, space: Any) -> Picture:
        """The picture that a viewport shows."""
        local = self.local_views.of(space)
        return local.picture if local else self.picture

    @property
    def every_layer(self) -> list[Layer]:
        return [layer for picture in (self.picture, *self.local_views.pictures) for layer in picture.layers.values()]

    def draw(self, seconds: float) -> None:
        """Rebuilds the picture for this long, or for up to `FIRST_ANSWER` while its colours and shapes are old."""
        out_of_time, out_of_patience = after(seconds), after(max(seconds, FIRST_ANSWER))
        self.drawing.advance(lambda: out_of_time() if self.picture.only_slow_left else out_of_patience())
        if self.drag.under_way:
            self.drag.layers |= self.picture.behind

    def end_drag(self) -> None:
        """Has what was kept faint during a drag shown in full again."""
        if self.drag.under_way:
            self.revision = 0
        self.drag = Drag()

    def fades(self, layer: tuple[str, ...]) -> bool:
        """Whether a layer is painted faintly: it is yet to be worked out again, or is not about the answer in focus."""
        behind = layer in self.picture.behind or layer in self.drag.layers
        return behind or bool(self.focus and self.explanation and self.focus.fades(layer))

    def choose_options(self, scene: Any, snapshot: Snapshot, unheard: frozenset[str], *, hurried: bool) -> None:
        """Sets `options` for the next `update`. If `hurried` or in a drag, it keeps what is hidden: that is slow."""
        settings = scene.sightline_view
        layer: Any = bpy.context.view_layer
        selected = _markers_of(snapshot, {chosen.name for chosen in layer.objects.selected if chosen})
        hidden, out_of_view, hurried = self.options.hidden, self.options.out_of_view, hurried or self.drag.under_way
        if not hurried:
            objects = {each.name for each in layer.objects if each and not each.visible_get()}
            hidden = _markers_of(snapshot, objects)
            out_of_view = (
                frozenset(part.name for part in snapshot.parts if part.name in objects) if objects else frozenset()
            )
        if self.drag.under_way:
            unheard = self.drag.listeners = unheard | self.drag.listeners
        self.options = DisplayOptions(
            selected=selected,
            hidden=hidden,
            unheard=unheard,
            detail=settings.detail,
            layers=layers_shown(settings) - (frozenset() if settings.show_overlay else {"blocking"}),
            floor=settings.floor,
            floor_by_island=settings.floor_by_island,
            floor_observers=selected if settings.floor_selected_only else None,
            focus=self.focus,
            looking_through=self.looking_through,
            frame=scene.frame_current_final,
            seconds=settings.seconds,
            length=Units.of(scene),
            out_of_view=out_of_view,
            band=slice_band(scene),
        )
        self.local_views.look_up(scene, snapshot, self.options, hurried=hurried)


def _markers_of(snapshot: Snapshot, objects: set[str]) -> frozenset[str]:
    """The names of the markers that these objects place."""
    return frozenset([marker for marker, owner in snapshot.owners.items() if owner in objects])
