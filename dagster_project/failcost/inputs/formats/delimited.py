"""CSV and TSV. DuckDB reads every file, and is told its dialect so that it guesses nothing."""

import csv
import io
import mmap
import re
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

from failcost.errors import InputError
from failcost.inputs.declaration import Column
from failcost.inputs.formats.grid import check_width, grid_table, is_layout_row
from failcost.inputs.formats.headers import HEADER_SEARCH_ROWS, column_named, find_header, header_rank, segment_headers
from failcost.inputs.formats.limits import MAX_CELL_BYTES, MB
from failcost.inputs.formats.table import EMPTY, FAULT, Scan, TextTable, plain
from failcost.inputs.formats.text import HEAD_BYTES, UTF8, as_utf8, encoding_of, head
from failcost.inputs.source import Source
from failcost.text.sql import literal
from failcost.workspace.warehouse import Connection

_SEPARATORS = ",;\t|"
_SPARE_CELLS = 2  # for stray separators at the end of a row
_USE_QUOTES = "Put quotes around a cell that holds the separator."
# DuckDB gives these faults one type, so only its words tell them apart.
_DUCKDB_FAULTS = {
    "unterminated quote": "a quote is never closed, or text follows its end. Put quotes around such a cell, and double "
    "those inside it. If the file is cut off, export it again.",
    "Expected Number of Columns": f"there are more cells than headers. {_USE_QUOTES}",
    "Maximum line size": f"a row is over the limit of {MAX_CELL_BYTES // MB} MB, or a quote is never closed.",
    "Invalid unicode": "this is not UTF-8, though earlier rows are. Save the whole file as UTF-8.",
}


@dataclass
class _Lines:
    """What DuckDB must be told about a file's lines before it reads them."""

    sample: bytes = b""  # the start, and later lines that are not ASCII
    has_mixed_ends: bool = False
    has_multiline_cells: bool = False
    last: bytes = b""  # if it has no line end


def _places(block: bytes, character: str) -> Any:
    import numpy as np

    return np.flatnonzero(np.frombuffer(block, np.uint8) == ord(character))


def _lines(path: Path) -> _Lines:
    lines, ends = _Lines(), set()
    with path.open("rb") as file:
        while block := file.read(2 * HEAD_BYTES) + file.readline(MAX_CELL_BYTES):
            if len(lines.sample) < HEAD_BYTES and not (lines.sample and block.isascii()):
                cut = 0 if lines.sample else block.find(b"\n", 1024) + 1 or len(block)
                lines.sample += block[:cut] + b"".join(x for x in block[cut:].splitlines(True) if not x.isascii())
            if b"\r" in block:
                ends.add("crlf" if len(_places(block, "\r")) == len(_places(block, "\n")) else "cr")
            elif b"\n" in block:
                ends.add("lf")
            if b'"' in block and not lines.has_multiline_cells:
                quotes_before = _places(block, '"').searchsorted(_places(block, "\n"))
                lines.has_multiline_cells = bool((quotes_before % 2).any())
            lines.last = block[block.rfind(b"\n") + 1 :]
    lines.has_mixed_ends = "cr" in ends or len(ends) > 1
    return lines


def _top(start: str, separator: str) -> list[list[str]]:
    rows: list[list[str]] = []
    with suppress(csv.Error):
        reader = csv.reader(io.StringIO(start, newline=""), delimiter=separator, skipinitialspace=True)
        rows.extend(islice(reader, HEADER_SEARCH_ROWS))
    return rows or [[]]


def _widths(path: Path, separator: str) -> Iterator[int]:
    """Of each row as an editor counts them, and then of an empty one, unless a quote is still open."""
    csv.field_size_limit(2**31 - 1)
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as text:
        yield from map(len, csv.reader(chain(text, ["\n"]), delimiter=separator, skipinitialspace=True))


