"""Writes the sheets that reviewers fill in."""

import csv
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any

from failcost.text.spreadsheets import escape_formula

MODE_COLUMNS = ("modes", "mode_2", "mode_3")
# Unsigned rows are taken for one reader's, so the second sheet comes signed.
SECOND_REVIEWER = "second reviewer"
_WIDTHS = {"conversation_id": 28, "verdict": 10, "reviewer": 14, "notes": 30, "transcript": 100}
_MOST_CELL_CHARACTERS = 32_000  # Excel holds 32,767
_CUT = "\n[Cut to fit the cell. The rest is in the messages input.]"

SheetRow = dict[str, str]


def write_csv(path: Path, columns: Sequence[str], rows: Sequence[SheetRow], modes: Sequence[str]) -> None:
    # Excel reads UTF-8 only after a byte-order mark.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows(
            [columns, *([escape_formula(row.get(name, "")) for name in columns] for row in rows)]
        )


def _add_drop_downs(book: Any, sheet: Any, columns: Sequence[str], rows: int, modes: Sequence[str]) -> None:
    def offer(name: str, **options: object) -> None:
        sheet.data_validation(1, columns.index(name), rows, columns.index(name), {"validate": "list", **options})

    offer("verdict", source=["pass", "fail"])
    if modes:
        lists = book.add_worksheet("lists")
        lists.write_column(0, 0, modes)
        lists.hide()
        for name in MODE_COLUMNS:
            # Reading turns up new modes, so the list suggests and does not refuse.
            offer(name, source=f"=lists!$A$1:$A${len(modes)}", show_error=False)


def write_xlsx(path: Path, columns: Sequence[str], rows: Sequence[SheetRow], modes: Sequence[str]) -> None:
    import xlsxwriter

    with xlsxwriter.Workbook(path, {"strings_to_formulas": False, "strings_to_urls": False}) as book:
        sheet = book.add_worksheet("reads")
        # Text format keeps a retyped id from becoming a number. Excel shows long cells in it as ###.
        text = book.add_format({"num_format": "@", "valign": "top"})
        prose = book.add_format({"text_wrap": True, "valign": "top"})
        for index, name in enumerate(columns):
            style = prose if name in ("notes", "transcript") else text
            sheet.set_column(index, index, _WIDTHS.get(name, 22), style)
            for number, row in enumerate(rows, start=1):
                if cell := row.get(name):
                    fitted = cell if len(cell) <= _MOST_CELL_CHARACTERS else cell[:_MOST_CELL_CHARACTERS] + _CUT
                    sheet.write_string(number, index, fitted, style)
        sheet.write_row(0, 0, columns, book.add_format({"bold": True, "bottom": 1}))
        sheet.freeze_panes(1, 1)
        _add_drop_downs(book, sheet, columns, len(rows), modes)


def is_unread(path: Path) -> bool:
    """Whether it is plainly a worksheet on which nobody has written a label. In any doubt, it is not."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        if path.suffix == ".xlsx":
            book = CalamineWorkbook.from_path(path)
            header, *rows = book.get_sheet_by_name("reads", load_merged_cells=False).to_python()
            if set(book.sheet_names) - {"reads", "lists"}:
                return False
        else:
            with path.open(encoding="utf-8-sig", newline="") as file:
                header, *rows = csv.reader(file)  # type: ignore[assignment]
    except (CalamineError, ValueError, csv.Error):
        return False
    labels = {"verdict", *MODE_COLUMNS}
    written = {name for row in rows for name, cell in zip_longest(header, row, fillvalue="") if cell != ""}
    return labels <= set(header) and written <= {"conversation_id", "intent", "reviewer", "notes", "transcript"}


WRITERS = {"xlsx": write_xlsx, "csv": write_csv}
