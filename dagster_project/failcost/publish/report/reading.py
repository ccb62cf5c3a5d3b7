"""Reads the rows that a page shows, from the warehouse or from a publication."""

from collections import defaultdict
from collections.abc import Iterable
from types import SimpleNamespace
from typing import Any

from failcost.publish.tables import TABLES
from failcost.text.sql import identifier
from failcost.workspace.warehouse import Connection


def read(connection: Connection, table: str, where: str = "true", order: str = "all", **values: Any) -> list[Any]:
    """Rows with their published columns as attributes. In `where` the table is `rows`, and `$name` is a value."""
    fields = [field for field in TABLES[table].fields if field.name != "published_at"]
    columns = ", ".join(f"{identifier(f.name)}::{f.sql_type} as {identifier(f.name)}" for f in fields)
    found = connection.execute(f"from (select {columns} from {table}) as rows where {where} order by {order}", values)
    names = [field.name for field in fields]
    return [SimpleNamespace(**dict(zip(names, row, strict=True))) for row in found.fetchall()]


def grouped(rows: Iterable[Any], column: str) -> dict[Any, list[Any]]:
    """A value with no rows has an empty list."""
    groups = defaultdict(list)
    for row in rows:
        groups[getattr(row, column)].append(row)
    return groups
