"""How well the bands of many redraws did against the truth."""

import numpy as np

from failcost.estimates.trends import mode_trends


def common_modes(population):
    """Modes above 1% of failures."""
    counts = population.truth().occurrences
    return counts.index[counts > 0.01 * population.failed.sum()]


def of_modes(estimates, band, modes):
    return band[estimates.has_rates][:, estimates.study.modes.get_indexer(modes)]


def held(band, truth):
    return ((band.low <= truth + 1e-6) & (truth - 1e-6 <= band.high)).mean(axis=0)


def coverage(estimates, population):
    """The share of redraws in which the band held, for the worst mode and for the month's total."""
    modes = common_modes(population)
    truth = population.truth()
    bands = {"occurrences": estimates.occurrences, "escalations": estimates.escalations, "cost": estimates.cost}
    worst = {
        name: held(of_modes(estimates, band, modes), truth[name][modes].to_numpy()).min()
        for name, band in bands.items()
    }
    return worst | {"total": held(estimates.total_cost[estimates.has_rates], truth.cost.sum())}


def falsely_judged(estimates, population):
    """The worst mode's share of redraws that clear a limit a hair below its true rate, and breach one above."""
    modes = common_modes(population)
    bounds = of_modes(estimates, estimates.limit_bounds, modes).times(len(population.intent))
    truth = population.truth().occurrences[modes].to_numpy()
    return (bounds.high < truth - 1e-6).mean(axis=0).max(), (bounds.low > truth + 1e-6).mean(axis=0).max()


def falsely_moved(estimates):
    """The share of pairs of months, all from one population, in which any mode rose or fell."""
    trends = mode_trends(estimates)
    return (trends.direction != "unclear").groupby(trends.month).any().mean()


def interval_score(low, high, truth, alpha=0.05):
    """Width plus a penalty for each miss (Gneiting and Raftery 2007). Lower is better."""
    return (high - low + 2 / alpha * (np.maximum(low - truth, 0) + np.maximum(truth - high, 0))).mean(axis=0)
