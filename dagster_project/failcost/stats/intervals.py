"""Confidence intervals for fractions and weighted sums."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from failcost.stats.bands import Band, Floats, ratio


def z_score(confidence: float) -> float:
    """The normal quantile of a two-sided interval."""
    if not 0.5 <= confidence < 1:
        raise ValueError(f"confidence must be at least 0.5 and below 1, not {confidence}")
    return float(special.ndtri(0.5 + confidence / 2))


def wilson(cases: ArrayLike, reads: ArrayLike, *, confidence: float = 0.95) -> Band:
    """The fraction `cases / reads` of a simple random sample, with Wilson's interval.

    With no reads the point is NaN and the band is 0 to 1. Wilson 1927, JASA 22:209.

    >>> band = wilson(16, 200)
    >>> print(f"{band.point:.1%} ({band.low:.1%} to {band.high:.1%})")
    8.0% (5.0% to 12.6%)
    """
    k, n = np.broadcast_arrays(np.asarray(cases, float), np.asarray(reads, float))
    bad = ~((k >= 0) & (k <= n) & np.isfinite(n))
    if bad.any():
        raise ValueError(f"cases must be between 0 and reads, not {k[bad][0]:g} of {n[bad][0]:g}")
    return wilson_at(ratio(k, n), n, confidence)


def wilson_at(fraction: Floats, size: Floats, confidence: float) -> Band:
    """Wilson's interval at an effective size, which may be fractional, zero or infinite."""
    p = np.clip(fraction, 0, 1)
    spread = ratio(z_score(confidence) ** 2, size)
    centre = (p + spread / 2) / (1 + spread)
    margin = np.sqrt(spread * p * (1 - p) + spread**2 / 4) / (1 + spread)
    unknown = np.isnan(centre)
    low = np.where(unknown | (p == 0), 0, np.clip(centre - margin, 0, p))
    high = np.where(unknown | (p == 1), 1, np.clip(centre + margin, p, 1))
    return Band.of(p, low, high)


def guarded_wilson(fraction: Floats, size: Floats, confidence: float) -> Band:
    """Wilson's interval, with Clopper and Pearson's exact bound as its low end where that is lower.

    Plain Wilson covers only about 90% at one to three cases (Brown, Cai and DasGupta 2001).
    """
    band = wilson_at(fraction, size, confidence)
    n = np.broadcast_to(size, band.point.shape)
    sampled = (band.point > 0) & (n > 0) & np.isfinite(n)
    k = band.point[sampled] * n[sampled]
    low = band.low.copy()
    low[sampled] = np.fmin(low[sampled], special.betaincinv(k, n[sampled] - k + 1, (1 - confidence) / 2))
    return Band.of(band.point, low, band.high)


def gamma_interval(total: Floats, variance: Floats, one_more: Floats, confidence: float) -> Band:
    """The interval of a weighted sum of rare events (Fay and Feuer 1997, Stat. Med. 16:791).

    `one_more` is the most that one further event could add; it keeps the high end above zero.
    """

    def quantile(mean: Floats, spread: Floats, level: float) -> Floats:
        shape = ratio(mean**2, spread, 1.0)
        return np.where(spread > 0, special.gammaincinv(shape, level) * ratio(spread, mean, 0.0), mean)

    tail = (1 - confidence) / 2
    low = quantile(total, variance, tail)
    return Band.of(total, low, quantile(total + one_more, variance + one_more**2, 1 - tail))
