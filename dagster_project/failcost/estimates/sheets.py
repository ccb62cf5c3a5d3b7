"""Sheets that failcost did not draw. Each is tested against its frame, and only what fits is used as a sample."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from failcost.estimates.study import Study, flag, numbers
from failcost.stats.bands import Bools, Floats, Ints, ratio
from failcost.stats.significance import days_p_value, fewer_p_value, share_p_value

_DAYS = 32
_NO_INTENT = "(none)"


@dataclass(frozen=True)
class SheetSample:
    """One arm's sheet in every month, taken as a random sample of each stratum of its frame."""

    study: Study
    rows: Bools  # by read
    frame: Bools  # this and the next two are by cell
    intent: pd.Series
    stratum: Ints

    @classmethod
    def of(cls, study: Study, arm: str, rows: Bools) -> "SheetSample":
        """The frame has a layer for each time that rows turned up outside it, as when the rest of a log arrives.

        A layer with far fewer rows than its share was not there when the sheet was chosen.
        """
        frames = study.frame_strata[(study.frame_strata["arm"] == arm) & ~flag(study.frame_strata["drawn"])]
        held = frames.set_index("signature").reindex(study.frame_cells["signature"]).reset_index(drop=True)
        # Intents that were logged only later may be the strata, and do no harm if they are not.
        intent = held["stratum"].where(held["stratum"] != _NO_INTENT, study.frame_cells["intent"]).fillna(_NO_INTENT)
        codes, names = pd.factorize(intent)
        stratum = pd.factorize(study.cell_month * len(names) + codes)[0]
        sample = cls(study, rows, held["step"].notna().to_numpy(), intent, stratum)
        frame = sample.frame.copy()
        for step in held["step"].dropna().unique() if held["step"].max() > 1 else ():
            layer = numbers(held["step"]) == step
            share = ratio(study.size(layer), study.size(sample.frame), 0.0)
            frame &= ~(
                layer & sample.rejects(fewer_p_value(sample.rows_in(layer), sample.size, share))[study.cell_month]
            )
        return replace(sample, frame=frame)

    def rejects(self, p_value: Floats) -> Bools:
        return p_value < self.study.settings.thresholds.audit_random_p_value

    def without(self, rows: Bools) -> "SheetSample":
        return replace(self, rows=self.rows & ~rows)

    def only_in(self, months: Bools) -> "SheetSample":
        return replace(self, frame=self.frame & months[self.study.cell_month])

    @cached_property
    def sampled(self) -> Bools:
        return self.rows & self.frame[self.study.read_cell]

    @cached_property
    def size(self) -> Floats:
        return self.study.count(self.sampled)

    @cached_property
    def _reads(self) -> Floats:
        """By cell: the reads of its stratum."""
        by_stratum = np.bincount(self.stratum[self.study.read_cell], self.sampled, len(self.stratum))
        return by_stratum[self.stratum].astype(float)

    @cached_property
    def covers(self) -> Bools:
        """By cell. A stratum with no row on the sheet is left to the other arm."""
        return self.frame & (self._reads > 0)

    @cached_property
    def _expected(self) -> Floats:
        """By cell: the rows that a random sheet would have there."""
        size = self.study.cell_size * self.frame
        return ratio(size * self._reads, np.bincount(self.stratum, size, len(size))[self.stratum], 0.0)

    @property
    def chance(self) -> Floats:
        """By cell: each conversation's chance of being on the sheet."""
        return ratio(self._expected, self.study.cell_size, 0.0)

    def rows_in(self, cells: Bools) -> Floats:
        return self.study.count(self.sampled & cells[self.study.read_cell])

    def share_in(self, cells: Bools) -> Floats:
        """By month: the share of a random sheet's rows that would lie in these cells."""
        return ratio(np.bincount(self.study.cell_month, self._expected * cells, len(self.size)), self.size, 1.0)

    def p_value_of(self, cells: Bools) -> Floats:
        return share_p_value(self.rows_in(cells), self.size, self.share_in(cells))

    @cached_property
    def _day(self) -> Ints:
        return self.study.frame_cells["day"].to_numpy(np.int64)

    def _by_day(self, by_cell: Floats) -> Floats:
        by_day = np.bincount(self.study.cell_month * _DAYS + self._day, by_cell, len(self.size) * _DAYS)
        return by_day.reshape(-1, _DAYS).astype(float)

    @cached_property
    def _rows_by_day(self) -> Floats:
        return self._by_day(np.bincount(self.study.read_cell, self.sampled, len(self.frame)).astype(float))

    @property
    def days_p_value(self) -> Floats:
        return days_p_value(self._rows_by_day, self._by_day(self._expected))

    @cached_property
    def _surfaces(self) -> list[Bools]:
        """For each surface, the cells that it flagged."""
        codes, sets = pd.factorize(self.study.frame_cells["surfaces"])
        names = [text.split(";") for text in sets]
        every = sorted({name for each in names for name in each})
        return [np.array([*(name in each for each in names), False])[codes] for name in every]

    @property
    def surfaces_p_value(self) -> Floats:
        p_values = np.reshape(
            [self.p_value_of(cells) for cells in self._surfaces], (len(self._surfaces), len(self.size))
        )
        fired = np.sum([self.study.size(cells) > 0 for cells in self._surfaces], axis=0)
        return np.asarray(np.minimum(p_values.min(axis=0, initial=1) * np.maximum(fired, 1), 1))

    def narrowed(self) -> "SheetSample":
        """Where all rows share a surface or a run of days, and chance cannot explain it, that is the frame."""
        has_rows, month, sample = self._rows_by_day > 0, self.study.cell_month, self
        between = (has_rows.cumsum(axis=1) > 0) & (has_rows[:, ::-1].cumsum(axis=1) > 0)[:, ::-1]
        for cells in (between[month, self._day], *self._surfaces):
            chance = self.size * sample.share_in(cells) ** np.maximum(self.size - 1, 0)
            confined = (self.rows_in(cells) == self.size) & (self.size > 0) & self.rejects(chance)
            if confined.any():
                sample = replace(sample, frame=sample.frame & (cells | ~confined[month]))
        return sample
