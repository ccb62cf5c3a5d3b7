"""Checks a file against its input's schema and writes it as typed Parquet, in one pass."""

import re
from pathlib import Path

import duckdb

from failcost.errors import InputError
from failcost.settings import Settings
from failcost.sources.inputs import MESSAGES
from failcost.sources.kinds import KINDS, expected
from failcost.sources.schema import Column, InputSchema
from failcost.sources.surfaces import SURFACE_COLUMN, with_surfaces
from failcost.sources.tables import TextTable, open_table
from failcost.sql import literal
from failcost.warehouse import Connection

_BAD_CELL = "failcost: bad cell"


def landed_columns(schema: InputSchema) -> list[tuple[str, str]]:
    """Names and SQL types of what is stored of an input."""
    columns = [(c.name, KINDS[c.kind].sql_type) for c in schema.columns if c.landed]
    if schema is MESSAGES:
        columns.append(SURFACE_COLUMN)
    return columns if schema.role == "log" else [*columns, ("source_row", "bigint")]


def _plain(header: str) -> str:
    return re.sub(r"[\W_]+", "_", header.lower()).strip("_")


def _parsed(table: TextTable, schema: InputSchema, settings: Settings, shown: str, numbered: bool) -> str:
    """SQL with each column's text and value, less rows that are wholly blank."""
    options = settings.input(schema.name)
    cells = {_plain(header): sql for header, sql in table.cells.items()}
    texts, values = [], []
    for column in schema.columns:
        cell = cells.get(_plain(options.columns.get(column.name, column.name)))
        if cell is None and (column.required or column.name in options.columns):
            problem = f"the column is missing. The file has: {', '.join(table.cells)}."
            raise InputError(shown, problem, row=1, column=options.columns.get(column.name, column.name))
        texts.append(f"nullif(trim({cell or 'null::varchar'}), '') as {column.name}_text")
        value = KINDS[column.kind].parse(f"{column.name}_text", column, options.time_zone or settings.time_zone)
        values.append(f"{value} as {column.name}")
    if numbered:
        texts.append(f"row_number() over () + {table.first_row - 1} as source_row")
    anything = ", ".join(f"{column.name}_text" for column in schema.columns)
    return (
        f"select *, {', '.join(values)} from (select {', '.join(texts)} from {table.relation}) "
        f"where coalesce({anything}) is not null"
    )


def _is_bad(column: Column) -> str:
    return f"{column.name} is null" + ("" if column.filled else f" and {column.name}_text is not null")


def _first_bad_cell(connection: Connection, parsed: str, schema: InputSchema, shown: str) -> InputError:
    which = " ".join(f"when {_is_bad(c)} then {i}" for i, c in enumerate(schema.columns))
    texts = ", ".join(f"{c.name}_text" for c in schema.columns)
    query = f"select source_row, case {which} end as bad, [{texts}] from ({parsed}) where bad is not null limit 1"
    row, index, cells = connection.execute(query).fetchall()[0]
    column, cell = schema.columns[index], cells[index]
    found = "the cell is blank" if cell is None else f"found {cell[:60]!r}"
    return InputError(shown, f"expected {expected(column)}, but {found}.", row=row, column=column.name)


def convert(connection: Connection, path: Path, shown: str, schema: InputSchema, settings: Settings, to: Path) -> int:
    """Write `path` to `to` and return its row count, or raise an InputError that names the cell."""
    try:
        table = open_table(connection, path)
        parsed = _parsed(table, schema, settings, shown, numbered=schema.role != "log")
        any_bad = " or ".join(f"({_is_bad(column)})" for column in schema.columns)
        rows = f"from ({parsed}) where case when {any_bad} then error('{_BAD_CELL}') else true end"
        if schema is MESSAGES:
            rows = with_surfaces(rows)
        kept = ", ".join(name for name, _ in landed_columns(schema))
        try:
            copied = connection.execute(f"copy (select {kept} from ({rows})) to {literal(to)} (format parquet)")
            return int(copied.fetchall()[0][0])
        except duckdb.InvalidInputException as error:
            if _BAD_CELL not in str(error):
                raise
        # Row numbers cost time, so logs get them only to name a fault.
        raise _first_bad_cell(connection, _parsed(table, schema, settings, shown, True), schema, shown)
    except (duckdb.InvalidInputException, duckdb.ConversionException, UnicodeDecodeError) as error:
        raise InputError(shown, f"cannot be read: {str(error).splitlines()[0]}") from None
