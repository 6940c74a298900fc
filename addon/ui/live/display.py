"""What the overlay and the panel show of a result: the picture, the lists and the answer in focus."""

from typing import TYPE_CHECKING, Any

import bpy

from ...core.result import Result
from ...scene.reader import SceneReader
from ..drawing.options import Focus, View
from ..drawing.picture import Picture, Subject
from ..units import Units
from ..view_settings import LAYERS
from .focus import Finding, look_up
from .job import Job
from .listing import Filter, Listing

if TYPE_CHECKING:
    from ...report.baseline.compare import Comparison


class Presentation:
    def __init__(self) -> None:
        self.picture = Picture()
        self.listing = Listing()
        self.drawing: Job[None] = Job()
        self.view = View()
        self.focus: Focus | None = None
        self.finding: Finding | None = None
        self.looking_through: str | None = None
        self.comparison: Comparison | None = None
        self.compared: Result | None = None
        self.comparison_stale = False

    def update(self, scene: Any, now: Result, whole: Result, reader: SceneReader) -> None:
        """Fills the lists at once, and starts `drawing`."""
        settings = scene.sightline_view
        view = self.view = self._view(scene, reader)
        self.finding = self.focus and look_up(self.focus, now, whole, self.comparison, view.length)
        wanted = Filter(settings.search, settings.detected_only, view.selected if settings.selected_only else None)
        self.listing.update(now, wanted, settings.intake_search)
        floor_change = self.comparison and self.comparison.floor
        subject = Subject(
            now,
            whole,
            reader.bodies,
            witness=self.finding.witness if self.finding else None,
            blocker=self.finding.blocker if self.finding else None,
            floor_change=(self.compared, floor_change) if self.compared and floor_change else None,
        )
        self.drawing.start(self.picture.update(subject, view))

    def fades(self, layer: tuple[str, ...]) -> bool:
        return layer in self.picture.behind or bool(self.focus and self.finding and self.focus.fades(layer))

    def _view(self, scene: Any, reader: SceneReader) -> View:
        settings = scene.sightline_view
        layer: Any = bpy.context.view_layer
        objects = {chosen.name for chosen in layer.objects.selected if chosen}
        selected = frozenset(marker for marker, owner in reader.owners.items() if owner in objects)
        owners = set(reader.owners.values())
        hidden = {each.name for each in layer.objects if each and each.name in owners and not each.visible_get()}
        return View(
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
