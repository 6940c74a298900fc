"""The way that a marker walks, as timed corners, for an engine that moves its guards itself."""

from typing import Any

import numpy as np

from ..core.arrays import Floats, interpolated, lengths

# Metres by which the corners may miss a frame's place, and that a marker must move to have a patrol.
_CLOSE, _LEAST_WALK = 0.02, 0.25


def patrol_of(places: Floats, fps: float) -> dict[str, Any] | None:
    """The patrol of a marker that is at `places` (n, 3) frame by frame: one round of it, if it repeats."""
    away = lengths(places - places[0])
    if away.max() < _LEAST_WALK:
        return None
    returns = np.flatnonzero((away <= _CLOSE) & (np.maximum.accumulate(away) >= away.max() - _CLOSE))
    period = next((at for at in returns.tolist() if lengths(places[at:] - places[:-at]).max() <= _CLOSE), None)
    places = places[: period and period + 1]
    corners = _corners(places)
    return {
        "seconds": (np.array(corners) / fps).round(4).tolist(),
        "points": (places[corners].round(4) + 0.0).ravel().tolist(),
        "loops": period is not None,
    }


def _corners(places: Floats) -> list[int]:
    """The frames between which the marker goes straight and at one speed."""
    corners, spans = [0], [(0, len(places) - 1)]
    while spans:
        first, last = spans.pop()
        steady = interpolated(np.arange(first, last + 1), [first, last], places[[first, last]])
        misses = lengths(places[first : last + 1] - steady)
        if misses.max() <= _CLOSE:
            corners.append(last)
        else:
            worst = first + int(misses.argmax())
            spans += [(worst, last), (first, worst)]
    return corners
