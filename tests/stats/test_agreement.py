import krippendorff
import numpy as np
import pytest

from failcost.stats.agreement import krippendorff_alpha


def found(readings, yeses):
    return krippendorff_alpha(readings, yeses, confidence=0.95, random=np.random.default_rng(1))


@pytest.mark.parametrize("seed", range(8))
def test_it_is_the_alpha_of_the_krippendorff_library(seed):
    """Version 0.9.0, with up to four reviewers and gaps."""
    random = np.random.default_rng(seed)
    said = ((random.random(40) < 0.3) ^ (random.random((4, 40)) < 0.15)).astype(float)
    said[random.random(said.shape) < 0.4] = np.nan
    ours = found(np.isfinite(said).sum(axis=0), np.nansum(said, axis=0))
    assert ours.alpha.point == pytest.approx(krippendorff.alpha(said, level_of_measurement="nominal"))


def test_a_few_pairs_that_agree_do_not_prove_agreement():
    alpha = found([2] * 6, [2, 0, 0, 0, 0, 0]).alpha
    assert (alpha.point, alpha.high) == (1, 1)
    assert alpha.low < 0.3


def test_it_is_unknown_when_all_readings_are_the_same_or_nothing_was_read_twice():
    for each in (found([2, 2], [0, 0]), found([1, 1], [0, 1]), found([], [])):
        assert np.isnan([each.alpha.point, each.alpha.low, each.alpha.high]).all()
    assert found([2, 2], [0, 0]).share_of_pairs == 1
    with pytest.raises(ValueError, match="more yeses than readings"):
        found([2], [3])


@pytest.mark.parametrize(("pairs", "share", "alpha"), [(40, 0.1, 0.7), (20, 0.5, 0.9), (200, 0.05, 0.4), (50, 0.3, 0)])
def test_the_band_holds(pairs, share, alpha):
    split = 2 * share * (1 - share) * (1 - alpha)
    chances = [1 - share - split / 2, split, share - split / 2]
    samples = np.random.default_rng(2).choice(3, (300, pairs), p=chances)
    bands = [found([2] * pairs, each).alpha for each in samples if 0 < each.sum() < 2 * pairs]
    assert np.mean([band.low <= alpha <= band.high for band in bands]) >= 0.92
