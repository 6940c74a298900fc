"""Chooses the ray caster: Embree where it is installed and works, else `BVHTree`."""

import logging
import os
from functools import cache
from importlib.util import find_spec
from typing import NamedTuple

import numpy as np

from ..core.errors import SightlineError
from ..core.geometry.backend import Backend, Instances
from .bvh import BvhCaster
from .triangulation import triangulate

_log = logging.getLogger(__name__)
_INSTEAD = "Blender's BVHTree gives the same answers."


class CasterFallback(NamedTuple):
    """Why Embree does not cast the rays, as sentences for the user."""

    message: str
    is_installed: bool


def blender_backend() -> Backend:
    """The best ray caster that works, with Blender's triangulator.

    `SIGHTLINE_CASTER=bvhtree` or `embree` in the environment forces the choice.
    """
    wanted = _wanted()
    if wanted not in ("", "embree", "bvhtree"):
        raise SightlineError(f'SIGHTLINE_CASTER is "{wanted}"; it must be embree or bvhtree.')
    if wanted != "bvhtree" and isinstance(embree := _embree(), Backend):
        return embree
    if wanted == "embree":
        raise SightlineError("SIGHTLINE_CASTER is embree, but the embreex package is missing or does not work.")
    return Backend("BVHTree", BvhCaster, triangulate)


def fallback() -> CasterFallback | None:
    """Why bakes use the slower caster. None if they do not, or if the user has asked for it."""
    return embree if not _wanted() and isinstance(embree := _embree(), CasterFallback) else None


def _wanted() -> str:
    return os.environ.get("SIGHTLINE_CASTER", "").strip().casefold()


@cache
def _embree() -> Backend | CasterFallback:
    """Embree, if it passes a test of a few rays. Inside Blender, the wheel's library may bind to Blender's own."""
    try:
        from .embree import EmbreeCaster, EmbreeInstances

        corners = np.array([[(5, 5, 1), (6, 5, 1), (5, 6, 1)], [(-1, -1, 1), (1, -1, 1), (0, 1, 1)]], np.float32)
        matrices = np.tile(np.identity(4)[:3], (3, 1, 1))
        matrices[:, 2, 3] = 2, 1, 0
        groups = [Instances(corners + 9, matrices), Instances(corners, matrices)]
        rays = np.zeros((2, 3), np.float32), np.array([(0, 0, 1)] * 2, np.float32), np.array([5, 0.5], np.float32)
        if all(
            caster.first_hit(*rays).tolist() == [first, -1] and caster.any_hit(*rays).tolist() == [True, False]
            for caster, first in ((EmbreeCaster(corners), 1), (EmbreeInstances(groups), 11))
        ):
            return Backend("Embree", EmbreeCaster, triangulate, EmbreeInstances)
        cause = "it gave wrong answers to its self-test"
    except Exception as error:
        cause = str(error)
    if find_spec("embreex"):
        found = CasterFallback(f"Bakes are slower, since Embree does not work here ({cause}). {_INSTEAD}", True)
    else:
        found = CasterFallback(
            f"Bakes are slower without Embree, which the zip for your platform includes. {_INSTEAD}", False
        )
    _log.warning(found.message)
    return found
