"""Finds each declared column among a table's headers, and refuses to choose between two."""

import difflib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from failcost.errors import InputError
from failcost.inputs.cells.words import as_id, as_text, word
from failcost.inputs.context import Context
from failcost.inputs.declaration import Column
from failcost.inputs.formats.table import Cell, TextTable, plain
from failcost.inputs.source import Source, toml
from failcost.text.formatting import some_of
from failcost.text.sql import literal


@dataclass(frozen=True)
class Field:
    column: Column
    cell: Cell | None
    parse: Callable[[str], str] | None = None  # in place of its kind's


@dataclass(frozen=True)
class RowRule:
    """A fault in a row of typed fields. `error` is given the row's number and the value of `shown`."""

    wrong_when: str
    shown: str
    error: Callable[[int, str], InputError]


@dataclass(frozen=True)
class Layout:
    table: TextTable
    fields: Sequence[Field]
    finish: Callable[[str], str] = lambda rows: rows  # from typed fields to the input's columns
    rules: Sequence[RowRule] = ()
    understood: dict[str, str] = field(default_factory=dict)  # beyond what the fields show


def missing(source: Source, table: TextTable, column: Column, name: str | None = None) -> InputError:
    others = {plain(c.name) for c in source.schema.columns}
    free = [header for header in table.headers if plain(header) not in others]
    hints = {"id": ("id",), "time": ("time", "date", "_at")}.get(column.kind, ())
    likely = difflib.get_close_matches(name or column.name, free, 1, 0.6)
    likely += [header for header in free if any(hint in header.lower() for hint in hints)]
    return source.error(
        f"the column is missing. The file has: {some_of(table.headers, 40) or 'no header'}.",
        row=table.header_row,
        column=name or column.name,
        setting=f"columns.{column.name} = {toml(likely[0] if likely else 'YOUR COLUMN')}",
    )


def usable(source: Source, cells: Iterable[Cell]) -> list[Cell]:
    ignored = set(map(plain, source.options.ignore_columns))
    return [cell for cell in cells if plain(cell.header) not in ignored]


def configured(source: Source, table: TextTable, column: Column) -> list[Cell]:
    cells = []
    for name in source.options.columns.get(column.name, ()):
        if not (cell := table.find(name)):
            raise missing(source, table, column, name)
        cells.append(cell)
    return cells


def only(source: Source, table: TextTable, column: Column, cells: Sequence[Cell], advice: str = "") -> Cell | None:
    if len(cells) > 1:
        headers = [cell.header for cell in cells]
        action = "Rename one" if len(set(headers)) < len(headers) else "Name the one to use"
        raise source.error(
            f"{' and '.join(map(repr, headers))} could each be {column.name}. {action}{advice}.",
            row=table.header_row,
            setting=f"columns.{column.name} = {toml(headers[0])}",
        )
    return cells[0] if cells else None


def find_cell(source: Source, table: TextTable, column: Column) -> Cell | None:
    """The cell that the settings name, or that has the column's name or an alias. Several named cells are joined."""
    cells = configured(source, table, column)
    if len(cells) > 1:
        is_id = column.kind == "id"
        parts = [(as_id if is_id else as_text)(cell.text) for cell in cells]
        joined = f" || {literal(source.options.id_separator if is_id else ' ')} || ".join(parts)
        # A missing part must show as a fault, and not as a blank row.
        partly = f"if(coalesce({', '.join(cell.text for cell in cells)}) is null, null, '#missing!')"
        return Cell(" + ".join(cell.header for cell in cells), f"coalesce({joined}, {partly})")
    taken = {plain(h) for name, headers in source.options.columns.items() if name != column.name for h in headers}
    for names in ((column.name,), column.aliases, column.last_resorts):
        cells = cells or [cell for cell in usable(source, table.named(*names)) if plain(cell.header) not in taken]
    return only(source, table, column, cells)


def find_field(source: Source, table: TextTable, column: Column) -> Field:
    cell = find_cell(source, table, column)
    if cell is None and column.required:
        raise missing(source, table, column)
    return Field(column, cell)


def spare_cells(source: Source, table: TextTable, fields: Iterable[Field]) -> list[Cell]:
    """Cells that no field, filter or setting speaks for."""
    options = source.options
    named = [*(h for headers in options.columns.values() for h in headers), *options.keep, *options.drop]
    used = set(map(plain, [*named, *(each.cell.header for each in fields if each.cell)]))
    return [cell for cell in usable(source, table.cells) if plain(cell.header) not in used]


def words_in(context: Context, table: TextTable, cells: Sequence[Cell], most_rows: int = 100_000) -> list[set[str]]:
    """The distinct values of each cell, cut short: enough to tell ticks from text."""
    if not cells:
        return []
    lists = ", ".join(f"list(distinct left({cell.text}, 24))[:200]" for cell in cells)
    tidied = f"list_transform(columns(*), lambda seen: {word('seen')})"
    query = f"select {tidied} from (select {lists} from (from {table.relation} limit {most_rows}))"
    return [set(filter(None, seen or ())) for seen in context.connection.execute(query).fetchall()[0]]


def _refuse_misspellings(source: Source, table: TextTable, fields: Sequence[Field]) -> None:
    spare = {plain(cell.header): cell.header for cell in spare_cells(source, table, fields)}
    for column in (each.column for each in fields if each.cell is None and each.column.landed):
        for close in difflib.get_close_matches(plain(column.name), spare, 1, 0.87):
            problem = f"this looks like {column.name}. Rename it, or add it to ignore_columns."
            setting = f"columns.{column.name} = {toml(spare[close])}"
            raise source.error(problem, row=table.header_row, column=spare[close], setting=setting)


def plain_layout(context: Context, source: Source, table: TextTable) -> Layout:
    columns = [column for column in source.schema.columns if column.name != "user_id" or context.links_users]
    fields = [find_field(source, table, column) for column in columns]
    _refuse_misspellings(source, table, fields)
    needed = source.schema.needs_one_of
    if needed and not any(each.cell for each in fields if each.column.name in needed):
        raise missing(source, table, source.schema.column(needed[0]), " or ".join(needed))
    return Layout(table, fields)
