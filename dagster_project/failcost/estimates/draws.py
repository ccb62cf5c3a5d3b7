"""How far the reading of one arm's recorded draws has got, and so what chance each conversation had.

A draw takes the conversations whose place, a seeded random fraction, is at most their stratum's cut-off.
Two conversations had the same chance when the same cut-off is the highest that applied to them.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from failcost.estimates.study import Study, flag, numbers, places
from failcost.stats.bands import Bools, Floats, Ints

_SERIES = ["kind", "segment", "value"]


@dataclass(frozen=True)
class DrawnArm:
    """Arrays are by read unless they say otherwise."""

    study: Study
    arm: str

    @cached_property
    def _rows(self) -> pd.DataFrame:
        """The arm's `draw_rows`, one for each read. A conversation that has moved to another month has none."""
        study = self.study
        rows = study.draw_rows[study.draw_rows["arm"] == self.arm]
        read = places(study.reads["conversation_id"], rows["conversation_id"])
        here = (read >= 0) & (np.append(study.read_month, -1)[read] == study.month_index(rows))
        return rows[here].set_axis(read[here]).drop(columns=["arm", "conversation_id"]).reindex(range(len(study.reads)))

    @cached_property
    def _position(self) -> Floats:
        """Its row among the sheets that the draws wrote. NaN if it was not drawn, or had been read before."""
        return np.where(flag(self._rows["read_before"]), np.nan, numbers(self._rows["position"]))

    @cached_property
    def chosen(self) -> Bools:
        return self._rows["position"].notna().to_numpy()

    @cached_property
    def steps(self) -> pd.DataFrame:
        """The steps of a month that share a `series` extend each other. Different series can be read in any order."""
        steps = self.study.draw_steps[self.study.draw_steps["arm"] == self.arm].drop_duplicates(["month", "step"])
        return steps[["month", "step", *_SERIES]].assign(series=steps.groupby(["month", *_SERIES]).ngroup())

    @cached_property
    def _series(self) -> Ints:
        """-1 if it was not drawn."""
        steps = pd.MultiIndex.from_arrays([self.study.month_index(self.steps), numbers(self.steps["step"])])
        own = pd.MultiIndex.from_arrays([self.study.read_month, numbers(self._rows["step"])])
        return np.append(self.steps["series"].to_numpy(np.int64), -1)[steps.get_indexer(own)]

    @cached_property
    def _last_read(self) -> Floats:
        """By series."""
        last = np.full(len(self.steps) + 1, -1.0)
        np.fmax.at(last, self._series, np.where(self.study.on_sheet(self.arm), self._position, np.nan))
        return last

    @cached_property
    def _passed(self) -> Bools:
        return self._position <= self._last_read[self._series]

    @cached_property
    def in_use(self) -> Bools:
        """By month. A draw most of whose rows were passed over is not how its reads were chosen."""
        return 2 * self.study.count(self._passed & self.study.is_read) >= np.maximum(self.study.count(self._passed), 1)

    @cached_property
    def skipped(self) -> Bools:
        """Unread, although later rows were read. An unread tail is harmless, because the order is random."""
        return self._passed & ~self.study.is_read & self.in_use[self.study.read_month]

    @cached_property
    def unframed(self) -> Bools:
        """Drawn before failcost recorded frames."""
        return self._passed & (numbers(self._rows["step"]) == 0) & self.in_use[self.study.read_month]

    @cached_property
    def without_frame(self) -> Bools:
        """Reads that may be a random sample although no recorded frame says so. Others were added by hand."""
        earlier = flag(self._rows["on_earlier_sheet"]) | ~self.in_use[self.study.read_month]
        # More reads in one segment are no sample of the month, so a sheet beside them may be.
        of_month = np.isin(self._series, self.steps.loc[self.steps["segment"] == "", "series"])
        earlier |= ~self.chosen & (self.study.count(self._passed & of_month) == 0)[self.study.read_month]
        return self.unframed | (self.study.on_sheet(self.arm) & earlier)

    @cached_property
    def frames(self) -> pd.DataFrame:
        """Each step's strata by signature, with the `cutoff` that the reading has reached there, or NaN."""
        study, key = self.study, ["month", "step", "stratum"]
        frames = study.frame_strata[(study.frame_strata["arm"] == self.arm) & flag(study.frame_strata["drawn"])]
        signature = study.frame_cells["signature"].to_numpy()[study.read_cell]
        rows = self._rows.assign(signature=signature)[self._passed].astype({"step": np.int64})
        read_to = rows.merge(frames[["signature", "step", "stratum"]]).groupby(key, as_index=False)["place"].max()

        # Every step from the first unread row on is unfinished.
        unfinished = np.full(len(self.steps) + 1, np.inf)
        in_tail = (self._position >= 0) & ~self._passed
        np.fmin.at(unfinished, self._series[in_tail], numbers(self._rows["step"])[in_tail])
        frames = frames.merge(read_to, how="left", on=key).merge(self.steps, on=key[:2])
        is_finished = frames["step"] < unfinished[frames["series"].to_numpy(np.int64)]
        cutoff = np.where(is_finished, numbers(frames["cutoff"]), numbers(frames["place"]))
        return frames.assign(cutoff=cutoff)[self.in_use[study.month_index(frames)]]

    @cached_property
    def _reached(self) -> pd.DataFrame:
        """By cell: the row of `frames` with the highest cut-off."""
        reached = self.frames[self.frames["cutoff"] > 0]
        highest = reached.sort_values(["cutoff", "step"]).drop_duplicates("signature", keep="last")
        return highest.set_index("signature").reindex(self.study.frame_cells["signature"])

    @property
    def by_intent(self) -> Bools:
        """By cell: its `stratum`, if it has one, is an intent. Those of other draws describe themselves."""
        return (self._reached["kind"].fillna("") == "").to_numpy(bool)

    @cached_property
    def steered_cutoff(self) -> Floats:
        """By cell: the highest cut-off of `draw all` on the whole month."""
        steered = self.frames[(self.frames["kind"] == "all") & (self.frames["segment"] == "")]
        highest = steered.groupby("signature")["cutoff"].max().reindex(self.study.frame_cells["signature"])
        return np.nan_to_num(numbers(highest))

    @cached_property
    def cutoff(self) -> Floats:
        """By cell. 0 where no draw that has been read could have chosen it."""
        return np.nan_to_num(numbers(self._reached["cutoff"]))

    @property
    def stratum(self) -> pd.Series:
        """By cell."""
        return self._reached["stratum"].reset_index(drop=True)

    @cached_property
    def sampled(self) -> Bools:
        within = numbers(self._rows["place"]) <= self.cutoff[self.study.read_cell]
        return self.chosen & within & (self.study.is_read | self.skipped)
