"""One arm of a sample: which reads stand for which conversations, and what they saw.

Every array here has one row per month, and one column per outcome or a single column.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from failcost.stats.bands import Band, Bools, Floats, Ints, mover_sum, ratio
from failcost.stats.intervals import guarded_wilson

Matrix = sparse.csr_array


@dataclass(frozen=True)
class Tally:
    """What one arm saw of each outcome: all that the estimators need of it."""

    population: Floats
    reads: Floats
    kish_size: Floats
    read_share: Floats  # of the population, in strata that have a read
    cases: Floats
    fraction: Floats  # weighted; 0 with no reads
    unsure_cases: Floats  # failures with no mode, which could be any outcome
    unsure_fraction: Floats

    @property
    def effective_size(self) -> Floats:
        """Kish's size with the finite-population correction: infinite for a census."""
        unread = 1 - ratio(self.kish_size, self.population, 0.0)
        return np.where(unread > 1e-9, ratio(self.kish_size, unread), np.inf)

    def pooled(self, months: Bools) -> "Tally":
        """The chosen months (months x outcomes) as one stratified sample: a single row."""

        def total(values: Floats) -> Floats:
            return np.where(months, values, 0).sum(axis=0, keepdims=True)

        def mean(values: Floats) -> Floats:
            return ratio(total(values * self.population), total(self.population), 0.0)

        return Tally(
            population=total(self.population),
            reads=total(self.reads),
            kish_size=ratio(total(self.population) ** 2, total(ratio(self.population**2, self.kish_size)), 0.0),
            read_share=mean(self.read_share),
            cases=total(self.cases),
            fraction=mean(self.fraction),
            unsure_cases=total(self.unsure_cases),
            unsure_fraction=mean(self.unsure_fraction),
        )

    def bands(self, confidence: float, size: Floats | None = None) -> "Bracket":
        """The weighted fraction, without and with the unsure cases."""
        size = self.effective_size if size is None else size
        sure = guarded_wilson(self.fraction, size, confidence)
        with_unsure = guarded_wilson(self.fraction + self.unsure_fraction, size, confidence)
        return Bracket(Band.of(sure.point, sure.low * self.read_share, sure.high), with_unsure)


@dataclass(frozen=True)
class Bracket:
    """An estimate made twice: if no unsure case is the outcome, and if all of them are.

    The gap between the two is not sampling error, so it must not shrink when parts are added.
    """

    sure: Band
    with_unsure: Band

    def times(self, factor: Floats) -> "Bracket":
        return Bracket(self.sure.times(factor), self.with_unsure.times(factor))

    def within(self, least: Floats, most: Floats) -> "Bracket":
        return Bracket(self.sure.within(least, most), self.with_unsure.within(least, most))

    def where(self, keep: Bools, other: "Bracket") -> "Bracket":
        return Bracket(self.sure.where(keep, other.sure), self.with_unsure.where(keep, other.with_unsure))

    def plus(self, other: "Bracket") -> "Bracket":
        return Bracket(mover_sum(self.sure, other.sure), mover_sum(self.with_unsure, other.with_unsure))

    @property
    def band(self) -> Band:
        return Band.of(self.sure.point, self.sure.low, np.maximum(self.sure.high, self.with_unsure.high))


@dataclass(frozen=True)
class Arm:
    """Reads with their expansion weights: the conversations that each one stands for."""

    weights: Matrix  # months x reads
    population: Floats
    read_share: Floats

    @classmethod
    def stratified(cls, member: Bools, stratum: Ints, stratum_month: Ints, size: Floats, months: int) -> "Arm":
        """Weight by stratum. Strata with no read are taken to be like the others."""
        (index,) = np.nonzero(member)
        reads = np.bincount(stratum[index], minlength=len(size))
        population = np.bincount(stratum_month, size, months).astype(float)
        read_share = ratio(np.bincount(stratum_month, size * (reads > 0), months), population, 0.0)
        weight = ratio(size, reads * read_share[stratum_month], 0.0)[stratum[index]]
        weights = Matrix((weight, (stratum_month[stratum[index]], index)), shape=(months, len(member)))
        return cls(weights, population[:, None], read_share[:, None])

    @classmethod
    def simple(cls, member: Bools, month: Ints, size: Floats) -> "Arm":
        return cls.stratified(member, month, np.arange(len(size)), size, len(size))

    def among(self, member: Bools) -> "Arm":
        """The same weights over some of the reads."""
        weights = Matrix(self.weights.multiply(member[None, :]))
        weights.eliminate_zeros()
        return Arm(weights, self.population, self.read_share)

    @property
    def reads(self) -> Floats:
        return np.diff(self.weights.indptr).astype(float)[:, None]

    @property
    def weight_sum(self) -> Floats:
        return np.asarray(self.weights.sum(axis=1), float)[:, None]

    def total(self, values: Matrix, power: int = 1) -> Floats:
        """The sum of weight ** power x value, by month and outcome."""
        weights = self.weights.copy()
        weights.data = weights.data**power
        return np.asarray((weights @ values).toarray(), float)

    def spread(self, by_month: Floats) -> Floats:
        """Each member's month's value, by read."""
        return np.asarray(self.weights.sign().T @ by_month[:, 0], float)

    def largest(self, values: Matrix) -> Floats:
        """The most that any one read adds to `total`."""
        by_read = self.weights.tocsc()
        (read,) = np.nonzero(np.diff(by_read.indptr))
        cells = values[read].tocoo()
        largest = np.zeros((self.weights.shape[0], values.shape[1]))
        np.maximum.at(largest, (by_read.indices[cells.row], cells.col), by_read.data[cells.row] * cells.data)
        return largest

    def tally(self, values: Matrix, unsure: Matrix, could_be: Floats) -> Tally:
        """Sum `values` (reads x outcomes); `unsure` (reads x 1) counts towards outcomes in `could_be`."""
        squares = np.asarray(self.weights.power(2).sum(axis=1), float)[:, None]
        weight_sum = self.weight_sum
        return Tally(
            population=self.population,
            reads=self.reads,
            kish_size=ratio(weight_sum**2, squares, 0.0),
            read_share=self.read_share,
            cases=self.total(values, 0),
            fraction=ratio(self.total(values), weight_sum, 0.0),
            unsure_cases=self.total(unsure, 0) * could_be,
            unsure_fraction=ratio(self.total(unsure), weight_sum, 0.0) * could_be,
        )
