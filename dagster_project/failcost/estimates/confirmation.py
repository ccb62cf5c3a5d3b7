"""What the reads say of each lead: is the mode itself more common in that segment than in its baseline?"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from failcost.estimates.counts import Counts
from failcost.estimates.design import Design
from failcost.estimates.judges import flagged_by
from failcost.estimates.pooling import window
from failcost.estimates.slices import Slices, groups_holding
from failcost.estimates.study import numbers, places
from failcost.stats.bands import Band, Bools, Floats, Ints, ratio
from failcost.stats.confirming import reads_to_confirm
from failcost.stats.intervals import decision_confidence
from failcost.stats.score import Tally
from failcost.stats.strata import Matrix, ReadValues, incidence

BASELINE_MONTHS = 3  # before the lead's own
# A true lead has at least as many extra flagged cases as extra flags. Under this share, most are false alarms.
_REFUTED_SHARE = 0.5


@dataclass(frozen=True)
class SegmentDesign(Design):
    """Reaches the segments that were drawn for, also where no audit does. No month's figure may rest on it."""

    @cached_property
    def segment_frames(self) -> pd.DataFrame:
        """Signatures by the `segment` and `value` of a draw that is being read, and that could choose any of them."""
        frames = self.coding_draw.frames
        started = frames.groupby("series")["cutoff"].transform("max") > 0
        is_whole = (frames["segment"] != "") & (frames["kind"] != "coding")
        return frames.loc[started & is_whole, ["signature", "segment", "value"]].drop_duplicates()

    @cached_property
    def covered_cells(self) -> Bools:
        drawn_for = self.study.frame_cells["signature"].isin(self.segment_frames["signature"])
        return np.asarray(self.audited_cells | drawn_for.to_numpy())


@dataclass(frozen=True)
class SegmentCounts(Counts):
    @cached_property
    def design(self) -> SegmentDesign:
        return SegmentDesign(self.study)


@dataclass(frozen=True)
class Domain:
    """Conversations, for each lead."""

    reads: Bools  # reads x leads
    held: Floats  # groups x months x leads
    size: Floats  # by lead


