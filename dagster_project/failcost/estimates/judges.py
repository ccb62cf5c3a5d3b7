"""What each judge is worth: scored against its own mode, on all the weighted reads that it saw."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from failcost.estimates.counts import Counts
from failcost.estimates.pooling import window
from failcost.estimates.slices import Slices
from failcost.estimates.study import columns, numbers, places
from failcost.stats.bands import Band, Bools, Floats, Ints, ratio
from failcost.stats.score import Tally
from failcost.stats.shares import share_band
from failcost.stats.strata import Matrix, ReadValues, column, incidence

POOLED_MONTHS = 6
# Each is the first kind of read as a share of both. A kind is whether it was flagged, and whether it is a case.
_MEASURES = {
    "recall": ((True, True), (False, True)),
    "precision": ((True, True), (True, False)),
    "false_positive_rate": ((True, False), (False, False)),
}
# Precision also moves when the mode becomes more common, so it says nothing of a change in the judge.
_WATCHED = ("recall", "false_positive_rate")
_OUTCOMES = np.array([["correct pass", "miss"], ["false alarm", "hit"]], object)


def flagged_by(surfaces: pd.Series, names: pd.Series) -> Bools:
    """Rows x names, from each row's `surfaces`."""
    codes, sets = pd.factorize(surfaces)
    wanted = names.to_numpy(object)
    return np.array([*(np.isin(wanted, each.split(";")) for each in sets), np.zeros(len(names), bool)])[codes]


@dataclass(frozen=True)
class Judges:
    """A pair is a judge and its mode. Arrays are reads x pairs, or by row of `rows`."""

    counts: Counts
    slices: Slices

    @cached_property
    def rows(self) -> pd.DataFrame:
        """A judge in a month in which it ran. A plain list of flags does not say whom it judged: only a setting can."""
        judges = self.slices.mode_judges
        rows = judges[judges["flagged"].notna()].sort_values(["month", "mode", "judge"], ignore_index=True)
        declared = rows["judge"].isin(self.counts.study.settings.input("flags").judged_all)
        return rows.assign(judged_all=rows["judged"].isna() & declared, is_known=rows["judged"].notna() | declared)

    @cached_property
    def _pairs(self) -> pd.DataFrame:
        return self.rows[["mode", "judge"]].drop_duplicates().sort_values(["mode", "judge"], ignore_index=True)

    @cached_property
    def _pair(self) -> Ints:
        return np.asarray(self.rows.groupby(["mode", "judge"]).ngroup(), np.int64)

    @cached_property
    def month(self) -> Ints:
        return self.counts.study.month_index(self.rows)

    def _by_month(self, by_row: Bools | bool) -> Bools:
        grid = np.zeros((len(self.counts.study.months), len(self._pairs)), bool)
        grid[self.month, self._pair] = by_row
        return grid

    @cached_property
    def _flagged(self) -> Bools:
        return flagged_by(self.counts.study.reads["surfaces"], self._pairs["judge"])

    @cached_property
    def _seen(self) -> Bools:
        study, scores = self.counts.study, self.slices.read_scores
        codes, names = pd.factorize(self._pairs["judge"])
        read = places(study.reads["conversation_id"], scores["conversation_id"])
        scored = incidence(read, places(pd.Index(names), scores["surface"]), (len(study.reads), len(names)))
        saw_all = self._by_month(self.rows["judged_all"].to_numpy())[study.read_month]
        return np.asarray(((scored.toarray() > 0)[:, codes] | saw_all | self._flagged) & self._ran[study.read_month])

    @cached_property
    def _ran(self) -> Bools:
        return self._by_month(True)

    @cached_property
    def _cases(self) -> tuple[Floats, Floats, Floats]:
        """Each read's share of the pair's mode by its labels, and the least and most that it could be."""
        values, mode = self.counts.with_splits, places(self.counts.study.modes, self._pairs["mode"])
        point, low, high = (np.minimum(each[:, mode].toarray(), 1) for each in (values.point, values.low, values.high))
        return point * ~self._is_uncoded, low, high

    @cached_property
    def _is_uncoded(self) -> Bools:
        return self.counts.study.uncoded[:, None] > 0

    def _side(self, flagged: bool) -> Bools:
        return np.asarray(self._seen & (self._flagged == flagged))

    @cached_property
    def _expected(self) -> Floats:
        """A failure with no mode is shared out as the others on its side of the judge's cut-off divide."""
        expected = self._cases[0].copy()
        for side in map(self._side, (True, False)):
            for pair in np.flatnonzero((side & self._is_uncoded).any(axis=0)):
                expected[:, [pair]] += self.counts.share_out(column(self._cases[0][:, pair]), side[:, pair]).toarray()
        return expected

    def _lacks_modes(self, flagged: bool) -> Bools:
        """Months x pairs: the failures on this side of the cut-off have no mode, so nothing says how they divide."""
        study, side = self.counts.study, Matrix(self._side(flagged) * self._used * 1.0)
        return (study.cases(study.uncoded > 0, side) > 0) & (study.cases(study.coded > 0, side) == 0)

    @cached_property
    def _groups_with(self) -> dict[bool, Floats]:
        cells = flagged_by(self.counts.study.frame_cells["surfaces"], self._pairs["judge"])
        return {flagged: self.counts.design.groups_with(cells == flagged) for flagged in (True, False)}

    def _kind(self, flagged: bool, is_case: bool) -> ReadValues:
        point, (_, low, high) = self._expected, self._cases
        ends = (point, low, high) if is_case else (1 - point, 1 - high, 1 - low)
        point_of, low_of, high_of = (Matrix(end * self._side(flagged)) for end in ends)
        return ReadValues(point_of, low_of, high_of, self._groups_with[flagged])

    def _usable(self, measure: str) -> Bools:
        """Months x pairs. Misses need audit failures with modes, and false alarms need a sheet that has its passes."""
        design, tracking = self.counts.design, self.counts.tracking
        shows = design.coded if measure == "recall" else ~design.failures_only
        looked = tracking.looked_for[:, places(self.counts.study.modes, self._pairs["mode"])]
        ran = self._ran if measure == "precision" else self._by_month(self.rows["is_known"].to_numpy())
        unknown = self._lacks_modes(True) | (self._lacks_modes(False) & (measure == "recall"))
        return np.asarray(ran & looked & (design.has_rates & shows)[:, None] & ~unknown)

    def _window(self, measure: str, lags: range) -> tuple[Ints, Bools]:
        """Lags x rows: each source month, and whether it is used."""
        source = window(self.counts, lags.stop)[lags.start :, self.month]
        return np.maximum(source, 0), (source >= 0) & self._usable(measure)[source, self._pair]

    def band(self, measure: str, lags: range) -> Band:
        source, used = self._window(measure, lags)
        if not used.any():
            return Band.exact(np.full(len(self.rows), np.nan))
        source, used = source[used.any(axis=1)], used[used.any(axis=1)]
        one, other = (self._kind(*kind) for kind in _MEASURES[measure])
        by_lag = self.counts.design.strata.contrast(one, other, source, self._pair)

        def pooled(a: Floats, b: Floats) -> Tally:
            return by_lag(a * used, b * used).pooled()

        return share_band(pooled, self.month.shape, self.counts.confidence).where(used.any(axis=0))

    @cached_property
    def _used(self) -> Bools:
        design, study = self.counts.design, self.counts.study
        counted = (design.strata.stratum >= 0) & study.is_read & design.has_rates[study.read_month]
        return np.asarray(self._seen & counted[:, None])

    def count(self, by_read: Floats | Bools) -> Floats:
        study = self.counts.study
        months = incidence(study.read_month, np.arange(len(study.reads)), (len(study.months), len(study.reads)))
        return np.asarray((months @ (self._used * by_read * 1.0))[self.month, self._pair])

    def quality(self) -> pd.DataFrame:
        study, pooled = self.counts.study, range(POOLED_MONTHS)
        conversations = numbers(study.traffic_counts["conversations"])[self.month]
        is_case = self._cases[0] >= 0.5
        figures: dict[str, Band | Floats] = {
            "flagged": np.rint(numbers(self.rows["flagged"]) / study.sample_rate[self.month]),
            "judged_share": np.where(self.rows["judged_all"], 1, numbers(self.rows["judged"]) / conversations),
            "reads": self.count(self._seen),
            "cases_read": self.count(is_case),
            "misses_read": np.where(self.rows["is_known"], self.count(is_case & ~self._flagged), np.nan),
            "false_alarms_read": self.count(~is_case & self._flagged & ~self._is_uncoded),
            "pooled_months": np.maximum(*(self._window(m, pooled)[1].sum(axis=0) for m in ("recall", "precision"))),
        }
        for measure in _MEASURES:
            figures |= {measure: self.band(measure, range(1)), f"pooled_{measure}": self.band(measure, pooled)}
        return self.rows[["month", "mode", "judge"]].assign(**columns(figures, self.month.shape))

    def reads(self) -> pd.DataFrame:
        study, strata = self.counts.study, self.counts.design.strata
        read, pair = np.nonzero(self._seen & study.is_read[:, None])
        flagged, is_case = self._flagged[read, pair], self._cases[0][read, pair] >= 0.5
        table = self._pairs.iloc[pair].reset_index(drop=True)
        table = table.assign(
            month=study.months[study.read_month[read]],
            conversation_id=study.reads["conversation_id"].array[read],
            flagged=flagged,
            is_case=is_case,
            outcome=np.where(study.uncoded[read] > 0, "no mode yet", _OUTCOMES[flagged * 1, is_case * 1]),
            weight=np.where(self.counts.has_rates[study.read_month], strata.of_reads(strata.weight), np.nan)[read],
        )
        scores = self.slices.read_scores[["conversation_id", "surface", "score"]].rename(columns={"surface": "judge"})
        return table.merge(scores, how="left", on=["conversation_id", "judge"])


