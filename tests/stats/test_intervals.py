import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy import stats

from failcost.stats import Band, project, wilson
from failcost.stats.allocation import allocate, audit_size
from failcost.stats.money import ranks
from failcost.stats.significance import days_p_value, escape_p_value, moved, share_p_value

quick = settings(derandomize=True, max_examples=60, deadline=None, database=None)
counts = st.integers(1, 5000).flatmap(lambda n: st.tuples(st.sampled_from([0, 1, n]) | st.integers(0, n), st.just(n)))


@quick
@given(counts, st.sampled_from([0.8, 0.95, 0.999]))
def test_wilson_agrees_with_scipy(count, confidence):
    band = wilson(*count, confidence=confidence)
    expected = stats.binomtest(*count).proportion_ci(confidence, method="wilson")
    assert (band.low, band.high) == approx((expected.low, expected.high), abs=1e-12)


def test_wilson_with_no_reads_knows_nothing():
    band = wilson(0, 0)
    assert np.isnan(band.point)
    assert (band.low, band.high) == (0, 1)


@pytest.mark.parametrize(("cases", "reads"), [(6, 5), (-1, 5), (np.nan, 5), (1, np.inf)])
def test_wilson_names_impossible_counts(cases, reads):
    with pytest.raises(ValueError, match=f"not {cases:g} of {reads:g}"):
        wilson(cases, reads)


def test_a_confidence_given_as_a_percentage_is_refused():
    with pytest.raises(ValueError, match="not 95"):
        wilson(1, 2, confidence=95)


def test_an_audit_larger_than_the_traffic_is_refused():
    with pytest.raises(ValueError, match="200 cannot come from 100"):
        project(1, 5, audit_failures=1, audit_size=200, conversations=100)


def test_design_weights_take_the_worked_example_from_288_to_207_6():
    audit = {"audit_failures": 16, "audit_size": 200, "conversations": 60_000}
    chain = project([0, 1, 0, 2], [25, 10, 11, 4], pool_sizes=[2420, 880, 530, 170], **audit)
    assert (chain.unweighted_occurrences.point, chain.occurrences.point) == approx((288, 207.6))
    with pytest.raises(ValueError, match="each stratum"):
        project([0, 1], [0, 10], pool_sizes=[5, 50], **audit)


def test_the_days_test_is_kolmogorovs():
    observed, expected = np.array([[60.0, 30, 10]]), np.array([[40.0, 30, 30]])
    assert days_p_value(observed, expected) == approx([stats.kstwobign.sf(0.2 * 100**0.5)])


@quick
@given(st.lists(st.tuples(*[st.integers(0, 400)] * 4).filter(lambda cells: sum(cells[:2])), min_size=1, max_size=3))
def test_the_blind_spot_test_is_fishers(tables):
    caught, missed, others_caught, others_missed = np.array(tables, float).T
    cases = caught + missed
    p_values = escape_p_value(caught, cases, caught + others_caught, cases + others_caught + others_missed)
    assert p_values == approx([stats.fisher_exact(np.reshape(t, (2, 2)), alternative="less").pvalue for t in tables])


@pytest.mark.parametrize("flagged", [0, 13, 40, 200])
def test_the_audit_test_doubles_the_smaller_binomial_tail(flagged):
    tails = [stats.binomtest(flagged, 200, 1 / 15, alternative=side).pvalue for side in ("less", "greater")]
    assert share_p_value(*np.array([[flagged], [200.0], [1 / 15]])) == approx([min(1, 2 * min(tails))])


def test_holm_steps_down_and_stops_at_the_first_miss():
    p_values = np.array([[0.02, 0.001, 0.04, np.nan], [0.03, 0.001, 0.04, np.nan]])
    z, reach = stats.norm.isf(p_values / 2), stats.norm.isf(0.025)
    assert moved(Band.of(z, z - reach, z + reach), 0.95, 0.05).tolist() == [
        [True, True, True, False],
        [False, True, False, False],
    ]


def test_an_unknown_cost_has_no_rank_and_could_outrank_any():
    cost = Band.of([[10, 5, 0, np.nan]], [[6, 1, 0, np.nan]], [[20, 8, 0, np.nan]])
    rank = ranks(cost, np.ones((1, 4), bool), cost.low[:, :, None] > cost.high[:, None, :])
    np.testing.assert_equal(
        [rank.point[0], rank.low[0], rank.high[0]], [[1, 2, 3, np.nan], [1, 1, 3, np.nan], [3, 3, 4, np.nan]]
    )


@quick
@given(st.lists(st.integers(0, 60), min_size=1, max_size=12), st.integers(0, 150), st.integers(0, 5))
def test_an_allocation_fills_its_floors_and_grows_without_taking_back(sizes, reads, floor):
    sizes = np.array(sizes)
    taken = allocate(sizes, reads, floor=floor)
    assert taken.sum() == min(reads, sizes.sum())
    assert (taken <= sizes).all()
    assert (allocate(sizes, reads + 7, floor=floor) >= taken).all()
    floors = np.minimum(sizes, floor)
    assert (taken >= floors).all() or reads < floors.sum()


def test_the_default_audit_reaches_its_failures_nine_times_in_ten():
    size = audit_size(0.02, failures=10, at_least=100)
    assert 0.9 <= stats.binom.sf(9, size, 0.02) < 0.92
    assert [audit_size(rate, failures=10, at_least=100) for rate in (None, 0.5, 0)] == [200, 200, 2000]
