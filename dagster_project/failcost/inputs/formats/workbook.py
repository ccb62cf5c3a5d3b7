"""Excel workbooks."""

import io
import re
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from failcost.inputs.formats.grid import Row, cell_text, load_grid
from failcost.inputs.formats.headers import HEADER_SEARCH_ROWS, columns_named
from failcost.inputs.formats.limits import MAX_SHEET_CELLS, MAX_WORKBOOK_BYTES, MB
from failcost.inputs.formats.table import TextTable, plain
from failcost.inputs.formats.text import head
from failcost.inputs.questions import Answer, ask
from failcost.inputs.source import Source, toml
from failcost.text.formatting import plural
from failcost.workspace.warehouse import Connection

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]+)(\d+)"[^>]*[^/>]>|<(?:\w+:)?c r="([A-Z]+)(\d+)">')
_ADVICE = "Save the sheet as CSV, which has no such limit."


def _check_extent(source: Source, sheet: bytes) -> None:
    """A sheet is held as a full rectangle, so one stray cell far away can take all memory."""
    letters, height = {b"A"}, 0
    for cell in _FILLED_CELL.finditer(sheet):
        letters.add(cell[1] or cell[3])
        height = max(height, int(cell[2] or cell[4]))
    last = max(letters, key=lambda column: (len(column), column))
    if height * sum((letter - 64) * 26**i for i, letter in enumerate(reversed(last))) > MAX_SHEET_CELLS:
        reach = f"a sheet reaches to cell {last.decode()}{height}"
        raise source.error(f"{reach}, past the limit of {MAX_SHEET_CELLS:,} cells. Clear stray cells. {_ADVICE}")


def _open(source: Source, path: Path) -> CalamineWorkbook:
    """Error cells become text: the library would make `#REF!` a blank, which is no price or no verdict."""
    packed = io.BytesIO(head(path, MAX_WORKBOOK_BYTES + 1))
    copy = io.BytesIO()
    with zipfile.ZipFile(packed) as archive, zipfile.ZipFile(copy, "w") as unpacked:
        if sum(part.file_size for part in archive.infolist()) > MAX_WORKBOOK_BYTES:
            raise source.error(f"unpacked, it is over the limit of {MAX_WORKBOOK_BYTES // MB:,} MB. {_ADVICE}")
        for name in archive.namelist():
            part = archive.read(name)
            if "worksheets/" in name:
                _check_extent(source, part)
                part = re.sub(rb' t="e"(?=[^<>]*>)', b' t="str"', part)
            unpacked.writestr(name, part)
    copy.seek(0)
    return CalamineWorkbook.from_filelike(copy)


def _rows(book: CalamineWorkbook, name: str) -> Iterator[Row]:
    """A cell that is merged down several rows is on each of them."""
    sheet = book.get_sheet_by_name(name, load_merged_cells=True)
    grid = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in grid[top + 1 : bottom + 1]:
            if left < len(row):
                row[left] = grid[top][left]
    return ((number, list(map(cell_text, row))) for number, row in enumerate(grid, 1))


def _chosen(source: Source, book: CalamineWorkbook) -> list[str]:
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    wanted = source.options.sheet
    is_drawn = len(visible) == 1 and [sheet.name for sheet in sheets][1:] == ["lists"]
    if wanted and wanted != ("*",) and not is_drawn:
        names = {sheet.name.strip().lower(): sheet.name for sheet in sheets}
        for name in wanted:
            if name.strip().lower() not in names:
                raise source.error(f"it has no sheet {name!r}, only {toml(visible)}. Correct the `sheet` setting.")
        return [names[name.strip().lower()] for name in wanted]
    own = [name for name in visible if plain(name) == plain(source.schema.name)]
    if len(visible) == 1 or (own and not wanted):
        return own or visible
    count = columns_named(source)
    tops = {name: islice(_rows(book, name), HEADER_SEARCH_ROWS) for name in visible}
    scores = {name: max((count(row) for _, row in top), default=0) for name, top in tops.items()}
    fitting = [name for name in visible if scores[name] >= max(1, min(2, max(scores.values())))]
    if len(fitting) > 1 and not wanted:
        rows = {name: book.get_sheet_by_name(name, load_merged_cells=False).height - 1 for name in fitting}
        answers = [Answer(f"Only {name}", plural(rows[name], "row"), sheet=name) for name in fitting]
        every = Answer("All of them", plural(sum(rows.values()), "row"), sheet="*")
        raise ask(source, f"several sheets look like {source.schema.name}. Which are to be read?", [every, *answers])
    return fitting or visible[:1]


def open_workbook(connection: Connection, source: Source, path: Path) -> list[TextTable]:
    try:
        book = _open(source, path)
        return [replace(load_grid(connection, source, _rows(book, name)), sheet=name) for name in _chosen(source, book)]
    except (zipfile.BadZipFile, CalamineError) as error:
        problem = f"it is cut off, locked with a password or not an xlsx workbook ({error}). Save it again as xlsx."
        raise source.error(problem) from None
