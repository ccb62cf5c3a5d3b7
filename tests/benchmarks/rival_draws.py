"""`draw all` beside libraries that correct a judge, on the real judges. glide-py needs Python 3.12: make bench-rivals

Each library spends 250 reads in its own way, and estimates every mode with that mode's judge.
"""

import contextlib
import sys
import warnings

import numpy as np
import pandas as pd
from glide.estimators import ASIMeanEstimator, StratifiedClassicalMeanEstimator
from glide.samplers import ActiveSampler, StratifiedSampler
from judgy import estimate_success_rate
from ppi_py import ppi_mean_ci
from scipy.stats import gmean

from tests.simulation import judged
from tests.simulation.judged import READS


def ppi_python(population, seed):
    read = np.random.default_rng(seed).choice(len(population.score), READS, replace=False)
    for cases, score in zip(population.has_mode.T * 1.0, population.score.T, strict=True):
        low, high = (end.item() for end in ppi_mean_ci(cases[read], score[read], score, alpha=0.05))
        yield (low + high) / 2, low, high


def _glide(estimator, population, read, *arguments, **options):
    for mode, cases in enumerate(population.has_mode.T):
        if not cases[read].any():
            yield 0, 0, 0  # glide-py raises here, where its variance is zero
            continue
        found = estimator.estimate(np.where(read, cases, np.nan), *(each(mode) for each in arguments), **options)
        yield found.mean, found.confidence_interval.lower_bound, found.confidence_interval.upper_bound


def glide_active(population, seed):
    """The uncertainty is a score's as if it were a probability, kept away from 0 so that every row can be read."""
    chance = np.clip(population.score, 0.02, 0.98)
    pi, chosen = ActiveSampler().sample(np.sqrt((chance * (1 - chance)).sum(axis=1)), READS, random_seed=seed)
    return _glide(ASIMeanEstimator(), population, chosen == 1, lambda mode: population.score[:, mode], lambda _: pi)


def glide_stratified(population, seed):
    """The strata are flagged and unflagged. It refuses scores that do not vary, so those get proportional shares."""
    proxy, groups = population.score.mean(axis=1), population.flagged
    proxy, strategy = (proxy, "neyman") if proxy[~groups].std() else (np.linspace(0, 1, len(proxy)), "proportional")
    chosen = StratifiedSampler().sample(proxy, groups, READS, strategy, random_seed=seed)
    weights = np.bincount(groups) / len(groups)
    return _glide(
        StratifiedClassicalMeanEstimator(), population, chosen == 1, lambda _: groups, stratum_weights=weights
    )


def judgy(population, seed):
    """Where it refuses, as with no case among the reads, the reads' own rate stands in."""
    read = np.random.default_rng(seed).choice(len(population.score), READS, replace=False)
    for cases, flag in zip(population.has_mode.T * 1, population.flag.T * 1, strict=True):
        passing = np.full(3, 1 - cases[read].mean())
        with contextlib.suppress(ValueError, RuntimeError):
            passing = estimate_success_rate(1 - cases[read], 1 - flag[read], 1 - flag, bootstrap_iterations=100)
        yield 1 - passing[0], 1 - passing[2], 1 - passing[1]


def main(redraws):
    warnings.simplefilter("ignore")
    rows = []
    for name in judged.REAL:
        population = judged.real(name)
        priced, truth = population.priced().values(), population.has_mode.mean(axis=0)
        ours = [judged.squared_error(judged.steered_costs(each, 10, 100)[0][0], each) for each in priced]
        for rival in (ppi_python, glide_active, glide_stratified, judgy):
            point, low, high = np.array([list(rival(population, seed)) for seed in range(redraws)]).transpose(2, 0, 1)
            theirs = [judged.squared_error(point * len(population.score) * each.price, each) for each in priced]
            held = ((low <= truth) & (truth <= high)).mean(axis=0).min()
            rows.append((name, rival.__name__, gmean(np.divide(theirs, ours)), held))
            print("| {} | {} | {:.2f} | {:.0%} |".format(*rows[-1]), flush=True)
    table = pd.DataFrame(rows, columns=["judges", "rival", "times", "held"])
    print(table.groupby("rival").agg(times=("times", gmean), worst_coverage=("held", "min")))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 400)
