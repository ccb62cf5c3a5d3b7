"""The few sentences that open the report."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from types import SimpleNamespace

from failcost.publish import monthly_sentences as sentences
from failcost.publish.report.months import Mode, Month
from failcost.text.formatting import Figures, listed, money, percent, plural

_MOST_NAMED = 3


@dataclass(frozen=True)
class Decision:
    headline: str
    lead: str
    points: list[tuple[str, str]]  # a label and its sentences


def _candidates(month: Month) -> list[Mode]:
    """The modes to choose a fix from, costliest first. Where there is a run rate, it stands in for the month."""
    modes = [mode for mode in month.priced if not mode.cost.awaits_reads]
    if sentences.has_run_rate(month.summary, [mode.run_rate for mode in modes if mode.run_rate]):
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
    what = f"{top.name} (“{top.description}”)" if top.description else top.name
    yield f"{what} costs {'about ' * bool(cost.band)}{cost.point} {_period(month, top)}."
    if cost.band:
        yield f"The evidence puts that between {cost.low} and {cost.high}."
    if _is_run_rate(top):
        yield f"That is its rate over {sentences.window(top.cost)}, at today's traffic and price."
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
        yield payback(top, show)


def payback(mode: Mode, show: Figures) -> str:
    months = show.number(mode.cost, "payback_months")
    if mode.cost.payback_months_high is None:
        return f"A fix pays back in about {mode.cost.payback_months:,.1f} months, but at the low end it never would."
    return f"A fix pays back in about {months.point} months{f' ({months.band})' if months.band else ''}."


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
        yield sentences.remainder(month.summary, month.remainder, month.uncoded, show)
    if names := [mode.name for mode in month.unpriced]:
        yield f"{listed(names, _MOST_NAMED)} {'has' if len(names) == 1 else 'have'} no price."
        rivals = [mode.ordinal for mode in month.unpriced if (mode.ordinal.break_even_cost or 0) > 0]
        if rival := min(rivals, key=lambda row: row.break_even_cost, default=None):
            price = money(float(f"{rival.break_even_cost:.2g}"), show.currency)
            yield f"{rival.mode} would match the top mode at about {price} an occurrence."


def constraint_state(mode: Mode, show: Figures) -> str:
    row = mode.constraint
    rate, limit, read = show.share(row, "rate_of_conversations"), percent(row.max_rate), plural(row.cases_read, "case")
    if row.status == "unsigned":
        found = f", and reaches up to {rate.high} of conversations" if row.rate_of_conversations_high else ""
        return f"{mode.name} has no signed limit ({read} read){found}."
    if row.rate_of_conversations_high is None:
        return f"{mode.name} has no rate to hold against its limit of {limit} of conversations ({read} read)."
    least, most = percent(row.rate_at_least), percent(row.rate_at_most)
    return {
        "breached": f"{mode.name} is over its limit of {limit} of conversations: it reaches at least {least}.",
        "cleared": f"{mode.name} is within its limit of {limit} of conversations: it reaches at most {most}.",
        "undecided": f"{mode.name} may be over its limit of {limit} of conversations: it reaches {least} to {most}.",
    }[row.status]


def _constraints(month: Month, show: Figures) -> Iterator[str]:
    still_open = [mode for mode in month.constraints if mode.constraint.status != "cleared"]
    still_open.sort(key=lambda mode: mode.constraint.status != "breached")
    yield from (constraint_state(mode, show) for mode in still_open[:_MOST_NAMED])
    if len(still_open) > _MOST_NAMED:
        yield f"Also open: {listed([mode.name for mode in still_open[_MOST_NAMED:]])}."
    if month.constraints and not still_open:
        yield "Each is within its signed limit."


def _headline(month: Month, costed: list[Mode]) -> str:
    breached = [mode.name for mode in month.constraints if mode.constraint.status == "breached"]
    if breached:
        return f"Bring {listed(breached, _MOST_NAMED)} back under the limit first"
    if not month.summary.method:
        return "There are no rates yet"
    if not costed or not costed[0].cost.cost:
        return "No mode has a cost to act on yet"
    if costed[0].cost.worst_rank == costed[0].cost.rank:
        return f"Fix {costed[0].name} first"
    return f"Start with {costed[0].name}, though it is a close call"


def decide(month: Month, show: Figures) -> Decision:
    costed = _candidates(month)
    if not month.summary.method:
        lead = "A rate needs a random audit, and no month has one that can be used. The alerts say what to do."
    elif not month.priced:
        lead = "No mode has a price, so none can be ranked. Add prices to the costs input."
    elif not costed:
        lead = "No priced mode has a known cost this month, other than any whose fix has shipped."
    elif not costed[0].cost.cost:
        highest = max(costed, key=lambda mode: mode.cost.cost_high)
        lead = "Every known cost is estimated at nothing."
        if highest.cost.cost_high:
            lead += f" {highest.name} could still cost up to {show.money(highest.cost, 'cost').high} a month."
        costed = []
    else:
        lead = " ".join(_lead(month, costed[0], show))
    points = {
        "Coverage": [sentences.coverage(month.summary)],
        "Runner-up": _runner_up(month, costed, show),
        "Not ranked": _not_ranked(month, show),
        "Constraints": _constraints(month, show),
        "Read next": (row.reason for row in month.plan[:1]),
    }
    said = [(label, " ".join(parts)) for label, parts in points.items()]
    return Decision(_headline(month, costed), lead, [(label, text) for label, text in said if text])
