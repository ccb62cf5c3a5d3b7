"""What a run prints: one month's ranking, constraints and alerts."""

import os
from datetime import date
from functools import partial
from typing import Any

from failcost.cli.judge_summary import LEAD_ALERTS, print_judges, print_leads, print_segments
from failcost.cli.routing_summary import print_routing
from failcost.cli.terminal import heading, paragraph, table
from failcost.publish import monthly_sentences as sentences
from failcost.text.formatting import Figures, money, percent, plural, span, whole
from failcost.workspace.folder import Workspace
from failcost.workspace.published import open_publication, rows
from failcost.workspace.tables import UNCLASSIFIED
from failcost.workspace.warehouse import Connection


def _exact(summary: Any) -> Figures:
    return Figures(summary.currency, rounded=False)


def _print_traffic(summary: Any) -> None:
    heading(f"{summary.month:%B %Y}: {plural(summary.conversations, 'conversation')}")
    if coverage := sentences.coverage(summary):
        paragraph(coverage)
    if summary.method is None:
        paragraph("This month has no rates. The alerts say why.")
        return
    paragraph(f"{sentences.failure_rate(summary, _exact(summary))} {sentences.confidence(summary)}")


def _print_modes(connection: Connection, summary: Any) -> None:
    modes = rows(
        connection,
        f"""
        select rates.*, costs.* exclude (month, mode, basis), costs.mode is not null as priced, ordinal.level
        from mode_rates as rates
        left join cost_ranking as costs using (month, mode)
        left join ordinal_list as ordinal using (month, mode)
        where month = '{summary.month}' and (priced or ordinal.mode is not null)
        order by priced desc, rank, occurrences desc, mode
        """,
    )
    remainder = [mode for mode in modes if mode.mode == UNCLASSIFIED and not mode.priced]
    modes = [sentences.without_remainder(mode) for mode in modes if mode not in remainder]
    if modes:
        _print_ranking(sentences.without_remainder(summary), modes)
    for rate in remainder:
        uncoded = rows(connection, f"from mode_cases where month = '{summary.month}' and mode = '{rate.mode}'")
        paragraph(sentences.remainder(rate, [case.conversation_id for case in uncoded], _exact(summary)))
    ranking = [mode for mode in modes if mode.priced]
    run_rates = rows(connection, f"from run_rates where month = '{summary.month}' and cost is not null order by rank")
    decided_on = ranking
    if sentences.has_run_rate(summary, run_rates):
        _print_run_rates(summary, decided_on := run_rates)
    for sentence in filter(None, (sentences.open_top_rank(decided_on), sentences.awaiting_reads(ranking))):
        paragraph(sentence)


def _print_run_rates(summary: Any, run_rates: list[Any]) -> None:
    price = partial(money, currency=summary.currency)
    heading("Run rate: what a month costs from now on")
    body = [(r.mode, price(r.cost), span(r.cost_low, r.cost_high, price), sentences.window(r)) for r in run_rates]
    table(("Mode", "Cost\na month", "Band", "Pooled over"), body, (1,))
    if sentences.is_part(summary) and any(rate.months == 1 for rate in run_rates):
        paragraph("A run rate from a part of one month assumes that the rest of the month is like that part.")


def _print_ranking(summary: Any, modes: list[Any]) -> None:
    price = partial(money, currency=summary.currency)
    body = [
        (
            mode.mode,
            percent(mode.rate_of_conversations),
            whole(mode.occurrences),
            span(mode.occurrences_low, mode.occurrences_high, whole),
            "" if mode.floor_occurrences is None else whole(mode.floor_occurrences),
            price(mode.cost) if mode.priced else f"level {mode.level}" if mode.level else "no price",
            span(mode.cost_low, mode.cost_high, price),
            mode.basis + " *" * mode.fragile,
        )
        for mode in modes
    ]
    heading("Failure modes, costliest first")
    when = "so far" if sentences.is_part(summary) else "a month"
    table(
        ("Mode", "Share of\nconversations", f"Occurrences\n{when}", "Band", "Floor", f"Cost\n{when}", "Band", "Basis"),
        body,
        (1, 2, 4, 5),
    )
    if summary.cost is not None:
        paragraph(sentences.total_cost(summary, _exact(summary)))
    for basis, meaning in sentences.BASES.items():
        if any(mode.basis == basis or (basis == "floor" and mode.floor_occurrences is not None) for mode in modes):
            paragraph(f"{basis}: {meaning}")
    if any(mode.fragile for mode in modes):
        paragraph(f"*: {sentences.FRAGILE}")


def _print_constraints(connection: Connection, month: date) -> None:
    body = [
        (
            row.mode,
            whole(row.cases_read),
            percent(row.rate_of_conversations),
            span(row.rate_of_conversations_low, row.rate_of_conversations_high, percent),
            "none" if row.max_rate is None else percent(row.max_rate),
            row.status,
        )
        for row in rows(connection, f"from constraint_list where month = '{month}'")
    ]
    if body:
        heading("Constraints, never priced")
        table(("Mode", "Cases\nread", "Share of\nconversations", "Band", "Limit", "Status"), body, (1, 2, 4))


def _print_alerts(connection: Connection, month: date | None) -> None:
    alerts = rows(connection, "from alerts order by severity != 'error', severity = 'info', code, subject")
    shown = [alert for alert in alerts if alert.month in (month, None)]
    heading("Alerts" if shown else "No alerts")
    if leads := [alert for alert in shown if alert.code in LEAD_ALERTS]:
        paragraph(f"warning lead: {plural(len(leads), 'lead')}, listed above.", indent="    ")
    for alert in (alert for alert in shown if alert not in leads):
        paragraph(f"{alert.severity} {alert.code}: {alert.message}", indent="    ")
    if len(shown) < len(alerts):
        paragraph(f"Other months have {plural(len(alerts) - len(shown), 'alert')}: see --month, or the alerts table.")


def print_summary(workspace: Workspace, month: date | None) -> None:
    """Print `month`, or the latest."""
    with open_publication(workspace) as connection:
        months = {row.month: row for row in rows(connection, "from monthly_summary order by month")}
        rated = [each for each, row in months.items() if row.method]
        month = month or max(months, default=None)
        if month and month in months:
            _print_traffic(months[month])
            if rated and month not in rated:
                paragraph(f"For the latest month with rates, add --month {max(rated):%Y-%m}.")
            _print_modes(connection, months[month])
            _print_constraints(connection, month)
            print_leads(connection, months[month], _exact(months[month]), os.path.relpath(workspace.root))
            for section in (print_segments, print_judges):
                section(connection, months[month], _exact(months[month]))
        elif month:
            heading(f"{month:%B %Y} has no conversations")
            paragraph(f"Months with traffic: {', '.join(f'{each:%Y-%m}' for each in months) or 'none'}.")
        print_routing(connection)
        _print_alerts(connection, month)
