"""`failcost history`, `failcost undo` and `failcost forget`."""

from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

import click

from failcost.cli import terminal
from failcost.cli.options import MONTH, bring_up_to_date, missing_rows_option, workspace_argument
from failcost.text.formatting import listed, plural

if TYPE_CHECKING:
    from failcost.history.catalog import Catalog

_COUNTS = ("added", "changed", "withdrawn", "kept")


def _lines(catalog: "Catalog") -> list[list[str]]:
    rows, taken_back = {}, catalog.taken_back
    for name, history in catalog.inputs.items():
        for number, version in history.versions.items():
            answers = [f"{answer} in {month}" for month, answer in sorted(version.answers.items())]
            counts = [f"{version.counts[each]:,}" if each in version.counts else "" for each in _COUNTS]
            notes = [f"answered {listed(answers)}"] * bool(answers)
            rows[number] = version.recorded_at, [name, version.source, version.change, *counts], notes
    for action in catalog.actions:
        what = f"undo {action.undoes}" if action.undoes else "forget"
        notes = [f"erased {plural(sum(action.erased_rows.values()), 'row')}"] * bool(action.forgot)
        rows[action.number] = action.recorded_at, ["", action.forgot or "", what, *[""] * len(_COUNTS)], notes
    for number in taken_back.keys() & rows.keys():
        rows[number][2].append(f"taken back by {taken_back[number]}")
    return [
        [str(n), f"{at:%Y-%m-%d %H:%M}", *cells, "; ".join(notes)] for n, (at, cells, notes) in sorted(rows.items())
    ]


@click.command()
@workspace_argument
def history(folder: Path) -> None:
    """List each version of each source. It counts the rows that each added, changed and withdrew."""
    from failcost.history.opening import open_catalog
    from failcost.orchestration.dry_run import scratch_files
    from failcost.orchestration.registry import INPUTS
    from failcost.workspace.folder import Workspace

    with scratch_files(Workspace.open(folder)) as files:
        lines = _lines(open_catalog(files, INPUTS))
    if not lines:
        return terminal.paragraph("Nothing has been recorded yet. A run records its inputs when it publishes.")
    headers = ["Version", "Recorded (UTC)", "Input", "Source", "Change", *map(str.capitalize, _COUNTS), "Note"]
    terminal.table(headers, lines, (0, 5, 6, 7, 8))


@click.command()
@click.argument("words", nargs=-1, required=True, metavar="[DIR] VERSION")
@missing_rows_option
def undo(words: tuple[str, ...], missing_rows: str | None) -> None:
    """Take one version back, and publish. `failcost history` gives its number. An undo can be taken back too."""
    if len(words) > 2 or not words[-1].isdecimal():
        raise click.UsageError("Give the version as its number in `failcost history`.")
    bring_up_to_date(Path(words[0] if len(words) == 2 else "."), undo=int(words[-1]), missing_rows=missing_rows)
    terminal.paragraph(f"Took back version {words[-1]}. No file in inputs/ was changed.")


@click.command()
@workspace_argument
@click.option("--month", type=MONTH, metavar="YYYY-MM", help="The month to erase. No file may still hold it.")
@click.option("--file", metavar="PATH", help="Erase what a source no longer holds. Name it as `history` does.")
@missing_rows_option
@click.option("--yes", is_flag=True, help="Do not ask for confirmation.")
def forget(folder: Path, month: datetime | None, file: str | None, missing_rows: str | None, yes: bool) -> None:
    """Erase stored rows for good, and publish. It shows what it will erase, and asks first."""
    from failcost.history.updating import Instructions
    from failcost.orchestration.dry_run import would_become
    from failcost.workspace.folder import Workspace

    if (month is None) == (file is None):
        raise click.UsageError("Give either --month or --file.")
    workspace = Workspace.open(folder)
    if file and Path(file).resolve().is_relative_to(workspace.inputs):  # as a shell completes it
        file = Path(file).resolve().relative_to(workspace.root).as_posix()
    told = {"forget_month": month and f"{month:%Y-%m}", "forget_file": file, "missing_rows": missing_rows}
    with workspace.lock():
        action = would_become(workspace, Instructions(**told)).actions[-1]  # type: ignore[arg-type]
        erased = [f"{plural(rows, 'row')} of {name}" for name, rows in action.erased_rows.items()]
        if erased:
            draws = " and its draws" * bool(month)
            terminal.paragraph(f"This erases {action.forgot}{draws} for good: {listed(erased, 10)}.")
            if not yes:
                click.confirm("Erase them? (--yes skips this question)", abort=True)
        else:
            terminal.paragraph(f"The rows of {action.forgot} have been erased already. Finishing that.")
        bring_up_to_date(folder, **told)
