"""A query on a database."""

from collections.abc import Iterator
from dataclasses import replace

import sqlalchemy
from sqlalchemy.exc import SQLAlchemyError

from failcost.inputs.formats.grid import Row, cell_text, check_width, load_rows
from failcost.inputs.formats.table import TextTable
from failcost.inputs.remote.secrets import expanded, without_secrets
from failcost.inputs.source import Source
from failcost.workspace.warehouse import Connection

_BATCH_ROWS = 10_000
_TIMEOUT_SECONDS = 30


def _rows(connection: Connection, source: Source, address: str) -> TextTable:
    url = sqlalchemy.make_url(address)
    options: dict[str, object] = {"yield_per": _BATCH_ROWS, "no_parameters": True}
    if url.drivername in ("postgres", "postgresql"):
        url = url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() == "postgresql":
        # Unless it is asked for an encoding, a SQL_ASCII database sends bytes in place of text.
        url = url.set(query={"connect_timeout": str(_TIMEOUT_SECONDS), "client_encoding": "utf8", **url.query})
        options["postgresql_readonly"] = True
    if url.get_backend_name() == "sqlite" and url.database and "uri" not in url.query:
        file = (source.folder / url.database).as_uri()
        url = url.set(database=file, query={"mode": "ro", "uri": "true"})
    engine = sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool)
    with engine.connect() as database:
        result = database.execution_options(**options).exec_driver_sql((source.options.query or "").strip().rstrip(";"))
        headers = list(result.keys())
        check_width(source, headers)
        rows: Iterator[Row] = (
            (number, [v if type(v) is str else cell_text(v) for v in row]) for number, row in enumerate(result, 1)
        )
        return replace(load_rows(connection, headers, rows), decimal=".")


def run_query(connection: Connection, source: Source) -> TextTable:
    address = expanded(source, source.options.database)
    try:
        return _rows(connection, source, address)
    except ImportError as error:
        extra = " In your clone of failcost, run: pip install '.[postgres]'" * (error.name == "psycopg")
        problem = f"its database driver is missing ({error}).{extra}"
    except (SQLAlchemyError, OSError, ValueError) as error:
        problem = f"it could not be fetched: {without_secrets(error, source.options.database, [address])}"
    # Raised out here, so that no log can show the library's error as its cause.
    raise source.error(problem)
