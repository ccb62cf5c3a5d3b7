"""The projection: a mode's share of failures x the audit's failure rate x traffic."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from failcost.stats.bands import Band, Floats, ratio
from failcost.stats.intervals import wilson, wilson_at


@dataclass(frozen=True)
class Projection:
    """The workings of a projection. It assumes that the surfaces catch every mode equally well."""

    failure_rate: Band
    unweighted_share: Band
    weighted_share: Band
    conversations: ArrayLike
    confidence: float

    @property
    def unweighted_occurrences(self) -> Band:
        """Takes the failure rate as known, so its band shows the share's uncertainty alone."""
        return self.unweighted_share.times(self.failure_rate.point).times(self.conversations)

    @property
    def occurrences(self) -> Band:
        return self.weighted_share.times(self.failure_rate).times(self.conversations)


def project(
    cases: ArrayLike,
    coded_failures: ArrayLike,
    *,
    audit_failures: ArrayLike,
    audit_size: ArrayLike,
    conversations: ArrayLike,
    pool_sizes: ArrayLike | None = None,
    confidence: float = 0.95,
) -> Projection:
    """Project a count among coded failures onto a month's traffic.

    >>> chain = project(3, 50, audit_failures=16, audit_size=200, conversations=60_000)
    >>> band = chain.unweighted_occurrences
    >>> print(f"{band.point:.0f} ({band.low:.0f} to {band.high:.0f})")
    288 (99 to 778)

    With `pool_sizes`, the flagged conversations of each stratum, the two counts are by stratum too, along
    their last axis. Each stratum is then weighted by its share of the pool.

    >>> chain = project([2, 1, 0], [4, 10, 36], audit_failures=16, audit_size=200, conversations=60_000,
    ...                 pool_sizes=[170, 880, 2950])
    >>> print(f"{chain.unweighted_occurrences.point:.1f}, weighted {chain.occurrences.point:.1f}")
    288.0, weighted 207.6
    """
    if not np.all(np.asarray(conversations) >= np.asarray(audit_size)):
        raise ValueError(f"an audit of {audit_size!s} cannot come from {conversations!s} conversations")
    share = weighted = wilson(cases, coded_failures, confidence=confidence)
    if pool_sizes is not None:
        found, coded, pool = np.broadcast_arrays(*np.atleast_1d(cases, coded_failures, pool_sizes))
        if not np.all((coded > 0) & (pool >= coded)):
            raise ValueError(f"each stratum needs from 1 to {pool_sizes!s} coded failures, not {coded_failures!s}")
        share, weight = wilson(found.sum(axis=-1), coded.sum(axis=-1), confidence=confidence), pool / coded
        sums = [(weight * x).sum(axis=-1) for x in (found, coded, pool)]
        weighted = weighted_share(sums[0], sums[1], sums[2], confidence)
    failure_rate = wilson(audit_failures, audit_size, confidence=confidence)
    failure_rate = failure_rate.where(np.less(audit_size, conversations), Band.exact(failure_rate.point))
    return Projection(failure_rate, share, weighted, conversations, confidence)


def weighted_share(cases: Floats, failures: Floats, squares: Floats, confidence: float) -> Band:
    """From weighted sums, and the sum of the squared weights: Wilson's interval at Kish's size."""
    return wilson_at(ratio(cases, failures), ratio(failures**2, squares, 0.0), confidence)
