"""The month's charts: modes by count beside modes by cost, and figures over the months."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from markupsafe import Markup

from failcost.publish import monthly_sentences as sentences
from failcost.publish.report import charts
from failcost.publish.report.months import Mode, Month
from failcost.text.formatting import Figure, Figures

MODES_DRAWN = 12
HISTORIES_DRAWN = 50
_MONTHS_OF_A_MODE, _MONTHS_OF_A_TOTAL = 7, 24


@dataclass(frozen=True)
class Rankings:
    title: str
    by_count: Markup
    by_cost: Markup | None
    left_out: bool


def _values(row: Any, column: str) -> tuple[Any, Any, Any, bool]:
    point, low, high = (getattr(row, column + end) for end in ("", "_low", "_high"))
    is_projected_total = column == "cost" and getattr(row, "method", None) == "projected"
    return point, low, high, getattr(row, "basis", "estimate") == "estimate" and not is_projected_total


def draw_rankings(month: Month, show: Figures) -> Rankings | None:
    by_cost = month.priced + month.unpriced
    if not by_cost:
        return None
    by_count = sorted(by_cost, key=lambda mode: -(mode.rate.occurrences or 0))
    top = by_cost[0] if by_cost[0].cost and by_cost[0].cost.cost else None

    def bar(mode: Mode, row: Any, column: str, figure: Figure) -> charts.Bar:
        return charts.Bar(mode.name, figure.point, *_values(row, column), is_stressed=mode is top)

    # The costliest mode is drawn by count too, however rare it is.
    drawn = [mode for place, mode in enumerate(by_count) if place < MODES_DRAWN or mode is top]
    counts = [bar(mode, mode.rate, "occurrences", show.count(mode.rate, "occurrences")) for mode in drawn]
    costs = [
        bar(mode, mode.cost, "cost", show.money(mode.cost, "cost")) if mode.cost else charts.Bar(mode.name, "no price")
        for mode in by_cost[:MODES_DRAWN]
    ]
    title = "How often each mode occurs, and what it costs"
    if top and by_count[0].cost and by_count[0].cost.best_rank not in (None, 1):
        title = "The most common mode is not the costliest"
    when = f"in {'part of ' * sentences.is_part(month.summary)}{month.summary.month:%B %Y}"
    return Rankings(
        title,
        charts.ranking("Modes by count", f"Conversations {when}", counts),
        charts.ranking("Modes by cost", f"{show.currency} {when}", costs, show.currency) if month.priced else None,
        len(by_cost) > MODES_DRAWN,
    )


def _figures(rows: Sequence[Any], column: str, shown: Any) -> list[charts.MonthFigure]:
    known = (row for row in rows if getattr(row, f"{column}_high") is not None)
    return [charts.MonthFigure(row.month, shown(row, column).point, *_values(row, column)) for row in known]


def mode_history(mode: Mode, show: Figures) -> Markup | None:
    """None with fewer than two months."""
    figures = _figures(mode.history, "rate_of_conversations", show.share)[-_MONTHS_OF_A_MODE:]
    if len(figures) < 2:
        return None
    marks = {"fixed_on": mode.fix and mode.fix.fixed_on, "limit": mode.constraint and mode.constraint.max_rate}
    return charts.over_months(f"{mode.name} by month", "Share of conversations", figures, **marks)


def total_history(summaries: Sequence[Any], column: str, show: Figures) -> Markup | None:
    """`summaries` are newest first. `column` is `cost` or `failure_rate`."""
    is_cost = column == "cost"
    figures = _figures(summaries[:_MONTHS_OF_A_TOTAL][::-1], column, show.money if is_cost else show.share)
    if len(figures) < 2:
        return None
    if is_cost:
        return charts.over_months("Cost by month", f"{show.currency} a month", figures, currency=show.currency)
    return charts.over_months("Failure rate by month", "Share of conversations", figures)
