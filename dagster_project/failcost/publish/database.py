"""Writes the published tables to a new DuckDB file, typed, ordered and commented."""

from collections.abc import Iterable
from datetime import datetime
from pathlib import Path

from failcost.text.sql import identifier, literal
from failcost.workspace.tables import Table
from failcost.workspace.warehouse import Connection


def stage_database(connection: Connection, tables: Iterable[Table], path: Path, published_at: datetime) -> None:
    """Copy the warehouse's tables of the same names to `path`, in a format that 1.x clients open."""
    statements = [f"attach {literal(path)} as staged (storage_version 'v1.0.0')", "begin"]
    for table in tables:
        target = f"staged.main.{table.name}"
        names = [identifier(field.name) for field in table.fields]
        types = ", ".join(f"{name} {field.sql_type}" for name, field in zip(names, table.fields, strict=True))
        # A table's own published_at, where it has one, comes before this run's.
        stamped = f"select *, {literal(published_at.isoformat())} as published_at from {table.name}"
        rows = f"select {', '.join(names)} from ({stamped})"
        statements += [
            f"create table {target} ({types})",
            f"insert into {target} {rows} order by {', '.join(names[: len(table.key)])}",
            f"comment on table {target} is {literal(table.comment)}",
            *(f"comment on column {target}.{identifier(f.name)} is {literal(f.comment)}" for f in table.fields),
        ]
    connection.execute("; ".join([*statements, "commit", "detach staged"]))
