"""`failcost check`."""

from pathlib import Path

import click

from failcost.cli.options import workspace_argument


@click.command()
@workspace_argument
@click.option("--ask", is_flag=True, help="Put the open questions here, and write the answers to failcost.toml.")
def check(folder: Path, ask: bool) -> None:
    """Say how the inputs are read, and what is wrong. Without --ask, it writes nothing."""
    from failcost.cli.findings import print_findings
    from failcost.cli.interview import put_questions
    from failcost.inputs.options import check_input_settings
    from failcost.orchestration.dry_run import dry_run
    from failcost.orchestration.registry import INPUTS
    from failcost.workspace.folder import Workspace

    asked: set[str] = set()
    while True:
        workspace = Workspace.open(folder)
        check_input_settings(workspace.settings, INPUTS)
        result = dry_run(workspace)
        faults = [fault for finding in result.findings for fault in finding.faults]
        if not (ask and put_questions(workspace, faults, asked)):
            break
    if not print_findings(workspace, result):
        raise SystemExit(1)
