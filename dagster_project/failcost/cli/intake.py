"""`failcost check` and `failcost forget`."""

from datetime import datetime
from pathlib import Path

import click

from failcost.cli.options import MONTH, say, workspace_argument


@click.command()
@workspace_argument
def check(folder: Path) -> None:
    """Read the inputs, and say what was understood and what is wrong. Writes nothing."""
    from failcost.cli.findings import print_findings
    from failcost.workspace.folder import Workspace

    if not print_findings(Workspace.open(folder)):
        raise SystemExit(1)


@click.command()
@workspace_argument
@click.option("--month", type=MONTH, metavar="YYYY-MM", help="The month to drop. No file may still hold it.")
@click.option(
    "--file", metavar="PATH", help="Drop what is kept of one removed or overwritten file, named as in `check`."
)
def forget(folder: Path, month: datetime | None, file: str | None) -> None:
    """Drop stored rows whose files are gone, and publish."""
    from failcost import pipeline
    from failcost.history.forgetting import Forget, forgetting
    from failcost.sampling.records import folder as draws_folder
    from failcost.workspace.folder import Workspace

    if (month is None) == (file is None):
        raise click.UsageError("Give either --month or --file.")
    workspace = Workspace.open(folder)
    with workspace.lock(), forgetting(Forget(month.date() if month else None, file)):
        pipeline.run(folder, force=True, say=say)
        for record in draws_folder(workspace).glob(f"*-{month:%Y-%m}.json") if month else ():
            record.unlink()
