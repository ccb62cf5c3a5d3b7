"""What several commands share."""

import shlex
from pathlib import Path
from typing import Any

import click

workspace_argument = click.argument(
    "folder", metavar="[DIR]", default=".", type=click.Path(file_okay=False, path_type=Path)
)
missing_rows_option = click.option(
    "--missing-rows",
    type=click.Choice(["keep", "withdraw"]),
    help="Answer the run's question about rows that a file no longer holds.",
)
MONTH = click.DateTime(["%Y-%m"])


def as_typed(folder: Path) -> str:
    """The workspace in a command that is printed to be copied."""
    return shlex.quote(str(folder))


def say(line: str) -> None:
    """Progress goes to standard error, so that results can be piped."""
    click.secho(line, err=True, dim=True)


def bring_up_to_date(folder: Path, **options: Any) -> None:
    from failcost import pipeline

    pipeline.run(folder, say=say, start_helpers=click.get_current_context().obj, **options)
