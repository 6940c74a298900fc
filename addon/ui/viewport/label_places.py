"""Finds room on the screen for a label."""

from collections.abc import Sequence

# Left, bottom, right and top, in pixels.
Box = tuple[float, float, float, float]


def place(at: tuple[float, float], width: float, height: float, right: float, taken: Sequence[Box]) -> Box | None:
    """A box above the spot `at`, whole between 0 and `right`, and a few lines higher if it would cover a `taken` one.

    It is None if there is no room, or if the spot itself is beyond those edges.
    """
    x, y = at
    if not 0 < x < right:
        return None
    left = max(0.0, min(x - width / 2, right - width))
    bottoms = (y + (0.6 + 1.1 * line) * height for line in range(4))
    boxes = ((left, bottom, left + width, bottom + height) for bottom in bottoms)
    return next((box for box in boxes if not any(_overlap(box, other) for other in taken)), None)


def stem(at: tuple[float, float], box: Box) -> Box | None:
    """A thin upright that joins a label to its spot, if it had to move up. It would seem to name another otherwise."""
    x, y = at
    return (x - 0.75, y, x + 0.75, box[1]) if box[1] - y > box[3] - box[1] else None


def _overlap(a: Box, b: Box) -> bool:
    return a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]
