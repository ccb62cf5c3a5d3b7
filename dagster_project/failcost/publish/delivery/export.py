"""Writes the published tables as CSV, Parquet or xlsx. Users' text never becomes a formula."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from failcost.errors import FailcostError
from failcost.text.spreadsheets import escape_formula_sql
from failcost.text.sql import identifier, literal
from failcost.workspace.tables import Table
from failcost.workspace.warehouse import Connection

_ROWS_IN_A_SHEET = 1_048_575
_BYTE_ORDER_MARK = "\ufeff"  # without it, Excel reads UTF-8 as its local code page
_DATE_FORMATS = {"date": "yyyy-mm-dd", "timestamp": "yyyy-mm-dd hh:mm:ss"}


def _write_csv(connection: Connection, table: Table, path: Path) -> None:
    columns = [
        f"{escape_formula_sql(identifier(field.name)) if field.sql_type == 'varchar' else identifier(field.name)} "
        f"as {identifier(_BYTE_ORDER_MARK * (field is table.fields[0]) + field.name)}"
        for field in table.fields
    ]
    connection.execute(f"copy (select {', '.join(columns)} from {table.name}) to {literal(path)} (format csv)")


def _write_parquet(connection: Connection, table: Table, path: Path) -> None:
    connection.execute(f"copy {table.name} to {literal(path)} (format parquet)")


def _write_xlsx(connection: Connection, tables: Sequence[Table], path: Path) -> None:
    import xlsxwriter

    for table in tables:
        if connection.execute(f"select count(*) from {table.name}").fetchall()[0][0] > _ROWS_IN_A_SHEET:
            raise FailcostError(f"{table.name} has more rows than a sheet holds. Use --format csv or parquet.")
    with xlsxwriter.Workbook(path, {"constant_memory": True, "nan_inf_to_errors": True}) as book:
        bold = book.add_format({"bold": True})
        dates = {kind: book.add_format({"num_format": style}) for kind, style in _DATE_FORMATS.items()}
        for table in tables:
            sheet = book.add_worksheet(table.name)
            # By type, because xlsxwriter's own guess would take some text for formulas and links.
            writers = {"varchar": sheet.write_string, "boolean": sheet.write_boolean}
            writers |= dict.fromkeys(dates, sheet.write_datetime)
            cells = [(writers.get(f.sql_type, sheet.write_number), dates.get(f.sql_type)) for f in table.fields]
            sheet.freeze_panes(1, 0)
            for column, field in enumerate(table.fields):
                sheet.set_column(column, column, max(len(field.name) + 2, 12 if field.sql_type == "double" else 20))
                sheet.write_string(0, column, field.name, bold)
            names = ", ".join(identifier(field.name) for field in table.fields)
            for row, values in enumerate(connection.execute(f"select {names} from {table.name}").fetchall(), 1):
                for column, (value, (write, style)) in enumerate(zip(values, cells, strict=True)):
                    if value is not None:
                        write(row, column, value, style)


def export_tables(connection: Connection, tables: Sequence[Table], kind: str, folder: Path) -> list[Path]:
    """Nothing in `folder` is replaced until every file is whole."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.resolve(), prefix=".") as draft:
        if kind == "xlsx":
            _write_xlsx(connection, tables, Path(draft, "failcost.xlsx"))
        else:
            for table in tables:
                (_write_csv if kind == "csv" else _write_parquet)(
                    connection, table, Path(draft, f"{table.name}.{kind}")
                )
        return [path.replace(folder / path.name) for path in sorted(Path(draft).iterdir())]
