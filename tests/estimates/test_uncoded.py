"""Failures that have no mode: in either arm, in any share, in plain and in steered months."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from failcost.estimates.estimates import Estimates
from failcost.estimates.judges import Judges
from failcost.estimates.leads import leads as leads_of
from failcost.estimates.rates import mode_rates
from failcost.estimates.segments import segment_rates
from failcost.estimates.trends import fix_checks
from failcost.estimates.weights import mode_cases
from failcost.notebook import estimate_judges, estimate_modes
from tests.simulation import judged, leads, scores, uncoded
from tests.simulation.recorded import trials


def frames(*rows):
    """Each row is a count, an arm, whether it is flagged, and a mode, `fail` or `pass`."""
    reads = pd.DataFrame([row for count, *row in rows for _ in range(count)], columns=["arm", "flagged", "label"])
    reads = reads.assign(failed=reads.label != "pass", modes=reads.label.replace(["pass", "fail"], ""))
    return reads, pd.DataFrame({"conversations": [10_000], "flagged": [1000]})


def rates(*rows):
    return estimate_modes(*frames(*rows), coding_sheet="all_reads").set_index("mode")


POOL = [(10, "audit", True, "pass"), (10, "coding", True, "pass"), (20, "coding", True, "x"), (10, "coding", True, "y")]


def test_they_are_shared_out_by_their_stratum_with_the_months_mix_as_one_more():
    found = rates(*POOL, (87, "audit", False, "pass"), (1, "audit", False, "y"), (2, "audit", False, "fail"))
    # Reads stand for 20 in the pool and 100 outside it. So 400 of the 700 coded failures are x.
    x = (0 + 4 / 7) / (1 + 1)
    assert found.occurrences.to_dict() == approx({"x": 400 + 200 * x, "y": 300 + 200 * (1 - x), "unclassified": 200})
    assert found.basis["x"] == "provisional"


def test_a_projection_divides_by_the_failures_that_have_a_mode():
    found = rates(*POOL, (10, "coding", True, "fail"), (84, "audit", False, "pass"), (6, "audit", False, "fail"))
    assert found.occurrences[["x", "y"]].tolist() == approx([400, 200])
    assert found.basis["x"] == "projection"


def test_a_judge_whose_flagged_failures_have_no_mode_has_no_precision():
    reads, traffic = frames(
        (89, "audit", False, "pass"), (1, "audit", False, "x"), (9, "coding", True, "fail"), *POOL[:2]
    )
    (row,) = estimate_judges(reads.assign(j=reads.flagged), traffic, {"x": "j"}, coding_sheet="all_reads").itertuples()
    assert (np.isnan(row.precision), np.isnan(row.recall), row.false_alarms_read) == (True, True, 20)


@pytest.fixture(scope="module", params=[uncoded.plain, uncoded.steered])
def month(request):
    return request.param(400)


@pytest.mark.parametrize(("audit", "coding"), uncoded.SHARES)
def test_figures_stay_close_and_bands_hold(month, audit, coding):
    found = uncoded.measures(*month, audit, coding, commonest=4)
    assert abs(found["bias"]) < (0.15 if audit == 1 else 0.08)
    assert min(found["held"], found["shown held"]) >= 0.93


def test_the_tables_rebuild_a_measured_month(month):
    estimates = uncoded.without_modes(month[1], 0.4, 0.3)
    table = mode_rates(estimates).query("basis != 'projection'").set_index(["month", "mode"])
    counted = mode_cases(estimates).groupby(["month", "mode"]).weight.sum().reindex(table.index, fill_value=0)
    assert (table.shared_occurrences > 0).mean() > 0.5
    assert (counted + table.shared_occurrences).tolist() == approx(table.occurrences.tolist())


@pytest.mark.parametrize(("audit", "coding"), [(0.3, 0), (1, 0), (1, 1)])
def test_a_steered_months_failure_rate_does_not_depend_on_modes(audit, coding):
    _, whole = uncoded.steered(20)
    estimates = uncoded.without_modes(whole, audit, coding)
    assert (estimates.design.strata.stratum >= 0).all()
    for end in ("point", "low", "high"):
        assert getattr(estimates.failure_rate, end) == approx(getattr(whole.failure_rate, end))
    assert np.isnan(estimates.occurrences.point[:, 0]).all() == (coding == 1)


def test_a_month_with_no_modes_does_not_pass_for_a_rate_of_0():
    _, whole = uncoded.steered(2)
    study = whole.study
    first = study.reads.conversation_id[study.read_month == 0]
    modes = study.mode_months.assign(fixed_on=study.months[1])
    cases = study.read_modes[study.read_modes.conversation_id.isin(first)]
    estimates = Estimates(replace(study, mode_months=modes, read_modes=cases))
    assert fix_checks(estimates).rate_after.isna().all()
    assert np.isnan(estimates.floor.point[:, 0]).tolist() == [False, True]


def test_a_priced_remainder_is_not_counted_twice():
    _, whole = uncoded.steered(5)
    study = uncoded.without_modes(whole, 0.3, 0.3).study
    priced = study.mode_months.query("mode == 'm0'").assign(mode="unclassified")
    estimates = Estimates(replace(study, mode_months=pd.concat([study.mode_months, priced], ignore_index=True)))
    assert estimates.total_cost.point == approx(estimates.design.strata.total(study.occurring).sum(axis=1))


@pytest.fixture(scope="module")
def steady():
    """Six modes with a judge each, and three releases that do not differ."""
    population = judged.simulated(0.8, 0.01)
    return population, *trials([leads.month_of(population, 0, 300)], 120)[:2]


@pytest.mark.parametrize(("audit", "coding"), [(0.3, 0.3), (0.7, 0)])
def test_judges_and_segments_stay_close_and_nothing_stands_out(steady, audit, coding):
    population, whole, slices = steady
    estimates = uncoded.without_modes(whole, audit, coding)
    case, flag = population.has_mode[:, 0], population.flag[:, 0]
    quality, full = (Judges(each, slices).quality().query("mode == 'm0'") for each in (estimates, whole))
    for name, truth in {"recall": flag[case].mean(), "precision": case[flag].mean()}.items():
        assert quality[name].mean() == approx(full[name].mean(), abs=0.04)
        assert (quality[f"{name}_low"].gt(truth) | quality[f"{name}_high"].lt(truth)).mean() < 0.05
    parts = segment_rates(estimates, slices)
    assert parts.groupby("month").stands_out.any().mean() < 0.05
    parts = parts.query("mode == 'm0'")
    assert parts.groupby("month").occurrences.sum().to_numpy() == approx(estimates.occurrences.point[:, 0])
    truth = np.bincount(population.release, case)
    assert parts.groupby("value").occurrences.mean().to_numpy() == approx(truth, rel=0.12)
    assert scores.held(estimates.occurrences[:, 0], case.sum()) >= 0.93


def test_a_segment_does_not_stand_out_because_only_its_failures_have_modes(steady):
    _, whole, slices = steady
    cases, inside = whole.study.read_modes, slices.read_segments.query("value == '0'").conversation_id
    estimates = Estimates(replace(whole.study, read_modes=cases[cases.conversation_id.isin(inside)]))
    assert segment_rates(estimates, slices).groupby("month").stands_out.any().mean() < 0.05


@pytest.mark.parametrize(("population", "false"), [((0.04,), "refuted"), ((0.02, 0.8, 0.04), "confirmed")])
def test_they_settle_no_lead_falsely(population, false):
    population = leads.release(*population)
    whole, *rest = trials([leads.month_of(population, 1, 600)], 40)
    found = leads_of(uncoded.without_modes(whole, 0.6, 0.4), *rest).query("value == '1'")
    assert (len(found), (found.status == false).sum()) == (40, 0)
    assert set(found.command.dropna()) == {"failcost review"}
    assert found.rate_of_conversations.mean() == approx(population.has_mode[population.release == 1].mean(), rel=0.1)
