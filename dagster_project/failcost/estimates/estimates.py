"""Every estimate of a study, as months x modes arrays."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from failcost.estimates.study import UNCLASSIFIED, Study, numbers
from failcost.stats.bands import Band, Bools, Floats, ratio
from failcost.stats.headline import Headline, estimate
from failcost.stats.intervals import wilson_at
from failcost.stats.money import fit_to_handoffs, total_cost
from failcost.stats.sample import Evidence
from failcost.stats.significance import flagged_share_p_value

_READS_THAT_HOLD_A_PASS = 10


@dataclass(frozen=True)
class Estimates:
    """Months without rates are computed like the others, then left out by `rated`."""

    study: Study

    @property
    def confidence(self) -> float:
        return self.study.settings.confidence

    @cached_property
    def audit_p_value(self) -> Floats:
        sample = self.study.sample
        reads = sample.count(sample.in_audit & sample.flagged), sample.count(sample.in_audit)
        p_value = flagged_share_p_value(*reads, sample.pool_size, sample.conversations)
        # With no flags to test against, a list of failures would pass as an audit in which everything failed.
        no_pass = (sample.count(sample.audit_failed) == reads[1]) & (reads[1] >= _READS_THAT_HOLD_A_PASS)
        return np.where(no_pass & (sample.pool_size == 0) & (reads[1] < sample.conversations), 0, p_value)

    @cached_property
    def has_rates(self) -> Bools:
        """Months with an audit that could be random."""
        plausible = self.audit_p_value >= self.study.settings.thresholds.audit_random_p_value
        return (self.study.sample.count(self.study.sample.in_audit) > 0) & plausible

    @cached_property
    def evidence(self) -> Evidence:
        return self.study.sample.evidence(self.study.occurring)

    @cached_property
    def escalation_evidence(self) -> Evidence:
        return self.study.sample.evidence(self.study.escalated)

    @cached_property
    def tracked(self) -> Bools:
        """Modes that were looked for. `unclassified` has a row only where it has cases."""
        study = self.study
        listed = study.grid(study.mode_months, np.ones(len(study.mode_months), bool), False)
        seen = self.evidence.pool.cases + self.evidence.rest.cases > 0
        return np.asarray(listed & (seen | (study.modes != UNCLASSIFIED)))

    @cached_property
    def rated(self) -> Bools:
        return self.tracked & self.has_rates[:, None]

    @cached_property
    def ranked(self) -> Bools:
        return self.rated & self.study.prices.priced

    @cached_property
    def occurrences(self) -> Headline:
        return estimate(self.evidence, self.confidence)

    @cached_property
    def rate_of_conversations(self) -> Band:
        return self.occurrences.total.times(1 / self.study.sample.conversations[:, None])

    @cached_property
    def failing(self) -> Headline:
        return estimate(self.study.sample.evidence(self.study.sample.failed), self.confidence)

    @cached_property
    def handoffs_known(self) -> Bools:
        unmatched = numbers(self.study.traffic_counts["unmatched_share_of_handoffs"])
        return (unmatched <= self.study.settings.thresholds.max_unmatched_share) & (unmatched < 1)

    @cached_property
    def handoff_limits(self) -> tuple[Floats, Floats]:
        """The handoffs that the caught and the missed part can hold."""
        traffic = self.study.traffic_counts
        caught = numbers(traffic["nominated_handoffs"]) * ~self.study.sample.audit_alone
        return caught[:, None], (np.nan_to_num(numbers(traffic["handoffs"])) - caught)[:, None]

    @cached_property
    def escalation_headline(self) -> Headline:
        caught, missed = self.handoff_limits
        return estimate(self.escalation_evidence, self.confidence, most_caught=caught, most_missed=missed)

    @cached_property
    def escalations(self) -> Band:
        shared = self.tracked & ~np.isnan(self.study.prices.per_handoff.point)
        fitted = fit_to_handoffs(self.escalation_headline.total, shared, np.add(*self.handoff_limits))
        return fitted.where(self.handoffs_known[:, None])

    @cached_property
    def escalation_rate(self) -> Band:
        """Escalations per occurrence, with Wilson's band at the Kish size of the mode's cases."""
        sample, modes = self.study.sample, self.study.occurring
        pool, rest = (
            [arm.total(values, power) for power in (1, 2)]
            for arm, values in ((sample.pool, sample.pool_values(modes)), (sample.rest, modes.by_audit))
        )
        size = ratio((pool[0] + rest[0]) ** 2, pool[1] + rest[1], 0.0)
        rate = ratio(self.escalations.point, self.occurrences.total.point)
        return wilson_at(rate, size, self.confidence).where(self.handoffs_known[:, None])

    @cached_property
    def cost(self) -> Band:
        return self.study.prices.cost(self.occurrences.total, self.escalations)

    @cached_property
    def total_cost(self) -> Band:
        """By month. Unknown when no mode has a price, or when one priced mode's cost is unknown."""
        study = self.study
        point, low, high = (
            np.where(self.ranked, part, 0).sum(axis=1) for part in (self.cost.point, self.cost.low, self.cost.high)
        )
        band = total_cost(study.sample, study.occurring, study.escalated, study.prices, self.confidence)
        # The sums of the modes' ends hold too, and they know the limits that the logs set.
        band = Band.of(point, np.maximum(band.low, low), np.minimum(band.high, high)).covering(Band.exact(point))
        return band.where(self.ranked.any(axis=1) & ~np.isnan(point))
