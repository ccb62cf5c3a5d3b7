"""`failcost run`, and the two commands that make a workspace."""

from datetime import datetime
from pathlib import Path

import click

from failcost.cli.options import MONTH, as_typed, bring_up_to_date, missing_rows_option, workspace_argument

_STRICT_EXIT = 3


@click.command()
@workspace_argument
@click.option("--month", type=MONTH, metavar="YYYY-MM", help="The month to print. Default: the latest.")
@click.option("--strict", is_flag=True, help="Exit with 3 on a warning or an error: in --month, or else in any month.")
@click.option("--engine", type=click.Choice(["duckdb", "spark"]), help="What counts the traffic. Default: the setting.")
@click.option("--master", "spark_master", metavar="URL", help="Spark's master, such as spark://host:7077.")
@missing_rows_option
@click.option("--force", is_flag=True, help="Run even when nothing is new, and count all traffic again.")
@click.option("--verbose", is_flag=True, help="Show Dagster's and dbt's logs.")
def run(folder: Path, month: datetime | None, strict: bool, **options: object) -> None:
    """Bring all months up to date, publish, and print one."""
    from failcost.cli.summary import print_summary
    from failcost.workspace.folder import Workspace
    from failcost.workspace.published import open_publication, rows

    bring_up_to_date(folder, **options)
    workspace = Workspace.open(folder)
    print_summary(workspace, month.date() if month else None)
    if strict:
        with open_publication(workspace) as connection:
            raised = {row.month for row in rows(connection, "select month from alerts where severity != 'info'")}
        if raised & {month.date(), None} if month else raised:
            raise SystemExit(_STRICT_EXIT)


@click.command()
@workspace_argument
@click.option("--verbose", is_flag=True, help="Show Dagster's and dbt's logs.")
@click.pass_context
def demo(context: click.Context, folder: Path, verbose: bool) -> None:
    """Write the worked example into DIR and run it."""
    from failcost.demo import FIRST_MONTH, write_demo
    from failcost.demo.transcripts import draw_unread

    write_demo(folder)
    context.invoke(run, folder=folder, month=FIRST_MONTH, verbose=verbose)
    draw_unread(folder)
    click.echo(f"\nThat is the demo's first month. To print its latest: failcost run {as_typed(folder)}")
    click.echo(f"The report on its latest month is ready to open: {folder / 'report.html'}")
    click.echo(f"Some of December's conversations are waiting to be read: failcost review {as_typed(folder)}")


@click.command()
@workspace_argument
def init(folder: Path) -> None:
    """Make an empty workspace, with settings and input templates."""
    from failcost.inputs.templates import write_templates

    for path in write_templates(folder):
        click.echo(f"Wrote {path}")
    click.echo(f"Put your log in {folder / 'inputs'}, as conversations.csv or messages.csv.")
    click.echo(f"Then see what is understood of it: failcost check {as_typed(folder)}")
