"""A quick, seeded version of tests/benchmarks/bands.py and plans.py."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
import svy
from pytest import approx

from failcost.estimates.trends import fix_checks
from tests.simulation import populations, scores
from tests.simulation.plans import follow_plans
from tests.simulation.redraws import draws, estimates_of, marts, redraw
from tests.support import public_data


@pytest.fixture(scope="module", params=[*populations.SYNTHETIC, "frank", "mqm_ted"])
def population(request):
    if request.param in populations.SYNTHETIC:
        return populations.synthetic(**populations.SYNTHETIC[request.param])
    return populations.public(public_data(request.param), 0.08)


@pytest.mark.parametrize("failures_only", [False, True])
@pytest.mark.parametrize("measured", [True, False])
def test_bands_hold_and_decisions_are_rarely_false(population, measured, failures_only):
    estimates = redraw(
        population, 1000 if measured and not failures_only else 500, measured=measured, failures_only=failures_only
    )
    assert min(scores.coverage(estimates, population).values()) >= 0.93
    assert scores.falsely_cleared(estimates, population) < 0.025
    assert scores.falsely_moved(estimates) < 0.05


def test_the_projection_alone_would_miss_a_blind_mode():
    population = populations.synthetic(blind=True)
    estimates = redraw(population, 300)
    projected = scores.of_modes(estimates, estimates.occurrences.projection.occurrences, ["d"])
    assert scores.held(projected, population.truth().occurrences["d"]) < 0.93


def test_stratified_totals_agree_with_svy():
    population = populations.synthetic(uneven=True)
    ((audit, coding),) = chosen = draws(population, 1, audit=400, coding=120)
    estimates = estimates_of(marts(population, chosen))
    rows = np.union1d(audit, coding)
    stratum = np.where(population.flagged, population.intent, -1)
    frame = pd.DataFrame(population.has_mode[rows].astype(float), columns=population.modes).assign(
        stratum=stratum[rows]
    )
    frame["weight"] = frame.stratum.map(pd.Series(stratum).value_counts() / frame.stratum.value_counts())
    sample = svy.Sample(pl.from_pandas(frame), svy.Design(stratum="stratum", wgt="weight"))
    expected = [sample.estimation.total(mode).estimates[0].est for mode in population.modes]
    assert scores.of_modes(estimates, estimates.occurrences.total, population.modes).point[0] == approx(expected)


def test_plans_settle_about_as_often_as_they_claim():
    followed = follow_plans(populations.synthetic(together=True), 60)
    assert len(followed) > 80
    assert followed.settled.mean() == approx(followed.claimed.mean(), abs=0.12)


@pytest.mark.parametrize(("removed", "least", "most"), [(True, 0.9, 1), (False, 0, 0.1)])
def test_three_months_show_a_fix_that_worked_and_no_other(removed, least, most):
    before = populations.synthetic()
    after = before.without("e", slice(None) if removed else slice(0))
    directions = []
    for seed in range(30):
        sides = marts(before, draws(before, 3, seed=seed)), marts(after, draws(after, 3, seed=99 + seed), first_month=3)
        frames = {name: pd.concat([side[name] for side in sides], ignore_index=True) for name in sides[0]}
        frames["mode_months"]["fixed_on"] = pd.Timestamp("1970-04-01")
        estimates = estimates_of(frames)
        checks = fix_checks(estimates, pd.DataFrame({"month": estimates.study.months, "surface": "judge"}))
        directions.append(checks.set_index("mode").direction["e"])
    assert least <= np.mean(np.array(directions) == "fell") <= most
