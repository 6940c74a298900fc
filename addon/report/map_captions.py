"""Words for what a floor map covers: which frames, which observers and which storey."""

import numpy as np

from ..core.result import Result
from ..core.wording import plural
from .floor_maps import FLOOR_MAPS
from .floor_plan.storeys import Storeys


def frames_words(result: Result, key: str) -> str:
    """The frames that the map `key` is of, such as "in any of frames 1 to 289". A zone's name may follow the key."""
    kind, frames = FLOOR_MAPS[key.partition(" ")[0]], result.snapshot.frames
    # Only the exposure follows the frames, and each map of it counts observers.
    if len(frames) == 1 or not kind.by_observer:
        return f"in frame {frames[0].number}"
    first, last = frames[0].number, frames[-1].number
    which = "frames" if len(frames) > last - first else f"{len(frames):,} frames from"
    return f"{'over' if kind.over_time else 'in any of'} {which} {first} to {last}"


def observers_words(result: Result, key: str, chosen: frozenset[str] | None) -> str:
    """The observers that the map `key` counts; empty if it is not about observers."""
    if not FLOOR_MAPS[key].by_observer:
        return ""
    if chosen is None:
        return "all observers"
    names = [observer.name for observer in result.snapshot.observers if observer.name in chosen]
    return f"{names[0]} alone" if len(names) == 1 else plural(len(names), "observer")


def heights_words(storeys: Storeys, storey: int) -> str:
    """The lowest and highest floor of a storey, such as "0.0 to 2.7 m"; empty if it has no floor."""
    heights = storeys.floor_of(storey).heights
    ends = [f"{round(float(height), 1) + 0.0:.1f}" for height in np.sort(heights)[[0, -1] if len(heights) else []]]
    return f"{' to '.join(dict.fromkeys(ends))} m" if ends else ""
