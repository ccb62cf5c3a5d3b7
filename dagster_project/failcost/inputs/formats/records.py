"""JSON and JSONL: a list of objects, one object a line, or a page that holds the list."""

import codecs
import re
from collections import defaultdict
from itertools import accumulate
from pathlib import Path

from failcost.inputs.formats.grid import check_width, load_rows, scratch_table
from failcost.inputs.formats.limits import MAX_CELL_BYTES, MAX_DOCUMENT_BYTES, MAX_NESTING, MB
from failcost.inputs.formats.names import is_gzipped
from failcost.inputs.formats.table import Cell, TextTable, plain, pointer
from failcost.inputs.formats.text import file_arguments, head, open_text
from failcost.inputs.source import Source
from failcost.text.sql import literal
from failcost.workspace.warehouse import Connection

_SAMPLE_ROWS = 20_000
_LISTS = ("data", "tickets", "conversations", "results", "rows", "records", "items", "runs", "spans", "value")


def _check_nesting(source: Source, start: bytes) -> None:
    if start.count(b"[") + start.count(b"{") <= MAX_NESTING:
        return
    outside_strings = b"".join(re.sub(rb"(?s)\\.", b"", start).split(b'"')[::2])
    brackets = re.sub(rb"[^\[\]{}]+", b"", outside_strings)
    if max(accumulate(1 if bracket in b"[{" else -1 for bracket in brackets), default=0) > MAX_NESTING:
        raise source.error(f"it is nested deeper than the limit of {MAX_NESTING} levels.")


def member(value: str, key: str) -> str:
    return f"json_extract_string({value}, {pointer([key])})"


def keys_of(connection: Connection, relation: str, value: str = "json") -> list[str]:
    keys = f"select distinct unnest(json_keys({value})) from {relation} order by 1"
    return [key for (key,) in connection.execute(keys).fetchall()]


def objects_table(connection: Connection, source: Source, relation: str) -> TextTable:
    """`relation` has the columns json and source_row. Keys that differ only in spelling are one column."""
    keys, spellings = keys_of(connection, relation), defaultdict(list)
    check_width(source, keys)
    for position, key in enumerate(keys, 1):
        spellings[plain(key)].append(position)
    cells = (
        Cell(keys[own[0] - 1], f"coalesce({', '.join(f'members[{i}]' for i in own)})") for own in spellings.values()
    )
    members = f"json_extract_string(json, [{', '.join(pointer([key]) for key in keys or [''])}])"  # one parse for all
    return TextTable(f"(select *, {members} as members from {relation})", tuple(cells), decimal=".")


def _is_lines(start: bytes) -> bool:
    first, _, rest = start.strip().partition(b"\n")
    return first.startswith(b"{") and first.rstrip().endswith(b"}") and rest.lstrip().startswith(b"{")


def open_hastily(connection: Connection, source: Source, path: Path, numbered: bool) -> TextTable | None:
    """One pass over a file of lines. Keys come from its start, and the input's own columns are looked for anyway."""
    start = head(path)
    if not _is_lines(start) or source.options.encoding not in (None, "utf-8") or source.options.format:
        return None
    _check_nesting(source, start)
    arguments = f"{file_arguments(path)}, format = 'newline_delimited', maximum_object_size = {MAX_CELL_BYTES}"
    # Where a column's mere presence changes the meaning of rows, all of them are searched for it.
    is_plain = not any(column.name in ("flagged", "handed_off") for column in source.schema.columns)
    keys = keys_of(connection, f"(from read_json_objects({arguments}) {f'limit {_SAMPLE_ROWS}' * is_plain})")
    seen = set(map(plain, keys))
    if len(seen) < len(keys) or "" in seen or _list_key(source, keys):
        return None
    keys += [c.name for c in source.schema.columns if plain(c.name) not in seen and is_plain and not c.required]
    check_width(source, keys)
    columns = ", ".join(f"{literal(key)}: 'varchar'" for key in keys)
    names = ", ".join(f"c{i}" for i in range(len(keys)))
    rows = f"read_json({arguments}, records = true, columns = {{{columns}}}) as records({names})"
    number = "row_number() over ()" if numbered else "null::bigint"
    cells = tuple(Cell(key, f"c{i}") for i, key in enumerate(keys))
    return TextTable(f"(select *, {number} as source_row from {rows})", cells, decimal=".", hasty=True)


def _list_key(source: Source, keys: list[str]) -> str | None:
    """The key under which a page of an API holds its rows."""
    first = source.schema.columns[0]
    own = {first.name, *first.aliases, *source.options.columns.get(first.name, ()), "id"}
    if set(map(plain, keys)) & set(map(plain, own)):
        return None
    return next((key for key in (source.schema.name, *_LISTS) if key in keys), None)


def _decoded(connection: Connection, source: Source, path: Path, start: bytes) -> str:
    """Values of a file that DuckDB cannot open, since it is not plain UTF-8."""
    with open_text(path, source.options.encoding) as text:
        is_lines = _is_lines(text.read(len(start)).encode())
        text.seek(0)
        pieces = text if is_lines else [text.read(MAX_DOCUMENT_BYTES)]
        table = load_rows(connection, ["json"], ((n, [piece]) for n, piece in enumerate(pieces, 1) if piece.strip()))
    for (row,) in connection.execute(f"select source_row from {table.relation} where not json_valid(c0)").fetchall():
        raise source.error("this is not JSON. If the file is cut off, export it again.", row=row)
    values = "if(json_type(c0) = 'ARRAY', json_extract(c0, '$[*]'), [c0::json])"
    return f"select unnest({values}) as json from {table.relation}"


def _is_utf8(source: Source, start: bytes) -> bool:
    marked = start.startswith(codecs.BOM_UTF8) or b"\0" in start
    return (
        source.options.encoding in (None, "utf-8")
        and not marked
        and "\ufffd" not in start.decode(errors="replace")[:-1]
    )


def open_carefully(connection: Connection, source: Source, path: Path) -> TextTable:
    start = head(path)
    _check_nesting(source, start)
    if not start.strip():
        return load_rows(connection, [], [])
    if _is_utf8(source, start):
        is_array, size = start.lstrip().startswith(b"["), path.stat().st_size * (30 if is_gzipped(path) else 1)
        layout = "array" if is_array else "newline_delimited" if _is_lines(start) else "unstructured"
        most = max(MAX_CELL_BYTES, min(size + MB, MAX_DOCUMENT_BYTES) if layout == "unstructured" else 0)
        values = f"from read_json_objects({file_arguments(path)}, format = '{layout}', maximum_object_size = {most})"
    else:
        values = _decoded(connection, source, path, start)
    table = objects_table(connection, source, f"(select json, row_number() over () as source_row from ({values}))")
    if key := _list_key(source, table.headers):
        listed = f"select unnest(json_extract(json, {literal(f'$.{key}[*]')})) as json from {table.relation}"
        rows = scratch_table(connection, f"select json, row_number() over () as source_row from ({listed})")
        holds_lists = f"select bool_and(json_type(json, {literal(f'$.{key}')}) = 'ARRAY') from {table.relation}"
        if connection.execute(holds_lists).fetchall()[0][0]:
            table = objects_table(connection, source, rows)
    strays = f"select source_row from {table.relation} where json_type(json) not in ('OBJECT', 'NULL') limit 1"
    for (row,) in connection.execute(strays).fetchall():
        raise source.error("expected an object with a key for each column.", row=row)
    return table
