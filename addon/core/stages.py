"""The table of the bake's stages. The baker, the report and the live session all use it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from .analyses import (
    arrival_maps,
    arrivals,
    contacts,
    detections,
    exposure,
    lane_survey,
    openness,
    playable,
    sightlines,
    timeline,
)
from .analyses.section import Section
from .context import BakeContext
from .progress import Work
from .result import Result
from .routes import planner
from .rules import kinds
from .snapshot import Snapshot


@dataclass(frozen=True)
class Stage:
    """One step of the bake, and how its answer is shown."""

    # What the status line says while it runs.
    label: str
    run: Callable[[BakeContext], Work[Any]]
    # The entry of timings.json that it counts towards, if not its own name.
    timing: str = ""
    # The live session skips it while nothing shows its answer.
    optional: bool = False
    # With a frame range, the panel and the overlay show the range's answer and not the current frame's.
    over_time: bool = False
    # Raises `SightlineError` if the snapshot cannot be answered. It is called before any optional stage runs.
    check: Callable[[Snapshot], object] | None = None
    # From its answer, the value of the report.json field that has the stage's name.
    entry: Callable[[Any], object] | None = None
    # From its answer, a table for the page, the panel and the overlay.
    section: Callable[[Any], Section] | None = None


# In the order in which they run. The names are public: `on_progress` is given them.
STAGES = {
    "sight": Stage("Checking sight", detections.sight, timing="detections"),
    "navmesh": Stage("Baking the navmesh", BakeContext.bake_navmesh),
    "hearing": Stage("Checking hearing", detections.hearing, timing="detections"),
    "playable": Stage("Finding the playable floor", playable.playable, timing="navmesh", entry=playable.entry),
    "arrival_map": Stage("Mapping arrivals", arrival_maps.arrival_map, timing="teams", optional=True),
    "arrivals": Stage(
        "Timing arrivals",
        arrivals.arrivals,
        timing="teams",
        optional=True,
        entry=arrivals.entry,
        section=arrivals.section,
    ),
    "timeline": Stage("Checking frames", timeline.timeline, timing="detections", optional=True, over_time=True),
    "routes": Stage("Finding routes", planner.routes, optional=True, over_time=True, check=planner.route_ends),
    "contacts": Stage(
        "Finding first contact",
        contacts.contacts,
        timing="teams",
        optional=True,
        entry=contacts.entry,
        section=contacts.section,
    ),
    "exposure": Stage("Mapping the floor", exposure.exposure, optional=True),
    "sightlines": Stage(
        "Finding sightlines", sightlines.sightlines, optional=True, entry=sightlines.entry, section=sightlines.section
    ),
    "openness": Stage("Mapping openness", openness.openness, timing="sightlines", optional=True, entry=openness.entry),
    "lane_survey": Stage("Surveying lanes", lane_survey.lane_survey, timing="sightlines", optional=True),
    "rules": Stage("Checking rules", kinds.check_rules, optional=True, over_time=True, check=kinds.check_names),
}


def section_of(result: Result, name: str) -> Section | None:
    """A stage's section; None if it has none, or the result has no answer for it."""
    make = STAGES[name].section
    return make(result.answers[name]) if make and name in result.answers else None
