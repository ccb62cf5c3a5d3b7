"""Occurrences, costs and ranks over a window of months. One month is the shortest window."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from failcost.estimates.counts import Counts
from failcost.stats.bands import Band, Bools, Floats, Ints
from failcost.stats.money import ranks
from failcost.stats.score import Tally
from failcost.stats.strata import ReadValues


def window(counts: Counts, months: int) -> Ints:
    """Lags x months: the index of the month that many calendar months earlier, or -1."""
    numbers = counts.study.month_numbers
    found = pd.Index(numbers).get_indexer(pd.Index((numbers - np.arange(months)[:, None]).ravel()))
    return found.reshape(months, -1).astype(np.int64)


def weighted_sum(tally: Tally, source: Ints, scale: Floats) -> Tally:
    """Months x modes: the sum over lags of `scale` times the tally of the source month."""
    lags = [lag for lag in range(len(source)) if lag == 0 or scale[lag].any()]
    return Tally.sum(tally[source[lag]].times(scale[lag]) for lag in lags)


@dataclass(frozen=True)
class Pooling:
    """Each month's figure is the sum, over lags, of `scale` times the figure of the source month."""

    counts: Counts
    source: Ints  # lags x months
    scale: Floats  # lags x months x modes. 0 leaves a month out
    listed: Bools  # months x modes: those that are ranked
    at_todays_prices: bool = False
    other_scale: Floats | None = None  # another reading of the window, which the low ends allow for

    def _ends_with_ends(self, parts: Band) -> Band:
        scaled = parts.times(self.scale).where(self.scale > 0, 0.0)
        return Band.of(*(part.sum(axis=0) for part in (scaled.point, scaled.low, scaled.high)))

    def _band(self, tally: Tally, parts: Band) -> Band:
        """The months' own ends hold too, and they know the limits that the logs set."""
        limits = self._ends_with_ends(parts)
        band = tally.count_band(self.counts.confidence).within(limits.low, limits.high)
        return replace(band.covering(Band.exact(limits.point)), point=limits.point).where(self.scale.any(axis=0))

    @cached_property
    def _other(self) -> "Pooling | None":
        if self.other_scale is None or np.array_equal(self.other_scale, self.scale):
            return None
        return replace(self, scale=self.other_scale, other_scale=None)

    @cached_property
    def occurrences(self) -> Band:
        tally = weighted_sum(self.counts.tally, self.source, self.scale)
        band = self._band(tally, self.counts.occurrences[self.source])
        return replace(band, low=np.fmin(band.low, self._other.occurrences.low)) if self._other else band

    @cached_property
    def _priced_in(self) -> Ints:
        """Lags x months: the month whose prices apply."""
        today = np.broadcast_to(np.arange(self.source.shape[1]), self.source.shape)
        return today if self.at_todays_prices else self.source

    @cached_property
    def _costs(self) -> list[tuple[Ints, ReadValues]]:
        return list(self._costs_by_lag())

    def _costs_by_lag(self) -> Iterator[tuple[Ints, ReadValues]]:
        """What each read adds to the month that lies one lag after its own."""
        for lag, (source, scale) in enumerate(zip(self.source, self.scale, strict=True)):
            if lag == 0 or scale.any():
                target = np.full(len(source), -1)
                target[source[source >= 0]] = np.flatnonzero(source >= 0)
                prices = self.counts.study.prices[self._priced_in[lag][target]]
                yield source, self.counts.priced(prices.times(scale[target] * (target >= 0)[:, None]))

    @cached_property
    def cost_tally(self) -> Tally:
        strata = self.counts.design.strata
        return Tally.sum(strata.tally(costs)[source].times(source[:, None] >= 0) for source, costs in self._costs)

    def priced(self, occurrences: Band, escalations: Band) -> Band:
        """Lags x months x modes: each source month's cost."""
        return self.counts.study.prices[self._priced_in].cost(occurrences[self.source], escalations[self.source])

    @cached_property
    def cost(self) -> Band:
        band = self._band(self.cost_tally, self.priced(self.counts.occurrences, self.counts.escalations))
        band = replace(band, low=np.fmin(band.low, self._other.cost.low)) if self._other else band
        known = self.counts.handoffs_known[self.source][:, :, None] | (self.scale == 0)
        known |= np.isnan(self.counts.study.prices.per_handoff.point[self._priced_in])
        return band.where(self.listed & known.all(axis=0))

    @cached_property
    def floor_cost(self) -> Floats:
        """The cost of the part that the flags caught."""
        return self._ends_with_ends(self.priced(self.counts.floor, self.counts.floor_escalations)).point

    def difference(self, month: Ints, one: Ints, other: Ints) -> Tally:
        """One mode's cost less another's, paired on the same reads."""
        strata = self.counts.design.strata
        return Tally.sum(
            strata.difference(costs, source[month] % len(source), one, other).times(source[month] >= 0)
            for source, costs in self._costs
        )

    @cached_property
    def beats(self) -> Bools:
        """Months x modes x modes: the reads show that the first costs more than the second."""
        cost, confidence = self.cost, self.counts.confidence
        beats = cost.low[:, :, None] > cost.high[:, None, :]
        lead = cost.point[:, :, None] - cost.point[:, None, :]
        # A lead within what the other mode could have unseen cannot be shown, so most pairs need no test.
        month, one, other = np.nonzero(~beats & (lead > self.cost_tally.unseen(confidence)[:, None, :]))
        if len(month):
            beats[month, one, other] = self.difference(month, one, other).sign(confidence) > 0
        return beats

    @cached_property
    def ranks(self) -> dict[str, Floats]:
        rank = ranks(self.cost, self.listed, self.beats)
        return {"rank": rank.point, "best_rank": rank.low, "worst_rank": rank.high}

    @cached_property
    def top_cost(self) -> Floats:
        return np.asarray(np.fmax.reduce(self.cost.point, axis=1, keepdims=True, initial=np.nan))

    @property
    def break_even_recall(self) -> Floats:
        """How little of a mode the flags would have to be catching for it to cost as much as the top one."""
        share = np.divide(self.floor_cost, self.top_cost, out=np.zeros_like(self.floor_cost), where=self.top_cost > 0)
        return np.where((self.cost.point < self.top_cost) & (self.cost.high > 0), share, np.nan)
