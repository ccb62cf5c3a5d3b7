"""The best that a second stage can do, for every first threshold at once, in n log n.

Raising the first threshold hands messages on one at a time. The best second threshold is then the
lowest prefix sum, in order of second confidence, of what answering each adds to the cost. A segment
tree keeps that minimum under updates. All updates are known beforehand, so each level of the tree
is computed for all of them in one array operation.
"""

import numpy as np

from failcost.stats.bands import Floats, Ints
from failcost.stats.routing.exact import Whole


class SecondStage:
    """Messages are in the order in which they are handed on. `units` is scenarios by messages."""

    def __init__(self, confidence: Floats, units: Ints, weights: Ints) -> None:
        self.arrivals = np.flatnonzero(~np.isnan(confidence))
        size = len(self.arrivals)
        descending, rank = np.unique(-confidence[self.arrivals], return_inverse=True)
        units, weights = units[:, self.arrivals], weights[self.arrivals]

        self._thresholds = np.append(np.inf, -descending)
        order = np.argsort(rank, kind="stable")
        self._arrival_by_rank, self._units_by_rank = self.arrivals[order], units[:, order]
        self._weight_by_rank = weights[order]
        self._rank_ends = np.cumsum(np.bincount(rank)) - 1

        # Stopping before a right answer never pays, so a leaf runs from one wrong answer to the next.
        has_wrong = np.bincount(rank, units.any(axis=0), len(descending)) > 0
        leaf = np.cumsum(has_wrong)[rank]
        keys = np.sort(leaf * size + np.arange(size))
        node, time = np.divmod(keys, size)
        start = np.searchsorted(node, node)
        running = np.pad(np.cumsum(units[:, time], axis=1), ((0, 0), (1, 0)))
        # One more state, all zeros, stands for a node that nothing has reached yet.
        self._leaf_units = np.pad(running[:, 1:] - running[:, start], ((0, 0), (0, 1)))
        counted = np.append(0, np.cumsum(weights[time]))
        self._leaf_messages = np.append(counted[1:] - counted[start], 0)

        self._levels: list[list[Ints]] = []
        while node.any():
            parent_keys = np.sort(node // 2 * size + time)
            parent, time = np.divmod(parent_keys, size)
            latest = []
            for child in (2 * parent, 2 * parent + 1):
                found = np.searchsorted(keys, child * size + time, side="right") - 1
                latest.append(np.append(np.where((found >= 0) & (node[found] == child), found, size), size))
            self._levels.append(latest)
            keys, node = parent_keys, parent

    def lowest_extra_cost(self, scenario: int, per_unit: Whole, per_handoff: Whole, handed_on: Ints) -> Whole:
        """What the best second threshold adds (0 or less), for each count handed on and each price."""
        total = np.outer(self._leaf_units[scenario], per_unit) - np.outer(self._leaf_messages, per_handoff)
        lowest = np.minimum(total, 0)
        for left, right in self._levels:
            left_total, through_right = total.take(left, axis=0), lowest.take(right, axis=0)
            through_right += left_total
            lowest = np.minimum(lowest.take(left, axis=0), through_right, out=through_right)
            left_total += total.take(right, axis=0)
            total = left_total
        return lowest.take(np.searchsorted(self.arrivals, handed_on) - 1, axis=0)

    def threshold(self, scenario: int, per_unit: Whole, per_handoff: Whole, handed_on: Ints) -> Floats:
        """The highest of the best second thresholds, given one count handed on for each price."""
        extra = np.outer(per_unit, self._units_by_rank[scenario]) - np.outer(per_handoff, self._weight_by_rank)
        extra *= self._arrival_by_rank < handed_on[:, None]
        costs = np.zeros((len(per_unit), len(self._thresholds)), extra.dtype)
        costs[:, 1:] = np.cumsum(extra, axis=1)[:, self._rank_ends]
        return self._thresholds[costs.argmin(axis=1)]
