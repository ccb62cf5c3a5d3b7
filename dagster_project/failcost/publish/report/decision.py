"""The few sentences that open the report."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from types import SimpleNamespace
from typing import NamedTuple

from failcost.publish import monthly_sentences as sentences
from failcost.publish.report.chain import payback
from failcost.publish.report.limits import Urgency, constraint_state, urgencies
from failcost.publish.report.months import Mode, Month
from failcost.text import leads
from failcost.text.formatting import Figures, listed, money, plural

_MOST_NAMED = 3


class Point(NamedTuple):
    label: str
    text: str
    anchor: str  # where the page says more


@dataclass(frozen=True)
class Decision:
    headline: str
    lead: str
    subject: Mode | None  # the mode that those two are about
    points: list[Point]


def _candidates(month: Month) -> list[Mode]:
    """The modes to choose a fix from, costliest first. Where there is a run rate, it stands in for the month."""
    modes = [mode for mode in month.priced if not mode.cost.awaits_reads]
    if month.has_run_rate:
        modes = [replace(m, cost=SimpleNamespace(**vars(m.cost) | vars(m.run_rate))) for m in modes if m.run_rate]
    return sorted((mode for mode in modes if mode.cost.cost is not None), key=lambda mode: mode.cost.rank)


def _is_run_rate(mode: Mode) -> bool:
    return hasattr(mode.cost, "since")


def _period(month: Month, mode: Mode) -> str:
    return "a month" if _is_run_rate(mode) else sentences.period(month.summary)


def _cost(month: Month, mode: Mode, show: Figures) -> str:
    cost, period = show.money(mode.cost, "cost"), _period(month, mode)
    return f"about {cost.point} {period} ({cost.band})" if cost.band else f"{cost.point} {period}"


def _lead(month: Month, top: Mode, show: Figures) -> Iterator[str]:
    cost = show.money(top.cost, "cost")
    yield f"{top.titled} costs {'about ' * bool(cost.band)}{cost.point} {_period(month, top)}."
    if cost.band:
        yield f"The evidence puts that between {cost.low} and {cost.high}."
    if _is_run_rate(top):
        yield f"That is its run rate: its rate over {sentences.window(top.cost)}, at today's traffic and price."
        own = next(mode.cost for mode in month.priced if mode.name == top.name)
        if own.cost is not None and (alone := show.money(own, "cost").point) != cost.point:
            part = "this part of " * sentences.is_part(month.summary)
            yield f"In {part}{month.summary.month:%B} alone it cost about {alone}."
    else:
        if top.rate.basis != "estimate":
            yield f"{top.rate.basis.capitalize()}: {sentences.BASES[top.rate.basis]}"
        if top.rate.basis == "projection" and top.cost.floor_cost is not None:
            yield f"What the flags caught of it costs {show.money(top.cost, 'floor_cost')}."
        if top.rate.fragile:
            yield sentences.FRAGILE.capitalize()
    if top.cost.cost_assumed:
        yield "Its price is assumed, not sourced."
    if top.cost.payback_months is not None:
        yield payback(top, top.cost, show)


def _runner_up(month: Month, costed: list[Mode], show: Figures) -> Iterator[str]:
    if len(costed) > 1:
        yield f"{costed[1].name}, at {_cost(month, costed[1], show)}."
        is_clear = costed[1].cost.best_rank > costed[0].cost.rank
        shown = f"The reads show that it costs less than {costed[0].name}." * is_clear
        yield sentences.open_top_rank([mode.cost for mode in costed]) or shown


def _not_ranked(month: Month, show: Figures) -> Iterator[str]:
    if unknown := [mode.name for mode in month.priced if mode.cost.cost is None]:
        yield f"The cost of {listed(unknown)} is unknown and could be the highest. The alerts say why."
    if awaiting := sentences.awaiting_reads([mode.cost for mode in month.priced]):
        yield awaiting
    if month.remainder:
        yield sentences.remainder(month.remainder, month.uncoded, show)
    if names := [mode.name for mode in month.unpriced]:
        yield f"{listed(names, _MOST_NAMED)} {'has' if len(names) == 1 else 'have'} no price."
        rivals = [mode.ordinal for mode in month.unpriced if (mode.ordinal.break_even_cost or 0) > 0]
        if rival := min(rivals, key=lambda row: row.break_even_cost, default=None):
            price = money(float(f"{rival.break_even_cost:.2g}"), show.currency)
            yield f"{rival.mode} would match the top mode at about {price} an occurrence."


def _constraints(month: Month, urgent: list[Urgency], show: Figures) -> Iterator[str]:
    yield from (each.paragraph for each in urgent[1:_MOST_NAMED])
    said = {each.mode.anchor for each in urgent[:_MOST_NAMED]}
    still_open = [mode for mode in month.constraints if mode.constraint.status != "cleared" and mode.anchor not in said]
    yield from (constraint_state(mode, show) for mode in still_open[:_MOST_NAMED])
    if rest := [mode.name for mode in (*(each.mode for each in urgent[_MOST_NAMED:]), *still_open[_MOST_NAMED:])]:
        yield f"Also open: {listed(list(dict.fromkeys(rest)))}."
    if month.constraints and not still_open and not urgent:
        yield f"In {month.summary.month:%B %Y}, each was within its signed limit."


def _leads(month: Month, show: Figures) -> Iterator[str]:
    standing = [row for row in month.leads if row.status != "refuted"]
    for row in standing[:1]:
        if row.status == "confirmed":
            yield leads.lead(row, show)
        else:
            yield f"{row.surface} fires unusually often in {leads.where(row)}. Only reads can confirm that."
    if len(standing) > 1:
        yield f"There {'is' if len(standing) == 2 else 'are'} {plural(len(standing) - 1, 'other lead')}."


def _plan(month: Month) -> Iterator[str]:
    if month.plan:
        worth_it = sum(bool(row.worth_it) for row in month.plan)
        yield f"More reading could settle {worth_it or 'none'} of {plural(len(month.plan), 'open question')}."
    if open_leads := sum(row.status == "unconfirmed" for row in month.leads):
        yield f"Separate reads could settle {plural(open_leads, 'lead')}."


def _about_money(month: Month, costed: list[Mode], show: Figures) -> tuple[str, str]:
    """A headline and its paragraph."""
    if not month.summary.method:
        lead = "A rate needs a random audit, and no month has one that can be used. The alerts say what to do."
        return "There are no rates yet", lead
    if costed and costed[0].cost.cost:
        top = costed[0]
        is_clear = top.cost.worst_rank == top.cost.rank
        headline = f"Fix {top.name} first" if is_clear else f"Start with {top.name}, though it is a close call"
        return headline, " ".join(_lead(month, top, show))
    if not month.priced:
        lead = "No mode has a price, so none can be ranked. Add prices to the costs input."
    elif not costed:
        lead = "No priced mode has a known cost this month, other than any whose fix has shipped."
    else:
        highest = max(costed, key=lambda mode: mode.cost.cost_high)
        lead = "Every known cost is estimated at nothing."
        if highest.cost.cost_high:
            lead += f" {highest.name} could still cost up to {show.money(highest.cost, 'cost').high} a month."
    return "No mode has a cost to act on yet", lead


def decide(month: Month, show: Figures) -> Decision:
    costed, urgent = _candidates(month), list(urgencies(month, show))
    headline, lead = _about_money(month, costed, show)
    costed = costed if costed and costed[0].cost.cost else []
    top = costed[0] if costed else None
    limits = ("Constraints", _constraints(month, urgent, show), "constraints")
    then = (f"Costs in {month.summary.month:%B %Y}", [f"{headline}.", lead], top.anchor if top else "")
    points = [
        *([limits, then] if urgent else []),
        ("Coverage", [sentences.coverage(month.summary)], ""),
        ("Runner-up", _runner_up(month, costed, show), costed[1].anchor if len(costed) > 1 else ""),
        ("Not ranked", _not_ranked(month, show), "costs"),
        *([] if urgent else [limits]),
        ("Leads", _leads(month, show), "leads"),
        ("Read next", _plan(month), "plan"),
    ]
    said = [point for label, parts, anchor in points if (point := Point(label, " ".join(parts), anchor)).text]
    return (
        Decision(urgent[0].headline, urgent[0].paragraph, urgent[0].mode, said)
        if urgent
        else Decision(headline, lead, top, said)
    )
