"""The band beside ppi-python's and glide-py's, on the same reads. glide-py needs Python 3.12: make bench-rivals"""

import sys
import warnings

import numpy as np
from glide.estimators import ASIMeanEstimator, StratifiedClassicalMeanEstimator
from ppi_py import ppi_mean_ci

from tests.benchmarks.bands import public_populations
from tests.simulation import scores
from tests.simulation.redraws import draws, estimates_of, marts


def inclusion_chance(population, audit, coding):
    def by_intent(rows):
        return np.bincount(population.intent[rows], minlength=population.intent.max() + 1)

    coded = (by_intent(coding) / by_intent(population.flagged))[population.intent] * population.flagged
    return 1 - (1 - len(audit) / len(coded)) * (1 - coded)


def rival_bands(population, has_mode, read, chance):
    """Each library gets the flag as its prediction or its stratum, and the true chance of being read."""
    flag, labels = population.flagged.astype(float), np.where(read, has_mode, np.nan)
    low, high = ppi_mean_ci(labels[read], flag[read], flag[~read], alpha=0.05, w=1 / chance[read])
    yield "ppi-python", (low.item(), high.item())
    shares = np.bincount(population.flagged) / len(flag)
    for name, estimator, arguments in (
        ("glide-py, ASI", ASIMeanEstimator(), (flag, chance)),
        ("glide-py, stratified", StratifiedClassicalMeanEstimator(), (population.flagged, "", 0.95, shares)),
    ):
        if not has_mode[read].any():
            yield name, (0, 0)  # glide-py raises here, where its variance is zero
            continue
        interval = estimator.estimate(labels, *arguments).confidence_interval
        yield name, (interval.lower_bound, interval.upper_bound)


def main(redraws):
    warnings.simplefilter("ignore")
    print("| Population | Method | Interval score, all modes | Worst mode's coverage | Modes where ours is better |")
    for name, population in public_populations():
        modes, chosen = scores.common_modes(population), draws(population, redraws)
        truth, size = population.truth().occurrences[modes].to_numpy(), len(population.intent)
        estimates = estimates_of(marts(population, chosen))
        ours = estimates.occurrences[:, estimates.study.modes.get_indexer(modes)]
        ends = {"failcost": np.stack([ours.low, ours.high], axis=-1)}
        for redraw, (audit, coding) in enumerate((each.audit, each.coding) for each in chosen):
            read, chance = np.isin(np.arange(size), np.r_[audit, coding]), inclusion_chance(population, audit, coding)
            for index, mode in enumerate(modes):
                has_mode = population.has_mode[:, population.modes.index(mode)]
                for method, band in rival_bands(population, has_mode, read, chance):
                    ends.setdefault(method, np.zeros_like(ends["failcost"]))[redraw, index] = np.clip(band, 0, 1) * size
        score = {method: scores.interval_score(each[..., 0], each[..., 1], truth) for method, each in ends.items()}
        for method, each in ends.items():
            held = ((each[..., 0] <= truth) & (truth <= each[..., 1])).mean(axis=0).min()
            better = f"{(score['failcost'] < score[method]).sum()} of {len(modes)}" * (method != "failcost")
            print(f"| {name} | {method} | {score[method].sum():,.0f} | {held:.1%} | {better} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1000)
