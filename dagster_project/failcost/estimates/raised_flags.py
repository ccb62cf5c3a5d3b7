"""Finds the segments in which a surface fires unusually often. It needs no reads."""

import numpy as np
import pandas as pd

from failcost.estimates.study import numbers
from failcost.stats.bands import Floats, ratio
from failcost.stats.leads import FlagCounts, are_leads, noise_of

_MONTHS_OF_NOISE = 6
_STEPS_THAT_SHOW_OWN_NOISE = 8
_STEADY_VARIANCE = 25
_SUMS = ["flagged", "expected", "variance", "for_segment", "for_baseline"]


def _counts(comparisons: pd.DataFrame) -> FlagCounts:
    return FlagCounts(*(numbers(comparisons[name]) for name in _SUMS))


def _noise(comparisons: pd.DataFrame) -> Floats:
    """By row: the larger of its surface's noise and that of all surfaces, over its month and those just before.

    One surface has few weeks, so its own noise counts only as far as they prove it.
    """
    by_week = comparisons[comparisons["segment"] == "week"].groupby(["surface", "value"], as_index=False)
    weeks = by_week.agg({"month": "min", **dict.fromkeys(_SUMS, "sum")})
    counts, surface = _counts(weeks), weeks["surface"].to_numpy()
    # A step tells of noise only as far as chance does not drown it.
    known = (surface[1:] == surface[:-1]) & (np.minimum(counts.variance[1:], counts.variance[:-1]) >= _STEADY_VARIANCE)
    steps, variance = np.diff(counts.log_factor)[known], (counts.log_variance[1:] + counts.log_variance[:-1])[known]
    surface, when = surface[1:][known], weeks["month"].to_numpy("datetime64[M]")[1:][known]
    noise, month = np.zeros(len(comparisons)), comparisons["month"].to_numpy("datetime64[M]")
    surfaces = comparisons["surface"].to_numpy()
    for each in np.unique(month):
        (rows,), (recent,) = np.nonzero(month == each), np.nonzero((when <= each) & (when > each - _MONTHS_OF_NOISE))
        if len(recent) < _STEPS_THAT_SHOW_OWN_NOISE:
            continue
        noise[rows] = noise_of(steps[recent], variance[recent], standard_errors=0.5)
        for name in np.unique(surface[recent]):
            if len(own := recent[surface[recent] == name]) >= _STEPS_THAT_SHOW_OWN_NOISE:
                judged = rows[surfaces[rows] == name]
                noise[judged] = np.maximum(noise[judged], noise_of(steps[own], variance[own], standard_errors=-1.5))
    return noise


def _shared_factor(comparisons: pd.DataFrame) -> Floats:
    """An intent is compared with its own past, so a rise that the other intents have too is not its own."""
    is_intent = (comparisons["segment"] == "intent").to_numpy()
    sides = comparisons[["for_segment", "for_baseline"]].mul(is_intent, axis=0)
    others = sides.groupby([comparisons["month"], comparisons["surface"]]).transform("sum") - sides
    factor = (numbers(others["for_segment"]) + 0.5) / (numbers(others["for_baseline"]) + 0.5)
    return np.where(is_intent, np.maximum(factor, 1), 1)


def raised_flags(comparisons: pd.DataFrame) -> pd.DataFrame:
    """The rows of `surface_comparisons` that are leads, with `flag_rate` and `expected_flag_rate`."""
    counts, shared = _counts(comparisons), _shared_factor(comparisons)
    tests = numbers(comparisons.groupby(["month", comparisons["segment"] == "week"])["flagged"].transform("size"))
    rate = ratio(counts.flagged, numbers(comparisons["judged"]))
    table = comparisons.assign(flag_rate=rate, expected_flag_rate=ratio(rate * shared, counts.factor))
    return table[are_leads(counts, _noise(comparisons), tests, shared)].reset_index(drop=True)
