"""Prices and ranks."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from failcost.stats.bands import Band, Bools, Floats, ratio


@dataclass(frozen=True)
class Prices:
    """Prices by month and mode, each with its range. NaN where there is none."""

    per_occurrence: Band
    per_handoff: Band

    @property
    def priced(self) -> Bools:
        return ~(np.isnan(self.per_occurrence.point) & np.isnan(self.per_handoff.point))

    def __getitem__(self, index: Any) -> "Prices":
        return Prices(self.per_occurrence[index], self.per_handoff[index])

    def times(self, factor: Floats) -> "Prices":
        return Prices(self.per_occurrence.times(factor), self.per_handoff.times(factor))

    def cost(self, occurrences: Band, escalations: Band) -> Band:
        """Low counts take low prices, and high counts high ones. Unknown where a priced count is."""
        direct = occurrences.times(self.per_occurrence).where(~np.isnan(self.per_occurrence.point), 0.0)
        handed = escalations.times(self.per_handoff).where(~np.isnan(self.per_handoff.point), 0.0)
        return direct.plus(handed).where(self.priced)


def fit_to_handoffs(escalations: Band, shared: Bools, handoffs: Floats) -> Band:
    """Scale down the modes that share handoffs until together they fit the month's count."""
    claimed = np.where(shared, np.nan_to_num(escalations.point), 0).sum(axis=1, keepdims=True)
    point = escalations.point * np.where(shared, np.minimum(ratio(handoffs, claimed, 1.0), 1), 1)
    return Band.of(point, np.fmin(escalations.low, point), escalations.high)


def ranks(cost: Band, listed: Bools, beats: Bools) -> Band:
    """Each mode's rank in its month, with the best and worst that the reads allow.

    `beats` is months x modes x modes: the first mode is shown to cost more than the second.
    A listed mode whose cost is unknown has no rank, and could outrank any other.
    """

    def count(others: Bools) -> Floats:
        return np.asarray((others & listed[:, None, :]).sum(axis=2), float)

    rank = 1 + count(cost.point[:, None, :] > cost.point[:, :, None])
    return Band.of(rank, 1 + count(beats.transpose(0, 2, 1)), count(~beats)).where(listed & ~np.isnan(cost.point))
