import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import optimize, stats

from failcost.stats.score import Tally, mean_band
from failcost.stats.strata import Matrix, ReadValues, Strata
from tests.stats.test_intervals import counts, quick


def sample(sizes, *values):
    """One month. Each of `values` is a stratum's reads by outcomes."""
    rows = Matrix(np.concatenate([np.reshape(each, (len(each), -1)) for each in values]).astype(float))
    stratum = np.repeat(np.arange(len(sizes)), [len(each) for each in values])
    strata = Strata.of(1, stratum, np.zeros(len(sizes), int), np.array(sizes, float))
    return strata, ReadValues(rows, rows, rows, np.ones(1))


def tally(*strata):
    """Each stratum is (conversations, reads, cases)."""
    parts, values = sample([size for size, _, _ in strata], *(np.arange(n) < k for _, n, k in strata))
    return parts.tally(values)


def ends(band):
    return band.low.item(), band.high.item()


@quick
@given(counts)
def test_one_stratum_gives_wilsons_interval(count):
    cases, reads = count
    expected = stats.binomtest(cases, reads).proportion_ci(method="wilson")
    assert ends(tally((1e15, reads, cases)).band(0.95).times(1e-15)) == approx(tuple(expected), abs=1e-7)


@quick
@given(st.lists(st.tuples(st.integers(100, 50_000), st.integers(10, 90), st.integers(1, 9)), min_size=2, max_size=3))
def test_at_each_end_pearsons_statistic_for_the_likeliest_rates_is_z_squared(strata):
    size, reads, cases = np.array(strata, float).T
    reads, cases = reads / (1 - reads / size), cases / (1 - reads / size)

    def likeliest(multiplier):
        slopes = (
            lambda p, k=k, n=n, a=a: k / p - (n - k) / (1 - p) + multiplier * a
            for k, n, a in zip(cases, reads, size, strict=True)
        )
        return np.array([optimize.brentq(slope, 1e-15, 1 - 1e-15, xtol=1e-15) for slope in slopes])

    for end in ends(tally(*strata).band(0.95)):
        rate = likeliest(optimize.brentq(lambda x, end=end: size @ likeliest(x) - end, -50, 50, xtol=1e-15))
        assert ((cases - reads * rate) ** 2 / (reads * rate * (1 - rate))).sum() == approx(
            stats.chi2.ppf(0.95, 1), 1e-5
        )


def test_a_difference_of_two_samples_is_mees_interval():
    # Newcombe 1998, Stat. Med. 17:873, table II, method 5: 56/70 against 48/80, and 0/10 against 0/20.
    for one, other, expected in (((70, 56), (80, 48), (0.0533, 0.3377)), ((10, 0), (20, 0), (-0.1611, 0.2775))):
        change = Tally.sum([tally((1e12, *one)), -tally((1e12, *other))]).times(1e-12)
        assert ends(change.band(0.95)) == approx(expected, abs=1e-4)


def test_one_case_has_the_exact_poisson_low_end():
    assert tally((6e7, 200_000, 1)).count_band(0.95).low.item() == approx(300 * stats.chi2.ppf(0.025, 2) / 2, 0.02)


def test_a_census_has_no_width_and_a_stratum_with_no_read_could_all_be_cases():
    assert ends(tally((50, 50, 7), (4, 4, 0)).count_band(0.95)) == (7, 7)
    rows = Matrix(np.array([[1.0], [0]]))
    strata = Strata.of(1, np.zeros(2, int), np.zeros(2, int), np.array([2.0, 30]))
    assert ends(strata.tally(ReadValues(rows, rows, rows, np.ones(1))).count_band(0.95)) == (1, 31)


def test_strata_of_one_read_each_still_show_their_variance():
    apart = tally(*[(100, 1, number % 2) for number in range(40)])
    assert ends(apart.band(0.95)) == approx(ends(tally((4000, 40, 20)).band(0.95)))


@pytest.mark.parametrize(("shift", "sign"), [(0, 1), (50, 0)])
def test_pairing_settles_a_rank_between_modes_that_occur_together(shift, sign):
    first = np.arange(200) < 50
    strata, values = sample([60_000], np.c_[first, np.roll(np.arange(200) < 40, shift)])
    difference = strata.difference(values, *np.array([[0], [0], [1]]))
    assert (difference.point.item(), difference.sign(0.95).item()) == (3000, sign)


def test_the_mean_of_many_amounts_has_the_normal_interval():
    band = mean_band(*np.array([[1e6], [10], [25], [100]]), 0.95)
    assert (band.low - 10, band.high - 10) == approx((-0.0098, 0.0098), rel=0.03)
