"""The parts with which a target hides other targets."""

from dataclasses import replace

import numpy as np

from ...core.snapshot import BakeWarning, Intake, Part, Surface
from ..blocking import NO_OVERRIDE
from ..resolve.objects import ResolvedScene
from .markers import LocalMarker
from .parts import PartTemplate


def cover_parts(local: LocalMarker, resolved: ResolvedScene) -> tuple[tuple[Part, ...], tuple[BakeWarning, ...]]:
    """The faces of a target, in world metres, that would block sight if it had no role, and the warnings about them."""
    pieces = (piece._replace(rules=piece.rules._replace(role=NO_OVERRIDE)) for piece in local.body)
    parts, _, warnings, _ = PartTemplate(local.path, pieces, resolved).instantiate(local.path, np.identity(4))
    opaque = (part for part in parts if any(surface.blocks_sight for surface in part.surfaces))
    return tuple(replace(part, surfaces=tuple(map(_of_target, part.surfaces))) for part in opaque), warnings


def cover_intake(row: Intake) -> Intake:
    """The entry in the intake of an object that is, or places, a target that hides others."""
    return replace(row, blocks_sight=True, why=f"{row.why}; a target with blocks_sight set hides other targets")


def _of_target(surface: Surface) -> Surface:
    return replace(surface, blocks_movement=False, of_target=True, noise=None, of_navmesh=False)
