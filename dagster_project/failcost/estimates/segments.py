"""Each mode in each segment: the month's own estimator, with a read counting only where it lies in the segment."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from failcost.estimates.counts import Counts
from failcost.estimates.estimates import Estimates
from failcost.estimates.slices import Slices, groups_holding
from failcost.estimates.study import columns, numbers, places
from failcost.stats.bands import Band, Bools, Floats, Ints, ratio
from failcost.stats.score import Tally
from failcost.stats.strata import Matrix, ReadValues

_CASES_THAT_STAND_OUT = 3  # the highest of many rates that rest on fewer would be luck


@dataclass(frozen=True)
class Segment:
    """Arrays are months x values x modes. Each month numbers its own values, from 0."""

    counts: Counts
    cells: pd.DataFrame  # the segment's rows of frame_segments that an audit covers
    reads: pd.DataFrame  # its rows of read_segments

    @cached_property
    def values(self) -> pd.DataFrame:
        values = self.cells.groupby(["month", "value"], as_index=False)[["conversations"]].sum()
        return values.assign(number=values.groupby("month").cumcount())

    @cached_property
    def _shape(self) -> tuple[int, int, int]:
        return len(self.counts.study.months), int(self.values["number"].max()) + 1, len(self.counts.study.modes)

    def _numbers(self, rows: pd.DataFrame) -> Ints:
        numbered = rows[["month", "value"]].merge(self.values, how="left", on=["month", "value"])
        return numbered["number"].fillna(-1).to_numpy(np.int64)

    @cached_property
    def _of_read(self) -> Ints:
        row = places(self.reads["conversation_id"], self.counts.study.reads["conversation_id"])
        return np.append(self._numbers(self.reads), -1)[row]

    @cached_property
    def _size(self) -> Floats:
        study, size = self.counts.study, np.zeros(self._shape[:2])
        size[study.month_index(self.values), self.values["number"]] = numbers(self.values["conversations"])
        return np.rint(size / study.sample_rate[:, None])[..., None]

    def _spread(self, values: Matrix) -> Matrix:
        """Reads x (values x modes), from reads x any outcomes."""
        cells, outcomes = values.tocoo(), values.shape[1]
        known = self._of_read[cells.row] >= 0
        place = cells.row[known], self._of_read[cells.row[known]] * outcomes + cells.col[known]
        return Matrix((cells.data[known], place), (values.shape[0], self._shape[1] * outcomes))

    @cached_property
    def _held(self) -> Floats:
        design = self.counts.design
        return groups_holding(design, self.cells["signature"], self._numbers(self.cells), self._shape[1])

    def _tally(self, values: ReadValues) -> Tally:
        """Months x (values x modes)."""
        most = self._held[..., None] * np.broadcast_to(values.most, (len(self._held), *self._shape[::2]))[:, :, None]
        return self.counts.design.strata.tally(values.changed(self._spread, most.reshape(*most.shape[:2], -1)))

    @cached_property
    def _occurring(self) -> Tally:
        return self._tally(self.counts.occurring)

    def _band(self, tally: Tally) -> Band:
        band = tally.count_band(self.counts.confidence)
        return Band.of(*(end.reshape(self._shape) for end in (band.point, band.low, band.high)))

    def _count(self, values: Matrix) -> Floats:
        return self.counts.design.strata.count(self._spread(values)).reshape(*self._shape[:2], -1)

    def _parts(self, values: ReadValues, whole: Floats) -> Floats:
        """The month's figure, shared out as its weighted reads are.

        One read can stand for more conversations than its value has. The surplus goes to the others, by their room.
        """
        weighted = self.counts.design.strata.total(self._spread(values.point)).reshape(self._shape)
        parts = np.minimum(weighted * ratio(whole, weighted.sum(axis=1), 0.0)[:, None], self._size)
        room, surplus = self._size - parts, whole - parts.sum(axis=1)
        surplus = np.where(np.abs(surplus) < 1e-9 * whole, 0, surplus)
        return np.asarray(parts + room * ratio(surplus, room.sum(axis=1), 0.0)[:, None])

    @cached_property
    def _reads(self) -> Floats:
        return self._count(Matrix(self.counts.study.is_read[:, None] * 1.0))

    @cached_property
    def _occurrences(self) -> Band:
        values = self.counts.occurring
        least, most = self._count(values.low), np.maximum(self._size - self._reads, 0) + self._count(values.high)
        point = self._parts(values, self.counts.occurrences.point)
        return Band.exact(point).covering(self._band(self._occurring).within(least, most))

    def cost(self, known: Bools) -> Band:
        """`known` is months x modes."""
        counts, prices, occurrences = self.counts, self.counts.study.prices, self._occurrences
        handoffs = Band.of(self._parts(counts.escalated, counts.escalations.point), 0, occurrences.high)
        ends = prices[:, None].cost(occurrences, handoffs)
        band = self._band(self._tally(counts.priced(prices))).within(ends.low, ends.high)
        return Band.exact(ends.point).covering(band).where(known[:, None])

    def _stands_out(self, cases: Floats) -> Bools:
        """Among many values and modes some band lies high by chance, so they share one band's chance of erring."""
        counts, compared = self.counts, (self._size > 0) & (self.counts.rated & self.counts.named)[:, None]
        # The month's reads in doubt, such as failures with no mode, could all be cases.
        overall = np.fmax(counts.occurrences.point, counts.tally.upper.total) * counts.per_conversation
        line = overall[:, None] * self._size
        above = compared & (cases >= _CASES_THAT_STAND_OUT) & (self._occurrences.low > line)
        month, value, mode = cells = np.nonzero(above)
        level = 1 - (1 - counts.confidence) / compared.sum(axis=(1, 2))[month]
        low = self._occurring[month, value * self._shape[2] + mode].count_band(level).low
        above[cells] = np.maximum(low, self._count(counts.occurring.low)[cells]) > line[cells]
        return np.asarray(above)

    def table(self, **more: Band) -> pd.DataFrame:
        study = self.counts.study
        cases = np.ceil(self._count(study.occurring) - 1e-9)
        rate = self._occurrences.times(ratio(1, self._size)).within(0, 1)
        figures: dict[str, Band | Floats | Bools] = {
            "conversations": self._size,
            "reads": self._reads,
            "cases_read": cases,
            "occurrences": self._occurrences,
            "rate_of_conversations": rate,
            "stands_out": self._stands_out(cases),
        }
        row, mode = np.nonzero(self.counts.rated[study.month_index(self.values)])
        keys = self.values.iloc[row].reset_index(drop=True)
        cell = study.month_index(keys), keys["number"].to_numpy(), mode
        filled = {name: grid[cell] for name, grid in columns({**figures, **more}, self._shape).items()}
        return keys[["month", "value"]].assign(mode=study.modes[mode], **filled)


def segments_of(counts: Counts, slices: Slices) -> dict[str, Segment]:
    study, reads = counts.study, slices.read_segments
    covered = study.frame_cells.loc[counts.design.covered_cells & counts.has_rates[study.cell_month], "signature"]
    cells = slices.frame_segments[slices.frame_segments["signature"].isin(covered)]
    return {str(name): Segment(counts, own, reads[reads["segment"] == name]) for name, own in cells.groupby("segment")}


def segment_rates(estimates: Estimates, slices: Slices) -> pd.DataFrame:
    known, segments = ~np.isnan(estimates.cost.high), segments_of(estimates, slices)
    tables = [each.table(cost=each.cost(known)).assign(segment=name) for name, each in segments.items()]
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()
