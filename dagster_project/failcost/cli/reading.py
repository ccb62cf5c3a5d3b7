"""`failcost draw` and `failcost plan`: what to read."""

from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

import click

from failcost.cli import terminal
from failcost.cli.options import MONTH, as_typed, bring_up_to_date, workspace_argument
from failcost.text.formatting import Figures, plural

if TYPE_CHECKING:
    from failcost.sampling.drawing import Drawn

_LARGEST_DRAW = 100_000


def _segment(context: click.Context, option: click.Parameter, text: str | None) -> tuple[str, str] | None:
    if text is None:
        return None
    segment, equals, value = text.partition("=")
    if not equals:
        raise click.BadParameter("write it as SEGMENT=VALUE, such as release=2.1")
    return segment, value


def _print_drawn(drawn: "Drawn", folder: Path, root: Path, is_plain: bool) -> None:
    record = drawn.draw
    terminal.paragraph(
        f"The {record.arm} draw of {record.month} has {plural(len(record.conversation_ids), 'conversation')}"
        + f", from {record.population:,}" * (is_plain or record.arm == "audit")
        + f" (seed {record.seed})."
    )
    if drawn.worksheet:
        click.echo(f"Wrote {plural(drawn.new_rows, 'row')} to {folder / drawn.worksheet.relative_to(root)}")
    if drawn.second_worksheet:
        second = folder / drawn.second_worksheet.relative_to(root)
        click.echo(f"A second reviewer reads {len(record.overlap_ids):,} of them. Wrote that sheet to {second}")


@click.command()
@click.argument("arm", type=click.Choice(["all", "audit", "coding"]))
@workspace_argument
@click.option("--month", type=MONTH, required=True, metavar="YYYY-MM")
@click.option(
    "--size", type=click.IntRange(1, _LARGEST_DRAW), help="Reads in all. A larger size later extends the draw."
)
@click.option("--where", callback=_segment, metavar="SEGMENT=VALUE", help="Draw more reads in this one segment.")
@click.option("--min-per-intent", type=click.IntRange(0), help="Coding reads that every intent gets first. Default: 2.")
@click.option("--overlap", type=click.FloatRange(0, 1), help="The share that a second reviewer reads too, such as 0.2.")
@click.option("--seed", type=click.IntRange(0), help="Default: 1. It is recorded with the draw.")
@click.option("--format", "sheet_format", type=click.Choice(["xlsx", "csv"]), default="xlsx", show_default=True)
def draw(
    arm: str,
    folder: Path,
    month: datetime,
    size: int | None,
    where: tuple[str, str] | None,
    min_per_intent: int | None,
    overlap: float | None,
    seed: int | None,
    sheet_format: str,
) -> None:
    """Choose conversations to read, and write worksheets.

    `all` spends one budget of reads, 250 by default, where it buys most. `audit` is a simple random sample of all
    traffic, and `coding` is a sample of the pool, by intent.
    """
    from failcost.orchestration.blank_sheets import BlankSheets
    from failcost.sampling.drawing import draw_sample
    from failcost.sampling.selection import Request
    from failcost.workspace.folder import Workspace

    if min_per_intent is not None and (arm != "coding" or where):
        raise click.UsageError("--min-per-intent is for `draw coding` on a whole month.")
    workspace = Workspace.open(folder)
    with workspace.lock():
        if not (blank := BlankSheets.if_all_that_is_new(workspace)):
            blank = BlankSheets.before_a_run(workspace)
            bring_up_to_date(folder, force=not workspace.build_published.exists())
        request = Request(arm, month.date(), size, min_per_intent, seed, where)
        arms = draw_sample(workspace, request, sheet_format, overlap, blank.ids)
        blank.save_with(workspace, arms)
    for drawn in arms:
        _print_drawn(drawn, folder, workspace.root, arm != "all" and not where)
    if not any(drawn.worksheet for drawn in arms):
        terminal.paragraph("All of them are on a sheet already. A larger --size adds more.")
        return
    terminal.paragraph("Give every row a verdict, passes too, and every failure a mode.")
    typed = as_typed(folder)
    click.echo(f"Read them with `failcost review {typed}`, or fill in the sheets and then `failcost run {typed}`.")


@click.command()
@workspace_argument
def plan(folder: Path) -> None:
    """Say what to read next, and what that could settle."""
    from failcost.cli.judge_summary import print_leads
    from failcost.sampling.records import PLAIN, STEERED, recorded_draws
    from failcost.workspace.folder import Workspace
    from failcost.workspace.published import open_publication, rows

    bring_up_to_date(folder)
    workspace = Workspace.open(folder)
    with open_publication(workspace) as connection:
        months = rows(connection, "from monthly_summary order by month")
        steps = rows(connection, "from reading_plan order by not worth_it, audit_reads + coding_reads, decision")
        for month in months[-2:]:
            print_leads(connection, month, Figures(month.currency, rounded=False), str(folder), only_open=True)
    rated = [month for month in months if month.method]
    if months and not months[-1].method:
        terminal.heading(f"{months[-1].month:%B %Y} has no rates")
        month = f"{months[-1].month:%Y-%m}"
        if any((each.arm, each.month) == ("audit", month) for each in recorded_draws(workspace)):
            click.echo(f"Its audit is drawn. Fill in the sheet, or read it here: failcost review {as_typed(folder)}")
        else:
            click.echo(f"Start with a draw: failcost draw all {as_typed(folder)} --month {month}")
    if not rated:
        return
    latest = rated[-1]
    month = f"{latest.month:%Y-%m}"
    draws = [each for each in recorded_draws(workspace) if each.month == month]
    drawn = {each.arm: len(each.ids_of(PLAIN)) for each in draws}
    drawn["all"] = sum(len(each.ids_of(PLAIN, STEERED)) for each in draws)
    terminal.heading(f"{latest.month:%B %Y}: {plural(len(steps), 'open decision')}")
    for step in steps:
        terminal.paragraph(step.reason)
        # A draw gives conversations, and a plan for a sheet of failures counts failures.
        coding_reads = step.coding_reads if latest.coding_sheet == "all_reads" else 0
        arms = {"audit": step.audit_reads or 0, "coding": coding_reads or 0}
        for arm, more in ({"all": sum(arms.values())} if latest.steered else arms).items():
            if more:
                size = drawn.get(arm, 0) + more
                click.echo(f"    failcost draw {arm} {as_typed(folder)} --month {month} --size {size}")
    if not steps:
        terminal.paragraph("No rank, limit, payback or fix check is open that reads of this month could change.")
