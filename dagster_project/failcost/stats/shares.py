"""The share A / (A + B) of two weighted totals, with the band that the score interval gives it (Fieller's method)."""

import numpy as np

from failcost.stats.bands import Band, Floats, ratio
from failcost.stats.strata import Contrast

_MOST_STEPS = 30
_TOLERANCE = 1e-6


def _high(contrast: Contrast, point: Floats, confidence: float) -> Floats:
    """The largest share s for which the band of (1 - s) A - s B still reaches 0, by the Illinois method."""

    def reach(share: Floats) -> Floats:
        return contrast(1 - share, share).high(confidence)

    older, newer = point, np.ones_like(point)
    at_older, at_newer = np.maximum(reach(older), 0), np.minimum(reach(newer), 0)
    for _ in range(_MOST_STEPS):
        share = newer - ratio(at_newer * (newer - older), at_newer - at_older, 0.0)
        if not (np.abs(share - newer) > _TOLERANCE).any():
            break
        at_share = reach(share)
        crossed = at_share * at_newer < 0
        older, at_older = np.where(crossed, newer, older), np.where(crossed, at_newer, at_older / 2)
        newer, at_newer = share, at_share
    return np.clip(newer, point, 1)


def share_band(contrast: Contrast, shape: tuple[int, ...], confidence: float) -> Band:
    """`contrast(a, b)` is the tally of a x A - b x B. With neither seen, the point is NaN and the band is 0 to 1."""
    one, none = np.ones(shape), np.zeros(shape)
    first, second = contrast(one, none).point, -contrast(none, one).point
    point = ratio(first, first + second)
    high = _high(contrast, np.nan_to_num(point), confidence)
    low = 1 - _high(lambda b, a: -contrast(a, b), np.nan_to_num(1 - point), confidence)
    return Band.of(point, np.fmin(low, point), high)
