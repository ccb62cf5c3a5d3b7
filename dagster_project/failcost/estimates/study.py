"""The marts as arrays: the months, their reads, the modes found in them, and their prices."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from failcost.settings import Settings
from failcost.stats.bands import Band, Bools, Floats, Ints
from failcost.stats.money import Prices
from failcost.stats.score import mean_band
from failcost.stats.strata import Matrix
from failcost.workspace.tables import UNCLASSIFIED

AUDIT, CODING = "audit", "coding"


def flag(values: pd.Series) -> Bools:
    return values.astype("boolean").to_numpy(bool, na_value=False)


def numbers(values: pd.Series) -> Floats:
    return values.to_numpy(float, na_value=np.nan)


def places(among: pd.Series | pd.Index, values: pd.Series) -> Ints:
    """Where each value is among unique keys, or -1."""
    return pd.Index(among).get_indexer(pd.Index(values)).astype(np.int64)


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
    """Frames shaped like the tables of the same names."""

    traffic_counts: pd.DataFrame
    pool_counts: pd.DataFrame
    reads: pd.DataFrame
    read_modes: pd.DataFrame
    mode_months: pd.DataFrame
    frame_cells: pd.DataFrame
    frame_strata: pd.DataFrame
    read_cells: pd.DataFrame
    draw_steps: pd.DataFrame
    draw_rows: pd.DataFrame
    settings: Settings

    @cached_property
    def months(self) -> pd.Index:
        return pd.Index(self.traffic_counts["month"])

    @cached_property
    def month_numbers(self) -> Ints:
        return self.months.to_numpy("datetime64[M]").astype(np.int64)

    @cached_property
    def modes(self) -> pd.Index:
        return pd.Index(sorted({*self.mode_months["mode"].unique(), UNCLASSIFIED}))

    def month_index(self, frame: pd.DataFrame) -> Ints:
        return places(self.months, frame["month"])

    def by_month(self, keep: Bools | None = None, /, **values: Band | ArrayLike) -> pd.DataFrame:
        frame = pd.DataFrame({"month": self.months, **columns(values, (len(self.months),))})
        return frame if keep is None else frame[keep].reset_index(drop=True)

    def by_mode(self, keep: Bools, /, **values: Band | ArrayLike) -> pd.DataFrame:
        """A row for each month and mode in `keep`, from months x modes arrays."""
        month, mode = np.nonzero(keep)
        cells = {name: grid[month, mode] for name, grid in columns(values, keep.shape).items()}
        return pd.DataFrame({"month": self.months[month], "mode": self.modes[mode], **cells})

    @cached_property
    def _mode_month_places(self) -> tuple[Ints, Ints]:
        return self.month_index(self.mode_months), places(self.modes, self.mode_months["mode"])

    def grid(self, values: ArrayLike, empty: object = np.nan) -> NDArray[Any]:
        """A months x modes array of `values`, which has one for each row of `mode_months`."""
        filled = np.asarray(values)
        grid = np.full((len(self.months), len(self.modes)), empty, dtype=filled.dtype)
        grid[self._mode_month_places] = filled
        return grid

    def attribute(self, name: str) -> Floats:
        return self.grid(numbers(self.mode_months[name]))

    def of_modes(self, name: str) -> pd.Series:
        """A column of `mode_months` that is the same in every month."""
        return self.mode_months.groupby("mode")[name].first().reindex(self.modes)

    def traffic(self, name: str) -> Floats:
        """A count of the logs by month, scaled up to all traffic."""
        return np.rint(numbers(self.traffic_counts[name]) / self.sample_rate)

    @cached_property
    def sample_rate(self) -> Floats:
        return numbers(self.traffic_counts["sample_rate"])

    @cached_property
    def is_constraint(self) -> Bools:
        return self.grid(flag(self.mode_months["kind"] == "constraint"), False)

    def _price(self, name: str) -> Band:
        price = Band.of(*(self.attribute(name + end) for end in ("", "_low", "_high")))
        return price.where(~self.is_constraint)

    @cached_property
    def prices(self) -> Prices:
        """A constraint is never multiplied by a price, even when it has one."""
        each, losses = self._price("per_occurrence"), self.attribute("losses")
        averaged = (losses > 0) & ~self.is_constraint
        # A few losses usually miss the rare large one, so the band allows for one that is far above the median.
        unseen = self.attribute("median_loss") * self.settings.thresholds.unseen_loss_factor
        parts = each.point, self.attribute("loss_variance"), np.maximum(self.attribute("largest_loss"), unseen)
        mean, variance, most = (np.where(averaged, part, 0) for part in parts)
        sampled = mean_band(np.where(averaged, losses, 1), mean, variance, most, self.settings.confidence)
        return Prices(sampled.where(averaged, each), self._price("per_handoff"))

    @cached_property
    def read_month(self) -> Ints:
        return self.month_index(self.reads)

    @cached_property
    def read_cell(self) -> Ints:
        """Each read's row of `frame_cells`."""
        cells = places(self.frame_cells["cell"], self.read_cells["cell"])
        return cells[places(self.read_cells["conversation_id"], self.reads["conversation_id"])]

    @cached_property
    def cell_month(self) -> Ints:
        return self.month_index(self.frame_cells)

    @cached_property
    def cell_size(self) -> Floats:
        return numbers(self.frame_cells["conversations"])

    @cached_property
    def cell_flagged(self) -> Bools:
        return self.frame_cells["surfaces"].notna().to_numpy()

    @cached_property
    def flagged(self) -> Bools:
        return self.cell_flagged[self.read_cell]

    def count(self, by_read: Floats | Bools) -> Floats:
        return np.bincount(self.read_month, by_read, len(self.months)).astype(float)

    def size(self, cells: Bools) -> Floats:
        """By month: the logged conversations in these cells."""
        return np.bincount(self.cell_month, self.cell_size * cells, len(self.months)).astype(float)

    def on_sheet(self, arm: str) -> Bools:
        return self.reads[f"{arm}_failed"].notna().to_numpy()

    @cached_property
    def is_read(self) -> Bools:
        return self.on_sheet(AUDIT) | self.on_sheet(CODING)

    @cached_property
    def failed(self) -> Floats:
        """The share of its reviewers who failed each conversation. 0 when nobody read it."""
        return np.nan_to_num(numbers(self.reads["failed"]))

    @cached_property
    def audit_failed(self) -> Floats:
        """By the audit's own reviewers, or else by whoever read it."""
        return np.where(self.on_sheet(AUDIT), numbers(self.reads["audit_failed"]), self.failed)

    @cached_property
    def _cases(self) -> tuple[Ints, Ints]:
        """Each row of `read_modes` as a read and a mode. A mode that no month tracks is -1."""
        cases = self.read_modes
        return places(self.reads["conversation_id"], cases["conversation_id"]), places(self.modes, cases["mode"])

    @cached_property
    def uncoded(self) -> Floats:
        """`failed`, where no reviewer named a mode."""
        return self.failed * (np.bincount(self._cases[0], minlength=len(self.reads)) == 0)

    @cached_property
    def coded(self) -> Floats:
        """`failed`, where a reviewer named a mode."""
        return self.failed - self.uncoded

    def shares(self, name: str, of_uncoded: Floats) -> Matrix:
        """Reads x modes, from a column of `read_modes`. A failure with no mode is `unclassified`."""
        (read, mode), (unnamed,) = self._cases, np.nonzero(of_uncoded)
        known, unclassified = mode >= 0, np.full(len(unnamed), self.modes.get_loc(UNCLASSIFIED))
        values = np.r_[numbers(self.read_modes[name])[known], of_uncoded[unnamed]]
        cells = np.r_[read[known], unnamed], np.r_[mode[known], unclassified]
        return Matrix((values, cells), (len(self.reads), len(self.modes)))

    @cached_property
    def occurring(self) -> Matrix:
        return self.shares("share_of_votes", self.uncoded)

    def cases(self, among: Bools, shares: Matrix | None = None) -> Floats:
        """Months x modes: the cases among these reads, unweighted."""
        (read,) = np.nonzero(among)
        by_month = Matrix((np.ones(len(read)), (self.read_month[read], read)), (len(self.months), len(among)))
        return np.asarray((by_month @ (self.occurring if shares is None else shares)).toarray(), float)
