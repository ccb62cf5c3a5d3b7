"""A figure with its band, and arithmetic that takes each end with the same end."""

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