def _refuse_open_quote(source: Source, path: Path, separator: str) -> None:
    """On one core, DuckDB drops all that follows a last quote which is never closed, and says nothing."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        last = content.rfind(b'"')
        while last > 0 and content[last - 1] == ord('"'):  # doubled quotes open nothing
            last = content.rfind(b'"', 0, last - 1)
        could_open = last == 0 or (last > 0 and chr(content[last - 1]) in f"{separator}\n ")
    if could_open:
        rows, width = deque(enumerate(_widths(path, separator), 1), maxlen=1)[0]
        if width:
            raise source.error(_DUCKDB_FAULTS["unterminated quote"], row=rows)


def _refuse_swallowed_rows(connection: Connection, source: Source, rows: str, names: Sequence[str], width: int) -> None:
    """Many programs write a TSV file with no quoting. Two stray quotes then make one cell of the rows between them."""
    breaks, tabs = (f"(len(string_split(cell, chr({code}))) - 1)" for code in (10, 9))
    cells = f"select source_row, unnest([{', '.join(names)}]) as cell from {rows}"
    swallowed = f"select source_row from ({cells}) where {tabs} > 0 and {tabs} = {breaks} * {width - 1} limit 1"
    for (row,) in connection.execute(swallowed).fetchall():
        problem = "a cell starts with a quote, and so takes in the rows after it, up to the next quote."
        raise source.error(f"{problem} Remove that quote, or save the file as CSV, JSON or xlsx.", row=row)


def _columns(source: Source, headers: Sequence[str]) -> list[Column | None]:
    segments = set().union(*segment_headers(source))
    return [Column(h, "segment", "") if plain(h) in segments else column_named(source, h) for h in headers]


def _text_could_shift(source: Source, headers: Sequence[str]) -> bool:
    """Whether an unquoted separator could move words that are not stored into a column that is, unnoticed."""
    follows_text = False
    for column in _columns(source, headers):
        if column is None or not column.landed or column.kind == "score":
            follows_text = True
        elif column.kind == "time" and column.filled:
            follows_text = False
        elif follows_text and column.kind in ("id", "text", "name", "names", "category", "segment"):
            return True
    return False


def _is_uneven(source: Source, headers: Sequence[str], names: Sequence[str]) -> str:
    """SQL. A cell that a row lacks is NULL, and a blank one is not."""
    last, spare = names[len(headers) - 1], names[len(headers) :]
    if not _text_could_shift(source, headers):
        return f"if({spare[0]} is null, false, trim(concat({', '.join(spare)})) != '')"
    # Where some rows of a log are short, a full one may be a short one with a separator in its text.
    return f"{spare[0]} is not null" + f" or {last} is null" * (source.schema.role == "log")


def _has_spilt(source: Source, headers: Sequence[str], names: Sequence[str]) -> str:
    """SQL. In a row that leaves out its last cell, the words after `hello,` fill that cell, space and all."""
    columns = _columns(source, headers)
    after_text = (
        f"starts_with({name}, ' ') and trim({name}) != ''"
        for name, before, column in zip(names[1:], columns, columns[1:], strict=False)
        if before and before.name == "text" and column and column.landed and column.kind != "time"
    )
    return " or ".join(after_text) or "false"


def _uneven_row(connection: Connection, source: Source, headers: Sequence[str], query: str) -> InputError | None:
    for row, cells in connection.execute(query).fetchall():
        if cells < len(headers):
            problem = "there are fewer cells than headers. Give every row all its separators, even for blank cells."
            return source.error(problem, row=row, column=headers[cells])
        if cells == len(headers):
            return source.error(
                f"the cell after the text starts with a space, as a part of it would. {_USE_QUOTES}", row=row
            )
        return source.error(f"there are more cells than headers. {_USE_QUOTES}", row=row, column=headers[-1])
    return None


def _refuse_cut_off(source: Source, path: Path, separator: str, rows: Sequence[Sequence[str]], last: bytes) -> None:
    widths = [len(row) for row in rows[:-1] if len(row) > 1]
    line = last.decode(errors="replace").strip()
    is_data = line[:1].isalnum() and '"' not in line and not line.lower().startswith(("total", "sum"))
    if is_data and len(widths) > 1 and line.count(separator) + 1 < min(widths):
        row = sum(1 for _ in _widths(path, separator)) - 1
        raise source.error("the file ends in the middle of this row. If it is cut off, export it again.", row=row)


def explain(source: Source, error: Exception) -> InputError | None:
    """DuckDB's refusal of a line, in words that quote none of it."""
    line = re.search(r"CSV Error on Line: (\d+)", str(error))
    problem = next((said for words, said in _DUCKDB_FAULTS.items() if words in str(error)), None)
    return InputError(source.name, problem, row=line and int(line[1])) if problem else None


