"""Reads the published tables, without pandas: printing a month must start fast."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from failcost.errors import FailcostError
from failcost.workspace.folder import Workspace
from failcost.workspace.warehouse import Connection, connect


def report_path(workspace: Workspace) -> Path:
    return workspace.root / "report.html"


def validations_path(workspace: Workspace) -> Path:
    """Great Expectations' results for the published run."""
    return workspace.private / "validations.json"


def staged(workspace: Workspace, output: Callable[[Workspace], Path]) -> Path:
    """Where a run writes an output until it publishes."""
    return workspace.build / output(workspace).name


@contextmanager
def open_publication(workspace: Workspace) -> Iterator[Connection]:
    if not workspace.publication.exists():
        raise FailcostError(f"Nothing is published in {workspace.root} yet. Run `failcost run` first.")
    with closing(connect(workspace.publication, read_only=True)) as connection:
        yield connection


def rows(connection: Connection, query: str) -> list[Any]:
    """Rows with their columns as attributes. Unknown is None."""
    cursor = connection.execute(query)
    names = [column[0] for column in cursor.description]
    return [SimpleNamespace(**dict(zip(names, row, strict=True))) for row in cursor.fetchall()]
