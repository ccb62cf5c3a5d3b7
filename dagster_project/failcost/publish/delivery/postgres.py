"""Copies the published tables to PostgreSQL in one transaction.

Rows are deleted and copied in, and no table is dropped. So readers never wait, and their views and grants stay.
"""

import tempfile
from pathlib import Path
from typing import Any

from failcost.publish.delivery.ledger import DeliveryError
from failcost.publish.tables import TABLES
from failcost.settings.delivery import Postgres, reveal
from failcost.text.sql import identifier, literal
from failcost.workspace.tables import Table
from failcost.workspace.warehouse import Connection

_OWNED = " Published by failcost."
_TYPES = {"varchar": "text", "double": "double precision"}
_WAIT_SECONDS = 15
_BLOCK_BYTES = 1 << 20


def _connect(url: str) -> Any:
    """The driver's messages can quote a mistyped password, so only the server's own reply is passed on."""
    import psycopg

    try:
        options = psycopg.conninfo.conninfo_to_dict(url.replace("postgresql+psycopg://", "postgresql://", 1))
        options = {"connect_timeout": _WAIT_SECONDS, **options, "client_encoding": "utf8"}
        return psycopg.connect(psycopg.conninfo.make_conninfo(**options))  # type: ignore[arg-type]
    except psycopg.OperationalError as error:
        problem = str(error).partition("FATAL:")[2].strip().partition("\n")[0] or "the server could not be reached"
    except (psycopg.Error, ValueError):
        problem = "it does not hold an address such as postgresql://user:password@host/database"
    raise DeliveryError(problem)


def _declare(cursor: Any, target: str, table: Table) -> None:
    comment, columns = cursor.execute(
        """
        select obj_description(oid, 'pg_class'), array(select attname::text from pg_attribute where attrelid = oid)
        from (select to_regclass(%s)::oid as oid) as found
        """,
        [target],
    ).fetchone()
    if columns and not (comment or "").endswith(_OWNED):
        raise DeliveryError(f"{target} is not failcost's table, so it was left alone. Choose another schema")
    statements = [] if columns else [f"create table {target} ()"]
    for field in table.fields:
        if field.name not in columns:
            kind = _TYPES.get(field.sql_type, field.sql_type)
            statements.append(f"alter table {target} add {identifier(field.name)} {kind}")
        statements.append(f"comment on column {target}.{identifier(field.name)} is {literal(field.comment)}")
    cursor.execute("; ".join([*statements, f"comment on table {target} is {literal(table.comment + _OWNED)}"]))


def _replace_rows(cursor: Any, target: str, table: Table, publication: Connection, scratch: Path) -> None:
    columns = ", ".join(identifier(field.name) for field in table.fields)
    publication.execute(f"copy (select {columns} from {table.name}) to {literal(scratch)} (format csv, header false)")
    cursor.execute(f"delete from {target}")
    with cursor.copy(f"copy {target} ({columns}) from stdin (format csv)") as copy, scratch.open("rb") as rows:
        while block := rows.read(_BLOCK_BYTES):
            copy.write(block)


def mirror(publication: Connection, settings: Postgres) -> None:
    if not (url := reveal(settings.database or "")):
        raise DeliveryError("that environment variable is not set")
    try:
        import psycopg
    except ImportError:
        raise DeliveryError("the driver is missing. Install failcost's `postgres` extra") from None

    schema = identifier(settings.schema_name)
    try:
        with _connect(url) as server, server.cursor() as cursor, tempfile.TemporaryDirectory() as folder:
            cursor.execute(f"set local lock_timeout = '{_WAIT_SECONDS}s'")
            # `if not exists` would need the right to create schemas even when this one is there.
            if cursor.execute("select to_regnamespace(%s)", [schema]).fetchone()[0] is None:
                cursor.execute(f"create schema {schema}")
            for table in TABLES.values():
                _declare(cursor, f"{schema}.{table.name}", table)
                _replace_rows(cursor, f"{schema}.{table.name}", table, publication, Path(folder, "rows.csv"))
    except psycopg.Error as error:
        raise DeliveryError(error.diag.message_primary or "the connection broke off") from None
