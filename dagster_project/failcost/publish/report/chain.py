"""One mode's arithmetic from its cases to its cost, in numbers that a reader can check."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from failcost.publish import monthly_sentences as sentences
from failcost.publish.report.limits import constraint_state
from failcost.publish.report.months import Mode, Month
from failcost.publish.report.reading import grouped
from failcost.text.formatting import Figure, Figures, money, percent, plural

Step = tuple[str, str]
TIMES, OVER = "\N{MULTIPLICATION SIGN}", "\N{DIVISION SIGN}"


def working(value: float) -> str:
    """Enough digits for the next step to come out right."""
    return f"{value:,.0f}" if value >= 10_000 else f"{Decimal(f'{value:.5g}'):,f}"


@dataclass(frozen=True)
class StratumLine:
    description: str
    conversations: int
    reads: int
    weight: float | None
    cases: float
    occurrences: float


def _stood_for(stratum: Any) -> tuple[str, int]:
    """The rows of a list of failures stand only for the conversations that fail."""
    size = round(stratum.weight * (stratum.reads + stratum.skipped)) if stratum.weight else stratum.conversations
    if size == stratum.conversations:
        return stratum.description, size
    return f"{stratum.description}: those of {stratum.conversations:,} that fail, going by the audit", size


def stratum_lines(mode: Mode, month: Month) -> list[StratumLine]:
    """Empty unless the published figure starts from their sum, which a projection does not."""
    cases = grouped((case for case in mode.cases if case.weight), "stratum")
    if mode.rate.occurrences is None or mode.rate.basis == "projection":
        return []
    lines = [
        StratumLine(
            *_stood_for(row),
            row.reads + row.skipped,
            row.weight,
            sum(case.share_of_votes for case in cases[row.stratum]),
            sum(case.weight for case in cases[row.stratum]),
        )
        for row in month.strata
    ]
    found, rest = ([line for line in lines if bool(line.cases) == has_cases] for has_cases in (True, False))
    if len(rest) > 1:
        sizes = sum(line.conversations for line in rest), sum(line.reads for line in rest)
        rest = [StratumLine(f"{len(rest):,} strata with no case", *sizes, None, 0, 0)]
    return found + rest


def _shown(figure: Figure, period: str) -> str:
    return f"about {figure.point} {period} ({figure.band})" if figure.band else f"{figure.point} {period}"


def _projected(mode: Mode, summary: Any, show: Figures) -> Iterator[Step]:
    row = mode.workings
    if not (row and row.projected_occurrences):
        return
    share = percent(row.weighted_share, 4)
    yield (
        "Counted",
        f"{row.coded_cases:,} of the {plural(summary.coded_failures, 'failure')} in the coding sample. "
        f"Weighted by each intent's size, that is {share} of those that have a mode.",
    )
    failing = working(summary.failing_conversations)
    yield (
        "Failures",
        f"{percent(summary.failure_rate, 4)} of {summary.covered_conversations:,} conversations = {failing}.",
    )
    raised = not math.isclose(row.projected_occurrences, mode.rate.occurrences, rel_tol=1e-6)
    more = f" The cases that were read show at least {working(mode.rate.occurrences)}, so that is used." * raised
    yield "Projected", f"{share} {TIMES} {failing} = {working(row.projected_occurrences)}.{more}"
    if mode.rate.floor_occurrences is not None:
        yield "Floor", f"The flags caught {show.count(mode.rate, 'floor_occurrences')}."


def _shared_out(mode: Mode, month: Month) -> Iterator[Step]:
    shared, total = mode.rate.shared_occurrences, mode.rate.occurrences
    if month.remainder and shared:
        yield (
            "Shared out",
            f"Its share of the {working(month.remainder.occurrences)} failures with no mode is "
            f"{working(shared)}, going by the others in their strata. With its own {working(total - shared)}, "
            f"that makes {working(total)}.",
        )


def _priced(mode: Mode, period: str, show: Figures) -> Iterator[Step]:
    row, exact = mode.cost, Figures(show.currency, rounded=False)
    kinds = [("per_occurrence", "occurrence", mode.rate.occurrences), ("per_handoff", "hand-off", row.escalations)]
    kinds = [kind for kind in kinds if getattr(row, kind[0]) is not None]
    if row.per_handoff is not None:
        counted = "" if row.escalations is None else f"{working(row.escalations)} of them, weighted in the same way."
        yield "Handed off", counted or "Unknown."
    prices = ", plus ".join(f"{exact.money(row, column)} for each {noun}" for column, noun, _ in kinds)
    source = "This price is assumed." if row.cost_assumed else f"Source: {row.cost_source.rstrip('.')}."
    yield "Price", f"{prices}. {source}{' A few large losses carry most of that mean.' * bool(row.heavy_tail)}"
    if row.cost is None:
        yield "Cost", "Unknown. The alerts say why."
        return
    terms = " + ".join(
        f"{working(n or 0)} {TIMES} {money(getattr(row, column), show.currency)}" for column, _, n in kinds
    )
    shown = show.money(row, "cost")
    rounded = f", or {_shown(shown, period)}" if shown.band else f" {period}"
    yield "Cost", f"{terms} = {money(row.cost, show.currency)}{rounded}."


def _run_rate(mode: Mode, month: Month, show: Figures) -> Iterator[str]:
    row = mode.run_rate
    rates = [each for each in mode.history if each.month >= row.since and month.rated[each.month].method == "measured"]
    total = sum(each.occurrences or 0 for each in rates)
    if len(rates) == row.months and total:
        conversations = sum(month.rated[each.month].covered_conversations for each in rates)
        yield f"The {sentences.window(row)} had {' + '.join(working(each.occurrences) for each in rates)} occurrences"
        yield f"in {conversations:,} conversations. At a month's {row.occurrences * conversations / total:,.0f}"
        yield f"conversations, that is {working(row.occurrences)}."
    else:
        yield f"Over the {sentences.window(row)}, it has {working(row.occurrences)} occurrences a month."
    shown = show.money(row, "cost")
    rounded = f", or {_shown(shown, 'a month')}" if shown.band else " a month"
    yield f"At today's price they cost {money(row.cost, show.currency)}{rounded}."


def payback(mode: Mode, row: Any, show: Figures) -> str:
    """`row` has the months: it is the mode's run rate, or its cost in the month."""
    months = show.number(row, "payback_months")
    fix = f"A fix for {money(mode.fix_cost, show.currency)}" if mode.fix_cost is not None else "A fix"
    if row.payback_months_high is None:
        return f"{fix} pays back in about {row.payback_months:,.1f} months, but at the low end it never would."
    return f"{fix} pays back in about {months.point} months{f' ({months.band})' if months.band else ''}."


