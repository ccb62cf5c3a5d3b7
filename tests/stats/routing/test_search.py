import doctest
from fractions import Fraction
from math import inf, isnan, nan

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from failcost.stats.routing import PRICES, Outcomes, accuracy_threshold, best_thresholds, break_even_price
from tests.support import REPOSITORY

STEPS = [step / 100 for step in range(101)]


def brute_force(messages, price, steps):
    """Every pair of thresholds, in exact fractions. A message is (confidence, severity) for each stage."""

    def cost(first, second):
        return sum(price * w1 if c1 >= first else price * w2 if c2 >= second else 1 for c1, w1, c2, w2 in messages)

    firsts, seconds = ({inf, *steps, *(m[i] for m in messages if not isnan(m[i]))} for i in (0, 2))
    lowest, first, second = min((cost(a, b), -a, -b) for a in firsts for b in seconds)
    return -first, -second, float(lowest * 1000 / len(messages))


def assert_matches_brute_force(messages, prices, steps=()):
    c1, w1, c2, w2 = np.array(messages, float).T
    found = best_thresholds(c1, w1, [float(p) for p in prices], second_confidence=c2, second_wrong=w2)
    for at, price in enumerate(prices):
        first, second, cost = brute_force(messages, price, steps)
        assert (found.first[at], found.second[at]) == (first, second)
        assert found.cost_per_1000[at] == pytest.approx(cost)


# Few distinct values, so that most cases have ties.
confidences = st.sampled_from([nan, 0, 0.1, 0.25, 0.333, 0.5, 0.7, 0.905, 1])
severities = st.sampled_from([0, 0, 0, 1, 1, 5, Fraction(1, 5), Fraction(1, 10), Fraction(1, 3)])
prices = st.sampled_from([0, 1, 2, 3, 5, 10, Fraction(5, 2), Fraction(10, 3), Fraction(11, 10)])


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.tuples(confidences, severities, confidences, severities), min_size=1, max_size=14),
    st.lists(prices, min_size=1, max_size=3),
    st.booleans(),
)
def test_the_search_equals_brute_force_ties_included(messages, prices, one_stage):
    if one_stage:
        messages = [(c1, w1, nan, 0) for c1, w1, _, _ in messages]
    assert_matches_brute_force(messages, prices, steps=[0, 0.2, 0.6, 0.95, 1])


@pytest.mark.parametrize(("seed", "size", "steps"), [(0, 12, STEPS), (1, 70, ()), (2, 70, ()), (3, 70, ())])
def test_deep_trees_and_the_full_grid_equal_brute_force(seed, size, steps):
    generator = np.random.default_rng(seed)
    confidence = generator.random((2, size)).round(3)
    wrong = generator.choice([1, 5, Fraction(1, 5)], (2, size)) * (generator.random((2, size)) > confidence)
    messages = list(zip(confidence[0], wrong[0], confidence[1], wrong[1], strict=True))
    assert_matches_brute_force(messages, [1, 5], steps)


def test_a_tie_that_floats_would_break_goes_to_the_higher_threshold():
    assert np.cumsum([0.1] * 10)[-1] * 10 < 10
    assert best_thresholds([0.5] * 10, [0.1] * 10, 10).first[0] == inf


def test_costs_too_large_for_64_bits_stay_exact():
    severity = 999_999
    messages = [(0.9, 0, 0.2, 0), (0.8, severity, 0.9, 0), (0.5, Fraction(1, 999_999), 0.5, severity)]
    assert_matches_brute_force(messages, [Fraction(999_999_999, 99_991)])


def test_scenarios_at_once_equal_each_alone_in_any_order():
    generator = np.random.default_rng(4)
    c1, c2 = generator.random((2, 3000)).round(3)
    w1, w2 = (generator.choice([0, 0.2, 1, 5], (3, 3000)) * (generator.random(3000) > c**0.3) for c in (c1, c2))
    together = best_thresholds(c1, w1, second_confidence=c2, second_wrong=w2)
    order = generator.permutation(3000)
    for row in range(3):
        alone = best_thresholds(c1[order], w1[row, order], second_confidence=c2[order], second_wrong=w2[row, order])
        assert alone.first.tolist() == together.first[row].tolist()
        assert alone.second.tolist() == together.second[row].tolist()


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.tuples(confidences, st.booleans()), min_size=1, max_size=20),
    st.sampled_from([Fraction(1, 2), Fraction(7, 10), Fraction(19, 20)]),
)
def test_the_accuracy_threshold_equals_brute_force(messages, accuracy):
    def is_accurate(threshold):
        right = [not wrong for confidence, wrong in messages if confidence >= threshold]
        return right and Fraction(sum(right), len(right)) >= accuracy

    expected = min(filter(is_accurate, [*STEPS, *(c for c, _ in messages)]), default=inf)
    assert accuracy_threshold(*zip(*messages, strict=True), float(accuracy)) == expected


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        (([1.2], [0]), {}, "confidence must be from 0 to 1, not 1.2"),
        (([], []), {}, "one or more messages"),
        (([0.5], [0, 1]), {}, "each of the 1 messages"),
        (([0.5], [nan]), {}, "wrong must be from 0"),
        (([0.5], [0], -1), {}, "prices must be from 0"),
        (([0.5], [0]), {"second_confidence": [0.5]}, "give both"),
    ],
)
def test_bad_arrays_are_named(arguments, options, message):
    with pytest.raises(ValueError, match=message):
        best_thresholds(*arguments, **options)


def test_there_are_65_prices_and_the_round_ones_are_exact():
    assert len(PRICES) == 65
    assert {1, 2, 5, 10, 20, 50, 100} <= set(PRICES)


def test_accuracy_targets_break_even_at_the_published_price():
    loose, strict = Outcomes(wrong=109, handed_off=209), Outcomes(wrong=50, handed_off=526)
    assert break_even_price(loose, strict) == break_even_price(strict, loose) == pytest.approx(5.37, abs=0.005)
    assert break_even_price(loose, loose) is None
    assert break_even_price(loose, Outcomes(wrong=110, handed_off=300)) is None


def test_the_manual_runs():
    results = doctest.testfile(str(REPOSITORY / "docs" / "routing.md"), module_relative=False)
    assert results.attempted and not results.failed
