"""A figure with its band, and the arithmetic that combines bands."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Bools = NDArray[np.bool_]
Ints = NDArray[np.int64]


def ratio(top: ArrayLike, bottom: ArrayLike, empty: float = np.nan) -> Floats:
    """top / bottom, or `empty` where there is nothing to divide by."""
    above, below = np.broadcast_arrays(np.asarray(top, float), np.asarray(bottom, float))
    quotient = np.full(above.shape, empty, dtype=np.float64)
    np.divide(above, below, out=quotient, where=below != 0)
    return quotient


@dataclass(frozen=True)
class Band:
    """A point and the ends of its interval, as arrays of one shape. NaN means unknown."""

    point: Floats
    low: Floats
    high: Floats

    @classmethod
    def of(cls, point: ArrayLike, low: ArrayLike, high: ArrayLike) -> "Band":
        return cls(*np.broadcast_arrays(*(np.asarray(part, float) for part in (point, low, high))))

    @classmethod
    def exact(cls, value: ArrayLike) -> "Band":
        return cls.of(value, value, value)

    def __getitem__(self, index: Any) -> "Band":
        return Band.of(self.point[index], self.low[index], self.high[index])

    def times(self, factor: "Band | ArrayLike") -> "Band":
        """Multiply by something non-negative, ends with ends."""
        other = factor if isinstance(factor, Band) else Band.exact(factor)
        return Band.of(self.point * other.point, self.low * other.low, self.high * other.high)

    def plus(self, other: "Band") -> "Band":
        """Add ends to ends, which holds however the two are correlated."""
        return Band.of(self.point + other.point, self.low + other.low, self.high + other.high)

    def covering(self, other: "Band") -> "Band":
        """The same point, with the band widened to include the other's."""
        return Band.of(self.point, np.fmin(self.low, other.low), np.fmax(self.high, other.high))

    def within(self, least: ArrayLike, most: ArrayLike) -> "Band":
        """Pull all three inside limits that are known for certain."""
        return Band.of(*(np.minimum(np.maximum(x, least), most) for x in (self.point, self.low, self.high)))

    def where(self, keep: ArrayLike, other: "Band | float" = np.nan) -> "Band":
        rest = other if isinstance(other, Band) else Band.exact(other)
        return Band.of(
            np.where(keep, self.point, rest.point),
            np.where(keep, self.low, rest.low),
            np.where(keep, self.high, rest.high),
        )


def mover_sum(first: Band, second: Band) -> Band:
    """The band of a sum of independent parts (Zou and Donner 2008, Stat. Med. 27:1693)."""
    point = first.point + second.point
    below = np.hypot(first.point - first.low, second.point - second.low)
    above = np.hypot(first.high - first.point, second.high - second.point)
    return Band.of(point, point - below, point + above)


def mover_difference(after: Band, before: Band) -> Band:
    """The band of `after - before`, for independent samples."""
    return mover_sum(after, Band.of(-before.point, -before.high, -before.low))


def mover_mean(parts: Band, weights: Floats) -> Band:
    """The band of a weighted mean of independent parts along axis 0. Zero weight leaves a part out."""
    shares = ratio(weights, weights.sum(axis=0))
    scaled = parts.where(weights > 0, 0.0).times(shares)
    point = scaled.point.sum(axis=0)
    below = np.linalg.norm(scaled.point - scaled.low, axis=0)
    above = np.linalg.norm(scaled.high - scaled.point, axis=0)
    return Band.of(point, np.maximum(point - below, 0), point + above)


def mover_product(first: Band, second: Band) -> Band:
    """The band of a product, by MOVER on the log scale. At zero, the high ends multiply."""
    ends = first.times(second)
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        below = np.hypot(np.log(first.point / first.low), np.log(second.point / second.low))
        above = np.hypot(np.log(first.high / first.point), np.log(second.high / second.point))
        logged = Band.of(ends.point, ends.point * np.exp(-below), ends.point * np.exp(above))
    return logged.where(ends.point > 0, ends)
