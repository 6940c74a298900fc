"""The space that single faces hide from an eye. A box that lies in it needs no rays."""

import numpy as np

from ..arrays import Floats, Mask, dots, lengths, unit
from ..geometry.raycast import END_CLEARANCE, RayScene

# Metres by which a box must be inside a shadow, and the eye off its face, for every ray to agree.
MARGIN = 5 * END_CLEARANCE
MOST_TRIANGLES = 64
# Weights that tell triangles apart. To confuse two only loses a shadow.
_WEIGHTS = np.sqrt([2, 3, 5, 7, 11, 13, 17, 19, 23])


class Shadows:
    """The shadows of the triangles that most often block the way from `eye` to `probes` (n, 3).

    A triangle's is bounded by its own plane, and by one through the eye and each of its sides. Two that share their
    longest side, as the halves of a wall do, cast one shadow together.
    """

    def __init__(self, eye: Floats, probes: Floats, sight: RayScene) -> None:
        hits = sight.first_hit(eye, probes)
        corners = hits.corners()[hits.found] - eye
        _, first, counts = np.unique(corners.reshape(-1, 9) @ _WEIGHTS, return_index=True, return_counts=True)
        normals, depths = _planes(corners[first[np.argsort(-counts)[:MOST_TRIANGLES]]])
        index = np.arange(len(depths))
        one, other = np.nonzero((normals[0][:, None] == -normals[0]).all(axis=2))
        partner = index.copy()
        partner[one] = other
        own = index[(partner >= index) | (partner[partner] != index)]
        partner = partner[own]
        # Rows are planes, and point into the shadow. One with no partner keeps its longest side.
        self._normals = np.concatenate([normals[1:, own], normals[1:, partner]])
        self._normals[3, partner == own] = normals[0, own[partner == own]]
        self._depths = np.full(self._normals.shape[:2], MARGIN)
        self._depths[[2, 5]] += depths[own], depths[partner]
        self._eye = eye

    def hide(self, centres: Floats, halves: Floats, heights: Floats, sides: Floats) -> Mask:
        """Whether each of k points is surely hidden, for a body anywhere in each of n boxes, as (k, n).

        The boxes' `centres` and half sizes are (3, n). A point is `heights` above the feet and up to `sides` aside.
        """
        normals = self._normals
        boxes = np.concatenate([centres - self._eye[:, None], halves], dtype=np.float32)
        within = np.concatenate([normals, -abs(normals)], axis=2, dtype=np.float32) @ boxes
        shifts = np.multiply.outer(abs(sides), lengths(normals[..., :2])) - np.multiply.outer(heights, normals[..., 2])
        needed = (self._depths + shifts).astype(np.float32)
        # Few boxes are near any one shadow, so only those are tested point by point.
        pairs = np.flatnonzero((within > needed.min(axis=0)[..., None]).all(axis=0))
        shadow, box = np.divmod(pairs, centres.shape[1])
        inside = (within.reshape(6, -1).take(pairs, 1) > needed.take(shadow, 2)).all(axis=1)
        hidden = np.zeros((len(heights), centres.shape[1]), bool)
        for own, row in zip(inside, hidden, strict=True):
            row[box[own]] = True
        return hidden


def _planes(corners: Floats) -> tuple[Floats, Floats]:
    """For triangles round an eye at the origin, the normals (4, n, 3) into their shadows and their planes' distances.

    The longest side comes first, and the triangle's own plane last. Those that the eye nearly touches are left out.
    """
    longest = lengths(corners[:, [1, 2, 0]] - corners).argmax(axis=1)
    starts = corners[np.arange(len(corners)), (longest + np.arange(3)[:, None]) % 3]
    sides = np.cross(starts, starts[[1, 2, 0]])
    normals = unit(np.concatenate([sides, [np.cross(starts[1] - starts[0], starts[2] - starts[0])]]))
    depths = dots(normals[3], starts[0])
    kept = abs(depths) > MARGIN
    return normals[:, kept] * np.sign(depths[kept, None]), abs(depths[kept])
