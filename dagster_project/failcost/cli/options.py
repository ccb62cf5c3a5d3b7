"""Arguments that several commands share."""

from pathlib import Path

import click

workspace_argument = click.argument(
    "folder", metavar="[DIR]", default=".", type=click.Path(file_okay=False, path_type=Path)
)
MONTH = click.DateTime(["%Y-%m"])


def say(line: str) -> None:
    """Progress goes to standard error, so that results can be piped."""
    click.secho(line, err=True, dim=True)
