"""How many reads each stratum of a draw gets, and how large an audit should be."""

import heapq
import math

import numpy as np

from failcost.stats.bands import Bools, Floats, Ints

DEFAULT_AUDIT_SIZE = 200
DEFAULT_STEERED_SIZE = 250
DEFAULT_SEGMENT_SIZE = 100
_LARGEST_DEFAULT_AUDIT_SIZE = 2000


def allocate(sizes: Ints, reads: int, *, floor: int, already: Ints | None = None, shares: Floats | None = None) -> Ints:
    """Reads per stratum: `floor` each, largest first, then in proportion to `shares` or size (Sainte-Laguë).

    Reads are handed out one at a time, so a larger draw always contains a smaller one.

    >>> allocate(np.array([2420, 880, 530, 170]), 50, floor=4).tolist()
    [29, 11, 6, 4]
    """
    taken = np.zeros(len(sizes), np.int64) if already is None else already.copy()
    owed = sizes if shares is None else shares

    def claim(stratum: int) -> tuple[int, float, int]:
        return min(int(taken[stratum]), floor), (taken[stratum] + 0.5) / owed[stratum], stratum

    queue = sorted(claim(stratum) for stratum in range(len(sizes)) if taken[stratum] < sizes[stratum])
    for _ in range(min(reads - int(taken.sum()), int(np.maximum(sizes - taken, 0).sum()))):
        stratum = heapq.heappop(queue)[-1]
        taken[stratum] += 1
        if taken[stratum] < sizes[stratum]:
            heapq.heappush(queue, claim(stratum))
    return taken


def with_own_floor(sizes: Ints, reads: int, floor: int) -> Bools:
    """The largest strata, whose floors take at most half of the reads. The others should be drawn as one."""
    if len(sizes) * floor <= reads / 2:
        return np.ones(len(sizes), bool)
    return np.asarray(np.argsort(np.argsort(-sizes, kind="stable")) < reads // (2 * floor) - 1)


def audit_size(failure_rate: float | None, *, failures: int, at_least: int) -> int:
    """Reads that give `failures` failures about nine times in ten, rounded up to tens."""
    if failure_rate is None:
        return max(DEFAULT_AUDIT_SIZE, at_least)
    from scipy.special import gammaincinv

    expected = float(gammaincinv(max(failures, 1), 0.9))  # the Poisson mean that reaches `failures` that often
    reads = min(expected / max(failure_rate, 1e-9), _LARGEST_DEFAULT_AUDIT_SIZE)
    return max(math.ceil(reads / 10) * 10, DEFAULT_AUDIT_SIZE, at_least)
