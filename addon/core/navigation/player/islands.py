"""Which islands lead to which."""

import numpy as np

from ...arrays import Ints, Mask, components, spread


class IslandGraph:
    """`count` islands, with a way from the first to the second of each of `pairs` (n, 2).

    Islands that lead straight to each other share a number in `groups`.
    """

    def __init__(self, count: int, pairs: Ints) -> None:
        one, other = np.divmod(keys := np.unique(pairs[:, 0].astype(np.int64) * count + pairs[:, 1]), max(count, 1))
        mutual = np.isin(other * count + one, keys, assume_unique=True)
        self.groups = components(count, one[mutual], other[mutual])
        self._pairs = self.groups[np.column_stack([one, other])[~mutual]]

    def reached_from(self, islands: Ints) -> Mask:
        """Per island, whether any of `islands` leads to it."""
        return self._spread(islands, self._pairs)

    def leading_to(self, islands: Ints) -> Mask:
        """Per island, whether it leads to any of `islands`."""
        return self._spread(islands, self._pairs[:, ::-1])

    def _spread(self, islands: Ints, pairs: Ints) -> Mask:
        tails, heads = pairs[np.argsort(pairs[:, 0], kind="stable")].T
        reached, front = np.zeros(len(self.groups), bool), np.unique(self.groups[islands])
        while len(front):
            reached[front] = True
            firsts = np.searchsorted(tails, front)
            front = np.unique(heads[spread(firsts, np.searchsorted(tails, front, side="right") - firsts)[1]])
            front = front[~reached[front]]
        found: Mask = reached[self.groups]
        return found
