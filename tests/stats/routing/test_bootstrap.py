import numpy as np
import pytest
from scipy import stats

from failcost.stats.routing.bootstrap import Resampling, Scores


def outcomes(generator, size, thresholds):
    """The true cost of a threshold t at price p is t + p (1 - t)^2 / 4."""
    confidence = generator.random(size)
    wrong = generator.random(size) < (1 - confidence) / 2
    return [(confidence < t, ((confidence >= t) & wrong).astype(np.int64)) for t in thresholds]


@pytest.mark.parametrize("settings", [2, 200], ids=["few groups", "many groups"])
def test_the_band_agrees_with_scipy(settings):
    scored = outcomes(np.random.default_rng(0), 1500, np.linspace(0.3, 0.8, settings))
    ours = Scores(scored, 1, Resampling(resamples=4000)).difference(0, settings - 1, 7)
    one, other = (1000 * (handed_off + 7 * wrong) for handed_off, wrong in (scored[0], scored[-1]))
    theirs = stats.bootstrap(
        (one, other),
        lambda a, b, axis: (a - b).mean(axis),
        paired=True,
        method="percentile",
        n_resamples=4000,
        rng=np.random.default_rng(1),
    )
    assert ours.point == pytest.approx((one - other).mean())
    assert [ours.low, ours.high] == pytest.approx(theirs.confidence_interval, abs=0.2 * theirs.standard_error)


def test_the_bands_hold_the_truth_about_95_times_in_100():
    generator, held = np.random.default_rng(2), []
    more_wrong = (0.6**2 - 0.3**2) / 4
    for seed in range(400):
        scores = Scores(outcomes(generator, 1000, (0.4, 0.7)), 1, Resampling(500, seed))
        band, (low, high) = scores.difference(0, 1, 5), scores.break_even_ends(0, 1)
        held.append((band.low <= 1000 * (5 * more_wrong - 0.3) <= band.high, low <= 0.3 / more_wrong <= high))
    assert np.mean(held, axis=0) == pytest.approx([0.95, 0.95], abs=0.03)


def test_the_order_of_messages_changes_no_band():
    generator = np.random.default_rng(3)
    scored, order = outcomes(generator, 300, np.linspace(0, 1, 40)), generator.permutation(300)
    one, other = (
        Scores(each, 1, Resampling()).difference(np.arange(40), 7, 3)
        for each in (scored, [(handed_off[order], wrong[order]) for handed_off, wrong in scored])
    )
    assert (one.low.tolist(), one.high.tolist()) == (other.low.tolist(), other.high.tolist())


def test_settings_that_tie_on_every_message_differ_by_exactly_nothing():
    everyone, nobody = np.ones(30, bool), np.zeros(30, bool)
    band = Scores([(everyone, np.zeros(30, int)), (nobody, np.full(30, 3))], 10, Resampling()).difference(0, 1, 10 / 3)
    assert (band.point, band.low, band.high) == (0, 0, 0)


def test_large_severities_lose_no_precision():
    nobody = np.zeros(50, bool)
    scores = Scores([(nobody, np.full(50, 10**6 + 1)), (nobody, np.full(50, 10**6))], 1, Resampling())
    band = scores.difference(0, 1, 1)
    assert (band.point, band.low, band.high) == (1000, 1000, 1000)
