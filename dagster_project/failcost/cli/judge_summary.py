"""What a run prints about a month's leads, segments and judges."""

from typing import Any

import click

from failcost.cli.terminal import heading, paragraph, table
from failcost.text import leads
from failcost.text.formatting import UNKNOWN, Figures, percent, plural
from failcost.workspace.published import rows
from failcost.workspace.warehouse import Connection

_MOST_LEADS = 10
_MOST_SEGMENTS = 8
LEAD_ALERTS = ("lead", "lead_confirmed")


def print_leads(connection: Connection, summary: Any, show: Figures, folder: str, *, only_open: bool = False) -> None:
    found = rows(
        connection,
        f"from leads where month = '{summary.month}' and (status = 'unconfirmed' or {not only_open}) "
        "order by status = 'refuted', status, flag_rate / expected_flag_rate desc, segment, value, surface",
    )
    if found:
        heading(f"Leads in {summary.month:%B}: where a surface fires unusually often")
    for row in found[:_MOST_LEADS]:
        paragraph(f"{row.status}: {leads.lead(row, show)}", indent="    ")
        if row.command:
            click.echo(f"    {leads.command_in(row.command, folder)}")
    if len(found) > _MOST_LEADS:
        paragraph(f"The leads table has {len(found) - _MOST_LEADS:,} more.")


def print_segments(connection: Connection, summary: Any, show: Figures) -> None:
    worst = rows(
        connection,
        f"""
        select parts.*, whole.rate_of_conversations as overall
        from segment_rates as parts join mode_rates as whole using (month, mode)
        where month = '{summary.month}' and stands_out
        order by parts.cost desc, parts.occurrences desc, segment, value, mode limit {_MOST_SEGMENTS}
        """,
    )
    body = [
        (
            row.mode,
            leads.where(row),
            str(show.share(row, "rate_of_conversations")),
            percent(row.overall),
            "" if row.cost is None else str(show.money(row, "cost")),
        )
        for row in worst
    ]
    if body:
        heading("Where a mode is worst")
        table(("Mode", "Segment", "Share of its\nconversations", "In the\nmonth", "Cost there"), body, (3,))
        paragraph("These bands lie above the month's rate. The table segment_rates has every segment.")


def print_judges(connection: Connection, summary: Any, show: Figures) -> None:
    judges = rows(connection, f"from judge_quality where month = '{summary.month}' order by mode, judge")
    body = [
        (
            row.judge if row.judge == row.mode else f"{row.judge} ({row.mode})",
            "" if row.judged_share is None else percent(row.judged_share),
            *(
                UNKNOWN if getattr(row, name) is None else str(show.share(row, name))
                for name in ("pooled_recall", "pooled_precision")
            ),
            plural(row.pooled_months, "month"),
        )
        for row in judges
    ]
    if body:
        heading("Judges, each against its own mode")
        table(("Judge", "Judged", "Recall", "Precision", "Pooled over"), body, (1,))
