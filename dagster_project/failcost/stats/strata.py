"""Months of reads, each standing for the conversations of its stratum."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from failcost.stats.bands import Bools, Floats, Ints, ratio
from failcost.stats.score import Side, Tally

Matrix = sparse.csr_array
Contrast = Callable[[Floats, Floats], Tally]

_READS_THAT_SHOW_A_VARIANCE = 10


def column(values: Floats | Bools) -> Matrix:
    return Matrix(np.asarray(values, float)[:, None])


def incidence(rows: Ints, columns: Ints, shape: tuple[int, int]) -> Matrix:
    """Counts of pairs. A pair with a -1 is left out."""
    known = (rows >= 0) & (columns >= 0)
    return Matrix((np.ones(known.sum()), (rows[known], columns[known])), shape)


@dataclass(frozen=True)
class ReadValues:
    """How much of each outcome each read has (reads x outcomes), and the least and most that it could have."""

    point: Matrix
    low: Matrix
    high: Matrix
    most: Floats  # what any conversation could have. It broadcasts to groups x months x outcomes

    def changed(self, change: Callable[[Matrix], Matrix], most: Floats) -> "ReadValues":
        """Ends that are one matrix stay one, which saves work."""
        low = change(self.low)
        point, high = (low if each is self.low else change(each) for each in (self.point, self.high))
        return ReadValues(point, low, high, most)

    def among(self, reads: Bools, most: Floats) -> "ReadValues":
        """`reads` is by read, or reads x outcomes."""
        kept = reads if reads.ndim == 2 else reads[:, None]
        return self.changed(lambda values: Matrix(values.multiply(kept * 1.0)), most)


class _Sums(NamedTuple):
    first: Floats  # of weight x value, by group
    second: Floats  # of its square
    evened: Floats  # the total if every listed failure of a month had the same weight


@dataclass(frozen=True)
class Strata:
    """A stratified sample for each month.

    A stratum may be read through a list of its failures alone. The audit's reads in such strata then say how
    many of their conversations failed.
    """

    months: int
    stratum: Ints  # by read: -1 where it is in no stratum
    month: Ints  # this and the next three are by stratum
    conversations: Floats
    in_pool: Bools
    listed: Bools
    precision_failures: Floats  # this and the next are by month
    precision_reads: Floats

    @classmethod
    def of(cls, months: int, stratum: Ints, month: Ints, conversations: Floats) -> "Strata":
        no, none = np.zeros(len(month), bool), np.zeros(months)
        return cls(months, stratum, month, conversations, no, no, none, none)

    def by_month(self, by_stratum: Floats | Bools) -> Floats:
        return np.bincount(self.month, by_stratum, self.months).astype(float)

    @cached_property
    def reads(self) -> Floats:
        return np.bincount(self.stratum[self.stratum >= 0], minlength=len(self.month)).astype(float)

    @cached_property
    def _precision(self) -> Floats:
        read = ratio(self.by_month(self.reads * self.listed), self.by_month(self.conversations * self.listed), 1.0)
        return np.maximum(ratio(self.precision_failures, self.precision_reads, 0.5), read)

    @cached_property
    def weight(self) -> Floats:
        """By stratum: the conversations that one read stands for."""
        failures = np.maximum(self.conversations * self._precision[self.month], self.reads)
        return ratio(np.where(self.listed, failures, self.conversations), self.reads, 0.0)

    def of_reads(self, by_stratum: Floats | Bools) -> Floats:
        return np.append(by_stratum, 0.0)[self.stratum]

    @cached_property
    def _slot(self) -> Ints:
        """Each stratum's group within its month. A few reads understate their variance, so small strata share one."""
        alone = self.reads >= _READS_THAT_SHOW_A_VARIANCE
        kind = np.where(alone, 3 + np.arange(len(self.month)), self.in_pool)
        kind = np.where((self.reads >= self.conversations) & ~self.listed, 2, kind)
        keys, group = np.unique(self.month * (len(kind) + 3) + kind, return_inverse=True)
        return group - np.searchsorted(keys, self.month * (len(kind) + 3))

    @cached_property
    def _shape(self) -> tuple[int, int]:
        """Groups by months. With any list of failures, the last group is the audit's reads among them."""
        return int(self._slot.max(initial=0)) + 1 + bool(self.listed.any()), self.months

    @cached_property
    def _group(self) -> Ints:
        return self._slot * self.months + self.month

    def by_group(self, by_stratum: Floats | Bools) -> Floats:
        return np.bincount(self._group, by_stratum, np.prod(self._shape)).reshape(self._shape).astype(float)

    def holding(self, by_stratum: Matrix) -> Floats:
        """Groups x months x kinds, from strata x kinds: 1 where the group holds any conversation of the kind."""
        groups = incidence(self._group, np.arange(len(self.month)), (int(np.prod(self._shape)), len(self.month)))
        return np.asarray((groups @ by_stratum).toarray().reshape(*self._shape, by_stratum.shape[1]) > 0, float)

    @cached_property
    def _has_list(self) -> Bools:
        """Groups x months: true for the audit's reads in a month with a list of failures."""
        return (np.arange(self._shape[0])[:, None] == self._shape[0] - 1) & (self.by_month(self.listed) > 0)

    @cached_property
    def _group_reads(self) -> Floats:
        return np.where(self._has_list, np.maximum(self.precision_reads, 1), self.by_group(self.reads))

    @cached_property
    def _unread(self) -> Floats:
        squares = self.reads * self.weight**2
        unread = np.maximum(1 - ratio(self.reads, self.conversations, 1.0), 0)
        of_list = 1 - ratio(self.precision_reads, self.by_month(self.conversations * self.listed), 1.0)
        return np.where(self._has_list, of_list, ratio(self.by_group(squares * unread), self.by_group(squares), 0.0))

    @cached_property
    def _heaviest(self) -> Floats:
        heaviest = np.zeros(np.prod(self._shape))
        np.maximum.at(heaviest, self._group, self.weight)
        return heaviest.reshape(self._shape)

    def _summing(self, weight: Floats, row: Ints, rows: int) -> Matrix:
        (read,) = np.nonzero(self.stratum >= 0)
        return Matrix((weight[self.stratum[read]], (row[self.stratum[read]], read)), (rows, len(self.stratum)))

    @cached_property
    def _weights(self) -> tuple[Matrix, Matrix, Matrix]:
        listed = self.reads * self.listed
        even = ratio(self.by_month(listed * self.weight), self.by_month(listed), 0.0)[self.month]
        groups = int(np.prod(self._shape))
        return (
            self._summing(self.weight, self._group, groups),
            self._summing(self.weight**2, self._group, groups),
            self._summing(np.where(self.listed, even, self.weight), self.month, self.months),
        )

    def total(self, values: Matrix, weight: Floats | None = None) -> Floats:
        """Months x outcomes: the sum of weight x value. `weight` replaces each stratum's own."""
        weights = self._summing(self.weight if weight is None else weight, self.month, self.months)
        return np.asarray((weights @ values).toarray(), float)

    def count(self, values: Matrix) -> Floats:
        return self.total(values, np.ones(len(self.month)))

    def largest(self, values: Matrix) -> Floats:
        """The most that any one read adds to `total`."""
        cells, largest = values.tocoo(), np.zeros((self.months, values.shape[1]))
        month = np.append(self.month, 0)[self.stratum[cells.row]]
        np.maximum.at(largest, (month, cells.col), self.of_reads(self.weight)[cells.row] * cells.data)
        return largest

    def _sums(self, values: Matrix) -> _Sums:
        weights, squares, evened = self._weights
        first, second = (
            (by @ of).toarray().reshape(*self._shape, values.shape[1])
            for by, of in ((weights, values), (squares, values.multiply(values)))
        )
        return _Sums(first, second, (evened @ values).toarray())

    def _side(self, sums: _Sums, extreme: Floats, sign: int, month: Ints) -> Side:
        reads, furthest = self._group_reads[:, month], self._heaviest[:, month] * extreme
        mean = ratio(sums.first, reads, 0.0)
        variance, room = ratio(sums.second, reads, 0.0) - mean**2, sign * (furthest - mean)
        variance, room = variance * (variance > 1e-12 * mean**2), room * (room > 1e-12 * np.abs(mean))
        total = sums.first.sum(axis=0)
        if self.listed.any():
            precision = self._precision[month]
            listed = (sums.first * (self.by_group(self.listed) > 0)[:, month]).sum(axis=0)
            step = ratio(listed, precision * reads[-1], 0.0)
            variance[-1] = step**2 * precision * (1 - precision)
            room[-1] = np.abs(step) * np.where(sign * step > 0, 1 - precision, precision)
            # A list does not say how often each intent fails, so the band spans weights by intent and equal weights.
            total = sign * np.maximum(sign * total, sign * sums.evened)
        unmet = self.by_month(self.conversations * (self.reads == 0))[month]
        return Side(total + unmet * sign * np.abs(extreme).max(axis=0), variance, room)

    def _most(self, values: ReadValues) -> Floats:
        return np.broadcast_to(values.most, (*self._shape, values.point.shape[1]))

    def tally(self, values: ReadValues) -> Tally:
        """Months x outcomes. A stratum that no read met counts in full towards the high end."""
        month, most = np.arange(self.months)[:, None], self._most(values)
        low = self._sums(values.low)
        lower = self._side(low, np.zeros_like(most), -1, month)
        upper = self._side(low if values.high is values.low else self._sums(values.high), most, 1, month)
        point = low.first.sum(axis=0) if values.point is values.low else self.total(values.point)
        return Tally(point, self._group_reads[:, month], self._unread[:, month], lower, upper)

    def difference(self, values: ReadValues, month: Ints, one: Ints, other: Ints) -> Tally:
        """For each month and two outcomes: one less the other, paired on the same reads."""
        low, high, most = self._sums(values.low), self._sums(values.high), self._most(values)
        cells, (groups, _), outcomes = values.low.tocoo(), self._shape, values.low.shape[1]
        row = np.append(self._group, 0)[self.stratum[cells.row]] * outcomes + cells.col
        weighted = self.of_reads(self.weight**2)[cells.row] * cells.data
        together = Matrix((weighted, (row, cells.row)), (groups * self.months * outcomes, len(self.stratum)))
        together = together @ values.high
        group = np.arange(groups)[:, None] * self.months + month

        def lower(one: Ints, other: Ints) -> Side:
            shared = together[(group * outcomes + one).ravel(), np.tile(other, groups)].reshape(group.shape)
            sums = _Sums(
                low.first[:, month, one] - high.first[:, month, other],
                low.second[:, month, one] + high.second[:, month, other] - 2 * shared,
                low.evened[month, one] - high.evened[month, other],
            )
            return self._side(sums, -most[:, month, other], -1, month)

        point, turned = self.total(values.point), lower(other, one)
        return Tally(
            point[month, one] - point[month, other],
            self._group_reads[:, month],
            self._unread[:, month],
            lower(one, other),
            Side(-turned.total, turned.variance, turned.room),
        )

    def contrast(self, one: ReadValues, other: ReadValues, month: Ints, outcome: Ints) -> Contrast:
        """For outcomes that no read has both of: a function that gives the tally of a x `one` - b x `other`."""

        def picked(values: Matrix) -> _Sums:
            sums = self._sums(values)
            return _Sums(sums.first[:, month, outcome], sums.second[:, month, outcome], sums.evened[month, outcome])

        def less(first: _Sums, second: _Sums, a: Floats, b: Floats) -> _Sums:
            squares = a**2 * first.second + b**2 * second.second
            return _Sums(a * first.first - b * second.first, squares, a * first.evened - b * second.evened)

        low, high, other_low, other_high = map(picked, (one.low, one.high, other.low, other.high))
        point, other_point = (self.total(each.point)[month, outcome] for each in (one, other))
        most, other_most = (self._most(each)[:, month, outcome] for each in (one, other))

        def tally(a: Floats, b: Floats) -> Tally:
            lower = self._side(less(low, other_high, a, b), -b * other_most, -1, month)
            upper = self._side(less(high, other_low, a, b), a * most, 1, month)
            return Tally(a * point - b * other_point, self._group_reads[:, month], self._unread[:, month], lower, upper)

        return tally

    def growth(self, month: int, audit_reads: Floats, coding_reads: Floats, coding_shares: Floats) -> Floats:
        """Groups x options: how many times as many reads each group of a month would have after further reading.

        `coding_shares` says, by stratum, how further coding reads would be spread.
        """
        size, pool = (self.by_group(x)[:, [month]] for x in (self.reads * self.weight, coding_shares))
        size = np.where(self._has_list[:, [month]], self.by_month(self.conversations * self.listed)[month], size)
        more = audit_reads * size / self.by_month(self.conversations)[month] + coding_reads * ratio(pool, pool.sum(), 0)
        return 1 + ratio(more, self._group_reads[:, [month]], 0.0)