def open_delimited(connection: Connection, source: Source, path: Path, folder: Path) -> TextTable:
    lines = _lines(path)
    encoding = encoding_of(source, lines.sample)
    if encoding not in UTF8 or lines.has_mixed_ends:
        path = as_utf8(path, encoding, folder)
        lines = _lines(path)
    start = head(path).decode("utf-8-sig", "replace")
    if not start.strip(_SEPARATORS + ' "\r\n'):
        return EMPTY
    tops = {separator: _top(start, separator) for separator in _SEPARATORS if separator in start + ","}
    separator = max(tops, key=lambda each: header_rank(source, tops[each])) if len(tops) > 1 else ","
    index = find_header(source, tops[separator])
    top = tops[separator][index:]
    headers = [header.strip() for header in top[0]]
    names = [f"c{i}" for i in range(max(map(len, top)) + _SPARE_CELLS)]
    check_width(source, max(top, key=len))
    if lines.has_multiline_cells:
        _refuse_open_quote(source, path, separator)
    _refuse_cut_off(source, path, separator, top, lines.last)

    buffer_bytes = MAX_CELL_BYTES + min(MAX_CELL_BYTES, (path.stat().st_size // MB + 1) * MB)
    options = f"""
        columns = {{{", ".join(f"{name}: 'varchar'" for name in names)}}}, auto_detect = false,
        delim = {literal(separator)}, quote = '"', escape = '"', header = false, skip = {index + 1},
        null_padding = true, nullstr = chr(1), parallel = {not lines.has_multiline_cells},
        max_line_size = {MAX_CELL_BYTES}, buffer_size = {buffer_bytes}, compression = 'none', hive_partitioning = false
    """
    scan = Scan("read_csv", options, path, first_row=index + 2)

    def rows_before_empty_lines() -> list[int]:
        empty = [number for number, width in enumerate(_widths(path, separator), 1) if not width and number > index][
            :-1
        ]
        return [number - i - 1 for i, number in enumerate(empty)]

    def editor_row(row: int) -> int:
        return row + sum(before < row for before in rows_before_empty_lines())

    numbered = scan.numbered
    # A log stores no row numbers, so its empty lines are counted only when a row is refused.
    is_log = source.schema.role == "log"
    if not is_log and (gaps := rows_before_empty_lines()):
        later = f"len(list_filter({gaps}, lambda gap: gap < source_row))"
        numbered = f"(select * replace (source_row + {later} as source_row) from {numbered})"
    if lines.has_multiline_cells and separator == "\t":
        located = replace(source, editor_row=editor_row if is_log else int)
        _refuse_swallowed_rows(connection, located, numbered, names, len(headers))
    is_layout, is_uneven = is_layout_row(names, headers), _is_uneven(source, headers, names)
    if f"{separator} " not in start.split("\n", index + 1)[index]:
        is_uneven = f"({is_uneven} or {_has_spilt(source, headers, names)})"
    is_read = f"case when {is_layout} then false when {is_uneven} then error('{FAULT}') else true end"
    uneven = f"select source_row, list_count([{', '.join(names)}]) from {numbered}"
    uneven += f" where if({is_layout}, false, {is_uneven}) limit 1"
    return replace(
        grid_table(f"(from {numbered} where {is_read})", headers),
        header_row=index + 1,
        scan=scan,
        editor_row=editor_row if is_log else int,
        uneven_row=lambda located: _uneven_row(connection, located, headers, uneven),
    )