def _payback(mode: Mode, row: Any, monthly_cost: float, show: Figures) -> str:
    if not mode.fix_cost:
        return payback(mode, row, show)
    share = 1 if mode.expected_reduction is None else mode.expected_reduction
    saving = money(share * monthly_cost, show.currency)
    return (
        f"A fix is expected to remove {percent(share)} of {money(monthly_cost, show.currency)}, or {saving} a month. "
        f"{money(mode.fix_cost, show.currency)} {OVER} {saving} = {row.payback_months:,.2f}. {payback(mode, row, show)}"
    )


def chain(mode: Mode, month: Month, show: Figures) -> Iterator[Step]:
    """The steps that follow the lines of the strata."""
    summary = month.summary
    period = sentences.period(summary)
    count, rate = show.count(mode.rate, "occurrences"), show.share(mode.rate, "rate_of_conversations")
    if mode.rate.occurrences is None:
        yield "Occurrences", f"Unknown until failures are given modes, and at most {count.high} {period}."
    else:
        if not mode.cases:
            yield "Counted", f"No case in {plural(sum(row.reads for row in month.strata), 'read')}."
        elif mode.rate.basis == "projection":
            yield from _projected(mode, summary, show)
        else:
            yield from _shared_out(mode, month)
        everything = plural(summary.covered_conversations, "conversation")
        yield "Occurrences", f"{count} {period}: {rate.point} of all {everything}."
    if mode.cost:
        yield from _priced(mode, period, show)
        row, monthly_cost = mode.cost, mode.cost.cost_pace
        if month.has_run_rate and mode.run_rate and mode.run_rate.cost is not None:
            yield "Run rate", " ".join(_run_rate(mode, month, show))
            row, monthly_cost = mode.run_rate, mode.run_rate.cost
        if row.payback_months is not None:
            yield "Payback", _payback(mode, row, monthly_cost, show)
    elif mode.constraint:
        yield "Limit", constraint_state(mode, show)
    else:
        yield "Price", "None has been given, which is not the same as free."
    fragile = f" {sentences.FRAGILE.capitalize()}" if mode.rate.fragile else ""
    yield f"Basis: {mode.rate.basis}", mode.rate.basis_reason + fragile
