"""The reading plan: for each open decision, the fewest further reads that would settle it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from failcost.estimates.estimates import Estimates
from failcost.stats.bands import Band, Bools
from failcost.stats.headline import estimate
from failcost.stats.money import Prices
from failcost.stats.planning import FurtherReads, one_month
from failcost.stats.sample import Evidence
from failcost.text.formatting import percent, plural

_FUTURES = 400
_STEPS = 20
_COLUMNS = ["month", "decision", "audit_reads", "coding_reads", "chance_of_settling", "worth_it", "reason"]


@dataclass(frozen=True)
class Outlook:
    """Bands by future and mode."""

    rate_of_conversations: Band
    cost: Band


@dataclass(frozen=True)
class OpenQuestion:
    name: str
    question: str
    is_settled: Callable[[Outlook], Bools]


def decisions(estimates: Estimates, month: int) -> Iterator[OpenQuestion]:
    study, horizon = estimates.study, estimates.study.settings.plan.payback_horizon_months
    costed = estimates.ranked[month] & ~np.isnan(estimates.cost.high[month])

    def has_clear_top(outlook: Outlook) -> Bools:
        low, high = outlook.cost.low[:, costed], outlook.cost.high[:, costed]
        return (high >= low.max(axis=1, keepdims=True)).sum(axis=1) == 1

    if costed.sum() > 1:
        yield OpenQuestion("top_rank", "which mode costs most", has_clear_top)

    def clears(figure: Callable[[Outlook], Band], mode: int, line: float) -> Callable[[Outlook], Bools]:
        return lambda outlook: (figure(outlook).low[:, mode] > line) | (figure(outlook).high[:, mode] <= line)

    limit, fix_cost = study.attribute("max_rate")[month], study.attribute("fix_cost")[month]
    reduction = np.nan_to_num(study.attribute("expected_reduction")[month], nan=1)
    fixed = study.grid(study.mode_months, study.mode_months["fixed_on"].notna(), False)[month]
    for mode, name in enumerate(study.modes):
        if study.is_constraint[month, mode] and not np.isnan(limit[mode]):
            question = f"whether {name} is within its limit of {percent(limit[mode])}"
            yield OpenQuestion(
                f"constraint:{name}", question, clears(lambda o: o.rate_of_conversations, mode, limit[mode])
            )
        elif costed[mode] and fix_cost[mode] > 0 and reduction[mode] > 0 and not fixed[mode]:
            question = f"whether fixing {name} pays back within {horizon:g} months"
            line = fix_cost[mode] / reduction[mode] / horizon
            yield OpenQuestion(f"payback:{name}", question, clears(lambda o: o.cost, mode, line))


@dataclass(frozen=True)
class MonthPlanner:
    estimates: Estimates
    month: int

    @cached_property
    def evidence(self) -> tuple[Evidence, Evidence]:
        return one_month(self.estimates.evidence, self.month), one_month(self.estimates.escalation_evidence, self.month)

    def _priced(self, occurrences: Band, escalations: Band) -> Outlook:
        study, row = self.estimates.study, [self.month]
        prices = Prices(study.prices.per_occurrence[row], study.prices.per_handoff[row])
        rate = occurrences.times(1 / study.sample.conversations[self.month])
        return Outlook(rate, prices.cost(occurrences, escalations))

    def _outlook(self, modes: Evidence, escalated: Evidence) -> Outlook:
        confidence, (caught, missed) = self.estimates.confidence, self.estimates.handoff_limits
        escalations = estimate(escalated, confidence, most_caught=caught[self.month], most_missed=missed[self.month])
        return self._priced(estimate(modes, confidence).total, escalations.total)

    @cached_property
    def today(self) -> Outlook:
        return self._priced(self.estimates.occurrences.total[[self.month]], self.estimates.escalations[[self.month]])

    @cached_property
    def options(self) -> FurtherReads:
        """Every pair of sizes within the budget, fewest reads first."""
        budget, now = self.estimates.study.settings.plan.max_reads, self.evidence[0]
        steps = np.r_[0, np.minimum(np.ceil(np.geomspace(min(10, budget), budget, _STEPS) / 10 - 1e-9) * 10, budget)]
        unread = [np.unique(np.minimum(steps, (arm.population - arm.reads).item())) for arm in (now.audit, now.pool)]
        audit, coding = (grid.ravel() for grid in np.meshgrid(*unread))
        order = np.lexsort((audit, audit + coding))
        order = order[(audit + coding)[order] <= budget]
        return FurtherReads(audit[order, None], coding[order, None])

    @cached_property
    def expected(self) -> Outlook:
        return self._outlook(*map(self.options.at_todays_rates, self.evidence))

    def chance(self, decision: OpenQuestion, audit_reads: float, coding_reads: float) -> float:
        reading = FurtherReads(np.full((_FUTURES, 1), audit_reads), np.full((_FUTURES, 1), coding_reads))
        futures = reading.by_chance(*self.evidence, np.random.default_rng(0))
        return float(decision.is_settled(self._outlook(*futures)).mean())

    def _why_not(self, decision: OpenQuestion) -> str:
        counts = self.estimates.occurrences.total.point[[self.month]], self.estimates.escalations.point[[self.month]]
        if not decision.is_settled(self._priced(*map(Band.exact, counts)))[0]:
            return f"Reading cannot settle {decision.question}: at today's rates even exact counts leave it open."
        budget = self.estimates.study.settings.plan.max_reads
        return f"Settling {decision.question} would take over {budget:,} more reads. Decide on what you have."

    def plan(self, decision: OpenQuestion) -> tuple[float, float, float, bool, str]:
        """Audit reads, coding reads, the chance that they settle it, whether to read them, and why."""
        sample = self.estimates.study.sample
        uncoded = 0 if sample.measured[self.month] else sample.count(sample.audit_uncoded)[self.month]
        first = f"First give the audit's {plural(uncoded, 'uncoded failure')} a mode. " * bool(uncoded)
        if uncoded and not self.evidence[0].coded.reads.item():
            return np.nan, np.nan, np.nan, True, first + "Until then there are no rates to plan from."
        (settling,) = np.nonzero(decision.is_settled(self.expected))
        if not len(settling):
            return np.nan, np.nan, np.nan, False, first + self._why_not(decision)
        audit, coding = self.options.audit_reads[settling[0], 0], self.options.coding_reads[settling[0], 0]
        pool_unit = "failure" if self.evidence[0].failures_only.item() else "conversation"
        steps = [plural(audit, "more audit conversation")] * bool(audit)
        steps += [plural(coding, f"more {pool_unit}") + " from the pool"] * bool(coding)
        action = f"Reading {' and '.join(steps)}" if steps else "That" if uncoded else "A coded audit failure"
        chance = self.chance(decision, audit, coding) if sample.measured[self.month] else np.nan
        odds = "" if np.isnan(chance) else f" (a chance of about {np.clip(round(chance * 20) / 20, 0.05, 0.95):.0%})"
        reason = f"{first}{action} would settle {decision.question}, if today's rates hold{odds}."
        return audit, coding, chance, True, reason

    def open_decisions(self) -> list[OpenQuestion]:
        return [each for each in decisions(self.estimates, self.month) if not each.is_settled(self.today)[0]]


def reading_plan(estimates: Estimates) -> pd.DataFrame:
    """For the latest month with rates: the one that a team is still reading."""
    rows = []
    for month in np.flatnonzero(estimates.has_rates)[-1:]:
        planner = MonthPlanner(estimates, int(month))
        rows = [(estimates.study.months[month], each.name, *planner.plan(each)) for each in planner.open_decisions()]
    return pd.DataFrame(rows, columns=_COLUMNS)
