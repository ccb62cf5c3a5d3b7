"""The projection: a mode's share of failures x the audit's failure rate x traffic."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from failcost.stats.bands import Band, ratio
from failcost.stats.intervals import wilson, wilson_at
from failcost.stats.sample import Evidence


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
    confidence: float = 0.95,
) -> Projection:
    """Project a count among coded failures onto a month's traffic.

    >>> chain = project(3, 50, audit_failures=16, audit_size=200, conversations=60_000)
    >>> band = chain.unweighted_occurrences
    >>> print(f"{band.point:.0f} ({band.low:.0f} to {band.high:.0f})")
    288 (99 to 778)
    """
    if not np.all(np.asarray(conversations) >= np.asarray(audit_size)):
        raise ValueError(f"an audit of {audit_size!s} cannot come from {conversations!s} conversations")
    share = wilson(cases, coded_failures, confidence=confidence)
    failure_rate = wilson(audit_failures, audit_size, confidence=confidence)
    return Projection(failure_rate, share, share, conversations, confidence)


def project_evidence(evidence: Evidence, confidence: float) -> Projection:
    """The projection with design weights. Shares are unknown where no failure was coded."""
    coded, failure = evidence.coded, evidence.failure
    return Projection(
        failure_rate=wilson_at(ratio(failure.cases, failure.reads), failure.reads, confidence),
        unweighted_share=wilson_at(ratio(coded.cases, coded.reads), coded.reads, confidence).where(coded.reads > 0),
        weighted_share=wilson_at(coded.fraction, coded.kish_size, confidence).where(coded.reads > 0),
        conversations=failure.population,
        confidence=confidence,
    )
