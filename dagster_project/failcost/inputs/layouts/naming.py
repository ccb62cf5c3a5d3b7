"""The column of a flags file that names each row's surface, or a list of them."""

import re
from collections.abc import Mapping
from dataclasses import replace

from failcost.errors import InputError
from failcost.inputs.cells.verdicts import NO_MODE
from failcost.inputs.cells.words import as_name, as_names, one_of
from failcost.inputs.context import Context
from failcost.inputs.formats.table import Cell, TextTable, plain
from failcost.inputs.layouts.columns import Field, RowRule
from failcost.inputs.layouts.values import Values, are_ticks, are_verdicts, filled, is_notes
from failcost.inputs.questions import Answer, ask
from failcost.inputs.source import Source
from failcost.text.formatting import plural

_SAMPLE_ROWS = 1000
_FEWEST_NAMES = 5
_SEPARATOR = "[,;|\n\uff1b]"
_LIST_HEADER = re.compile("(flag|issue|problem|violation|surface|mode|failure)s$")
_NO_FLAG = (*NO_MODE, "no_flag", "no_flags", "clean", "none", "null", "nan", "n_a")
_NOT_ONE_NAME = "'*'"  # no tidy name has a star


def _is_list(text: str) -> str:
    return f"(starts_with({text}, '[') and ends_with({text}, ']'))"


def _names(text: str, is_scored: bool) -> str:
    """Beside a score, `good` is a judge's name."""
    return f"list_filter({as_names(text)}, lambda name: not {one_of('name', () if is_scored else _NO_FLAG)})"


def _holds_lists(context: Context, table: TextTable, cell: Cell) -> bool:
    """Of names, and not of objects or numbers."""
    first = f"(select {cell.text} as said from {table.relation} where said is not null limit {_SAMPLE_ROWS})"
    has_names = r"not regexp_matches(said, '^\[\s*[{\[\d-]')"
    return bool(context.value(f"select bool_or({_is_list('said')} and {has_names}) from {first}"))


def _holds_names(cell: Cell, values: Values) -> bool:
    """By its header, or by a cell that joins two of its other values."""
    words = {said for said in filled(values) if said[0].isalpha()}
    is_joined = any(len(words & {*map(str.strip, re.split(_SEPARATOR, said))}) > 1 for said in words)
    is_named_so = bool(words and _LIST_HEADER.search(plain(cell.header)))
    return (is_joined or is_named_so) and not (are_ticks(values) or are_verdicts(cell, values))


def one_row_for_each(table: TextTable, cell: Cell, is_scored: bool) -> tuple[TextTable, Cell]:
    """Each name in the cell gets a row. Its spaces are put back, so that a sentence is still refused."""
    rows = f"(select *, unnest({_names(cell.text, is_scored)}) as listed_surface from {table.relation})"
    return replace(table, relation=rows, scan=None), Cell(cell.header, "replace(listed_surface, '_', ' ')")


def _each_name(context: Context, table: TextTable, cell: Cell, is_scored: bool) -> Answer:
    cells = f"(select {cell.text} as spelt, count(*) as rows from {table.relation} group by all)"
    counts = "sum(if(len(names) > 0, rows, 0)), sum(rows), len(list_distinct(flatten(list(names))))"
    query = f"select {counts} from (select {_names('spelt', is_scored)} as names, rows from {cells})"
    named, rows, surfaces = context.rows(query)[0]
    result = f"{plural(surfaces, 'surface')}, on {named:,} of {rows:,} rows"
    return Answer("Each name in it is a surface", result, columns={"surface": cell.header}, lists_surfaces=True)


def one_name(
    context: Context, source: Source, table: TextTable, field: Field, is_scored: bool
) -> tuple[Field, RowRule]:
    """Asks at a cell with several names, or a word for none. The test is part of tidying, which common names skip."""

    def parse(text: str) -> str:
        several = f"if(regexp_matches({text}, '{_SEPARATOR}'), len({as_names(text)}) > 1, false)"
        nothing = one_of(as_name(text), () if is_scored else _NO_FLAG)
        return f"if({_is_list(text)} or {several} or {nothing}, {_NOT_ONE_NAME}, {as_name(text)})"

    def error(row: int, _: str) -> InputError:
        assert field.cell
        whole = Answer("The whole cell is one surface's name", "", lists_surfaces=False)
        answers = [_each_name(context, table, field.cell, is_scored), whole]
        question = "this cell seems to name several surfaces, or none. Is it a list?"
        return ask(source, question, answers, row=row, column=field.cell.header)

    return replace(field, parse=parse), RowRule(f"surface = {_NOT_ONE_NAME}", "''", error)


def ask_about_lists(context: Context, source: Source, table: TextTable, spare: Mapping[Cell, Values]) -> None:
    for cell, values in spare.items():
        if not is_notes(cell) and (_holds_names(cell, values) or _holds_lists(context, table, cell)):
            unread = Answer("It is not read", "", marks={cell.header: "ignore"})
            answers = [_each_name(context, table, cell, is_scored=False), unread]
            raise ask(source, "its cells could name each row's surfaces. Do they?", answers, column=cell.header)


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
