"""What the overlay and the panel show of a result: the picture, the lists and the answer in focus."""

from typing import TYPE_CHECKING, Any

import bpy

from ...core.result import Result
from ...scene.reader import SceneReader
from ..drawing.options import DisplayOptions, Focus
from ..drawing.picture import Picture, PictureContent
from ..units import Units
from ..view_settings import LAYERS
from .focus import Explanation, look_up
from .job import Job
from .listing import Filter, Listing

if TYPE_CHECKING:
    from ...report.baseline.compare import Comparison


class Display:
    def __init__(self) -> None:
        self.picture = Picture()
        self.listing = Listing()
        self.drawing: Job[None] = Job()
        self.options = DisplayOptions()
        self.focus: Focus | None = None
        self.explanation: Explanation | None = None
        self.looking_through: str | None = None
        self.comparison: Comparison | None = None
        self.compared: Result | None = None
        self.comparison_stale = False

    def update(self, scene: Any, now: Result, overall: Result, reader: SceneReader) -> None:
        """Fills the lists at once, and starts `drawing`."""
        settings = scene.sightline_view
        options = self.options = self._options(scene, reader)
        self.explanation = self.focus and look_up(self.focus, now, overall, self.comparison, options.length)
        wanted = Filter(settings.search, settings.detected_only, options.selected if settings.selected_only else None)
        self.listing.update(now, wanted, settings.intake_search)
        floor_change = self.comparison and self.comparison.floor
        content = PictureContent(
            now,
            overall,
            reader.bodies,
            witness=self.explanation.witness if self.explanation else None,
            blocker=self.explanation.blocker if self.explanation else None,
            floor_change=(self.compared, floor_change) if self.compared and floor_change else None,
        )
        self.drawing.start(self.picture.update(content, options))

    def fades(self, layer: tuple[str, ...]) -> bool:
        return layer in self.picture.behind or bool(self.focus and self.explanation and self.focus.fades(layer))

    def _options(self, scene: Any, reader: SceneReader) -> DisplayOptions:
        settings = scene.sightline_view
        layer: Any = bpy.context.view_layer
        objects = {chosen.name for chosen in layer.objects.selected if chosen}
        selected = frozenset(marker for marker, owner in reader.owners.items() if owner in objects)
        owners = set(reader.owners.values())
        hidden = {each.name for each in layer.objects if each and each.name in owners and not each.visible_get()}
        return DisplayOptions(
            selected=selected,
            hidden=frozenset(marker for marker, owner in reader.owners.items() if owner in hidden),
            detail=settings.detail,
            layers=frozenset(name for name in LAYERS if getattr(settings, f"show_{name}")),
            floor=settings.floor,
            floor_observers=selected if settings.floor_selected_only else None,
            focus=self.focus,
            looking_through=self.looking_through,
            frame=scene.frame_current_final,
            length=Units.of(scene),
        )
