"""Rows that Python has read: finds their header, and hands them to DuckDB in batches."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date, time
from itertools import chain, count, islice

from failcost.inputs.formats.limits import MAX_COLUMNS
from failcost.inputs.formats.table import Cell, TextTable, plain
from failcost.inputs.source import Source
from failcost.workspace.warehouse import Connection

HEADER_SEARCH_ROWS = 100
_BATCH_ROWS = 20_000
_BATCH_BYTES = 2**25
_SCRATCH = "intake_"
_TOTAL = re.compile(r"(grand |sub)?totals?:?|sum:?", re.IGNORECASE)
_RULE = re.compile(r"[-=_*:`\s]{3,}|\s*")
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
    return TextTable(table, tuple(Cell(h, f"nullif({n}, '')") for h, n in zip(headers, names, strict=True)))


def header_score(source: Source) -> Callable[[Sequence[str]], tuple[int, bool, int]]:
    """Ranks rows as headers: by the input's columns that they name, then as not a comment, then by wordy cells."""
    spellings = [
        {plain(h) for h in (c.name, *c.aliases, *c.last_resorts, *source.options.columns.get(c.name, ()))}
        for c in source.schema.columns
    ]

    def score(row: Sequence[str]) -> tuple[int, bool, int]:
        cells = {plain(cell) for cell in row if 0 < len(cell) < 200}
        named = sum(bool(cells & each) for each in spellings)
        named = named if cells & spellings[0] or named > 1 else 0
        is_text = bool(cells) and not row[0].startswith("#")
        return named, is_text, 0 if named else sum(map(str.isalpha, cells))

    return score


def header_index(source: Source, top: Sequence[Sequence[str]]) -> int:
    score = header_score(source)
    return max(range(len(top)), key=lambda i: score(top[i]))


def _is_layout(row: Sequence[str], headers: Sequence[str]) -> bool:
    """A blank line, a rule, a comment, a total or the header again."""
    first = next(filter(None, row), "").strip()
    if first.startswith("#"):  # so may an id, a message or an error
        is_alone = sum(map(bool, row)) == 1
        return (is_alone or len(row) != len(headers)) if first.startswith("# ") else len(row) == 1 < len(headers)
    if not first[:1].isalnum():
        return all(map(_RULE.fullmatch, row))
    if _TOTAL.fullmatch(first):
        return sum(any(map(str.isalpha, cell)) for cell in row) == 1
    return first in headers and [cell.strip() for cell in row] == headers


def _body(source: Source, headers: Sequence[str], rows: Iterable[Row]) -> Iterator[Row]:
    width = len(headers)
    for number, row in rows:
        if _is_layout(row, headers):
            continue
        if len(row) != width:
            if extra := "".join(row[width:]).strip():
                problem = f"there are more cells than headers, from {extra[:40]!r} on."
                raise source.error(f"{problem} Put quotes around a cell that holds the separator.", row=number)
            row = [*row, *[""] * width][:width]
        yield number, row


def check_width(source: Source, headers: Sequence[str]) -> None:
    if len(headers) > MAX_COLUMNS:
        raise source.error(f"it has {len(headers):,} columns, and failcost reads at most {MAX_COLUMNS:,}.")


def load_grid(connection: Connection, source: Source, rows: Iterator[Row]) -> TextTable:
    top = list(islice(rows, HEADER_SEARCH_ROWS))
    if not any(cell.strip() for _, row in top for cell in row):
        return load_rows(connection, [], [])
    index = header_index(source, [row for _, row in top])
    number, headers = top[index][0], [cell.strip() for cell in top[index][1]]
    check_width(source, headers)
    table = load_rows(connection, headers, _body(source, headers, chain(top[index + 1 :], rows)))
    return TextTable(table.relation, tuple(cell for cell in table.cells if cell.header), header_row=number)
