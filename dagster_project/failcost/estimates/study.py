"""The marts as arrays: every month's sample, the modes found in it, and their prices."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from failcost.settings import Settings
from failcost.stats.arms import Matrix
from failcost.stats.bands import Band, Bools, Floats, Ints, ratio
from failcost.stats.money import Prices
from failcost.stats.sample import ReadOutcomes, Sample

UNCLASSIFIED = "unclassified"
_NOTABLE_SHARE = 0.1


def flag(values: pd.Series) -> Bools:
    return values.astype("boolean").to_numpy(bool, na_value=False)


def numbers(values: pd.Series) -> Floats:
    return values.to_numpy(float, na_value=np.nan)


def band_of(frame: pd.DataFrame, name: str) -> Band:
    return Band.of(*(numbers(frame[name + end]) for end in ("", "_low", "_high")))


def columns(values: Mapping[str, Band | ArrayLike], shape: tuple[int, ...]) -> dict[str, NDArray[Any]]:
    """Arrays of one shape. A band named x becomes x, x_low and x_high."""
    spread: dict[str, ArrayLike] = {}
    for name, value in values.items():
        if isinstance(value, Band):
            spread |= {name: value.point, f"{name}_low": value.low, f"{name}_high": value.high}
        else:
            spread[name] = value
    return {name: np.broadcast_to(value, shape) for name, value in spread.items()}


@dataclass(frozen=True)
class Study:
    """Frames shaped like the marts of the same names."""

    traffic_counts: pd.DataFrame
    pool_counts: pd.DataFrame
    reads: pd.DataFrame
    read_modes: pd.DataFrame
    mode_months: pd.DataFrame
    settings: Settings

    @cached_property
    def months(self) -> pd.Index:
        return pd.Index(self.traffic_counts["month"])

    @cached_property
    def modes(self) -> pd.Index:
        return pd.Index(sorted({*self.mode_months["mode"].unique(), UNCLASSIFIED}))

    def month_index(self, frame: pd.DataFrame) -> Ints:
        return self.months.get_indexer(pd.Index(frame["month"])).astype(np.int64)

    def by_month(self, keep: Bools | None = None, /, **values: Band | ArrayLike) -> pd.DataFrame:
        frame = pd.DataFrame({"month": self.months, **columns(values, (len(self.months),))})
        return frame if keep is None else frame[keep].reset_index(drop=True)

    def by_mode(self, keep: Bools, /, **values: Band | ArrayLike) -> pd.DataFrame:
        """A row for each month and mode in `keep`, from months x modes arrays."""
        month, mode = np.nonzero(keep)
        cells = {name: grid[month, mode] for name, grid in columns(values, keep.shape).items()}
        return pd.DataFrame({"month": self.months[month], "mode": self.modes[mode], **cells})

    def grid(self, frame: pd.DataFrame, values: ArrayLike, empty: object = np.nan) -> NDArray[Any]:
        """A months x modes array of `values`, which has one for each row of `frame`."""
        filled = np.asarray(values)
        grid = np.full((len(self.months), len(self.modes)), empty, dtype=filled.dtype)
        mode = self.modes.get_indexer(pd.Index(frame["mode"]))
        tracked = mode >= 0  # labels can name a mode before any month tracks it
        grid[self.month_index(frame)[tracked], mode[tracked]] = filled[tracked]
        return grid

    def band_grid(self, frame: pd.DataFrame, name: str) -> Band:
        band = band_of(frame, name)
        return Band.of(*(self.grid(frame, part) for part in (band.point, band.low, band.high)))

    def attribute(self, name: str) -> Floats:
        return self.grid(self.mode_months, numbers(self.mode_months[name]))

    @cached_property
    def is_constraint(self) -> Bools:
        return self.grid(self.mode_months, flag(self.mode_months["kind"] == "constraint"), False)

    @cached_property
    def prices(self) -> Prices:
        """A constraint is never multiplied by a price, even when it has one."""
        each, handoff = (self.band_grid(self.mode_months, name) for name in ("per_occurrence", "per_handoff"))
        return Prices(each.where(~self.is_constraint), handoff.where(~self.is_constraint))

    @cached_property
    def _cases(self) -> tuple[Ints, Ints]:
        """Each row of `read_modes` as a read and a mode. An untracked mode is -1."""
        read = pd.Index(self.reads["conversation_id"]).get_indexer(pd.Index(self.read_modes["conversation_id"]))
        return read.astype(np.int64), self.modes.get_indexer(pd.Index(self.read_modes["mode"])).astype(np.int64)

    def _uncoded(self, arm: str) -> Bools:
        coded = np.zeros(len(self.reads), bool)
        coded[self._cases[0][flag(self.read_modes[f"by_{arm}"])]] = True
        return flag(self.reads[f"{arm}_failed"]) & ~coded

    @cached_property
    def sample(self) -> Sample:
        reads, month = self.reads, self.month_index(self.reads)
        strata = pd.MultiIndex.from_frame(self.pool_counts[["month", "intent"]])
        stratum = strata.get_indexer(pd.MultiIndex.from_frame(reads[["month", "intent"]]))
        flagged = reads["surfaces"].notna().to_numpy()
        return Sample(
            conversations=numbers(self.traffic_counts["conversations"]),
            sheet_failures_only=self._sheet_failures_only(month, flagged),
            stratum_month=self.month_index(self.pool_counts),
            stratum_pool_size=numbers(self.pool_counts["pool_size"]),
            month=month,
            stratum=np.where(flagged, stratum, -1),
            in_audit=reads["audit_failed"].notna().to_numpy(),
            in_coding=reads["coding_failed"].notna().to_numpy(),
            audit_failed=flag(reads["audit_failed"]),
            coding_failed=flag(reads["coding_failed"]),
            audit_uncoded=self._uncoded("audit"),
            coding_uncoded=self._uncoded("coding"),
        )

    def _sheet_failures_only(self, month: Ints, flagged: Bools) -> Bools:
        if self.settings.coding_sheet:
            return np.full(len(self.months), self.settings.coding_sheet == "failures_only")

        def count(rows: Bools) -> Ints:
            return np.bincount(month[rows & flagged], minlength=len(self.months))

        def has_passes(rows: Bools) -> Bools:
            return ratio(count(rows & ~flag(self.reads["coding_failed"])), count(rows)) >= _NOTABLE_SHARE

        read, drawn = self.reads["coding_failed"].notna().to_numpy(), flag(self.reads["drawn_for_coding"])
        # Passes left blank on a drawn sheet, or an older list of failures beside it, would inflate the pool's failures.
        finished = count(drawn & ~read) <= _NOTABLE_SHARE * count(drawn)
        drawn_is_whole = finished | has_passes(drawn & read) | (count(drawn & read) == 0)
        others_are_whole = has_passes(read & ~drawn) | (count(read & ~drawn) <= _NOTABLE_SHARE * count(read))
        return ~(drawn_is_whole & others_are_whole)

    def _outcomes(self, case_value: Floats, read_value: Floats) -> ReadOutcomes:
        sample, (read, mode) = self.sample, self._cases

        def matrix(arm: str, uncoded: Bools) -> Matrix:
            found = flag(self.read_modes[f"by_{arm}"]) & (mode >= 0)
            (unnamed,) = np.nonzero(uncoded)
            cells = np.r_[read[found], unnamed], np.r_[mode[found], np.full(len(unnamed), unclassified)]
            return Matrix((np.r_[case_value[found], read_value[unnamed]], cells), (len(self.reads), len(self.modes)))

        unclassified = self.modes.get_loc(UNCLASSIFIED)
        # A failure that the other sheet coded is not unclassified in the pool.
        in_pool = sample.flagged & sample.in_coding & ~sample.audit_alone[sample.month]
        still_uncoded = sample.pool_uncoded | ~in_pool
        by_audit = matrix("audit", sample.audit_uncoded & sample.measured[sample.month] & still_uncoded)
        by_coding = matrix("coding", sample.coding_uncoded & still_uncoded)
        return ReadOutcomes(by_audit, by_coding, read_value, (self.modes != UNCLASSIFIED).astype(float))

    @cached_property
    def occurring(self) -> ReadOutcomes:
        return self._outcomes(np.ones(len(self.read_modes)), np.ones(len(self.reads)))

    @cached_property
    def escalated(self) -> ReadOutcomes:
        return self._outcomes(numbers(self.read_modes["share_of_handoff"]), numbers(self.reads["handed_off"]))
