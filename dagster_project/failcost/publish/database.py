"""Writes the published tables to a new DuckDB file, typed, ordered and commented."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from pathlib import Path

from failcost.text.sql import identifier, literal
from failcost.workspace.tables import Table
from failcost.workspace.warehouse import Connection


def as_published(table: Table, published_at: datetime) -> str:
    """SQL for a warehouse table's rows with the published columns, types and order."""
    # A table's own published_at, where it has one, comes before this run's.
    stamped = f"select *, {literal(published_at.isoformat())} as published_at from {table.name}"
    columns = ", ".join(f"{identifier(each.name)}::{each.sql_type} as {identifier(each.name)}" for each in table.fields)
    return f"select {columns} from ({stamped}) order by {', '.join(identifier(each.name) for each in table.key)}"


def stage_database(
    connection: Connection, tables: Iterable[Table], path: Path, published_at: datetime, private: Mapping[str, str]
) -> None:
    """Copy the warehouse's tables of the same names to `path`, in a format that 1.x clients open.

    `private` has queries by `schema.table`, for failcost's own use.
    """
    statements = [f"attach {literal(path)} as staged (storage_version 'v1.0.0')", "begin"]
    for table in tables:
        target = f"staged.main.{table.name}"
        statements += [
            f"create table {target} as {as_published(table, published_at)}",
            f"comment on table {target} is {literal(table.comment)}",
            *(f"comment on column {target}.{identifier(f.name)} is {literal(f.comment)}" for f in table.fields),
        ]
    for name, query in private.items():
        statements += [f"create schema staged.{name.partition('.')[0]}", f"create table staged.{name} as {query}"]
    connection.execute("; ".join([*statements, "commit", "detach staged"]))
