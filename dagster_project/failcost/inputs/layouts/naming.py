"""The column of a flags file that names each row's surface, or a list of them."""

from collections.abc import Sequence
from dataclasses import replace

from failcost.errors import InputError
from failcost.inputs.context import Context
from failcost.inputs.formats.table import Cell, TextTable, plain
from failcost.inputs.layouts.columns import RowRule
from failcost.inputs.layouts.values import is_notes
from failcost.inputs.questions import Answer, ask
from failcost.inputs.source import Source
from failcost.text.formatting import plural

_SAMPLE_ROWS = 1000
_FEWEST_NAMES = 5


def _is_list(text: str) -> str:
    return f"(starts_with({text}, '[') and ends_with({text}, ']'))"


def _items(cell: Cell) -> str:
    listed = f"json_extract_string({cell.json}, '$[*]'), try_cast({cell.text} as varchar[])"
    return f"coalesce(if({_is_list(cell.text)}, coalesce({listed}), null), [{cell.text}])"


def _holds_lists(context: Context, table: TextTable, cell: Cell) -> bool:
    """Of names, and not of objects or numbers."""
    first = f"(select {cell.text} as said from {table.relation} where said is not null limit {_SAMPLE_ROWS})"
    has_names = r"not regexp_matches(said, '^\[\s*[{\[\d-]')"
    return bool(context.value(f"select bool_or({_is_list('said')} and {has_names}) from {first}"))


def one_row_for_each(context: Context, table: TextTable, cell: Cell) -> tuple[TextTable, Cell]:
    """Where the cell holds lists, each name gets a row, and an empty list none."""
    if not _holds_lists(context, table, cell):
        return table, cell
    rows = f"(select *, unnest({_items(cell)}) as listed_surface from {table.relation} where {cell.text} is not null)"
    return replace(table, relation=rows, scan=None), Cell(cell.header, "listed_surface")


def no_list_as_name(source: Source, header: str) -> RowRule:
    def error(row: int, _: str) -> InputError:
        if "surface" in source.options.columns:
            return source.error("expected a surface's name, but found a list.", row=row, column=header)
        answers = [Answer("Each name in it is a surface", "", columns={"surface": header})]
        return ask(source, "this cell holds a list. Does it name several surfaces?", answers, row=row, column=header)

    return RowRule(_is_list("cast(surface_text as varchar)"), "''", error)


def ask_about_lists(context: Context, source: Source, table: TextTable, spare: Sequence[Cell]) -> None:
    for cell in spare:
        if not is_notes(cell) and _holds_lists(context, table, cell):
            names = f"list_filter({_items(cell)}, lambda name: name is not null)"
            counts = "count_if(len(names) > 0), count(*), len(list_distinct(flatten(list(distinct names))))"
            query = f"select {counts} from (select {names} as names from {table.relation})"
            flagged, rows, surfaces = context.rows(query)[0]
            result = f"{plural(surfaces, 'surface')}, {flagged:,} of {rows:,} flagged"
            answers = [
                Answer("Each name in it is a surface", result, columns={"surface": cell.header}),
                Answer("It is not read", "", marks={cell.header: "ignore"}),
            ]
            raise ask(source, "its lists could name each row's surfaces. Do they?", answers, column=cell.header)


def ask_about_loose_name(context: Context, source: Source, table: TextTable, cell: Cell) -> None:
    """A surface has many rows. A `name` that seldom repeats may be a customer's, so none is shown."""
    if plain(cell.header) == "surface":
        return
    query = f"select count(distinct {cell.text}), count({cell.text}) from (from {table.relation} limit {_SAMPLE_ROWS})"
    names, rows = context.rows(query)[0]
    if names >= _FEWEST_NAMES and 2 * names > rows:
        answers = [
            Answer("It is something else", "it is not stored", columns={"surface": []}, marks={cell.header: "ignore"}),
            Answer("It names the surface", f"{names:,} surfaces on {rows:,} rows", columns={"surface": cell.header}),
        ]
        raise ask(
            source, "its values seldom repeat, so they may be no surfaces. Are they?", answers, column=cell.header
        )
