"""CSV and TSV. DuckDB reads a regular UTF-8 file in one pass, and Python's reader takes the rest."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import TextIO

from failcost.inputs.formats.grid import HEADER_SEARCH_ROWS, Row, check_width, header_index, header_score, load_grid
from failcost.inputs.formats.limits import MAX_CELL_BYTES, MB
from failcost.inputs.formats.table import Cell, TextTable
from failcost.inputs.formats.text import HEAD_BYTES, file_arguments, head, open_text
from failcost.inputs.source import Source
from failcost.text.sql import literal
from failcost.workspace.warehouse import Connection

_SEPARATORS = ",;\t|"
_TOO_BIG = f"a cell is over the limit of {MAX_CELL_BYTES // MB} MB, or a quote is never closed."


def _top(start: str, separator: str) -> list[list[str]]:
    rows: list[list[str]] = []
    with suppress(csv.Error):
        reader = csv.reader(io.StringIO(start, newline=""), delimiter=separator, skipinitialspace=True)
        rows.extend(islice(reader, HEADER_SEARCH_ROWS))
    return rows or [[]]


def _separator(source: Source, start: str) -> str:
    """The one under which some row looks most like the input's header."""
    score = header_score(source)

    def fit(separator: str) -> tuple[object, ...]:
        top = _top(start, separator)
        header = top[header_index(source, top)]
        return score(header), len(header)

    return max((each for each in _SEPARATORS if each in start), key=fit, default=",")


def _lines(source: Source, text: TextIO) -> Iterator[str]:
    while line := text.readline(2 * MAX_CELL_BYTES):
        if len(line) == 2 * MAX_CELL_BYTES:
            raise source.error(_TOO_BIG)
        yield line


def _rows(source: Source, lines: Iterable[str], separator: str) -> Iterator[Row]:
    last = ""

    def tidied() -> Iterator[str]:
        nonlocal last
        for last in lines:
            yield re.sub(rf'" +(?=[{separator}\r\n]|$)', '"', last) if '" ' in last else last

    number, widths, width = 0, set(), 0
    try:
        for number, row in enumerate(csv.reader(tidied(), delimiter=separator, skipinitialspace=True, strict=True), 1):
            if width > 1:
                widths.add(width)
            width = len(row)
            yield number, row
    except csv.Error as error:
        problem = "a quote is never closed, or text follows its end. If the file is cut off, export it again."
        raise source.error(_TOO_BIG if "limit" in str(error) else problem, row=number + 1) from None
    if number > 2 and widths and width < min(widths) and last.strip()[:1] not in "#" and last[-1] not in "\r\n":
        raise source.error("the file ends in the middle of this row. If it is cut off, export it again.", row=number)


def open_hastily(source: Source, path: Path, numbered: bool) -> TextTable | None:
    """None when the start of the file already shows that it needs Python's reader."""
    start = head(path).decode("utf-8-sig", "replace")
    if source.options.encoding not in (None, "utf-8") or "\ufffd" in start[:-1] or not start.strip():
        return None
    separator = _separator(source, start)
    top = _top(start, separator)
    index = header_index(source, top)
    headers = [header.strip() for header in top[index]]
    if "\0" in start or not any(headers) or any("\n" in "".join(r) for r in top[:index]):
        return None
    check_width(source, headers)
    columns = ", ".join(f"'c{i}': 'varchar'" for i in range(len(headers)))
    dialect = f"delim = {literal(separator)}, quote = '\"', escape = '\"', skip = {index}, header = true"
    rows = f"read_csv({file_arguments(path)}, auto_detect = false, {dialect}, columns = {{{columns}}})"
    number = f"row_number() over () + {index + 1}" if numbered else "null::bigint"
    cells = tuple(Cell(header, f"c{i}") for i, header in enumerate(headers) if header)
    return TextTable(f"(select *, {number} as source_row from {rows})", cells, header_row=index + 1, hasty=True)


def open_carefully(connection: Connection, source: Source, path: Path) -> TextTable:
    csv.field_size_limit(MAX_CELL_BYTES)
    with open_text(path, source.options.encoding) as text:
        separator = _separator(source, text.read(HEAD_BYTES))
        text.seek(0)
        return load_grid(connection, source, _rows(source, _lines(source, text), separator))
