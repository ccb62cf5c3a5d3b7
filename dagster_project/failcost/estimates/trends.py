"""Tables that cross months: the quarter's ranking, trends, and checks on fixes."""

from dataclasses import replace
from itertools import permutations

import numpy as np
import pandas as pd

from failcost.estimates.estimates import Estimates
from failcost.estimates.study import UNCLASSIFIED, columns
from failcost.stats.bands import Band, Bools, Floats, Ints, mover_difference, mover_mean, ratio
from failcost.stats.money import Prices, ranks
from failcost.stats.significance import moved

_WINDOW_MONTHS = 3


def _month_numbers(estimates: Estimates) -> Ints:
    return estimates.study.months.to_numpy("datetime64[M]").astype(np.int64)


def _same_surfaces(estimates: Estimates, surface_counts: pd.DataFrame) -> Ints:
    """A code for each month, equal between months in which the same surfaces fired."""
    fired = surface_counts.groupby("month")["surface"].agg(lambda names: ";".join(sorted(names)))
    return pd.factorize(fired.reindex(estimates.study.months).fillna(""))[0].astype(np.int64)


def _mean(parts: Band, weights: Floats, independent: Bools) -> Band:
    """A projection errs the same way each month, so its band must not shrink in a mean."""
    scaled = parts.where(weights > 0, 0.0).times(ratio(weights, weights.sum(axis=0)))
    end_by_end = Band.of(*(part.sum(axis=0) for part in (scaled.point, scaled.low, scaled.high)))
    return mover_mean(parts, weights).where((independent | (weights == 0)).all(axis=0), end_by_end)


def quarter_ranking(estimates: Estimates) -> pd.DataFrame:
    study, numbers = estimates.study, _month_numbers(estimates)
    found = pd.Index(numbers).get_indexer(pd.Index((numbers - np.arange(_WINDOW_MONTHS)[:, None]).ravel()))
    window = found.reshape(_WINDOW_MONTHS, -1)
    usable = estimates.ranked & ~np.isnan(estimates.cost.point)
    weights = (usable[window] & (window >= 0)[:, :, None]).astype(float)
    measured = study.sample.measured[window][:, :, None]

    def cost_at(end: str) -> Band:
        """A price's range is the same doubt every month, so only the counts' doubt is averaged."""
        each, handoff = (Band.exact(getattr(p, end)) for p in (study.prices.per_occurrence, study.prices.per_handoff))
        return _mean(
            Prices(each, handoff).cost(estimates.occurrences.total, estimates.escalations)[window], weights, measured
        )

    cost = replace(cost_at("point"), low=cost_at("low").low, high=cost_at("high").high)
    rank = ranks(cost, estimates.ranked)
    return study.by_mode(
        estimates.ranked,
        months=weights.sum(axis=0),
        rank=rank.point,
        best_rank=rank.low,
        worst_rank=rank.high,
        occurrences=_mean(estimates.occurrences.total[window], weights, measured),
        cost=cost,
    )


def _shapley(before: list[Floats], after: list[Floats]) -> list[Floats]:
    """Each factor's part of the change in a product, averaged over the orders of changing them."""
    parts = np.zeros((len(before), *np.broadcast_shapes(*(factor.shape for factor in before))))
    orders = list(permutations(range(len(before))))
    for order in orders:
        factors = list(before)
        for changed in order:
            start = np.prod(np.broadcast_arrays(*factors), axis=0)
            factors[changed] = after[changed]
            parts[changed] += np.prod(np.broadcast_arrays(*factors), axis=0) - start
    return list(parts / len(orders))


def _direction(change: Floats, significant: Bools) -> np.ndarray:
    return np.where(significant, np.where(change > 0, "rose", "fell"), "unclear")


def _projected_rate(estimates: Estimates) -> Band:
    """With no coding sheet there is no projection, and the audit alone assumes nothing of the surfaces."""
    sample = estimates.study.sample
    rate = estimates.occurrences.projection.occurrences.times(1 / sample.conversations[:, None])
    return rate.where(~sample.audit_alone[:, None] | (sample.coded.reads > 0), estimates.rate_of_conversations)


