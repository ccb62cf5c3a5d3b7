"""The picture that makes the point: modes by count beside modes by cost."""

from dataclasses import dataclass, replace

from markupsafe import Markup

from failcost.publish.report import charts
from failcost.publish.report.marks import Estimate
from failcost.publish.report.months import Mode, Month
from failcost.text.formatting import Figures

MODES_DRAWN = 12


@dataclass(frozen=True)
class Rankings:
    title: str
    by_count: Markup
    by_cost: Markup | None
    left_out: bool


def _cost_bar(mode: Mode, show: Figures) -> Estimate:
    if not mode.cost:
        return Estimate(None, 0, 0, label="no price")
    return replace(charts.estimate(mode.cost, "cost"), label=show.money(mode.cost, "cost").point)


def _count_bar(mode: Mode, show: Figures) -> Estimate:
    return replace(charts.estimate(mode.rate, "occurrences"), label=show.count(mode.rate, "occurrences").point)


def draw_rankings(month: Month, show: Figures) -> Rankings | None:
    by_cost = month.priced + month.unpriced
    if not by_cost:
        return None
    by_count = sorted(by_cost, key=lambda mode: -(mode.rate.occurrences or 0))
    top = by_cost[0] if by_cost[0].cost and by_cost[0].cost.cost else None

    def named(bar: Estimate, mode: Mode) -> Estimate:
        return replace(bar, name=mode.name, stressed=mode is top)

    # The costliest mode is drawn by count too, however rare it is.
    drawn = [mode for place, mode in enumerate(by_count) if place < MODES_DRAWN or mode is top]
    counts = [named(_count_bar(mode, show), mode) for mode in drawn]
    costs = [named(_cost_bar(mode, show), mode) for mode in by_cost[:MODES_DRAWN]]
    title = "How often each mode occurs, and what it costs"
    if top and by_count[0].cost and by_count[0].cost.best_rank not in (None, 1):
        title = "The most common mode is not the costliest"
    return Rankings(
        title,
        charts.ranking("Modes ranked by occurrences a month", counts),
        charts.ranking("Modes ranked by cost a month", costs, show.currency) if month.priced else None,
        len(by_cost) > MODES_DRAWN,
    )
