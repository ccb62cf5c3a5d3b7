"""Changes between months: trends, and checks on fixes. Only reads of the total can show either."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import permutations

import numpy as np
import pandas as pd

from failcost.estimates.counts import Counts
from failcost.estimates.run_rates import RUN_RATE_MONTHS
from failcost.estimates.study import columns
from failcost.stats.bands import Band, Bools, Floats, Ints, ratio
from failcost.stats.intervals import decision_confidence
from failcost.stats.score import Tally
from failcost.stats.significance import moved

_MONTHS_BEFORE_A_FIX = 3


def _with_splits(counts: Counts) -> Tally:
    """So that a split is no fall."""
    values = counts.with_splits
    return counts.tally if values is counts.occurring else counts.design.strata.tally(values)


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


def mode_trends(counts: Counts) -> pd.DataFrame:
    study, design, tracking = counts.study, counts.design, counts.tracking
    (with_rates,) = np.nonzero(counts.has_rates)
    previous = np.full(len(study.months), -1)
    previous[with_rates[1:]] = with_rates[:-1]
    compared = counts.rated & counts.rated[previous] & (previous >= 0)[:, None] & counts.named

    rates = _with_splits(counts).times(counts.per_conversation)
    now = np.where(np.isfinite(tracking.split), rates.point, counts.rate_of_conversations.point)
    then = now[previous]
    change = Tally.sum([rates, -rates[previous]]).band(counts.confidence)
    direction = np.where(change.point > 0, "rose", "fell")
    # A first case may only be the first time that anybody looked.
    tested = change.where(compared & tracking.same_side(previous, tracking.start))
    is_clear = moved(tested, counts.confidence, 1 - float(decision_confidence(counts.confidence)))

    failure_rate, volume = counts.failure_rate.point[:, None], design.covered[:, None]
    share_now, share_then = ratio(now, failure_rate), ratio(then, failure_rate[previous])
    # A month with no audit failure says nothing of the share, so the other month's stands in.
    from_share, from_failure_rate, from_volume = _shapley(
        [
            np.where(np.isnan(share_then), np.nan_to_num(share_now), share_then),
            failure_rate[previous],
            volume[previous],
        ],
        [np.where(np.isnan(share_now), np.nan_to_num(share_then), share_now), failure_rate, volume],
    )
    known = np.where(np.isnan(now - then), np.nan, 1)
    return study.by_mode(
        compared,
        previous_month=study.months.to_numpy()[previous][:, None],
        compared=np.where(design.measured & design.measured[previous], "measured", "projected")[:, None],
        rate_change=replace(change.covering(Band.exact(now - then)), point=now - then),
        direction=np.where(is_clear, direction, "unclear"),
        first_seen=~tracking.same_side(previous, tracking.start),
        from_share=from_share * known,
        from_failure_rate=from_failure_rate * known,
        from_volume=from_volume * known,
    )


@dataclass(frozen=True)
class Fixes:
    """The months on each side of each fix. One in which a fix shipped part-way is on neither."""

    counts: Counts

    @cached_property
    def modes(self) -> Ints:
        return np.flatnonzero(np.isfinite(self.counts.tracking.fix_month))

    @cached_property
    def _sides(self) -> tuple[Bools, Bools]:
        """Months x fixes. A projected month is used only on a side that has no other."""
        counts, tracking = self.counts, self.counts.tracking
        month = np.arange(len(counts.has_rates))[:, None]
        fixed_on = counts.study.of_modes("fixed_on").astype("datetime64[us]")
        since = counts.study.month_numbers[:, None] - fixed_on.to_numpy("datetime64[M]").astype(float)
        usable = (tracking.looked_for @ tracking.family) & (counts.has_rates & ~counts.has_no_modes)[:, None]
        usable &= (month >= tracking.start) | np.isinf(tracking.start)
        before = usable & (since < 0) & (since >= -_MONTHS_BEFORE_A_FIX)
        after = usable & (month >= tracking.after_fix) & (since - (fixed_on.dt.day > 1).to_numpy() < RUN_RATE_MONTHS)
        coded = counts.design.coded[:, None]
        before, after = (side & (coded | ~(side & coded).any(axis=0)) for side in (before, after))
        return before[:, self.modes], after[:, self.modes]

    @property
    def months_before(self) -> Ints:
        return np.asarray(self._sides[0].sum(axis=0))

    @property
    def months_after(self) -> Ints:
        return np.asarray(self._sides[1].sum(axis=0))

    @cached_property
    def last_month(self) -> Ints:
        """-1 with no month after the fix."""
        after = self._sides[1]
        return np.asarray(np.where(after, np.arange(len(after))[:, None], -1).max(axis=0, initial=-1))

    def _months(self, tally: Tally, side: Bools) -> list[Tally]:
        """Each month's part of the side's rate, latest first."""
        fix, scale = np.arange(len(self.modes)), ratio(side, self.counts.design.covered @ side, 0.0)
        latest_first = np.argsort(-(side * np.arange(1, len(side) + 1)[:, None]), axis=0)[:RUN_RATE_MONTHS]
        return [tally[month, self.modes].times(scale[month, fix]) for month in latest_first]

    def _sum(self, tally: Tally, parts: list[Tally]) -> Tally:
        return Tally.sum(parts or [tally[np.arange(len(self.modes)), self.modes]])

    def _change(self, tally: Tally) -> Tally:
        """The rate after less the rate before. The strata of the latest month come first."""
        before, after = (self._months(tally, side) for side in self._sides)
        return self._sum(tally, [*after, *(-part for part in before)])

    def sides(self) -> dict[str, Band | np.ndarray]:
        """The two rates whose difference is the change, and the months of each."""
        found: dict[str, Band | np.ndarray] = {}
        tally, never = _with_splits(self.counts), np.datetime64("NaT", "us")
        months = np.append(self.counts.study.months.to_numpy("datetime64[us]"), never)
        for name, side in zip(("before", "after"), self._sides, strict=True):
            band = self._sum(tally, self._months(tally, side)).count_band(self.counts.confidence)
            found[f"rate_{name}"] = band.within(0, 1).where(side.any(axis=0))
            place = np.arange(len(side))[:, None]
            found[f"{name}_from"] = months[np.where(side, place, len(side)).min(axis=0, initial=len(side))]
            found[f"{name}_to"] = months[np.where(side, place, -1).max(axis=0, initial=-1)]
        return found

    @cached_property
    def change(self) -> Tally:
        return self._change(_with_splits(self.counts))

    @cached_property
    def can_compare(self) -> Bools:
        return (self.months_before > 0) & (self.months_after > 0)

    @property
    def looks(self) -> Floats:
        return self.counts.design.looks[self.last_month]

    @cached_property
    def sign(self) -> Ints:
        """At a stricter level than the band's: a mode is often picked for a fix in a month that overstated it."""
        return self.change.sign(decision_confidence(self.counts.confidence, self.looks)) * self.can_compare

    @cached_property
    def caught_change(self) -> Band:
        lacks_floor = ((self._sides[0] | self._sides[1]) & ~self.counts.has_floor).any(axis=0)
        split = np.isfinite(self.counts.tracking.split[self.modes])
        band = self._change(self.counts.floor_tally).band(self.counts.confidence)
        return band.where(self.can_compare & ~lacks_floor & ~split)


def fix_checks(counts: Counts) -> pd.DataFrame:
    fixes = Fixes(counts)
    table = counts.study.of_modes("fixed_on").astype("datetime64[us]").iloc[fixes.modes].rename_axis("mode")
    values: dict[str, Band | np.ndarray] = {
        "months_before": fixes.months_before,
        "months_after": fixes.months_after,
        **fixes.sides(),
        "rate_change": fixes.change.band(counts.confidence).where(fixes.can_compare),
        "caught_rate_change": fixes.caught_change,
        "direction": np.select(
            [fixes.months_after == 0, fixes.sign < 0, fixes.sign > 0], ["too early", "fell", "rose"], "unclear"
        ),
        "flagged_cases": np.select(
            [fixes.caught_change.high < 0, fixes.caught_change.low > 0], ["fewer", "more"], "unclear"
        ),
    }
    rows = table.reset_index().assign(**columns(values, fixes.modes.shape))
    return rows.assign(direction_basis=pd.Series("total", rows.index, "str").where(fixes.sign != 0))
