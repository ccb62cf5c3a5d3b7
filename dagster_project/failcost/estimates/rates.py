"""The month's summary, and each mode's rate with its workings."""

from itertools import pairwise

import numpy as np
import pandas as pd

from failcost.estimates.counts import Counts
from failcost.estimates.estimates import Estimates
from failcost.estimates.study import AUDIT
from failcost.stats.bands import Bools, ratio
from failcost.text.formatting import listed

_CASES_THAT_CHECK_RECALL = 5
_CASES_THAT_MEASURE_THE_REST = 3


def _cost_changes(estimates: Estimates) -> pd.Series:
    """What makes each month's total cost differ from the one before, other than the failures themselves."""
    study, prices, tracking = estimates.study, estimates.study.prices, estimates.tracking
    month = np.arange(len(study.months))[:, None]
    counted = tracking.looked_for & prices.priced & estimates.named & (tracking.listed | (month < tracking.split))
    price = np.nan_to_num(np.stack([prices.per_occurrence.point, prices.per_handoff.point]))
    changes = pd.Series(None, range(len(month)), "str")
    (rated,) = np.nonzero(estimates.has_rates)
    for before, now in pairwise(rated.tolist()):
        both = counted[before] & counted[now]
        events = {
            "Joined the total: {}.": counted[now] & ~counted[before],
            "Left the total: {}.": counted[before] & ~counted[now],
            "First coded: {}.": both & (before < tracking.start) & (tracking.start <= now),
            "New price: {}.": both & (price[:, now] != price[:, before]).any(axis=0),
        }
        said = [text.format(listed(list(study.modes[modes]))) for text, modes in events.items() if modes.any()]
        changes[now] = " ".join(said) or None
    return changes


def monthly_summary(estimates: Estimates) -> pd.DataFrame:
    study, design, rated = estimates.study, estimates.design, estimates.has_rates
    audit = np.where(rated[study.read_month], design.in_audit & study.is_read, study.on_sheet(AUDIT))
    coding = design.in_coding & study.is_read
    sheet = np.where(design.failures_only, "failures_only", "all_reads")
    return study.by_month(
        conversations=study.traffic("conversations"),
        nominated=study.traffic("nominated"),
        handoffs=study.traffic("handoffs"),
        sample_rate=study.sample_rate,
        days=study.traffic_counts["days"],
        days_covered=study.traffic_counts["days_covered"],
        covered_conversations=np.where(rated, design.covered, np.nan),
        audit_size=study.count(audit),
        audit_failures=np.rint(study.count(study.audit_failed * audit)),
        failure_rate=estimates.failure_rate,
        failing_conversations=estimates.failure_rate.point * design.covered,
        combined_failure_rate=estimates.combined_failure_rate,
        coded_reads=study.count(coding),
        coded_failures=np.rint(study.count(study.failed * coding)),
        steered=design.steered,
        coding_sheet=pd.Series(sheet).where(study.count(coding) > 0),
        method=pd.Series(np.where(design.measured, "measured", "projected")).where(rated),
        cost=estimates.total_cost,
        coded_cost_high=estimates.coded_total_cost.high,
        cost_pace=estimates.pace(estimates.total_cost[:, None])[:, 0],
        cost_changes=_cost_changes(estimates),
        currency=study.settings.currency,
        confidence=study.settings.confidence,
    )


def _fragile(counts: Counts) -> Bools:
    """Whether one read conversation, standing for others, carries over half of the figure."""
    cases, design, point = counts.study.occurring, counts.design, counts.occurrences.point
    projected, direct = (ratio(s.largest(cases), s.total(cases), 0.0) for s in (design.coding.strata, design.strata))
    carried = np.where(counts.is_projected, projected, direct) * point
    return np.asarray((carried > point / 2 + 1e-9) & (carried > 1 + 1e-9))


def mode_rates(counts: Counts) -> pd.DataFrame:
    study, design = counts.study, counts.design
    audit = study.cases(design.in_audit)
    outside = study.cases((design.in_audit | design.in_coding & design.steered[study.read_month]) & ~study.flagged)
    coded = design.coded[:, None] | ~counts.named
    only_caught = counts.has_floor & (outside == 0)
    only_shared = only_caught & (study.cases(~study.flagged, counts.shared) > 0)
    reasons = [
        (counts.is_projected, "projection", "It takes the flags to catch this mode as well as they catch any other."),
        (design.census[:, None] & coded, "estimate", "Every conversation was read."),
        (coded & (audit >= _CASES_THAT_CHECK_RECALL), "estimate", "The audit met it five times or more."),
        (coded & (outside >= _CASES_THAT_MEASURE_THE_REST), "estimate", "The reads met it often outside the pool."),
        (only_shared, "provisional", "Outside the pool it has only its share of the failures that have no mode."),
        (only_caught & ~coded, "floor", "Too few audit failures have a mode to check what the flags miss."),
        (only_caught, "floor", "The audit met it too rarely to check what the flags miss."),
        (~coded, "provisional", "Too few audit failures have a mode."),
        (np.True_, "provisional", "The audit met it too rarely to measure it."),
    ]
    first = np.argmax([np.broadcast_to(condition, counts.rated.shape) for condition, _, _ in reasons], axis=0)
    is_counted = ~counts.is_projected & ~np.isnan(counts.occurrences.point)
    return study.by_mode(
        counts.rated,
        occurrences=counts.occurrences,
        coded_occurrences_high=counts.coded_occurrences.high,
        shared_occurrences=np.where(is_counted, design.strata.total(counts.shared), np.nan),
        floor_occurrences=counts.floor,
        occurrences_pace=counts.pace(counts.occurrences),
        rate_of_conversations=counts.rate_of_conversations,
        basis=np.array([basis for _, basis, _ in reasons], object)[first],
        basis_reason=np.array([reason for _, _, reason in reasons], object)[first],
        fragile=_fragile(counts),
    )


def mode_projection(counts: Counts) -> pd.DataFrame:
    study, rated = counts.study, counts.has_rates[:, None]
    modes, escalated = counts.projection, counts.escalation_projection
    known = counts.handoffs_known[:, None]
    unweighted, projected = modes.unweighted_occurrences.where(rated), modes.occurrences.where(rated)
    return study.by_mode(
        counts.tracked & (rated | ~np.isnan(modes.weighted_share.point)),
        coded_cases=np.ceil(study.cases(counts.design.in_coding) - 1e-9),
        unweighted_share=modes.unweighted_share,
        unweighted_occurrences=unweighted,
        unweighted_cost=study.prices.cost(unweighted, escalated.unweighted_occurrences.where(rated & known)),
        weighted_share=modes.weighted_share,
        projected_occurrences=projected,
        projected_cost=study.prices.cost(projected, escalated.occurrences.where(rated & known)),
        caught_occurrences=counts.floor,
    )
