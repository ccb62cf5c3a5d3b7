"""The headline estimate: what the pool caught plus what it missed."""

from dataclasses import dataclass, replace

import numpy as np

from failcost.stats.arms import Bracket, Tally
from failcost.stats.bands import Band, Floats, mover_product, ratio
from failcost.stats.intervals import guarded_wilson, wilson_at
from failcost.stats.projection import Projection, project_evidence
from failcost.stats.sample import Evidence


@dataclass(frozen=True)
class Headline:
    """Conversations a month with each outcome."""

    total: Band
    caught: Band
    direct: Band  # caught + missed, before a projected month takes the projection's point
    projection: Projection


def pool_precision(evidence: Evidence, confidence: float) -> Band:
    """The fraction of the pool that failed, for a sheet that lists failures only."""
    flagged, pool = evidence.precision, evidence.pool
    band = guarded_wilson(flagged.fraction, flagged.effective_size, confidence)
    # With no flagged audit read, the point falls back on the projection's assumption.
    all_caught = ratio(evidence.failure.fraction * evidence.failure.population, pool.population, 0.0)
    band = Band.of(np.where(flagged.reads > 0, band.point, all_caught), band.low, band.high)
    return band.within(ratio(pool.reads, pool.population, 0.0), 1)


def _unweighted(tally: Tally) -> Tally:
    return replace(
        tally,
        kish_size=tally.reads,
        fraction=ratio(tally.cases, tally.reads, 0.0),
        unsure_fraction=ratio(tally.unsure_cases, tally.reads, 0.0),
    )


def _caught_from_failures(evidence: Evidence, confidence: float) -> Bracket:
    pool, precision = evidence.pool, pool_precision(evidence, confidence)
    weighted = pool.bands(confidence, pool.kish_size)
    # Intent weights mislead here when intents fail at different rates, so the band spans both.
    plain = _unweighted(pool).bands(confidence, pool.reads)
    return Bracket(
        mover_product(precision, weighted.sure).covering(mover_product(precision, plain.sure)),
        mover_product(precision, weighted.with_unsure).covering(mover_product(precision, plain.with_unsure)),
    )


def _expand(fraction: Bracket, tally: Tally, most: Floats | float) -> Bracket:
    """Scale to the population, between the cases seen and what the reads leave possible."""
    possible = tally.population - tally.reads + tally.cases + tally.unsure_cases
    return fraction.times(tally.population).within(tally.cases, np.minimum(possible, most))


def estimate(
    evidence: Evidence,
    confidence: float,
    *,
    most_caught: Floats | float = np.inf,
    most_missed: Floats | float = np.inf,
) -> Headline:
    """Estimate each outcome in each month. The limits are counts known from the logs."""
    pool, rest, audit = evidence.pool, evidence.rest, evidence.audit
    in_pool = pool.bands(confidence)
    if evidence.failures_only.any():
        in_pool = _caught_from_failures(evidence, confidence).where(evidence.failures_only, in_pool)
    caught = _expand(in_pool, pool, most_caught)
    direct = caught.plus(_expand(rest.bands(confidence), rest, most_missed)).band

    own = wilson_at(audit.fraction, audit.effective_size, confidence).times(audit.population)
    total = direct.covering(own.where(evidence.measured & evidence.failures_only))

    projection = project_evidence(evidence, confidence)
    projected = projection.occurrences.where(~evidence.measured)
    # A projection of zero would deny cases that were read, so it gives way to the direct estimate.
    point = np.where(projected.point > 0, projected.point, total.point)
    point = np.minimum(point, caught.sure.point + most_missed)
    total = replace(total.covering(projected), point=point)
    most = np.minimum(caught.band.high + most_missed, np.minimum(most_caught + most_missed, audit.population))
    total = total.within(pool.cases + rest.cases, most)

    nothing_coded = (rest.unsure_cases > 0) & (rest.cases == 0) & (pool.reads == 0) & _no_modes(evidence)
    total = replace(total, point=np.where(nothing_coded, np.nan, total.point))
    return Headline(total, caught.band, direct, projection)


def _no_modes(evidence: Evidence) -> Floats:
    return np.asarray(evidence.audit.unsure_cases >= evidence.failure.cases)
