"""A quick, seeded version of tests/benchmarks/bands.py and plans.py."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
import svy
from pytest import approx

from tests.simulation import populations, scores, situations
from tests.simulation.plans import follow_plans, follow_until_settled
from tests.simulation.redraws import draws, estimates_of, joined, marts, redraw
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
    assert max(scores.falsely_judged(estimates, population)) < 0.025
    assert scores.falsely_moved(estimates) < 0.05


def test_the_projection_alone_would_miss_a_blind_mode():
    population = populations.synthetic(blind=True)
    estimates = redraw(population, 300)
    projected = scores.of_modes(estimates, estimates.projection.occurrences, ["d"])
    assert scores.held(projected, population.truth().occurrences["d"]) < 0.93


def test_stratified_totals_agree_with_svy():
    population = populations.synthetic(uneven=True)
    chosen = draws(population, 1, audit=400, coding=120)
    estimates = estimates_of(marts(population, chosen))
    rows = np.union1d(chosen[0].audit, chosen[0].coding)
    stratum = np.where(population.flagged, population.intent, -1)
    frame = pd.DataFrame(population.has_mode[rows].astype(float), columns=population.modes).assign(
        stratum=stratum[rows]
    )
    frame["weight"] = frame.stratum.map(pd.Series(stratum).value_counts() / frame.stratum.value_counts())
    sample = svy.Sample(pl.from_pandas(frame), svy.Design(stratum="stratum", wgt="weight"))
    expected = [sample.estimation.total(mode).estimates[0].est for mode in population.modes]
    assert scores.of_modes(estimates, estimates.occurrences, population.modes).point[0] == approx(expected)


def test_plans_settle_about_as_often_as_they_claim():
    followed = follow_plans(populations.synthetic(together=True), 60)
    assert len(followed) > 80
    assert followed.settled.mean() == approx(followed.claimed.mean(), abs=0.12)


def test_following_the_plan_until_it_settles_rarely_settles_falsely():
    shares = follow_until_settled(situations.STEADY, "a", 300)
    assert shares["held"] >= 0.93
    assert max(shares["false cleared"], shares["false breached"]) < 0.025


@pytest.mark.parametrize("situation", situations.SITUATIONS, ids=lambda situation: situation.__name__)
def test_bands_hold_in_the_situations_that_teams_meet(situation):
    shares = situation(25 if situation in situations.ONE_AT_A_TIME else 300)
    assert shares.get("held", 1) >= 0.93
    assert shares.get("false change", 0) < 0.05
    assert shares.get("withheld", 0) < 0.02 or situation is situations.the_audit_is_the_months_first_rows


@pytest.mark.parametrize("overturned", [12, 24])
def test_an_undeclared_list_of_failures_is_unbiased_with_many_overturned(overturned):
    estimates = situations.overturned_list(300, overturned)
    assert estimates.design.failures_only.all()
    assert estimates.occurrences.point[:, :6].sum(axis=1).mean() == approx(situations.STEADY.has_mode.sum(), rel=0.03)


def test_three_months_show_a_fix_that_worked():
    assert (situations.fix_directions(10, situations.STEADY.without("a", slice(None)), "a") == -1).all()


def test_six_steady_months_narrow_the_band_to_about_two_fifths():
    estimates = redraw(situations.STEADY, 300)
    pooled, month = (band[5:, :6] for band in (estimates.run_rate.occurrences, estimates.occurrences))
    assert (pooled.high - pooled.low).mean() / (month.high - month.low).mean() < 0.42


def test_a_run_rate_starts_after_a_change_that_the_reads_show():
    after = situations.STEADY.without("a", slice(None))
    sides = marts(situations.STEADY, draws(situations.STEADY, 3)), marts(after, draws(after, 3), first_month=3, start=3)
    months = (estimates_of(joined(*sides)).run_rate.scale[:, -1] > 0).sum(axis=0)
    assert months[:2].tolist() == [3, 6]