def judge_quality(_: Counts, judges: Judges) -> pd.DataFrame:
    return judges.quality() if len(judges.rows) else pd.DataFrame()


def judge_reads(_: Counts, judges: Judges) -> pd.DataFrame:
    return judges.reads() if len(judges.rows) else pd.DataFrame()


def judge_checks(_: Counts, judges: Judges, quality: pd.DataFrame) -> pd.DataFrame:
    """For the alerts. A `_gap` above 0 says that the month's band and the earlier months' do not meet."""
    key = ["month", "mode", "judge"]
    if not len(judges.rows):
        return pd.DataFrame(
            columns=[*key, "judged_share", "share_change_factor", *(f"{measure}_gap" for measure in _WATCHED)]
        )
    table = judges.rows[key].merge(quality, on=key)
    share = table["judged_share"]
    previous = share.groupby([table["mode"], table["judge"]]).shift()
    checks = table[key].assign(
        judged_share=share,
        previous_judged_share=previous,
        share_change_factor=np.fmax(ratio(share, previous), ratio(previous, share)),
    )
    for measure in _WATCHED:
        earlier = judges.band(measure, range(1, POOLED_MONTHS))
        gap = np.fmax(numbers(table[f"{measure}_low"]) - earlier.high, earlier.low - numbers(table[f"{measure}_high"]))
        checks[measure], checks[f"earlier_{measure}"], checks[f"{measure}_gap"] = table[measure], earlier.point, gap
    return checks
