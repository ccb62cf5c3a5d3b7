"""One mode's steps from a count to money, with its own numbers."""

from collections.abc import Iterator
from typing import Any

from failcost.publish import monthly_sentences as sentences
from failcost.publish.report.decision import constraint_state, payback
from failcost.publish.report.months import POOL, Mode
from failcost.text.formatting import Figures, percent, plural

Step = tuple[str, str]


def _counted(mode: Mode, summary: Any) -> str:
    counts = []
    if summary.coded_failures and mode.workings:
        counts.append(
            f"{mode.workings.coded_cases:,} of {plural(summary.coded_failures, 'failure')} read from the pool"
        )
    audit = mode.recall.get(POOL)
    if audit and (audit.audit_cases or summary.method == "measured"):
        counts.append(f"{audit.audit_cases:,} of {plural(summary.audit_failures, 'failure')} in the random audit")
    return f"{', and '.join(counts)}." if counts else "No failure has been given this mode."


def _measured(mode: Mode, summary: Any, show: Figures) -> Iterator[Step]:
    if mode.workings.caught_occurrences is None:
        yield "Scaled", f"The audit's {summary.audit_size:,} reads stand for all {summary.covered_conversations:,}."
        return
    caught, audit = show.count(mode.workings, "caught_occurrences"), mode.recall.get(POOL)
    yield "In the pool", f"Weighted by intent, that is {caught} of the {summary.nominated:,} flagged conversations."
    rest, cases = summary.conversations - summary.nominated, audit.audit_cases - audit.caught if audit else 0
    if cases:
        missed = float(f"{mode.rate.occurrences - mode.workings.caught_occurrences:.2g}")
        yield "Outside it", f"{plural(cases, 'audit case')} had no flag: about {missed:,.0f} of the other {rest:,}."
    elif rest:
        yield "Outside it", f"No audit case was unflagged. The band allows for some among the other {rest:,}."


def _projected(mode: Mode, summary: Any, show: Figures) -> Iterator[Step]:
    if mode.workings.projected_occurrences:
        yield "Weighted", f"By intent, that is {show.share(mode.workings, 'weighted_share')} of failures."
        yield (
            "Scaled",
            f"The audit found {percent(summary.failure_rate)} of conversations failing, or about "
            f"{float(f'{summary.failing_conversations:.2g}'):,.0f}. The mode is taken to have the same share of those.",
        )
        yield "Floor", f"The flags caught {show.count(mode.rate, 'floor_occurrences')}."


def _priced(mode: Mode, period: str, show: Figures) -> Iterator[Step]:
    row, exact = mode.cost, Figures(show.currency, rounded=False)
    parts = []
    if row.per_occurrence is not None:
        parts.append(f"{exact.money(row, 'per_occurrence')} for each occurrence")
    if row.per_handoff is not None:
        handoffs = show.count(row, "escalations")
        yield "Handed off", "Unknown." if row.escalations is None else f"{handoffs} of them went to a person."
        parts.append(f"{exact.money(row, 'per_handoff')} for each handoff")
    source = "This price is assumed." if row.cost_assumed else f"Source: {row.cost_source.rstrip('.')}."
    tail = " A few large losses carry most of that mean." if row.heavy_tail else ""
    yield "Price", f"{', plus '.join(parts)}. {source}{tail}"
    yield "Cost", "Unknown. The alerts say why." if row.cost is None else f"{show.money(row, 'cost')} {period}."
    if row.payback_months is not None:
        yield "Payback", payback(mode, show)


def chain(mode: Mode, summary: Any, show: Figures) -> Iterator[Step]:
    period = sentences.period(summary)
    yield "Counted", _counted(mode, summary)
    count, rate = show.count(mode.rate, "occurrences"), show.share(mode.rate, "rate_of_conversations")
    if mode.rate.occurrences is None:
        yield "Occurrences", f"Unknown until failures are given modes, and at most {count.high} {period}."
    else:
        yield from (_measured if summary.method == "measured" else _projected)(mode, summary, show)
        yield (
            "Occurrences",
            f"{count} {period}: {rate.point} of all {plural(summary.covered_conversations, 'conversation')}.",
        )
    if mode.cost:
        yield from _priced(mode, period, show)
    elif mode.constraint:
        yield "Limit", constraint_state(mode, show)
    else:
        yield "Price", "None has been given, which is not the same as free."
    fragile = f" {sentences.FRAGILE.capitalize()}" if mode.rate.fragile else ""
    yield f"Basis: {mode.rate.basis}", mode.rate.basis_reason + fragile
