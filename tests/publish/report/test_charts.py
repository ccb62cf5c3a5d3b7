"""A chart that cannot be drawn stops a run, so the library is tried on every shape of figure."""

from datetime import date

from hypothesis import given, settings
from hypothesis import strategies as st

from failcost.publish.report import charts

QUICK = settings(max_examples=40, deadline=None, derandomize=True, database=None)
AMOUNTS = st.sampled_from([0, 1e-9, 0.004, 1, 730.5, 4e12])
BANDS = st.tuples(st.lists(AMOUNTS, min_size=3, max_size=3).map(sorted), st.booleans()).map(
    lambda drawn: (drawn[0][1] if drawn[1] else None, drawn[0][0], drawn[0][2])
)
NAMES = st.text(max_size=30) | st.sampled_from(['<a href="https://x">y</a>', r"\(x^2\)", "{x} @x ^x", "返品_é_😀"])


def check(svg):
    assert svg.startswith('<svg class="chart"') and "<a " not in svg and "NaN" not in svg


@QUICK
@given(st.lists(st.tuples(NAMES, BANDS | st.just((None, None, None))), min_size=1, max_size=4))
def test_a_ranking(rows):
    check(charts.ranking("Modes", "USD", [charts.Bar(name, "1", *band) for name, band in rows], "USD"))


@QUICK
@given(st.lists(BANDS, min_size=2, max_size=12), st.none() | st.dates(date(2025, 6, 1), date(2027, 6, 1)), AMOUNTS)
def test_a_history(bands, fixed_on, limit):
    figures = [charts.MonthFigure(date(2026, n, 1), "1%", *band, True) for n, band in enumerate(bands, 1)]
    check(charts.over_months("Rate", "Share", figures, fixed_on=fixed_on, limit=limit))


@QUICK
@given(st.lists(st.lists(AMOUNTS, max_size=3), max_size=3), st.sampled_from([1, 3]))
def test_lines_against_price(costs, end):
    axis = charts.PriceAxis("Price", None, 1, end, (1, end), 1, [1])
    check(charts.against_price("Cost", axis, "Cost", [list(enumerate(line, 1)) for line in costs]))
