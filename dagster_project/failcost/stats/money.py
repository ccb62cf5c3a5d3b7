"""Prices, the month's total cost, and ranks."""

from dataclasses import dataclass, replace

import numpy as np

from failcost.stats.arms import Arm, Matrix
from failcost.stats.bands import Band, Bools, Floats, mover_product, mover_sum, ratio
from failcost.stats.headline import pool_precision
from failcost.stats.intervals import gamma_interval, wilson_at
from failcost.stats.sample import ReadOutcomes, Sample, column


@dataclass(frozen=True)
class Prices:
    """Prices by month and mode, each with its range. NaN where there is none."""

    per_occurrence: Band
    per_handoff: Band

    @property
    def priced(self) -> Bools:
        return ~(np.isnan(self.per_occurrence.point) & np.isnan(self.per_handoff.point))

    def cost(self, occurrences: Band, escalations: Band) -> Band:
        """Ends go with ends. Unknown where a count that has a price is unknown."""
        direct = occurrences.times(self.per_occurrence).where(~np.isnan(self.per_occurrence.point), 0.0)
        handed = escalations.times(self.per_handoff).where(~np.isnan(self.per_handoff.point), 0.0)
        return direct.plus(handed).where(self.priced)


def fit_to_handoffs(escalations: Band, shared: Bools, handoffs: Floats) -> Band:
    """Scale down the modes that share handoffs until together they fit the month's count."""
    claimed = np.where(shared, np.nan_to_num(escalations.point), 0).sum(axis=1, keepdims=True)
    point = escalations.point * np.where(shared, np.minimum(ratio(handoffs, claimed, 1.0), 1), 1)
    return Band.of(point, np.fmin(escalations.low, point), escalations.high)


def _priced_reads(values: Matrix, price: Floats, sample: Sample) -> Floats:
    cells = values.tocoo()
    amounts = cells.data * price[sample.month[cells.row], cells.col]
    return np.bincount(cells.row, amounts, len(sample.month)).astype(float)


def _arm_cost(arm: Arm, cost: Floats, dearest: Floats, finite: Bools | bool, confidence: float) -> Band:
    """Mean cost per conversation that the arm stands for."""
    total = arm.total(column(cost))
    # The number of reads is fixed, so the spread is about their mean and not about zero.
    squares = column((cost - arm.spread(ratio(total, arm.weight_sum, 0.0))) ** 2)
    variance = np.maximum(arm.total(squares, 2) - finite * arm.total(squares), 0) * ratio(arm.reads, arm.reads - 1, 1.0)
    variance = np.maximum(variance, (arm.reads == 1) * total**2 * (arm.weight_sum > 1))
    heaviest = np.maximum(arm.largest(column(np.ones(len(cost)))) - finite, 0)
    dearest = np.maximum(dearest, replace(arm, weights=arm.weights.sign()).largest(column(cost)))
    band = gamma_interval(total, variance, heaviest * dearest, confidence)
    return band.times(ratio(1, arm.weight_sum)).where(arm.reads > 0, Band.of(0, 0, dearest))


def total_cost(sample: Sample, modes: ReadOutcomes, escalated: ReadOutcomes, prices: Prices, confidence: float) -> Band:
    """The band of each month's cost over all modes, from the cost of each read conversation.

    Adding the modes' bands would ignore that modes occur together. The point is the direct estimate.
    """
    failed = sample.evidence(sample.failed)
    precision = pool_precision(failed, confidence).where(failed.failures_only, 1.0)
    failure_rate = wilson_at(failed.failure.fraction, failed.failure.reads, confidence)

    def at(per_occurrence: Floats, per_handoff: Floats, count_unsure: bool) -> Band:
        each, handoff = np.nan_to_num(per_occurrence), np.nan_to_num(per_handoff)
        dearest = (each + handoff).max(axis=1, keepdims=True, initial=0)
        handed = handoff.max(axis=1, initial=0)[sample.month] * escalated.unsure_value
        unsure = count_unsure * (each.max(axis=1, initial=0)[sample.month] + handed)

        def mean(arm: Arm, has: Matrix, hands: Matrix, uncoded: Bools, finite: Bools | bool) -> Band:
            cost = _priced_reads(has, each, sample) + _priced_reads(hands, handoff, sample)
            return _arm_cost(arm, np.maximum(cost, unsure * uncoded), dearest, finite, confidence)

        in_pool = sample.pool_values(modes), sample.pool_values(escalated)
        caught = mover_product(precision, mean(sample.pool, *in_pool, sample.pool_uncoded, ~failed.failures_only))
        caught = replace(caught, low=caught.low * sample.pool.read_share).times(sample.pool.population)
        by_audit = modes.by_audit, escalated.by_audit, sample.audit_uncoded, True
        band = mover_sum(caught, mean(sample.rest, *by_audit).times(sample.rest.population))
        own = mean(sample.audit, *by_audit).times(sample.audit.population)
        band = band.covering(own.where(failed.measured & failed.failures_only))
        per_failure = mean(sample.coded, modes.by_coding, escalated.by_coding, sample.coding_uncoded, False)
        projected = mover_product(per_failure, failure_rate).times(sample.audit.population)
        return band.covering(projected.where(~failed.measured & (sample.coded.reads > 0)))

    each, handoff = prices.per_occurrence, prices.per_handoff
    return Band.of(
        at(each.point, handoff.point, False).point,
        at(each.low, handoff.low, False).low,
        at(each.high, handoff.high, True).high,
    )[:, 0]


def ranks(cost: Band, listed: Bools) -> Band:
    """Each mode's rank in its month, with the best and worst that the bands allow.

    A listed mode whose cost is unknown has no rank, and could outrank any other.
    """
    known = listed & ~np.isnan(cost.point)

    def count(beats: Bools) -> Floats:
        return np.asarray((beats & listed[:, None, :]).sum(axis=2), float)

    rank = 1 + count(cost.point[:, None, :] > cost.point[:, :, None])
    best = 1 + count(cost.low[:, None, :] > cost.high[:, :, None])
    worst = count(~(cost.high[:, None, :] < cost.low[:, :, None]))
    return Band.of(rank, best, worst).where(known)
