"""`failcost check`."""

from pathlib import Path

import click

from failcost.cli.options import workspace_argument


@click.command()
@workspace_argument
def check(folder: Path) -> None:
    """Read the inputs, and say what was understood and what is wrong. Writes nothing."""
    from failcost.cli.findings import print_findings
    from failcost.workspace.folder import Workspace

    if not print_findings(Workspace.open(folder)):
        raise SystemExit(1)
