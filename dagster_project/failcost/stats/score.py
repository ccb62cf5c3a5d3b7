"""The one interval behind every band on reads: Wilson's score interval, for a stratified total.

Arrays that describe strata have them on the first axis. The other axes are the totals that are wanted.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from failcost.stats.bands import Band, Floats, Ints, ratio
from failcost.stats.intervals import z_score

_MOST_STEPS = 100
_TOLERANCE = 1e-10


@dataclass(frozen=True)
class Side:
    """What decides one end of a band. `variance` and `room` are of one read's part in the total."""

    total: Floats  # with every doubt other than sampling resolved towards this end
    variance: Floats
    room: Floats  # from the mean to the most extreme value that is possible on this side

    def two_values(self) -> tuple[Floats, Floats]:
        """The share of reads at the extreme, and its distance from the others, for the same mean and variance.

        That is exact for cases and non-cases. For any other values it is the distribution with the heaviest
        tail on this side (Hoeffding 1963, JASA 58:13).
        """
        share = ratio(self.variance, self.variance + self.room**2, 0.0)
        return share, self.room + ratio(self.variance, self.room, 0.0)

    def distance(self, reads: Floats, unread: Floats, z: Floats) -> Floats:
        """From the total to the band's end: T(L) - T(0) at the root of L x (T(L) - T(0)) = z^2."""
        share, span = self.two_values()
        live = (unread > 0) & (reads > 0) & (self.room > 0)
        size, pull = ratio(reads, unread, 0.0) * live, span * unread
        furthest = reads * self.room * live
        least = ratio(z**2, furthest.sum(axis=0), 0.0)
        # The left side is convex in L, so Newton's steps fall to the root from this upper bound.
        multiplier = np.where(least > 0, ratio(z**2 + size, furthest, np.inf).min(axis=0, initial=np.inf), 0)
        for _ in range(_MOST_STEPS):
            tilt = multiplier * pull
            root = np.sqrt((tilt - 1) ** 2 + 4 * tilt * share) + 1e-300
            excess = (size * ((tilt - 1 + root) / 2 - tilt * share)).sum(axis=0) - z**2
            slope = (size * pull * ((1 + (tilt - 1 + 2 * share) / root) / 2 - share)).sum(axis=0)
            step = np.clip(ratio(excess, slope, 0.0), 0, multiplier - least)
            multiplier = multiplier - step
            if not (step > _TOLERANCE * multiplier).any():
                break
        return ratio(z**2, multiplier, 0.0)


@dataclass(frozen=True)
class Tally:
    """All that the interval needs of a sample. Tallies of separate samples add, so months are more strata."""

    point: Floats
    reads: Floats
    unread: Floats  # the share of each stratum that was not read: 0 for a census
    lower: Side
    upper: Side

    def __getitem__(self, index: Any) -> "Tally":
        strata = (slice(None), *(index if isinstance(index, tuple) else (index,)))
        reads, unread = (np.broadcast_to(x, self.upper.room.shape)[strata] for x in (self.reads, self.unread))
        sides = (Side(s.total[index], s.variance[strata], s.room[strata]) for s in (self.lower, self.upper))
        return Tally(self.point[index], reads, unread, *sides)

    def times(self, factor: ArrayLike) -> "Tally":
        """Multiply by something non-negative."""
        by = np.asarray(factor, float)
        sides = (Side(s.total * by, s.variance * by**2, s.room * by) for s in (self.lower, self.upper))
        return Tally(self.point * by, self.reads, self.unread, *sides)

    def __neg__(self) -> "Tally":
        sides = (Side(-s.total, s.variance, s.room) for s in (self.upper, self.lower))
        return Tally(-self.point, self.reads, self.unread, *sides)

    @classmethod
    def sum(cls, tallies: Iterable["Tally"]) -> "Tally":
        """The strata keep their order."""
        parts = list(tallies)

        def stacked(arrays: Iterable[Floats]) -> Floats:
            return np.concatenate([np.broadcast_to(x, p.upper.room.shape) for x, p in zip(arrays, parts, strict=True)])

        def side(sides: list[Side]) -> Side:
            total = np.sum([each.total for each in sides], axis=0)
            return Side(total, stacked(each.variance for each in sides), stacked(each.room for each in sides))

        return cls(
            np.sum([part.point for part in parts], axis=0),
            stacked(part.reads for part in parts),
            stacked(part.unread for part in parts),
            side([part.lower for part in parts]),
            side([part.upper for part in parts]),
        )

    def pooled(self) -> "Tally":
        """The sum over the first axis of totals, such as the months of a window."""
        return Tally.sum(self[index] for index in range(len(self.point)))

    def spread(self, side: Side) -> Floats:
        """The estimate's standard error."""
        return np.asarray(np.sqrt((self.reads * self.unread * side.variance).sum(axis=0)))

    def high(self, confidence: ArrayLike) -> Floats:
        return self.upper.total + self.upper.distance(self.reads, self.unread, z_score(confidence))

    def band(self, confidence: ArrayLike) -> Band:
        """With one stratum of cases and non-cases, this is Wilson's interval."""
        return Band.of(self.point, -(-self).high(confidence), self.high(confidence))

    def count_band(self, confidence: ArrayLike) -> Band:
        """For a total that cannot be negative. The score interval's low end is too bold at one to three cases,
        so it is lowered to the quantile of the gamma distribution that has the estimate's mean and variance.
        """
        band, mean, variance = self.band(confidence), self.lower.total, self.spread(self.lower) ** 2
        varies = (variance > 0) & (mean > 0)
        tail = np.broadcast_to((1 - np.asarray(confidence)) / 2, mean.shape)[varies]
        low, scale = np.maximum(band.low, 0), variance[varies] / mean[varies]
        low[varies] = np.minimum(low[varies], special.gammaincinv(mean[varies] / scale, tail) * scale)
        return Band.of(band.point, np.where(mean > 0, low, 0), band.high)

    def unseen(self, confidence: float) -> Floats:
        """What the high end allows for cases that no read met. The band reaches at least this far."""
        z = z_score(confidence)
        share = ratio(z**2 * self.unread, z**2 * self.unread + self.reads, 0.0)
        return np.asarray((self.reads * self.upper.room * share).max(axis=0, initial=0))

    def sign(self, confidence: ArrayLike) -> Ints:
        """1 where the band lies above 0, -1 where it lies below, and otherwise 0."""
        level, signs = np.broadcast_to(confidence, self.point.shape), np.zeros(self.point.shape, np.int64)
        for sign, tally in ((-1, self), (1, -self)):
            # Most totals lie well inside their own noise, and need no solving.
            far = np.nonzero(tally.upper.total + z_score(level) * tally.spread(tally.upper) / 2 < 0)
            signs[far] += sign * (tally[far].high(level[far]) < 0)
        return signs


def mean_band(count: Floats, mean: Floats, variance: Floats, most: Floats, confidence: float) -> Band:
    """The mean of a sample of amounts that lie between 0 and `most`."""
    lower, upper = (Side(mean, (variance / count**2)[None], (room / count)[None]) for room in (mean, most - mean))
    return Tally(mean, count[None], np.ones((1, *count.shape)), lower, upper).count_band(confidence)
