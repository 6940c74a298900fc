"""A frame range as text: FIRST:LAST or FIRST:LAST:STEP, with both ends included."""

import re

from ..errors import SightlineError


def parse_frames(text: str) -> range:
    """The frames that `text` names. Raises `SightlineError` if it is not a rising range."""
    match = re.fullmatch(r"(-?\d{1,9}):(-?\d{1,9})(?::(\d{1,9}))?", text.strip())
    if not match:
        raise SightlineError(f'"{text[:60]}" is not FIRST:LAST or FIRST:LAST:STEP in whole frames, as in 1:250')
    first, last, step = (int(number) for number in match.groups(default="1"))
    if last < first or step < 1:
        raise SightlineError(f'in "{text}", LAST must not come before FIRST, and STEP must be 1 or more')
    return range(first, last + 1, step)


def format_frames(frames: range) -> str:
    """The range as `parse_frames` takes it."""
    return f"{frames.start}:{frames.stop - 1}:{frames.step}"
