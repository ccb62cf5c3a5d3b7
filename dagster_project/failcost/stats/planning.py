"""What one month's evidence would look like after more reading. Each row is one possible future."""

from dataclasses import dataclass, fields, replace

import numpy as np

from failcost.stats.arms import Tally
from failcost.stats.bands import Floats, ratio
from failcost.stats.sample import Evidence

_JEFFREYS = 0.5


def one_month(evidence: Evidence, month: int) -> Evidence:
    """That month as it would be with every audit failure coded like the coding sheet's."""

    def cut(tally: Tally) -> Tally:
        return Tally(**{field.name: getattr(tally, field.name)[[month]] for field in fields(tally)})

    def coded(tally: Tally) -> Tally:
        tally = cut(tally)
        if evidence.measured[month, 0]:
            return tally
        share = evidence.coded.fraction[[month]]
        return replace(
            tally,
            cases=tally.cases + tally.unsure_cases * share,
            fraction=tally.fraction + tally.unsure_fraction * share,
            unsure_cases=tally.unsure_cases * 0,
            unsure_fraction=tally.unsure_fraction * 0,
        )

    return Evidence(
        pool=cut(evidence.pool),
        rest=coded(evidence.rest),
        audit=coded(evidence.audit),
        coded=cut(evidence.coded),
        precision=cut(evidence.precision),
        failure=cut(evidence.failure),
        measured=np.ones((1, 1), bool),
        failures_only=evidence.failures_only[[month]],
    )


def _grown(tally: Tally, reads: Floats, cases: Floats | None = None) -> Tally:
    """With `reads` more, in which `cases` are found: by default, as many as today's fraction gives."""
    cases = reads * tally.fraction if cases is None else cases
    total = tally.reads + reads
    return replace(
        tally,
        reads=total,
        kish_size=np.where(total >= tally.population, total, total * ratio(tally.kish_size, tally.reads, 1.0)),
        cases=tally.cases + cases,
        fraction=ratio(tally.fraction * tally.reads + cases, total, 0.0),
        unsure_fraction=ratio(tally.unsure_fraction * tally.reads, total, 0.0),
    )


@dataclass(frozen=True)
class FurtherReads:
    """Further reads in each arm, as columns."""

    audit_reads: Floats
    coding_reads: Floats

    def _by_part(self, now: Evidence) -> tuple[Floats, Floats, Floats]:
        """New reads outside the pool, in the pool's tally, and of those the audit's."""
        flagged = self.audit_reads * now.pool.population / now.audit.population
        from_audit = flagged * np.where(now.failures_only, now.precision.fraction, 1)
        rest = np.minimum(self.audit_reads - flagged, now.rest.population - now.rest.reads)
        pool = np.minimum(from_audit + self.coding_reads, now.pool.population - now.pool.reads)
        return np.floor(rest + 0.5), np.floor(pool + 0.5), from_audit

    def _after(self, now: Evidence, rest_cases: Floats, pool_cases: Floats) -> Evidence:
        rest, pool, from_audit = self._by_part(now)
        audit = np.minimum(self.audit_reads, now.audit.population - now.audit.reads)
        return replace(
            now,
            rest=_grown(now.rest, rest, rest_cases),
            pool=_grown(now.pool, pool, pool_cases),
            audit=_grown(now.audit, audit, rest_cases + pool_cases * np.minimum(ratio(from_audit, pool, 0.0), 1)),
            precision=_grown(now.precision, np.minimum(audit - rest, now.precision.population - now.precision.reads)),
            failure=_grown(now.failure, audit),
        )

    def at_todays_rates(self, now: Evidence) -> Evidence:
        rest, pool, _ = self._by_part(now)
        return self._after(now, rest * now.rest.fraction, pool * now.pool.fraction)

    def by_chance(self, modes: Evidence, escalated: Evidence, random: np.random.Generator) -> tuple[Evidence, Evidence]:
        """Today's rates are estimates too, so each future first draws its own from Jeffreys' posterior."""

        def found(among: Floats, cases: Floats, size: Floats) -> Floats:
            shape = np.broadcast_shapes(among.shape, cases.shape)
            chance = random.beta(cases + _JEFFREYS, np.maximum(size - cases, 0) + _JEFFREYS, shape)
            return np.asarray(random.binomial(among.astype(np.int64), chance), float)

        rest, pool, _ = self._by_part(modes)
        new_cases, new_escalations = [], []
        for reads, has, hands in ((rest, modes.rest, escalated.rest), (pool, modes.pool, escalated.pool)):
            cases = has.fraction * has.kish_size
            new_cases.append(found(reads, cases, has.kish_size))
            new_escalations.append(found(new_cases[-1], hands.fraction * has.kish_size, cases))
        return self._after(modes, *new_cases), self._after(escalated, *new_escalations)
