"""Months in which reviewers leave some failures without a mode."""

from dataclasses import replace

import numpy as np

from failcost.estimates.estimates import Estimates
from tests.simulation import judged, populations, scores
from tests.simulation.redraws import estimates_of, marts, redraw

# The chance that a failure has no mode: on the audit alone, and on the coding sheet.
SHARES = [(0.15, 0.15), (0.5, 0.5), (0.3, 0), (0.7, 0), (1, 0), (0, 0.5), (1, 0.3)]


def without_modes(estimates, audit, coding):
    study = estimates.study
    chance = np.where(study.on_sheet("coding"), coding, audit)
    lost = study.reads.conversation_id[np.random.default_rng(8).random(len(chance)) < chance]
    return Estimates(replace(study, read_modes=study.read_modes[~study.read_modes.conversation_id.isin(lost)]))


def plain(count, **kind):
    population = populations.synthetic(**kind)
    return population, redraw(population, count)


def steered(count):
    population = judged.simulated(0.8, 0.01)
    steering, stratum = judged.steer(population, np.zeros(0, int))
    chosen = list(judged.steered_draws(steering, stratum, count, np.random.default_rng(4)))
    return population, estimates_of(marts(population, chosen, pool=stratum >= 0, intent=stratum, kind="all"))


def measures(population, whole, audit, coding, commonest=6):
    """Of the worst mode. Bias is against the same reads with all their modes."""
    estimates, truth = without_modes(whole, audit, coding), population.truth().occurrences
    modes = truth.nlargest(commonest).index
    band, shown, full = (
        scores.of_modes(whole, each, modes)
        for each in (estimates.occurrences, estimates.coded_occurrences, whole.occurrences)
    )
    bias = np.nanmean(band.point - full.point, axis=0) / truth[modes].to_numpy()
    return {
        "bias": bias[np.abs(bias).argmax()],
        "held": min(scores.coverage(estimates, population).values()),
        "shown held": scores.held(shown, truth[modes].to_numpy()).min(),
    }
