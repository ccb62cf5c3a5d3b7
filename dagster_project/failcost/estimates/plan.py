"""The reading plan: for each open decision, the fewest further reads that would settle it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd

from failcost.estimates.estimates import Estimates
from failcost.estimates.pooling import Pooling
from failcost.estimates.trends import Fixes
from failcost.stats.bands import Bools, Floats
from failcost.stats.intervals import decision_confidence
from failcost.stats.planning import at_todays_rates, by_chance, sizes_to_try
from failcost.stats.score import Tally
from failcost.text.formatting import percent, plural

_FUTURES = 400
_STEPS = 20
_COLUMNS = ["month", "decision", "audit_reads", "coding_reads", "chance_of_settling", "worth_it", "reason"]


@dataclass(frozen=True)
class OpenQuestion:
    """Settled when the band of every total in `tally` lies to one side of `line`. A line of 0 is for differences.

    The tally's first strata are those of the month that is being read.
    """

    name: str
    question: str
    tally: Tally
    confidence: float
    line: float = 0
    unreached: float = 0  # what a high end must allow for, however much is read

    def sides(self, tally: Tally) -> tuple[Bools, Bools]:
        band = tally.count_band(self.confidence) if self.line else tally.band(self.confidence)
        return band.low > self.line, band.high + self.unreached < self.line


@dataclass(frozen=True)
class MonthPlanner:
    estimates: Estimates
    month: int

    @cached_property
    def _ranking(self) -> Pooling:
        """The decision rests on the run rate when there is one."""
        run_rate = self.estimates.run_rate
        return run_rate if (run_rate.scale[0, self.month] > 0).any() else self.estimates.month

    def _open_ranks(self) -> Iterator[OpenQuestion]:
        ranking, names = self._ranking, self.estimates.study.modes
        cost, beats = ranking.cost[self.month], ranking.beats[self.month]
        order = [mode for mode in np.argsort(-cost.point, kind="stable") if not np.isnan(cost.high[mode])]
        is_exact = cost.low == cost.high
        pairs = [(order[0], other) for other in order[1:]] + list(pairwise(order[1:]))
        pairs = [(one, other) for one, other in pairs if not (beats[one, other] or is_exact[[one, other]].all())]
        if not pairs:
            return
        one, other = np.array(pairs).T
        differences = ranking.difference(np.full(len(pairs), self.month), one, other)
        confidence, for_top = self.estimates.confidence, one == order[0]
        if for_top.any():
            yield OpenQuestion("top_rank", "which mode costs most", differences[for_top], confidence)
        for pair in np.flatnonzero(~for_top):
            question = f"whether {names[one[pair]]} costs more than {names[other[pair]]}"
            yield OpenQuestion(f"rank:{names[one[pair]]}", question, differences[[pair]], confidence)

    def _next_look(self, looks: float) -> float:
        return float(decision_confidence(self.estimates.confidence, looks + 1))

    def open_limits(self) -> Iterator[OpenQuestion]:
        estimates, study, month = self.estimates, self.estimates.study, self.month
        limit, bounds = study.attribute("max_rate")[month], estimates.limit_bounds[month]
        conversations = study.traffic("conversations")[month]
        for mode in np.flatnonzero(study.is_constraint[month] & (bounds.low <= limit) & (bounds.high > limit)).tolist():
            yield OpenQuestion(
                f"constraint:{study.modes[mode]}",
                f"whether {study.modes[mode]} is within its limit of {percent(limit[mode])}",
                estimates.tally[[month], [mode]],
                self._next_look(estimates.design.looks[month]),
                line=max(limit[mode] * conversations, 1e-9),
                unreached=conversations - estimates.design.covered[month],
            )

    def _open_paybacks(self) -> Iterator[OpenQuestion]:
        estimates, study, month = self.estimates, self.estimates.study, self.month
        horizon, cost = study.settings.plan.payback_horizon_months, self._ranking.cost[month]
        reduction = np.nan_to_num(study.attribute("expected_reduction")[month], nan=1)
        line = study.attribute("fix_cost")[month] / np.where(reduction > 0, reduction, np.nan) / horizon
        line *= estimates.share_of_month[month] if self._ranking is estimates.month else 1
        for mode in np.flatnonzero(
            (cost.low <= line) & (cost.high > line) & (line > 0) & ~estimates.awaits_reads[month]
        ).tolist():
            question = f"whether fixing {study.modes[mode]} pays back within {horizon:g} months"
            tally = self._ranking.cost_tally[[month], [mode]]
            yield OpenQuestion(f"payback:{study.modes[mode]}", question, tally, estimates.confidence, line[mode])

    def _open_fixes(self) -> Iterator[OpenQuestion]:
        fixes = Fixes(self.estimates)
        for fix in np.flatnonzero(fixes.can_compare & (fixes.sign == 0) & (fixes.last_month == self.month)):
            name = self.estimates.study.modes[fixes.modes[fix]]
            question = f"whether the fix of {name} worked"
            yield OpenQuestion(f"fix:{name}", question, fixes.change[[fix]], self._next_look(fixes.looks[fix]))

    def open_decisions(self) -> list[OpenQuestion]:
        return [*self._open_ranks(), *self.open_limits(), *self._open_paybacks(), *self._open_fixes()]

    @property
    def _is_steered(self) -> bool:
        """More of `draw all` keeps the month's allocation, so there is no split to choose."""
        return bool(self.estimates.design.steered[self.month])

    @cached_property
    def _coding_shares(self) -> Floats:
        design, strata = self.estimates.design, self.estimates.design.strata
        if self._is_steered:
            return design.in_strata(design.coding_draw.steered_cutoff * self.estimates.study.cell_size)
        return strata.reads * strata.weight * strata.in_pool

    @cached_property
    def options(self) -> tuple[Floats, Floats]:
        """Audit and coding reads: every pair of sizes within the budget, fewest reads first."""
        budget, strata = self.estimates.study.settings.plan.max_reads, self.estimates.design.strata
        steps = np.r_[0, np.minimum(sizes_to_try(10, budget, _STEPS), budget)]
        if self._is_steered:
            study, design = self.estimates.study, self.estimates.design
            audit, coding = (study.count(arm)[self.month] for arm in (design.in_audit, design.in_coding))
            reads = np.unique(np.minimum(steps[1:], max(study.size(design.covered_cells)[self.month] - audit, 1)))
            return (more := np.rint(reads * audit / (audit + coding))), reads - more
        unread = strata.conversations * self.estimates.study.sample_rate[self.month] - strata.reads
        left = (np.rint(strata.by_month(np.maximum(unread, 0) * part)[self.month]) for part in (1, strata.in_pool))
        audit, coding = (grid.ravel() for grid in np.meshgrid(*(np.unique(np.minimum(steps, most)) for most in left)))
        order = np.lexsort((audit, audit + coding))
        order = order[((audit + coding)[order] <= budget) & ((audit + coding)[order] > 0)]
        return audit[order], coding[order]

    def _growth(self, audit_reads: Floats, coding_reads: Floats) -> Floats:
        return self.estimates.design.strata.growth(self.month, audit_reads, coding_reads, self._coding_shares)

    def chance(self, decision: OpenQuestion, audit_reads: float, coding_reads: float) -> float:
        """With several rivals, that of beating the hardest."""
        growth = self._growth(np.full(_FUTURES, audit_reads), np.full(_FUTURES, coding_reads))
        above, below = decision.sides(by_chance(decision.tally, growth, np.random.default_rng(0)))
        return float(min((above.mean(axis=0) + below.mean(axis=0)).min(), 1))

    def _why_not(self, decision: OpenQuestion) -> str:
        tally = decision.tally
        if not ((tally.lower.total > decision.line) | (tally.upper.total + decision.unreached < decision.line)).all():
            return f"At today's rates even exact counts for this month would leave open {decision.question}."
        budget = self.estimates.study.settings.plan.max_reads
        return f"Settling {decision.question} would take over {budget:,} more reads. Decide on what you have."

    def plan(self, decision: OpenQuestion) -> tuple[float, float, float, bool, str]:
        """Audit reads, coding reads, the chance that they settle it, whether to read them, and why."""
        design, study = self.estimates.design, self.estimates.study
        if uncoded := study.count((study.uncoded > 0) & (design.in_audit | design.in_coding))[self.month]:
            failures = plural(uncoded, "uncoded failure")
            return 0, 0, np.nan, True, f"To settle {decision.question}, first give the {failures} a mode."
        if skipped := study.count(design.skipped)[self.month]:
            rows = plural(skipped, "skipped row")
            return 0, 0, np.nan, True, f"To settle {decision.question}, first read the {rows} that the alerts name."
        above, below = decision.sides(at_todays_rates(decision.tally, self._growth(*self.options)))
        (settling,) = np.nonzero((above | below).all(axis=1))
        if not len(settling):
            return np.nan, np.nan, np.nan, False, self._why_not(decision)
        audit, coding = (float(reads[settling[0]]) for reads in self.options)
        pool_unit = "failure" if design.failures_only[self.month] else "conversation"
        steps = [plural(audit, "more audit conversation")] * bool(audit)
        steps += [plural(coding, f"more {pool_unit}") + " from the pool"] * bool(coding)
        steps = [plural(audit + coding, "more conversation")] if self._is_steered else steps
        chance = self.chance(decision, audit, coding)
        odds = f"a chance of about {np.clip(round(chance * 20) / 20, 0.05, 0.95):.0%}"
        reason = f"Reading {' and '.join(steps)} would settle {decision.question}, if today's rates hold ({odds})."
        return audit, coding, chance, True, reason


def reading_plan(estimates: Estimates) -> pd.DataFrame:
    """For the latest month with rates: the one that a team is still reading."""
    rows = []
    for month in np.flatnonzero(estimates.has_rates)[-1:]:
        planner = MonthPlanner(estimates, int(month))
        rows = [(estimates.study.months[month], each.name, *planner.plan(each)) for each in planner.open_decisions()]
    return pd.DataFrame(rows, columns=_COLUMNS)
