"""Follows reading plans on a population whose truth is known."""

import numpy as np
import pandas as pd

from failcost.estimates.plan import MonthPlanner, decisions
from failcost.stats.allocation import allocate
from tests.simulation.redraws import draws, estimates_of, marts


def _estimates(population, chosen):
    """With two constraints, one under its limit and one over, and a fix whose payback is near the horizon."""
    frames, truth = marts(population, chosen), population.truth()
    rate = truth.occurrences / len(population.intent)
    rare, rarer = rate.drop(truth.cost.nlargest(2).index).nlargest(4).index[-2:]
    modes = frames["mode_months"]
    modes["max_rate"] = modes["mode"].map({rare: rate[rare] * 0.5, rarer: rate[rarer] + 0.01})
    modes["kind"] = np.where(modes.max_rate.notna(), "constraint", "cost")
    modes["fix_cost"] = modes["mode"].map({truth.cost.idxmax(): truth.cost.max() * 12 * 0.7})
    modes[["expected_reduction", "fixed_on"]] = np.nan
    return estimates_of(frames)


def _extended(population, audit, coding, more_audit, more_coding, random):
    def more(eligible, taken, count):
        eligible = eligible.copy()
        eligible[taken] = False
        return random.choice(np.flatnonzero(eligible), count, replace=False)

    pool = np.bincount(population.intent[population.flagged])
    taken = np.bincount(population.intent[coding], minlength=len(pool))
    added = allocate(pool, len(coding) + more_coding, floor=2, already=taken) - taken
    coded = [more(population.flagged & (population.intent == each), coding, n) for each, n in enumerate(added)]
    return np.r_[audit, more(np.ones_like(population.flagged), audit, more_audit)], np.concatenate([coding, *coded])


def follow_plans(population, months):
    """One row per plan that was worth following: the chance that it claimed, and whether it settled."""
    random, chosen = np.random.default_rng(3), draws(population, months)
    before, plans, longer = _estimates(population, chosen), [], []
    for month in np.flatnonzero(before.has_rates & before.study.sample.measured):
        planner = MonthPlanner(before, month)
        for decision in planner.open_decisions():
            audit, coding, chance, worth_it, _ = planner.plan(decision)
            if worth_it:
                plans.append((decision.name, chance))
                longer.append(_extended(population, *chosen[month], int(audit), int(coding), random))
    after = _estimates(population, longer)
    settled = [
        next(each for each in decisions(after, month) if each.name == name).is_settled(
            MonthPlanner(after, month).today
        )[0]
        for month, (name, _) in enumerate(plans)
    ]
    followed = pd.DataFrame(plans, columns=["decision", "claimed"]).assign(settled=settled)
    return followed.assign(kind=followed.decision.str.partition(":")[0])
