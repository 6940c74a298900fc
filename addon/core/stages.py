"""The table of the bake's stages. The baker, the report and the live session all use it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from .analyses import (
    angles,
    arrival_maps,
    arrivals,
    contacts,
    cover_distance,
    detections,
    exposure,
    lane_survey,
    named_lanes,
    openness,
    overlooks,
    patrols,
    playable,
    teams,
    timeline,
)
from .analyses.section import Section
from .context import BakeContext
from .progress import Work
from .result import Result
from .routes import planner
from .rules import kinds
from .rules.fixes.search import suggest_fixes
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
    "patrols": Stage("Following patrols", patrols.patrols, timing="navmesh"),
    "teams": Stage("Following teams", teams.teams, optional=True),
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
        "Finding sightlines",
        named_lanes.sightlines,
        optional=True,
        entry=named_lanes.entry,
        section=named_lanes.section,
    ),
    "rough_openness": Stage("Mapping openness", openness.rough_openness, timing="sightlines", optional=True),
    "openness": Stage("Refining openness", openness.openness, timing="sightlines", optional=True, entry=openness.entry),
    "lane_survey": Stage("Surveying lanes", lane_survey.lane_survey, timing="sightlines", optional=True),
    "overlooks": Stage(
        "Finding overlooks", overlooks.overlooks, optional=True, entry=overlooks.entry, section=overlooks.section
    ),
    "angles": Stage(
        "Finding head-only angles", angles.angles, optional=True, entry=angles.entry, section=angles.section
    ),
    "cover_distance": Stage("Mapping cover", cover_distance.cover_distance, optional=True),
    "rules": Stage("Checking rules", kinds.check_rules, optional=True, over_time=True, check=kinds.check_names),
    "fixes": Stage("Looking for fixes", suggest_fixes, timing="rules", optional=True, over_time=True),
}


def section_of(result: Result, name: str) -> Section | None:
    """A stage's section; None if it has none, or the result has no answer for it."""
    make = STAGES[name].section
    return make(result.answers[name]) if make and name in result.answers else None
