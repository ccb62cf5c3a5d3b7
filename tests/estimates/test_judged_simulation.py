"""A quick, seeded version of tests/benchmarks/steering.py and leads.py, and the bands of judges and segments."""

from datetime import date

import numpy as np
import pytest
from pytest import approx

from failcost.alerts.judges import judge_accuracy_shifted
from failcost.alerts.rules import Facts
from failcost.alerts.suites import validate
from failcost.estimates.judges import Judges, judge_checks
from failcost.estimates.segments import segment_rates
from failcost.settings import Settings
from tests.simulation import judged, leads, scores
from tests.simulation.judged import Judged
from tests.simulation.recorded import Month, Step, trials


@pytest.mark.parametrize(
    ("recall", "false_positive_rate", "earlier_months", "worth"),
    [(0.9, 0.01, 3, 2), (0.02, 0.02, 3, 0.95), (0.02, 0.02, 0, 0.95)],
)
def test_steered_reads_are_worth_more_and_never_much_less(recall, false_positive_rate, earlier_months, worth):
    population = judged.simulated(recall, false_positive_rate).priced()["equal"]
    measured = judged.measures(population, 3, 100, earlier_months)
    assert measured["worth by formula"] >= worth
    assert measured["worth"] == approx(measured["worth by formula"], rel=0.25)
    assert measured["held"] >= 0.93
    assert measured["width"] <= 1.1


def test_a_doubled_week_is_a_lead_and_a_steady_month_has_none():
    assert leads.found(100, doubled=True) >= 0.95
    assert leads.found(100, noise=0.05) < 0.05


def test_reads_confirm_a_real_lead_and_not_a_biased_judge():
    real, biased = (
        leads.followed(each, 30, size=600) for each in (leads.release(0.04), leads.release(0.02, 0.8, 0.04))
    )
    assert (real.status == "confirmed").mean() > 0.7
    assert (len(biased), (biased.status == "confirmed").sum()) == (30, 0)


@pytest.fixture(scope="module")
def crossed():
    """A steered draw, and then one in a segment that holds three quarters of the traffic."""
    population = leads.release(0.06)
    return population, *trials([leads.month_of(population, 0, 300)], 300)[:2]


def test_a_draw_that_crosses_another_biases_nothing(crossed):
    population, estimates, _ = crossed
    band, truth = estimates.occurrences[:, 0], population.has_mode.sum()
    assert band.point.mean() == approx(truth, abs=3 * band.point.std() / np.sqrt(300))
    assert scores.held(band, truth) >= 0.93


def test_the_bands_of_segments_and_judges_hold(crossed):
    population, estimates, slices = crossed
    case, flag = population.has_mode[:, 0], population.flag[:, 0]
    parts, quality = segment_rates(estimates, slices), Judges(estimates, slices).quality()
    checks = [(parts[parts.value == str(v)], "occurrences", case[population.release == v].sum()) for v in (0, 1)]
    truths = {"recall": flag[case], "precision": case[flag], "false_positive_rate": flag[~case]}
    for rows, name, truth in checks + [(quality, name, each.mean()) for name, each in truths.items()]:
        assert ((rows[f"{name}_low"] <= truth) & (truth <= rows[f"{name}_high"])).mean() >= 0.93, name


@pytest.mark.parametrize("is_worse", [False, True])
def test_among_many_values_only_one_that_is_worse_stands_out(is_worse):
    random = np.random.default_rng(0)
    release, rate = random.integers(10, size=judged.CONVERSATIONS), np.full((judged.CONVERSATIONS, 6), 0.15)
    rate[release == 0, 0] *= 4 if is_worse else 1
    case = random.random(rate.shape) < rate
    parts = segment_rates(*trials([leads.month_of(Judged.of(case, case * 1.0, case, release))], 100)[:2])
    real = (parts.value == "0") & (parts["mode"] == "m0") & is_worse
    assert parts[~real].groupby("month").stands_out.any().mean() <= 0.05
    assert parts[real].stands_out.sum() >= 50 * is_worse


def test_a_value_never_has_more_cases_than_conversations():
    case = np.arange(judged.CONVERSATIONS) % 10 == 0
    population = Judged.of(case[:, None], case[:, None] * 1.0, case[:, None], np.arange(len(case)) % 400)
    estimates, slices, _ = trials([Month(population, [Step("audit", 0 * population.release, [200])])], 1)
    parts = segment_rates(estimates, slices)
    assert parts.rate_of_conversations.max() == approx(1)
    assert (parts.occurrences_high <= parts.conversations).all()
    assert parts.occurrences.sum() == approx(estimates.occurrences.point[0, 0])


def test_a_judge_that_stops_catching_its_mode_is_noticed_and_a_steady_one_is_not():
    usual, blind = leads.release(0.02), judged.simulated(0.02, 0.3)
    blind = Judged.of(usual.has_mode, blind.score[:, :1], blind.flag[:, :1], usual.release)
    estimates, slices, _ = trials([leads.month_of(each) for each in (usual, usual, usual, blind)], 10)
    judges = Judges(estimates, slices)
    checks = judge_checks(estimates, judges, judges.quality())
    shifted = (checks[["recall_gap", "false_positive_rate_gap"]] > 0).any(axis=1)
    assert shifted.tolist() == [False, False, False, True] * 10
    alerts = validate(Facts(lambda name: checks, Settings(), date.min), [judge_accuracy_shifted]).alerts
    assert alerts.month.nunique() == 10
    assert alerts.message.str.contains("of the conversations without m0, after").sum() == 10


def test_a_draw_in_traffic_that_the_audit_does_not_cover_adds_nothing_to_the_month():
    population = leads.release(0.3)
    audit = Step("audit", -population.release, [300])
    late = leads.month_of(population, 1, 200, whole=False).steps
    alone, beside = (trials([Month(population, [audit, *more])], 1)[0] for more in ([], late))
    assert beside.occurrences.point[0, 0] == alone.occurrences.point[0, 0] > 0


def test_a_judge_of_a_mode_that_was_split_is_scored_on_its_parts():
    usual = leads.release()
    none = np.zeros_like(usual.flag)
    split = Judged.of(
        np.c_[none, usual.has_mode], np.c_[usual.score, usual.score], np.c_[usual.flag, usual.flag], usual.release
    )
    estimates, slices, _ = trials([leads.month_of(split)], 1)
    modes = estimates.study.mode_months
    modes["parent"] = modes["mode"].map({"m1": "m0"})
    parent, child = Judges(estimates, slices).quality().precision
    assert parent == child > 0.2
