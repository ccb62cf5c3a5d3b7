"""Confidence intervals for plain fractions, and the levels at which they are taken."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from failcost.stats.bands import Band, Floats, ratio


def z_score(confidence: ArrayLike) -> Floats:
    """The normal quantile of a two-sided interval."""
    level = np.asarray(confidence, float)
    if not ((level >= 0.5) & (level < 1)).all():
        raise ValueError(f"confidence must be at least 0.5 and below 1, not {confidence!s}")
    return np.asarray(special.ndtri(0.5 + level / 2))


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


def decision_confidence(confidence: float, looks: ArrayLike = 1) -> Floats:
    """The stricter level at which a limit or a fix is judged, the `looks`-th time that its reads are looked at.

    The first look spends two fifths of the error that `confidence` allows, and each later one half as much
    as the one before. Together they spend less than all of it.
    """
    return 1 - (1 - confidence) * 0.8 / 2.0 ** np.minimum(looks, 20)
