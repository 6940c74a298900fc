"""Which islands lead to which."""

import numpy as np

from ...arrays import Ints, Mask, components, distinct, rows_of, spread


class IslandGraph:
    """`count` islands, with a way from the first to the second of each of `pairs` (n, 2).

    Islands that lead straight to each other share a number in `groups`.
    """

    def __init__(self, count: int, pairs: Ints) -> None:
        # The two ways between a pair of islands sort together.
        tails, heads = pairs.T.astype(np.int64, order="C")
        keys = distinct(2 * (np.minimum(tails, heads) * count + np.maximum(tails, heads)) + (tails > heads))
        mutual = keys[np.flatnonzero(keys[1:] ^ keys[:-1] == 1)] >> 1
        self.groups = components(count, *np.divmod(mutual, max(count, 1)))
        tails, heads = self.groups[tails], self.groups[heads]
        self._pairs = np.column_stack(rows_of((tails, heads), tails != heads))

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
