"""The lists. A mode is ranked by cost, given an ordinal level, or held to a limit."""

import numpy as np
import pandas as pd

from failcost.estimates.estimates import Estimates
from failcost.estimates.pooling import Pooling, window
from failcost.stats.bands import Bools, Floats, ratio

_KEY = ["month", "mode"]
_QUARTER_MONTHS = 3


def _described(table: pd.DataFrame, estimates: Estimates, *names: str) -> pd.DataFrame:
    return table.merge(estimates.study.mode_months[[*_KEY, *names]], on=_KEY)


def _break_even_cost(estimates: Estimates) -> Floats:
    """The price per occurrence at which a mode would cost as much as the top one."""
    per_handoff = estimates.study.prices.per_handoff.point
    handed = np.where(np.isnan(per_handoff), 0, estimates.escalations.point * per_handoff)
    return ratio(estimates.month.top_cost - handed, estimates.occurrences.point)


def cost_ranking(estimates: Estimates, mode_rates: pd.DataFrame) -> pd.DataFrame:
    prices, pace = estimates.study.prices, estimates.pace(estimates.cost)
    table = estimates.study.by_mode(
        estimates.ranked,
        **estimates.month.ranks,
        per_occurrence=prices.per_occurrence,
        per_handoff=prices.per_handoff,
        escalation_rate=estimates.escalation_rate,
        escalations=estimates.escalations,
        cost=estimates.cost,
        coded_cost_high=estimates.coded_cost_high,
        floor_cost=prices.cost(estimates.floor, estimates.floor_escalations),
        cost_pace=pace,
        break_even_cost=_break_even_cost(estimates),
        break_even_recall=estimates.month.break_even_recall,
        awaits_reads=estimates.awaits_reads,
        payback_months=estimates.payback_months(pace),
    )
    table = _described(table, estimates, "cost_source", "heavy_tail").merge(mode_rates[[*_KEY, "basis"]], on=_KEY)
    source = table["cost_source"].astype("str").fillna("assumed")
    return table.assign(cost_assumed=source.str.lower() == "assumed")


def quarter(estimates: Estimates) -> Pooling:
    """A part of a month counts for that part of a month."""
    source, tracking = window(estimates, _QUARTER_MONTHS), estimates.tracking
    prices = estimates.study.prices
    cost = prices.cost(estimates.occurrences, estimates.escalations).point
    usable = tracking.looked_for & estimates.has_rates[:, None] & ~np.isnan(cost)
    used = usable[source] & (source >= 0)[..., None] & estimates.ranked & tracking.same_side(source, tracking.split)

    def mean_of(months: Bools) -> Floats:
        return ratio(months, (months * estimates.share_of_month[source][..., None]).sum(axis=0), 0.0)

    started = used & tracking.same_side(source, tracking.start)
    return Pooling(estimates, source, mean_of(started), estimates.ranked, other_scale=mean_of(used))


def quarter_ranking(estimates: Estimates) -> pd.DataFrame:
    pooled = quarter(estimates)
    return estimates.study.by_mode(
        estimates.ranked,
        months=(pooled.scale > 0).sum(axis=0),
        **pooled.ranks,
        occurrences=pooled.occurrences,
        cost=pooled.cost,
    )


def run_rates(estimates: Estimates) -> pd.DataFrame:
    pooled, study = estimates.run_rate, estimates.study
    used = pooled.scale > 0
    first = np.where(used, pooled.source[..., None], len(study.months) - 1).min(axis=0)
    return study.by_mode(
        used.sum(axis=0) > 0,
        since=study.months.to_numpy()[first],
        months=used.sum(axis=0),
        occurrences=pooled.occurrences,
        cost=pooled.cost,
        **pooled.ranks,
        break_even_recall=pooled.break_even_recall,
        payback_months=estimates.payback_months(pooled.cost),
    )


def ordinal_list(estimates: Estimates) -> pd.DataFrame:
    study = estimates.study
    table = study.by_mode(
        estimates.rated & ~estimates.ranked & ~study.is_constraint,
        occurrences=estimates.occurrences,
        break_even_cost=_break_even_cost(estimates),
    )
    table = _described(table, estimates, "level")
    return table.assign(consequence=table["level"].map(study.settings.levels))


def constraint_list(estimates: Estimates) -> pd.DataFrame:
    """Listed in months with no rates too: a case matters before anybody can count it."""
    study, bounds, limit = estimates.study, estimates.limit_bounds, estimates.study.attribute("max_rate")
    signed = study.grid(study.mode_months["signed_by"].notna(), False) & ~np.isnan(limit)
    found = np.zeros(limit.shape)
    read, mode = study.occurring.nonzero()
    np.add.at(found, (study.read_month[read], mode), 1)
    table = study.by_mode(
        study.is_constraint & estimates.tracking.listed,
        cases_read=found,
        rate_of_conversations=estimates.rate_of_conversations.where(estimates.rated),
        rate_at_least=bounds.low,
        rate_at_most=bounds.high,
        status=np.select(
            [~signed, bounds.low > limit, bounds.high <= limit], ["unsigned", "breached", "cleared"], "undecided"
        ),
    )
    return _described(table, estimates, "max_rate", "signed_by", "signed_on")