def mode_trends(estimates: Estimates, surface_counts: pd.DataFrame) -> pd.DataFrame:
    study, sample = estimates.study, estimates.study.sample
    (with_rates,) = np.nonzero(estimates.has_rates)
    previous = np.full(len(study.months), -1)
    previous[with_rates[1:]] = with_rates[:-1]
    compared = estimates.rated & estimates.rated[previous] & (previous >= 0)[:, None] & (study.modes != UNCLASSIFIED)

    both_measured = (sample.measured & sample.measured[previous])[:, None]
    projected, surfaces = _projected_rate(estimates), _same_surfaces(estimates, surface_counts)
    now = estimates.rate_of_conversations.where(both_measured, projected)
    then = estimates.rate_of_conversations[previous].where(both_measured, projected[previous])
    change = mover_difference(now, then).where(compared)
    has_projection = sample.coded.reads[:, 0] > 0
    alike = ((surfaces == surfaces[previous]) & (has_projection == has_projection[previous]))[:, None]

    failure_rate, volume = estimates.occurrences.projection.failure_rate.point, sample.conversations[:, None]
    share_now, share_then = ratio(now.point, failure_rate), ratio(then.point, failure_rate[previous])
    # A month with no audit failure says nothing of the share, so the other month's stands in.
    from_share, from_failure_rate, from_volume = _shapley(
        [
            np.where(np.isnan(share_then), np.nan_to_num(share_now), share_then),
            failure_rate[previous],
            volume[previous],
        ],
        [np.where(np.isnan(share_now), np.nan_to_num(share_then), share_now), failure_rate, volume],
    )
    known = np.where(np.isnan(change.point), np.nan, 1)
    return study.by_mode(
        compared,
        previous_month=study.months.to_numpy()[previous][:, None],
        compared=np.where(both_measured, "measured", "projected"),
        rate_change=change,
        direction=_direction(change.point, moved(change, estimates.confidence) & (both_measured | alike)),
        from_share=from_share * known,
        from_failure_rate=from_failure_rate * known,
        from_volume=from_volume * known,
    )


def _caught_rate(estimates: Estimates, months: Bools) -> Band:
    """The fraction of conversations that have each mode and are in the pool, over the chosen months."""
    sample = estimates.study.sample
    months = months & ~sample.audit_alone[:, None]
    traffic = sample.conversations[:, None] * months
    by_month = mover_mean(estimates.occurrences.caught.times(1 / sample.conversations[:, None]), traffic)
    # Pooling the reads is much tighter than combining months' bands when the mode has gone.
    pool = estimates.evidence.pool.pooled(months)
    pooled = pool.bands(estimates.confidence).band.times(ratio(pool.population, traffic.sum(axis=0)))[0]
    return by_month.where((months & sample.failures_only[:, None]).any(axis=0), pooled)


def fix_checks(estimates: Estimates, surface_counts: pd.DataFrame) -> pd.DataFrame:
    """Up to three months on each side. The month in which a fix shipped part-way is on neither."""
    study, sample = estimates.study, estimates.study.sample
    fixed_on = study.mode_months.groupby("mode")["fixed_on"].first().reindex(study.modes).astype("datetime64[us]")
    since = _month_numbers(estimates)[:, None] - fixed_on.to_numpy("datetime64[M]").astype(float)
    usable = estimates.rated & fixed_on.notna().to_numpy()
    first_after = (fixed_on.dt.day > 1).to_numpy()
    before = usable & (since < 0) & (since >= -_WINDOW_MONTHS)
    after = usable & (since >= first_after) & (since < first_after + _WINDOW_MONTHS)

    measured = (sample.measured[:, None] | ~(before | after)).all(axis=0)
    rate = estimates.rate_of_conversations.where(measured, _projected_rate(estimates))
    traffic = sample.conversations[:, None] * ~np.isnan(rate.point)
    total = mover_difference(mover_mean(rate, traffic * after), mover_mean(rate, traffic * before))
    caught = mover_difference(_caught_rate(estimates, after), _caught_rate(estimates, before))

    surfaces = _same_surfaces(estimates, surface_counts)[:, None]
    used = before | after
    alike = np.where(used, surfaces, -1).max(axis=0, initial=-1) <= np.where(used, surfaces, np.inf).min(
        axis=0, initial=np.inf
    )
    by_total = ((total.low > 0) | (total.high < 0)) & (measured | alike)
    by_caught = ((caught.low > 0) | (caught.high < 0)) & alike
    values: dict[str, Band | np.ndarray] = {
        "months_before": before.sum(axis=0),
        "months_after": after.sum(axis=0),
        "rate_change": total,
        "caught_rate_change": caught,
        "direction": _direction(np.where(by_total, total.point, caught.point), by_total | by_caught),
    }
    table = pd.DataFrame({"mode": study.modes, "fixed_on": fixed_on.to_numpy(), **columns(values, (len(study.modes),))})
    table["direction_basis"] = pd.Series(np.where(by_total, "total", "caught")).where(by_total | by_caught)
    return table[table["fixed_on"].notna()]