@dataclass(frozen=True)
class Confirmation:
    """Arrays are by lead unless they say otherwise."""

    counts: SegmentCounts
    slices: Slices
    leads: pd.DataFrame

    @cached_property
    def month(self) -> Ints:
        return self.counts.study.month_index(self.leads)

    @cached_property
    def _source(self) -> Ints:
        """Lags x leads. An earlier month counts for a mode only if its failures have modes, and people looked for it.

        That is known from the mode's start, or from a judge of it having run.
        """
        study, tracking = self.counts.study, self.counts.tracking
        source, judges = (
            window(self.counts, BASELINE_MONTHS + 1)[:, self.month],
            self.slices.mode_judges.dropna(subset="flagged"),
        )
        had_judge = incidence(study.month_index(judges), places(study.modes, judges["mode"]), tracking.listed.shape)
        started = (np.arange(len(study.months))[:, None] >= tracking.start) | (had_judge.toarray() > 0)
        shows = tracking.looked_for & started & self.counts.design.coded[:, None]
        return np.where(shows[source, self._mode] | (self._mode < 0) | (source == self.month), source, -1)

    @cached_property
    def _members(self) -> pd.DataFrame:
        """Rows of `frame_segments` by `lead`: whether they are the lead's own, and whether they are its baseline."""
        study, design, (lag, lead) = self.counts.study, self.counts.design, np.nonzero(self._source >= 0)
        asked = self.leads.iloc[lead][["segment", "value"]].rename(columns={"value": "own"})
        asked = asked.assign(lead=lead, lag=lag, month=study.months[self._source[lag, lead]])
        rows = asked.merge(self.slices.frame_segments, on=["month", "segment"])
        drawn_for = rows.merge(design.segment_frames, how="left", indicator=True)["_merge"] == "both"
        audited = rows["signature"].isin(study.frame_cells.loc[design.audited_cells, "signature"])
        same, segment = rows["value"] == rows["own"], rows["segment"]
        baseline = np.select(
            [segment == "week", segment == "intent"],
            [rows["value"] < rows["own"], same & (rows["lag"] > 0)],
            ~same,
        )
        return rows.assign(is_own=same & (rows["lag"] == 0) & (audited | drawn_for), is_baseline=baseline & audited)

    def _domain(self, which: str) -> Domain:
        study, rows, count = self.counts.study, self._members[self._members[which]], len(self.leads)
        reads = self.slices.read_segments[["conversation_id", "segment", "value"]]
        reads = reads.assign(read=places(study.reads["conversation_id"], reads["conversation_id"]))
        reads["signature"] = study.frame_cells["signature"].to_numpy()[study.read_cell[reads["read"]]]
        pairs = reads.merge(rows[["signature", "segment", "value", "lead"]])
        inside = incidence(pairs["read"].to_numpy(), pairs["lead"].to_numpy(), (len(study.reads), count))
        lead, size = rows["lead"].to_numpy(np.int64), numbers(rows["conversations"])
        size = np.bincount(lead, size / study.sample_rate[study.month_index(rows)], count).astype(float)
        return Domain(inside.toarray() > 0, groups_holding(self.counts.design, rows["signature"], lead, count), size)

    @cached_property
    def own(self) -> Domain:
        return self._domain("is_own")

    @cached_property
    def baseline(self) -> Domain:
        return self._domain("is_baseline")

    @cached_property
    def _mode(self) -> Ints:
        """-1 for a surface that judges no one mode."""
        return places(self.counts.study.modes, self.leads["mode"])

    def _of_leads(self, values: ReadValues, otherwise: ReadValues) -> ReadValues:
        """Reads x leads: the lead's mode, or the one column of `otherwise`."""
        ends = zip(*((each.point, each.low, each.high) for each in (values, otherwise)), strict=True)
        point, low, high = (Matrix(np.c_[modes.toarray(), rest.toarray()][:, self._mode]) for modes, rest in ends)
        groups = len(self.own.held), len(self.counts.study.months)
        most = (np.broadcast_to(each.most, (*groups, each.point.shape[1])) for each in (values, otherwise))
        return ReadValues(point, low, high, np.concatenate(list(most), axis=2)[..., self._mode])

    @cached_property
    def _cases(self) -> ReadValues:
        return self._of_leads(self.counts.with_splits, self.counts.failing(self.counts.study.failed))

    @cached_property
    def _flagged_cases(self) -> ReadValues:
        study, design, surfaces = self.counts.study, self.counts.design, self.leads["surface"]
        flagged, cells = (flagged_by(rows["surfaces"], surfaces) for rows in (study.reads, study.frame_cells))
        return self._cases.among(flagged, design.groups_with(cells))

    def _tally(self, values: ReadValues, own: Floats | float, baseline: Floats | float) -> Tally:
        """`own` times the mean in the lead's segment, less `baseline` times the mean in its baseline."""
        one, other = (values.among(each.reads, values.most * each.held) for each in (self.own, self.baseline))
        used, lead = self._source >= 0, np.arange(len(self.leads))
        by_lag = self.counts.design.strata.contrast(one, other, np.maximum(self._source, 0), lead)
        return by_lag(used * ratio(own, self.own.size, 0.0), used * ratio(baseline, self.baseline.size, 0.0)).pooled()

    @cached_property
    def _mix(self) -> Floats:
        """How much more the segment's intents alone would make of the baseline's rate, if its flags are a guide."""
        return ratio(numbers(self.leads["expected_flag_rate"]), numbers(self.leads["baseline_flag_rate"]), 1.0)

    @cached_property
    def _level(self) -> Floats:
        return decision_confidence(self.counts.confidence, self._looks)

    @cached_property
    def _looks(self) -> Floats:
        """Once, and once more for each time that the draw in its segment was extended."""
        key, steps = ["month", "segment", "value"], self.counts.design.coding_draw.steps
        taken = self.leads[key].merge(steps.groupby(key, as_index=False).size(), how="left")["size"]
        return np.nan_to_num(numbers(taken), nan=1)

    @cached_property
    def _extra_flags(self) -> Floats:
        return numbers(self.leads["flag_rate"] - self.leads["expected_flag_rate"])

    @cached_property
    def status(self) -> np.ndarray:
        compared = (self.own.size > 0) & (self.baseline.size > 0)
        confirmed = self._tally(self._cases, 1, np.maximum(self._mix, 1)).band(self._level).low > 0
        high = self._tally(self._cases, 1, np.minimum(self._mix, 1)).high(self.counts.confidence)
        refuted = high < _REFUTED_SHARE * self._extra_flags
        high = self._tally(self._flagged_cases, 1, np.minimum(self._mix, 1)).high(self.counts.confidence)
        refuted |= high < _REFUTED_SHARE * self._extra_flags * numbers(self.leads["judged_share"])
        return np.select([compared & confirmed, compared & refuted], ["confirmed", "refuted"], "unconfirmed")

    def _mean(self, tally: Tally, domain: Domain) -> Band:
        return tally.count_band(self.counts.confidence).where(domain.size > 0)

    def figures(self) -> dict[str, Band | Floats]:
        counts, confirmed, size = self.counts, self.status == "confirmed", self.own.size
        nothing = Matrix((len(counts.study.reads), 1))
        costs = self._of_leads(counts.priced(counts.study.prices), ReadValues(nothing, nothing, nothing, np.zeros(1)))
        prices = counts.study.prices
        known = prices.priced & (counts.handoffs_known[:, None] | np.isnan(prices.per_handoff.point))
        known &= np.arange(len(known))[:, None] < counts.tracking.split  # its parts have prices of their own
        is_priced = confirmed & (self._mode >= 0) & known[self.month, self._mode]
        excess = self._tally(self._cases, size, size).band(counts.confidence).within(0, size).where(confirmed)
        rate = self._mean(self._tally(self._cases, 1, 0), self.own).within(0, 1)
        unknown = counts.has_no_modes[self.month] & (self._mode >= 0)
        return {
            "conversations": np.where(size > 0, np.rint(size), np.nan),
            "reads": (self.own.reads & counts.study.is_read[:, None]).sum(axis=0).astype(float),
            "rate_of_conversations": replace(rate, point=np.where(unknown, np.nan, rate.point)),
            "baseline_rate": self._mean(-self._tally(self._cases, 0, 1), self.baseline).within(0, 1),
            "excess_occurrences": excess,
            "cost": self._mean(self._tally(costs, size, 0), self.own).where(is_priced),
        }

    def reads_to_confirm(self) -> Floats:
        """NaN where the lead is settled, or where no number within the budget would do."""
        needed, budget = np.full(len(self.leads), np.nan), self.counts.study.settings.plan.max_reads
        (open_leads,) = np.nonzero((self.status == "unconfirmed") & (self.baseline.size > 0))
        if not len(open_leads):
            return needed
        baseline = self._tally(self._cases, 0, np.maximum(self._mix, 1))
        rate, seen = numbers(self.leads["flag_rate"]), numbers(self.leads["judged_share"])
        caught = ratio(-self._tally(self._flagged_cases, 0, np.maximum(self._mix, 1)).point, seen, 0.0)
        rivals = numbers(self.leads.groupby(["month", "segment", "value"])["surface"].transform("size"))
        level = decision_confidence(self.counts.confidence, self._looks + (self.own.size > 0))
        for lead in open_leads:
            needed[lead] = reads_to_confirm(
                baseline[[lead]],
                flagged_share=rate[lead] * seen[lead],
                flagged_cases=(caught[lead] + self._extra_flags[lead]) * seen[lead],
                extra_cases=self._extra_flags[lead],
                rivals=rivals[lead],
                confidence=level[lead],
                budget=budget,
            )
        return needed
