"""The month's summary, its design weights, and each mode's rate with its workings."""

import numpy as np
import pandas as pd

from failcost.estimates.estimates import Estimates
from failcost.estimates.study import flag, numbers
from failcost.stats.bands import Bools, ratio

_CASES_THAT_CHECK_RECALL = 5


def monthly_summary(estimates: Estimates) -> pd.DataFrame:
    study, rated = estimates.study, estimates.has_rates
    sample = study.sample
    failure_rate = estimates.occurrences.projection.failure_rate[:, 0].where(rated)
    # In a projected month "failed" has a share of 1, so the direct estimate is the one that adds something.
    combined = estimates.failing.total.where(sample.measured[:, None], estimates.failing.direct)
    sheet = np.where(sample.sheet_failures_only, "failures_only", "all_reads")
    return study.by_month(
        conversations=sample.conversations,
        nominated=sample.pool_size,
        handoffs=numbers(study.traffic_counts["handoffs"]),
        audit_size=sample.count(sample.in_audit),
        audit_failures=sample.count(sample.audit_failed),
        failure_rate=failure_rate,
        failing_conversations=failure_rate.point * sample.conversations,
        combined_failure_rate=combined[:, 0].times(1 / sample.conversations).where(rated),
        coded_reads=sample.coding.reads[:, 0],
        coded_failures=sample.coded.reads[:, 0],
        coding_sheet=pd.Series(sheet).where(sample.coding.reads[:, 0] > 0),
        method=pd.Series(np.where(sample.measured, "measured", "projected")).where(rated),
        cost=estimates.total_cost,
        currency=study.settings.currency,
        confidence=study.settings.confidence,
    )


def design_weights(estimates: Estimates) -> pd.DataFrame:
    study = estimates.study
    sample, month = study.sample, study.sample.stratum_month
    reads = np.bincount(sample.stratum[sample.in_coding & sample.flagged], minlength=len(month))
    pool_share = ratio(sample.stratum_pool_size, (sample.pool_size * sample.coding.read_share[:, 0])[month])
    return study.pool_counts.assign(reads=reads, weight=ratio(pool_share * sample.coding.reads[month, 0], reads))


def _fragile(estimates: Estimates) -> Bools:
    """Whether one read conversation, standing for others, carries over half of the figure."""
    sample, modes = estimates.study.sample, estimates.study.occurring
    headline, in_pool = estimates.occurrences, sample.pool_values(modes)
    caught = ratio(sample.pool.largest(in_pool), sample.pool.total(in_pool), 0.0) * headline.caught.point
    direct = np.maximum(caught, sample.rest.largest(modes.by_audit))
    share = ratio(sample.coded.largest(modes.by_coding), sample.coded.total(modes.by_coding), 0.0)
    projected = ~sample.measured[:, None] & (headline.projection.occurrences.point > 0)
    carried = np.where(projected, share * headline.total.point, direct)
    return np.asarray((carried > headline.total.point / 2 + 1e-9) & (carried > 1 + 1e-9))


def mode_rates(estimates: Estimates) -> pd.DataFrame:
    evidence, sample = estimates.evidence, estimates.study.sample
    census = evidence.audit.reads >= evidence.audit.population
    reasons = [
        (evidence.failure.cases == 0, "floor", "The audit found no failure, so recall by mode cannot be checked."),
        (~evidence.measured, "floor", "Too few audit failures have a mode to check what the surfaces miss."),
        (census, "estimate", "Every conversation was read."),
        (sample.audit_alone[:, None] & (evidence.rest.cases > 0), "estimate", "The audit alone measures it."),
        (evidence.rest.cases > 0, "estimate", "The audit met it outside the pool."),
        (evidence.audit.cases >= _CASES_THAT_CHECK_RECALL, "estimate", "The audit met it five times or more."),
        (np.True_, "floor", "The audit met it too rarely to check what the surfaces miss."),
    ]
    holds = [np.broadcast_to(condition, estimates.rated.shape) for condition, _, _ in reasons]
    first = np.argmax(holds, axis=0)
    return estimates.study.by_mode(
        estimates.rated,
        occurrences=estimates.occurrences.total,
        rate_of_conversations=estimates.rate_of_conversations,
        basis=np.array([basis for _, basis, _ in reasons], object)[first],
        basis_reason=np.array([reason for _, _, reason in reasons], object)[first],
        fragile=_fragile(estimates),
    )


def mode_projection(estimates: Estimates) -> pd.DataFrame:
    study, rated = estimates.study, estimates.has_rates[:, None]
    modes, escalated = estimates.occurrences.projection, estimates.escalation_headline.projection
    known = estimates.handoffs_known[:, None]
    unweighted, projected = modes.unweighted_occurrences.where(rated), modes.occurrences.where(rated)
    return study.by_mode(
        estimates.tracked & (rated | (estimates.evidence.coded.reads > 0)),
        coded_cases=estimates.evidence.coded.cases,
        unweighted_share=modes.unweighted_share,
        unweighted_occurrences=unweighted,
        unweighted_cost=study.prices.cost(unweighted, escalated.unweighted_occurrences.where(rated & known)),
        weighted_share=modes.weighted_share,
        projected_occurrences=projected,
        projected_cost=study.prices.cost(projected, escalated.occurrences.where(rated & known)),
        caught_occurrences=estimates.occurrences.caught.where(rated & ~study.sample.audit_alone[:, None]),
    )


def audit_checks(estimates: Estimates) -> pd.DataFrame:
    """What the audit's alerts are judged on."""
    sample, drawn = estimates.study.sample, flag(estimates.study.reads["drawn_for_audit"])
    return estimates.study.by_month(
        flagged_reads=sample.count(sample.in_audit & sample.flagged),
        flagged_share_p_value=estimates.audit_p_value,
        drawn=sample.count(drawn),
        drawn_unread=sample.count(drawn & ~sample.in_audit),
    )
