"""Every estimate of a study: the counts, and what they cost in a month and from now on."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from failcost.estimates.counts import Counts
from failcost.estimates.pooling import Pooling
from failcost.estimates.run_rates import run_rate
from failcost.stats.bands import Band, Bools, Floats, ratio
from failcost.stats.intervals import decision_confidence, wilson_at
from failcost.stats.strata import Matrix, ReadValues, column


@dataclass(frozen=True)
class Estimates(Counts):
    @cached_property
    def ranked(self) -> Bools:
        return self.rated & self.study.prices.priced

    @cached_property
    def month(self) -> Pooling:
        return Pooling(self, np.arange(len(self.ranked))[None], self.ranked[None].astype(float), self.ranked)

    @cached_property
    def run_rate(self) -> Pooling:
        return run_rate(self)

    @property
    def cost(self) -> Band:
        return self.month.cost

    @cached_property
    def coded_cost_high(self) -> Floats:
        high = self.study.prices.cost(self.coded_occurrences, self.coded_escalations).high
        return np.minimum(high, self.cost.high)

    @cached_property
    def escalation_rate(self) -> Band:
        """Escalations per occurrence: a share of weighted cases, like the projection's."""
        strata, cases = self.design.strata, self.study.occurring
        size = ratio(strata.total(cases) ** 2, strata.total(cases, strata.weight**2), 0.0)
        rate = ratio(self.escalations.point, self.occurrences.point)
        return wilson_at(rate, size, self.confidence).where(self.handoffs_known[:, None])

    def _total_cost(self, unsure: Bools, highs: Floats) -> Band:
        """Each read is priced whole, because adding the modes' bands would ignore that modes occur together."""
        costs = self.priced(self.study.prices.times(self.ranked.astype(float)))

        def whole(values: Matrix) -> Floats:
            return np.asarray(values.sum(axis=1), float)

        # A read whose mode is unknown is given the dearest one.
        otherwise = np.where(self.unsure == 0, whole(costs.high), whole(costs.point))
        high = np.where(unsure, costs.high.max(axis=1).toarray().ravel(), otherwise)
        dearest = costs.most.max(axis=2, keepdims=True)
        seen = np.zeros(len(self.ranked))
        np.maximum.at(seen, self.study.read_month, high)
        values = ReadValues(
            column(whole(costs.point)), column(whole(costs.low)), column(high), np.maximum(dearest, seen[:, None])
        )
        band = self.design.strata.tally(values).count_band(self.confidence)[:, 0]
        # The sums of the modes' ends hold too, and they know the limits that the logs set.
        point, low, most = (np.where(self.ranked, x, 0).sum(axis=1) for x in (self.cost.point, self.cost.low, highs))
        band = Band.of(point, np.maximum(band.low, low), np.minimum(band.high, most)).covering(Band.exact(point))
        return band.where(self.ranked.any(axis=1) & ~np.isnan(point))

    @cached_property
    def total_cost(self) -> Band:
        """By month. Unknown when no mode has a price, or when one priced mode's cost is unknown."""
        return self._total_cost(self.unsure > 0, self.cost.high)

    @cached_property
    def coded_total_cost(self) -> Band:
        return self._total_cost(self.design.skipped, self.coded_cost_high)

    @cached_property
    def limit_bounds(self) -> Band:
        """The bounds on each rate by which a limit is judged. They allow for traffic that the audit could not reach."""
        conversations = self.study.traffic("conversations")[:, None]
        count = self.direct(decision_confidence(self.confidence, self.design.looks)[:, None])
        unreached = conversations - self.design.covered[:, None]
        low = np.maximum(count.low, self.study.cases(self.study.is_read, self.occurring.low))
        return Band.of(count.point, low, count.high + unreached).times(1 / conversations).where(self.rated)

    @cached_property
    def awaits_reads(self) -> Bools:
        """Modes whose fix has shipped, where no read after the fix shows that they still cost something.

        The latest month with rates is the one that people act on, so a fix that shipped after it counts there too.
        """
        month, tracking = np.arange(len(self.ranked))[:, None], self.tracking
        latest = np.flatnonzero(self.has_rates).max(initial=0)
        shipped = np.isfinite(tracking.fix_month) & (month >= np.minimum(tracking.fix_month, latest))
        return np.asarray(shipped & ~((month >= tracking.after_fix) & (self.occurrences.low > 0)))

    def payback_months(self, monthly_cost: Band) -> Band:
        """Unknown at an end where the saving is zero: the fix would never pay."""
        saving = monthly_cost.times(np.nan_to_num(self.study.attribute("expected_reduction"), nan=1))
        ends = (ratio(self.study.attribute("fix_cost"), end) for end in (saving.point, saving.high, saving.low))
        return Band.of(*ends).where(~self.awaits_reads)
