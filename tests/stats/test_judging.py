import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats
from sklearn.linear_model import LogisticRegression

from failcost.stats.leads import FlagCounts
from failcost.stats.logistic import fit_logistic
from failcost.stats.shares import share_band
from failcost.stats.steering import Evidence, Steering, fair_prices, fit_risk
from failcost.stats.strata import ReadValues, Strata, column
from tests.simulation.recorded import comparisons


def test_the_logistic_fit_agrees_with_scikit_learn():
    random = np.random.default_rng(0)
    features = random.normal(size=(300, 4))
    outcome = random.random(300) < 1 / (1 + np.exp(-features @ [3, -1, 0, 0.5]))
    theirs = LogisticRegression(C=0.25, fit_intercept=False, tol=1e-10).fit(features, outcome).coef_[0]
    assert fit_logistic(features, outcome * 1.0, spread=0.5) == approx(theirs, abs=1e-5)


@pytest.mark.parametrize(("first", "second"), [(30, 10), (0, 12), (9, 0), (1, 39)])
def test_a_share_of_a_simple_sample_has_wilsons_band(first, second):
    kind = np.arange(first + second) < first
    strata = Strata.of(1, np.zeros(len(kind), int), np.zeros(1, int), np.array([1e12]))
    one, other = (ReadValues(*[column(each)] * 3, np.ones(1)) for each in (kind, ~kind))
    band = share_band(strata.contrast(one, other, np.zeros(1, int), np.zeros(1, int)), (1,), 0.95)
    wilson = stats.binomtest(first, len(kind)).proportion_ci(method="wilson")
    assert (band.point[0], band.low[0], band.high[0]) == approx((kind.mean(), wilson.low, wilson.high), abs=1e-4)


def compared(rows):
    counts = pd.DataFrame(rows, columns=["value", "intent", "judged", "flagged"])
    counts = counts.assign(month=pd.Timestamp("2026-06"), segment="channel", surface="judge")
    row = comparisons(counts).iloc[:1]
    return FlagCounts(*row[["flagged", "expected", "variance", "for_segment", "for_baseline"]].to_numpy().T)


def test_small_counts_have_about_fishers_chance():
    counts = compared([("a", "x", 40, 7), ("b", "x", 4000, 80)])
    exact = stats.fisher_exact([[7, 33], [80, 3920]], alternative="greater").pvalue
    assert counts.chance[0] == approx(exact, rel=0.1)
    assert counts.factor[0] == approx(7 / 40 / 0.02)


def test_a_mix_of_intents_is_no_rise():
    counts = compared([("a", "x", 9000, 900), ("a", "y", 1000, 10), ("b", "x", 1000, 100), ("b", "y", 9000, 90)])
    assert (counts.factor[0], counts.chance[0]) == approx((1, 1))


def test_an_unpriced_mode_steers_like_a_typical_one():
    assert fair_prices(np.array([30, 40, np.nan, 0])) == approx([0.75, 1, 0.8839, 0], abs=1e-4)
    assert fair_prices(np.array([np.nan, np.nan])).tolist() == fair_prices(np.zeros(2)).tolist() == [1, 1]


@pytest.mark.parametrize("reads", [101, 250, 9000])
def test_a_judge_of_three_flags_gets_a_stratum_and_the_budget_is_kept(reads):
    nothing, judges = np.zeros((0, 1)), np.eye(2, 1, dtype=bool)
    model = fit_risk(Evidence(nothing, np.zeros(0, int), nothing), np.ones(1), judges, judges[:, 0])
    group, risk = np.arange(2), np.zeros(2)
    steering = Steering.of(group, risk, np.array([3.0, 10_000]), model.spread(group, risk), reads)
    held = np.array([0, steering.audit_size(reads, 100)])
    more = steering.top_up(reads, held, 0 * held)
    assert (held[1] >= 100, 1 <= more[0] <= 3, (held + more).sum()) == (True, True, reads)
