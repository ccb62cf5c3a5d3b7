"""Tests: could a sheet be random, does a mode escape the surfaces, and did a rate move?"""

import numpy as np
from scipy import special

from failcost.stats.bands import Band, Bools, Floats, ratio
from failcost.stats.intervals import z_score


def fewer_p_value(observed: Floats, reads: Floats, share: Floats) -> Floats:
    """The chance of so few or fewer among random reads, when `share` of all conversations are of the kind."""
    return np.asarray(special.bdtr(np.minimum(observed, reads), reads.astype(np.int64), np.clip(share, 0, 1)))


def share_p_value(observed: Floats, reads: Floats, share: Floats) -> Floats:
    """Two-sided chance of so many or so few."""
    tails = fewer_p_value(observed, reads, share), fewer_p_value(reads - observed, reads, 1 - share)
    return np.minimum(1, 2 * np.minimum(*tails))


def days_p_value(observed: Floats, expected: Floats) -> Floats:
    """Kolmogorov's test of each row of reads by day. With whole days it rejects less often than it may."""
    gap = np.abs(np.cumsum(observed - expected, axis=1)).max(axis=1)
    return np.asarray(special.kolmogorov(ratio(gap, np.sqrt(observed.sum(axis=1)), 0.0)))


def escape_p_value(caught: Floats, cases: Floats, all_caught: Floats, all_failures: Floats) -> Floats:
    """Fisher's one-sided test that a mode is caught less often than the other failures."""

    def log_choose(n: Floats, k: Floats) -> Floats:
        return special.gammaln(n + 1) - special.gammaln(k + 1) - special.gammaln(n - k + 1)

    # scipy.stats.hypergeom gives the same, but takes a tenth of a small run to import.
    fewest = np.maximum(cases - (all_failures - all_caught), 0)
    terms = (caught - fewest + 1).astype(np.int64)
    test = np.repeat(np.arange(len(cases)), terms)
    k = fewest[test] + np.arange(len(test)) - (np.cumsum(terms) - terms)[test]
    ways = log_choose(all_caught[test], k) + log_choose((all_failures - all_caught)[test], cases[test] - k)
    p_value = np.bincount(test, np.exp(ways - log_choose(all_failures, cases)[test]), len(cases))
    return np.where(cases > 0, np.minimum(p_value, 1), np.nan)


def more_failures_p_value(failures: Floats, reads: Floats, other_failures: Floats, other_reads: Floats) -> Floats:
    """Fisher's one-sided test that the first reads fail more often than the others."""
    passes, other_passes = reads - np.rint(failures), other_reads - np.rint(other_failures)
    return np.nan_to_num(escape_p_value(passes, reads, passes + other_passes, reads + other_reads), nan=1)


def moved(change: Band, confidence: float, error: float) -> Bools:
    """Which changes in each row differ from zero, by Holm's step-down test across the row.

    A p-value is read off the end of the band that faces zero. NaN is left out of the family.
    `confidence` is that of the bands, and `error` the chance of any false change in a row.
    """
    reach = np.where(change.point > 0, change.point - change.low, change.high - change.point)
    z = z_score(confidence) * ratio(np.abs(change.point), reach, np.inf)
    p_value = np.where(change.point == 0, 1, 2 * special.ndtr(-z))
    p_value[np.isnan(change.point)] = np.nan
    order = np.argsort(p_value, axis=1)
    remaining = (~np.isnan(p_value)).sum(axis=1, keepdims=True) - np.arange(p_value.shape[1])
    rejected = np.logical_and.accumulate(np.take_along_axis(p_value, order, 1) * remaining < error, axis=1)
    return np.take_along_axis(rejected, np.argsort(order, axis=1), 1)
