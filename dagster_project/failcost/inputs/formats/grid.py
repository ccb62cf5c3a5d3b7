"""Rows of cells under a header, as a sheet, a CSV file and a query have them."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date, time
from itertools import chain, count, islice

from failcost.inputs.cells.words import let, trimmed
from failcost.inputs.formats.headers import HEADER_SEARCH_ROWS, find_header
from failcost.inputs.formats.limits import MAX_COLUMNS
from failcost.inputs.formats.table import EMPTY, Cell, TextTable
from failcost.inputs.source import Source
from failcost.text.sql import literal
from failcost.workspace.warehouse import Connection

_BATCH_ROWS = 20_000
_BATCH_BYTES = 2**25
_SCRATCH = "intake_"
_scratch_numbers = count()

Row = tuple[int, Sequence[str]]


def scratch_table(connection: Connection, query: str) -> str:
    """A temporary table, which is never in a file of the workspace."""
    name = f"{_SCRATCH}{next(_scratch_numbers)}"
    connection.execute(f"create temp table {name} as {query}")
    return name


def drop_scratch_tables(connection: Connection) -> None:
    names = f"select table_name from duckdb_tables() where temporary and starts_with(table_name, '{_SCRATCH}')"
    for (name,) in connection.execute(names).fetchall():
        connection.execute(f"drop table {name}")


def cell_text(value: object) -> str:
    """A typed value as text that means the same in any locale."""
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, float):
        # A float holds 15 digits. Written in full, a longer one would pass for an exact id.
        if abs(value) >= 1e15:
            return f"{value:.15e}"
        return str(int(value)) if value.is_integer() else re.sub(r"(\.\d{3})$", r"\g<1>0", repr(value))
    if isinstance(value, date | time):
        return value.isoformat()
    return json.dumps(value, default=str, ensure_ascii=False) if isinstance(value, bool | list | dict) else str(value)


def _batches(rows: Iterable[Row]) -> Iterator[list[Row]]:
    batch: list[Row] = []
    size = 0
    for row in rows:
        batch.append(row)
        size += sum(map(len, row[1]))
        if len(batch) == _BATCH_ROWS or size > _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def grid_table(relation: str, headers: Sequence[str]) -> TextTable:
    """`relation` has the columns c0, c1 and so on."""
    return TextTable(relation, tuple(Cell(header, f"nullif(c{i}, '')") for i, header in enumerate(headers) if header))


def load_rows(connection: Connection, headers: Sequence[str], rows: Iterable[Row]) -> TextTable:
    """Each row is its number and one text for each header."""
    import pyarrow as pa

    names = [f"c{i}" for i in range(len(headers))]
    blanks = "".join(f"null::varchar as {name}, " for name in names)
    table = scratch_table(connection, f"select {blanks} 0::bigint as source_row limit 0")
    for batch in _batches(rows):
        numbers, texts = zip(*batch, strict=True)
        columns = [pa.array(column, pa.large_string()) for column in zip(*texts, strict=True)]
        connection.register("intake_batch", pa.table([*columns, pa.array(numbers)], [*names, "source_row"]))
        connection.execute(f"insert into {table} from intake_batch")
        connection.unregister("intake_batch")
    return grid_table(table, headers)


def is_layout_row(names: Sequence[str], headers: Sequence[str]) -> str:
    """SQL for whether a row is blank, a rule, a comment, a total or the header again. A cell that it lacks is NULL."""
    is_plainly_data = f"""
        (c0 >= '0' and c0 < ':' or c0 >= 'a' and c0 < '{{' or c0 >= 'A' and c0 < '[')
        and not starts_with(c0, {literal(headers[0] or " ")})
        and (strlen(c0) > 14 or not regexp_matches(c0, '(?i)total|sum'))
    """
    cells = f"[{', '.join(names)}]"
    has_all_cells = f"list_count({cells}) = {len(headers)}"
    closer_look = rf"""case
        when starts_with(filled[1], '# ') then len(filled) = 1 or not {has_all_cells}
        when starts_with(filled[1], '#') then list_count({cells}) = 1 and {len(headers) > 1}
        when regexp_full_match(filled[1], '(?i)(grand |sub)?totals?:?|sum:?')
            then len(list_filter(filled, lambda cell: regexp_matches(cell, '\pL'))) = 1
        else filled = [{", ".join(literal(header) for header in headers if header)}]
            or len(list_filter(filled, lambda cell: not regexp_full_match(cell, '[-=_*:`\s]{{3,}}'))) = 0
        end"""
    filled = f"list_filter(list_transform({cells}, lambda cell: {trimmed('cell')}), lambda cell: cell != '')"
    return f"case when {is_plainly_data} then false else {let(filled, 'filled', closer_look)} end"


def check_width(source: Source, headers: Sequence[str]) -> None:
    if len(headers) > MAX_COLUMNS:
        raise source.error(f"it has {len(headers):,} columns, and failcost reads at most {MAX_COLUMNS:,}.")


def load_grid(connection: Connection, source: Source, rows: Iterator[Row]) -> TextTable:
    """The rows are all of one width, and the header is among the first."""
    top = list(islice(rows, HEADER_SEARCH_ROWS))
    if not any(cell.strip() for _, row in top for cell in row):
        return EMPTY
    index = find_header(source, [row for _, row in top])
    number, headers = top[index][0], [cell.strip() for cell in top[index][1]]
    check_width(source, headers)
    table = load_rows(connection, headers, chain(top[index + 1 :], rows))
    return replace(table.without(is_layout_row([f"c{i}" for i in range(len(headers))], headers)), header_row=number)
