"""Months of reads, sorted into the arms that the estimators use."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from failcost.stats.arms import Arm, Matrix, Tally
from failcost.stats.bands import Bools, Floats, Ints

MEASURED_CODED_SHARE = 0.8


def column(values: Floats | Bools) -> Matrix:
    return Matrix(np.asarray(values, float)[:, None])


@dataclass(frozen=True)
class ReadOutcomes:
    """How much of each outcome each read conversation has (reads x outcomes), by who said so."""

    by_audit: Matrix
    by_coding: Matrix
    unsure_value: Floats  # by read: what a failure with no mode could add to an outcome
    could_be: Floats  # by outcome: 1 where a failure with no mode could be this outcome


@dataclass(frozen=True)
class Evidence:
    """The tallies behind an estimate, with each month's design."""

    pool: Tally  # all pool reads, or its failures where the sheet lists failures only
    rest: Tally  # the audit outside the pool; all of it where the audit stands alone
    audit: Tally
    coded: Tally  # the coding sheet's failures
    precision: Tally  # failures among the audit's flagged reads
    failure: Tally  # failures among all the audit's reads
    measured: Bools
    failures_only: Bools


@dataclass(frozen=True)
class Sample:
    """Months' traffic, their pools by stratum, and one element per read conversation."""

    conversations: Floats
    sheet_failures_only: Bools
    stratum_month: Ints
    stratum_pool_size: Floats
    month: Ints
    stratum: Ints  # -1 outside the pool
    in_audit: Bools
    in_coding: Bools
    audit_failed: Bools
    coding_failed: Bools
    audit_uncoded: Bools
    coding_uncoded: Bools

    def count(self, member: Bools) -> Floats:
        return np.bincount(self.month[member], minlength=len(self.conversations)).astype(float)

    @cached_property
    def flagged(self) -> Bools:
        return self.stratum >= 0

    @cached_property
    def pool_size(self) -> Floats:
        return np.bincount(self.stratum_month, self.stratum_pool_size, len(self.conversations)).astype(float)

    @cached_property
    def measured(self) -> Bools:
        """Months in which enough audit failures have a mode to measure what the pool misses."""
        failures = self.count(self.audit_failed)
        coded = failures - self.count(self.audit_uncoded)
        return (failures > 0) & (coded >= MEASURED_CODED_SHARE * failures - 1e-9)

    @cached_property
    def audit_alone(self) -> Bools:
        census = self.count(self.in_audit) >= self.conversations
        return (self.count(self.in_coding & self.flagged) == 0) | (census & self.measured)

    @cached_property
    def failures_only(self) -> Bools:
        return self.sheet_failures_only & ~self.audit_alone

    @cached_property
    def audit(self) -> Arm:
        return Arm.simple(self.in_audit, self.month, self.conversations)

    @cached_property
    def flagged_audit(self) -> Arm:
        return Arm.simple(self.in_audit & self.flagged, self.month, self.pool_size)

    @cached_property
    def rest(self) -> Arm:
        member = self.in_audit & (~self.flagged | self.audit_alone[self.month])
        return Arm.simple(member, self.month, self.conversations - self.pool_size * ~self.audit_alone)

    @cached_property
    def coding(self) -> Arm:
        return self._by_stratum(self.in_coding & self.flagged, self.stratum_pool_size)

    @cached_property
    def coded(self) -> Arm:
        return self.coding.among(self.coding_failed)

    @cached_property
    def pool(self) -> Arm:
        member = (self.in_coding | self._audit_joins_pool) & self.flagged & ~self.audit_alone[self.month]
        failed = self.coding_failed | (self.audit_failed & self._audit_joins_pool)
        member &= failed | ~self.failures_only[self.month]
        return self._by_stratum(member, self.stratum_pool_size * ~self.audit_alone[self.stratum_month])

    @cached_property
    def pool_uncoded(self) -> Bools:
        """Failures to which neither sheet that counts in the pool gives a mode."""
        audit_failed = self.audit_failed & self._audit_joins_pool
        coded = (self.coding_failed & ~self.coding_uncoded) | (audit_failed & ~self.audit_uncoded)
        return (self.coding_failed | audit_failed) & ~coded

    @cached_property
    def _audit_joins_pool(self) -> Bools:
        return self.in_audit & self.measured[self.month]

    def _by_stratum(self, member: Bools, size: Floats) -> Arm:
        return Arm.stratified(member, self.stratum, self.stratum_month, size, len(self.conversations))

    def pool_values(self, outcomes: ReadOutcomes) -> Matrix:
        """A conversation on both sheets counts once, with what either found."""
        by_audit = Matrix(outcomes.by_audit.multiply(self._audit_joins_pool[:, None]))
        return Matrix(outcomes.by_coding.maximum(by_audit))

    @cached_property
    def failed(self) -> ReadOutcomes:
        nothing = np.zeros(len(self.month))
        return ReadOutcomes(column(self.audit_failed), column(self.coding_failed), nothing, np.zeros(1))

    def evidence(self, outcomes: ReadOutcomes) -> Evidence:
        def tally(arm: Arm, values: Matrix, uncoded: Bools, of: ReadOutcomes = outcomes) -> Tally:
            return arm.tally(values, column(of.unsure_value * uncoded), of.could_be)

        return Evidence(
            pool=tally(self.pool, self.pool_values(outcomes), self.pool_uncoded),
            rest=tally(self.rest, outcomes.by_audit, self.audit_uncoded),
            audit=tally(self.audit, outcomes.by_audit, self.audit_uncoded),
            coded=tally(self.coded, outcomes.by_coding, self.coding_uncoded),
            precision=tally(self.flagged_audit, self.failed.by_audit, self.audit_uncoded, self.failed),
            failure=tally(self.audit, self.failed.by_audit, self.audit_uncoded, self.failed),
            measured=self.measured[:, None],
            failures_only=self.failures_only[:, None],
        )
