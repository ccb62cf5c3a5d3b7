"""Follows reading plans on a population whose truth is known."""

import numpy as np
import pandas as pd

from failcost.estimates.plan import MonthPlanner
from failcost.stats.allocation import allocate
from tests.simulation.redraws import Redraw, draws, estimates_of, marts


def _estimates(population, chosen, limits):
    """Each redraw is a year from the next, so that no run rate pools two. The costliest mode has a fix in view."""
    frames, cost = marts(population, chosen, step=12), population.truth().cost
    modes = frames["mode_months"]
    modes["max_rate"] = modes["mode"].map(limits)
    modes["kind"] = np.where(modes.max_rate.notna(), "constraint", "cost")
    modes["fix_cost"] = modes["mode"].map({cost.idxmax(): cost.max() * 12 * 0.7})
    return estimates_of(frames)


def _extended(population, redraw, more_audit, more_coding, random):
    def more(eligible, taken, count):
        eligible = eligible.copy()
        eligible[taken] = False
        return random.choice(np.flatnonzero(eligible), count, replace=False)

    pool = np.bincount(population.intent[population.flagged])
    taken = np.bincount(population.intent[redraw.coding], minlength=len(pool))
    added = allocate(pool, len(redraw.coding) + int(more_coding), floor=2, already=taken) - taken
    coded = [more(population.flagged & (population.intent == each), redraw.coding, n) for each, n in enumerate(added)]
    audit = np.r_[redraw.audit, more(np.ones_like(population.flagged), redraw.audit, int(more_audit))]
    return Redraw(audit, np.concatenate([redraw.coding, *coded]), looks=redraw.looks + 1)


def follow_plans(population, months):
    """One row per plan that was worth following: the chance that it claimed, and whether it settled."""
    random, chosen, truth = np.random.default_rng(3), draws(population, months), population.truth()
    rate = truth.occurrences / len(population.intent)
    rare, rarer = rate.drop(truth.cost.nlargest(2).index).nlargest(4).index[-2:]
    limits = {rare: rate[rare] * 0.5, rarer: rate[rarer] + 0.01}
    before, plans, longer = _estimates(population, chosen, limits), [], []
    for month in np.flatnonzero(before.has_rates):
        planner = MonthPlanner(before, month)
        for decision in planner.open_decisions():
            audit, coding, chance, worth_it, _ = planner.plan(decision)
            if worth_it:
                plans.append((decision.name, chance))
                longer.append(_extended(population, chosen[month], audit, coding, random))
    after = _estimates(population, longer, limits)
    still_open = ({each.name for each in MonthPlanner(after, month).open_decisions()} for month in range(len(plans)))
    settled = [name not in names for (name, _), names in zip(plans, still_open, strict=True)]
    followed = pd.DataFrame(plans, columns=["decision", "claimed"]).assign(settled=settled)
    return followed.assign(kind=followed.decision.str.partition(":")[0])


def follow_until_settled(population, mode, months, most_looks=8):
    """The limit is the mode's true rate, so to settle it either way is all but false."""
    random, chosen, cases = np.random.default_rng(3), draws(population, months), population.truth().occurrences[mode]
    limit, index, ends = cases / len(population.intent), sorted(population.modes).index(mode), []
    while chosen:
        estimates, longer = _estimates(population, chosen, {mode: limit}), []
        for month, redraw in enumerate(chosen):
            planner = MonthPlanner(estimates, month)
            plans = [planner.plan(each) for each in planner.open_limits() if redraw.looks < most_looks]
            if plans and plans[0][3]:
                longer.append(_extended(population, redraw, *plans[0][:2], random))
                continue
            band, bounds = estimates.occurrences[month, index], estimates.limit_bounds[month, index]
            ends.append((band.low <= cases <= band.high, bounds.high <= limit, bounds.low > limit))
        chosen = longer
    return dict(zip(("held", "false cleared", "false breached"), np.mean(ends, axis=0), strict=True))
