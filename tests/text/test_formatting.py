from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from failcost.text.formatting import Figures, listed, round_to_band


def row(*values):
    return SimpleNamespace(**dict(zip(("x", "x_low", "x_high"), values, strict=True)))


@pytest.mark.parametrize(
    ("kind", "values", "shown"),
    [
        ("money", (8304, 616.2, 159333), "$8,300 ($610 to $160,000)"),
        ("money", (100_432, 100_118, 100_790), "$100,400 ($100,100 to $100,800)"),
        ("money", (1234, 1234, 1234), "$1,234"),
        ("money", (0.0012, 0.00031, 0.05), "$0.0012 ($0.00031 to $0.05)"),
        ("money", (None, None, None), "unknown"),
        ("count", (3.4, 1.6, 7.2), "3 (1 to 8)"),
        ("count", (None, 0, 151), "unknown (0 to 160)"),
        ("share", (0.0035, 0.0003, 0.0664), "0.35% (0.03% to 6.7%)"),
        ("share", (0.5004, 0.49961, 0.50119), "50.04% (49.96% to 50.12%)"),
        ("points", (0.00001, -0.0102, 0.0104), "0 (-1.1 to +1.1)"),
    ],
)
def test_a_figure_has_the_digits_that_its_band_supports(kind, values, shown):
    assert str(getattr(Figures("USD"), kind)(row(*values), "x")) == shown


@settings(derandomize=True, max_examples=300, database=None)
@given(st.lists(st.floats(-1e12, 1e12, allow_subnormal=False), min_size=3, max_size=3))
def test_rounding_never_narrows_a_band(values):
    low, point, high = sorted(values)
    shown, shown_low, shown_high = round_to_band(point, low, high)
    assert shown_low <= low + abs(low) * 1e-11
    assert shown_high >= high - abs(high) * 1e-11
    assert shown_low <= shown <= shown_high


def test_lists():
    assert [listed(list(names), 3) for names in ("a", "abc", "abcde")] == ["a", "a, b and c", "a, b, c and 2 more"]
