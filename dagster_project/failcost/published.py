"""Reads the published tables, without pandas: printing a month must start fast."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from types import SimpleNamespace
from typing import Any

from failcost.errors import FailcostError
from failcost.warehouse import Connection, connect
from failcost.workspace import Workspace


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
