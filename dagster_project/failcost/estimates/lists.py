"""The three lists. A mode is ranked by cost, given an ordinal level, or held to a limit."""

import numpy as np
import pandas as pd

from failcost.estimates.estimates import Estimates
from failcost.stats.bands import Band, Floats, ratio
from failcost.stats.money import ranks

_KEY = ["month", "mode"]


def _described(table: pd.DataFrame, estimates: Estimates, *names: str) -> pd.DataFrame:
    return table.merge(estimates.study.mode_months[[*_KEY, *names]], on=_KEY)


def _break_even_cost(estimates: Estimates) -> Floats:
    """The price per occurrence at which a mode would cost as much as the top one."""
    cost, prices = estimates.cost.point, estimates.study.prices
    top = np.fmax.reduce(np.where(estimates.ranked, cost, np.nan), axis=1, keepdims=True, initial=np.nan)
    handed = np.where(np.isnan(prices.per_handoff.point), 0, estimates.escalations.point * prices.per_handoff.point)
    return ratio(top - handed, estimates.occurrences.total.point)


def payback_months(estimates: Estimates) -> Band:
    """Unknown at an end where the saving is zero: the fix would never pay."""
    study = estimates.study
    saving = estimates.cost.times(np.nan_to_num(study.attribute("expected_reduction"), nan=1))
    return Band.of(*(ratio(study.attribute("fix_cost"), end) for end in (saving.point, saving.high, saving.low)))


def cost_ranking(estimates: Estimates, mode_rates: pd.DataFrame) -> pd.DataFrame:
    rank = ranks(estimates.cost, estimates.ranked)
    table = estimates.study.by_mode(
        estimates.ranked,
        rank=rank.point,
        best_rank=rank.low,
        worst_rank=rank.high,
        per_occurrence=estimates.study.prices.per_occurrence,
        per_handoff=estimates.study.prices.per_handoff,
        escalation_rate=estimates.escalation_rate,
        escalations=estimates.escalations,
        cost=estimates.cost,
        break_even_cost=_break_even_cost(estimates),
        payback_months=payback_months(estimates),
    )
    table = _described(table, estimates, "cost_source", "heavy_tail").merge(mode_rates[[*_KEY, "basis"]], on=_KEY)
    source = table["cost_source"].astype("str").fillna("assumed")
    return table.assign(cost_assumed=source.str.lower() == "assumed")


def ordinal_list(estimates: Estimates) -> pd.DataFrame:
    study = estimates.study
    table = study.by_mode(
        estimates.rated & ~estimates.ranked & ~study.is_constraint,
        occurrences=estimates.occurrences.total,
        break_even_cost=_break_even_cost(estimates),
    )
    table = _described(table, estimates, "level")
    return table.assign(consequence=table["level"].map(study.settings.levels))


def constraint_list(estimates: Estimates) -> pd.DataFrame:
    """Listed in months with no rates too: a case matters before anybody can count it."""
    study = estimates.study
    rate, limit = estimates.rate_of_conversations.where(estimates.rated), study.attribute("max_rate")
    signed = study.grid(study.mode_months, study.mode_months["signed_by"].notna(), False) & ~np.isnan(limit)
    found = study.read_modes.merge(study.reads, on="conversation_id").groupby(_KEY, as_index=False).size()
    table = study.by_mode(
        study.is_constraint,
        cases_read=study.grid(found, found["size"], 0),
        rate_of_conversations=rate,
        status=np.select(
            [~signed, rate.low > limit, rate.high <= limit], ["unsigned", "breached", "cleared"], "undecided"
        ),
    )
    return _described(table, estimates, "max_rate", "signed_by", "signed_on")
