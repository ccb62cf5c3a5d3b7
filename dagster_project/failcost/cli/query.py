"""`failcost sql`."""

import csv
import json
import sys
from pathlib import Path

import click

from failcost.cli import terminal
from failcost.errors import FailcostError


def _cell(value: object) -> str:
    return "NULL" if value is None else f"{value:.10g}" if isinstance(value, float) else str(value)


@click.command()
@click.argument("words", nargs=-1, required=True, metavar="[DIR] QUERY")
@click.option("--format", "output", type=click.Choice(["table", "csv", "json"]), default="table", show_default=True)
def sql(words: tuple[str, ...], output: str) -> None:
    """Query the published tables. `show tables` lists them."""
    import duckdb

    from failcost.text.spreadsheets import escape_formula
    from failcost.workspace.folder import Workspace
    from failcost.workspace.published import open_publication

    if len(words) > 2:
        raise click.UsageError("Put the query in quotes.")
    with open_publication(Workspace.open(Path(words[0] if len(words) == 2 else "."))) as connection:
        try:
            cursor = connection.execute(words[-1])
            names, body = [column[0] for column in cursor.description or []], cursor.fetchall()
        except duckdb.Error as error:
            raise FailcostError(str(error)) from None
    if output == "csv":
        csv.writer(sys.stdout, lineterminator="\n").writerows([names, *(map(escape_formula, row) for row in body)])
    elif output == "json":
        click.echo(json.dumps([dict(zip(names, row, strict=True)) for row in body], default=str, indent=1))
    else:
        terminal.table([" ".join(name.split()) for name in names], [[_cell(value) for value in row] for row in body])
