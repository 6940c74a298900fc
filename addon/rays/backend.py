"""Chooses the ray caster: Embree where it is installed and works, else `BVHTree`."""

import logging
import os
from collections.abc import Callable
from functools import cache

import numpy as np

from ..core.arrays import Floats
from ..core.errors import SightlineError
from ..core.geometry.backend import Backend, Caster
from .bvh import BvhCaster
from .triangulation import triangulate

_log = logging.getLogger(__name__)


def blender_backend() -> Backend:
    """The best ray caster that works, with Blender's triangulator.

    `SIGHTLINE_CASTER=bvhtree` or `embree` in the environment forces the choice.
    """
    wanted = os.environ.get("SIGHTLINE_CASTER", "").strip().casefold()
    if wanted not in ("", "embree", "bvhtree"):
        raise SightlineError(f'SIGHTLINE_CASTER is "{wanted}"; it must be embree or bvhtree.')
    embree = None if wanted == "bvhtree" else _working_embree()
    if embree:
        return Backend("Embree", embree, triangulate)
    if wanted == "embree":
        raise SightlineError("SIGHTLINE_CASTER is embree, but the embreex package is missing or does not work.")
    return Backend("BVHTree", BvhCaster, triangulate)


@cache
def _working_embree() -> Callable[[Floats], Caster] | None:
    """`EmbreeCaster` if it passes a test of two rays, else None. In Blender, the wheel may bind to Blender's Embree."""
    try:
        from .embree import EmbreeCaster

        caster = EmbreeCaster(np.array([[(-1, -1, 1), (1, -1, 1), (0, 1, 1)]], np.float32))
        rays = np.zeros((2, 3), np.float32), np.array([(0, 0, 1)] * 2, np.float32), np.array([2, 0.5], np.float32)
        if caster.first_hit(*rays).tolist() == [0, -1] and caster.any_hit(*rays).tolist() == [True, False]:
            return EmbreeCaster
        _log.warning("Embree gave wrong answers to its self-test; using BVHTree")
    except ModuleNotFoundError:
        _log.info("embreex is not installed; using BVHTree")
    except Exception as error:
        _log.warning("Embree does not work here (%s); using BVHTree", error)
    return None
