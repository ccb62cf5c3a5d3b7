"""Commands that take a publication elsewhere."""

import json
from pathlib import Path

import click

from failcost.cli.options import workspace_argument
from failcost.errors import FailcostError
from failcost.text.formatting import plural


@click.command()
@workspace_argument
@click.option("--format", "kind", type=click.Choice(["csv", "parquet", "xlsx"]), default="csv", show_default=True)
@click.option("--output", type=click.Path(file_okay=False, path_type=Path), help="A folder. Default: DIR/export.")
@click.option("--table", "names", multiple=True, metavar="NAME", help="Only this table. May be repeated.")
def export(folder: Path, kind: str, output: Path | None, names: tuple[str, ...]) -> None:
    """Write the published tables as CSV, Parquet or xlsx."""
    from failcost.publish.delivery.export import export_tables
    from failcost.publish.tables import TABLES
    from failcost.workspace.folder import Workspace
    from failcost.workspace.published import open_publication

    if unknown := [name for name in names if name not in TABLES]:
        raise click.UsageError(f"There is no table {unknown[0]}. The tables are {', '.join(TABLES)}.")
    workspace, output = Workspace.open(folder), output or folder / "export"
    if output.resolve().is_relative_to(workspace.inputs):
        raise click.UsageError("Files under inputs/ are read as inputs. Choose another --output.")
    tables = [TABLES[name] for name in dict.fromkeys(names or TABLES)]
    with open_publication(workspace) as connection:
        written = export_tables(connection, tables, kind, output)
    click.echo(f"Wrote {plural(len(tables), 'table')} to {written[0] if len(written) == 1 else output}")


@click.command()
@workspace_argument
def validations(folder: Path) -> None:
    """Write Great Expectations' results as a web page."""
    from failcost.publish.report.page import render_validations
    from failcost.workspace.folder import Workspace, write_atomically
    from failcost.workspace.published import open_publication, validations_path

    workspace = Workspace.open(folder)
    with open_publication(workspace) as connection:
        page = render_validations(connection, json.loads(validations_path(workspace).read_bytes()))
    write_atomically(folder / "validations.html", page)
    click.echo(f"Wrote {folder / 'validations.html'}")


@click.command("test-notifications")
@workspace_argument
def notify(folder: Path) -> None:
    """Send a test message to each notification target."""
    from failcost.publish.delivery.ledger import DeliveryError
    from failcost.publish.delivery.messages import Message, send
    from failcost.workspace.folder import Workspace

    workspace = Workspace.open(folder)
    if not workspace.settings.notifications.urls:
        raise FailcostError("There is no target. Set urls under [notifications] in failcost.toml.")
    problems = []
    for target in workspace.settings.notifications.urls:
        try:
            send(target, Message(f"failcost, {workspace.root.name}: a test", "Alerts will arrive here.", "info"))
            click.echo(f"Sent to {target}")
        except DeliveryError as error:
            problems.append(f"Could not notify {target}: {error}.")
    if problems:
        raise FailcostError("\n".join(problems))
